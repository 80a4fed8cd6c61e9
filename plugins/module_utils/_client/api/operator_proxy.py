# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads past the cache of an Ansible operator's proxy, whose copy may be older than the last task's write.

No header skips that cache. But it serves no list with a set-based selector, so all reads end as such lists.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Callable

from ..._objects.fields import Object, dig
from ..._objects.selectors import narrowed
from ..net.api_errors import NotFound
from ..net.client import Client, Reply
from ..net.gate import JSON

# What a list from that cache has in place of a token. It is whole.
NO_TOKEN = "continue-not-supported"

_ALL = "kubeapi.ops/uncached notin (never)"
_TERM = re.compile(r"(?:\\.|[^,\\])+")


def uncached(query: Mapping[str, Any] | None) -> dict[str, Any]:
    """A read by name passes over the selector."""
    selector = ",".join(filter(None, ((query or {}).get("labelSelector"), _ALL)))
    return {**(query or {}), "labelSelector": selector}


def read_uncached(client: Client, path: str, *, doing: str, query: Mapping[str, Any] | None, accept: str) -> Reply:
    """A read by name is sent all the same: after a restart, it is what makes the operator watch the kind again."""
    reply = client.get(path, doing=doing, query=uncached(query), accept=accept)
    if reply.is_cached and "items" not in reply.value:
        return read_again(client, path, reply.value, doing=doing, query=query, accept=accept)
    return reply


def read_again(
    client: Client, path: str, stale: Object, *, doing: str, query: Mapping[str, Any] | None = None, accept: str = JSON
) -> Reply:
    """The object at a path, of which the cache has given a copy. The path may be that of its status."""
    name = stale["metadata"]["name"]
    path = path.removesuffix("/status") if name != "status" or path.endswith("/status/status") else path
    listed = client.get(
        path.rpartition("/")[0], doing=doing, query=uncached(narrowed(query or {}, name)), accept=accept
    )
    if listed.value.get("rows"):
        return listed
    if not listed.value.get("items"):
        raise NotFound(doing, "it does not exist", 404)
    return replace(listed, value={**listed.value["items"][0], **{key: stale[key] for key in ("apiVersion", "kind")}})


def without_name(query: Mapping[str, Any]) -> tuple[dict[str, Any], Callable[[Object], bool]]:
    """A watch for one name would get the cached object in place of events. So all are watched, and then chosen from."""
    terms = [term.strip().replace("==", "=", 1) for term in _TERM.findall(query.get("fieldSelector") or "")]
    names = {term for term in terms if term.startswith("metadata.name=")}

    def is_meant(obj: Object) -> bool:
        name = dig(obj, "metadata", "name")  # A bookmark and an error have none.
        return not name or names <= {narrowed({}, name)["fieldSelector"]}

    return {**query, "fieldSelector": ",".join(term for term in terms if term not in names) or None}, is_meant
