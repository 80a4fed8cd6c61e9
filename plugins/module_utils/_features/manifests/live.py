# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads many objects in few requests."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._objects.resource import ObjectKey, Resource
from ..._system.parallel import parallel_map
from ..._verbs.change import LiveState
from .objects import ManifestObject

_WORTH_A_LIST = 3


def fetch_live(client: Client, members: Sequence[ManifestObject]) -> dict[ObjectKey, LiveState]:
    """One that could not be read is left out."""
    groups: dict[tuple[Resource, str | None], list[ManifestObject]] = {}
    for member in members:
        groups.setdefault((member.request.resource, member.request.namespace), []).append(member)
    batches = [group for group in groups.values() if len(group) >= _WORTH_A_LIST]
    batches += [[member] for group in groups.values() if len(group) < _WORTH_A_LIST for member in group]
    found = _read_all(client, batches)
    unlisted = [[member] for batch in batches if len(batch) > 1 for member in batch if member.key not in found]
    return {**found, **_read_all(client, unlisted)}


def _read_all(client: Client, batches: list[list[ManifestObject]]) -> dict[ObjectKey, LiveState]:
    return {
        key: live for found in parallel_map(lambda batch: _read(client, batch), batches) for key, live in found.items()
    }


def _read(client: Client, batch: list[ManifestObject]) -> dict[ObjectKey, LiveState]:
    endpoint = batch[0].request.endpoint(client)
    with suppress(ApiError):  # The apply reads it again, and reports. A server that is lost ends the task here.
        if len(batch) == 1:
            return {batch[0].key: LiveState(endpoint.find(batch[0].request.name))}
        # The limit keeps a few objects in a crowded namespace from costing more than their own reads would.
        page, items = endpoint.list({"limit": 4 * len(batch) + 50})
        listed = {item["metadata"]["name"]: item for item in items}
        whole = not page["metadata"].get("continue")
        return {
            one.key: LiveState(listed.get(one.request.name)) for one in batch if whole or one.request.name in listed
        }
    return {}
