# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads many objects in few requests."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from .._client.net.api_errors import ApiError
from .._client.net.client import Client
from .._objects.resource import ObjectKey, Resource
from .._system.parallel import parallel_map
from .change import LiveState
from .request import Request

_WORTH_A_LIST = 3


def fetch_live(client: Client, requests: Iterable[Request]) -> dict[ObjectKey, LiveState]:
    """One that could not be read is left out."""
    groups: dict[tuple[Resource, str | None], list[Request]] = {}
    for request in requests:
        groups.setdefault((request.resource, request.namespace), []).append(request)
    batches = [group for group in groups.values() if _is_worth_a_list(client, group)]
    batches += [[request] for group in groups.values() if not _is_worth_a_list(client, group) for request in group]
    found = _read_all(client, batches)
    unlisted = [[request] for batch in batches if len(batch) > 1 for request in batch if request.key not in found]
    return {**found, **_read_all(client, unlisted)}


def _is_worth_a_list(client: Client, group: list[Request]) -> bool:
    """An operator watches a kind only once one of its own objects has been read by name."""
    return len(group) >= _WORTH_A_LIST and not group[0].resource.subresource and not client.connection.in_operator


def _read_all(client: Client, batches: list[list[Request]]) -> dict[ObjectKey, LiveState]:
    return {
        key: live for found in parallel_map(lambda batch: _read(client, batch), batches) for key, live in found.items()
    }


def _read(client: Client, batch: list[Request]) -> dict[ObjectKey, LiveState]:
    with suppress(ApiError):  # The apply reads it again, and reports. A server that is lost ends the task here.
        if len(batch) == 1:
            return {batch[0].key: LiveState(batch[0].endpoint(client).find(batch[0].name))}
        # The limit keeps a few objects in a crowded namespace from costing more than their own reads would.
        page, items = batch[0].endpoint(client.optionally()).list({"limit": 4 * len(batch) + 50})
        listed = {item["metadata"]["name"]: item for item in items}
        whole = not page["metadata"].get("continue")
        return {one.key: LiveState(listed.get(one.name)) for one in batch if whole or one.name in listed}
    return {}
