# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the Service that holds a node port or cluster IP. The server says only that it is allocated."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, NamedTuple

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import ApiError
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating
from .._objects.kinds import well_known
from .._objects.ownership import PART_OF
from .request import Request

_IP_ADDRESSES = well_known("IPAddress")


class _HolderSearch(NamedTuple):
    # The Services, by the port or address that each holds.
    holders: dict[str, Object]
    saw_its_namespace: bool
    saw_all: bool


def advice_on(client: Client, request: Request, value: str) -> str:
    """For a port or address that the server has called allocated."""
    search = _search(client, request, [value])
    holder = search.holders.get(value)
    if holder and not _is_itself(request, holder):
        return _held_by(request, holder, value)
    if _asks_twice(request.body, value):
        return f"this Service would use {value} twice, so choose another for one of the two"
    if holder:
        return f"this Service itself holds {value}, so choose another, or change the entry that has it"
    if search.saw_all:
        return f"no Service holds {value} now, so run the task again once the server has freed it, or choose another"
    if search.saw_its_namespace:
        return f"a Service outside the namespace {request.namespace} holds {value}, so choose another"
    return (
        f"it takes the right to list Services to tell which one holds {value}, so choose another, "
        "or if this Service was renamed, delete the old one first"
    )


def refuse_taken(client: Client, request: Request, live: Object | None, *, ports: bool) -> None:
    """A dry run accepts any cluster IP. It does try the node ports, but stops at one that a namesake holds."""
    had = _allocations(live)
    wanted = [value for value in _allocations(request.body) if value not in had and (ports or not value.isdecimal())]
    for value, holder in _search(client, request, wanted).holders.items() if wanted else ():
        if not _is_itself(request, holder):
            error = ApiError(f"write {request.subject}", f"{value} is already allocated", 422)
            raise error.advise(_held_by(request, holder, value))


def _held_by(request: Request, holder: Object, value: str) -> str:
    metadata = holder["metadata"]
    holds = f"{request.resource.describe(metadata['namespace'], metadata['name'])} holds {value}"
    if is_terminating(holder):
        return f"{holds} and is being deleted, so wait until it is gone"
    its_set = dig(metadata, "labels", PART_OF)
    if its_set and its_set == dig(request.body, "metadata", "labels", PART_OF):
        return (
            f"{holds}, and their set is pruned only after its objects are written, so if that is its old name, "
            "delete it in an earlier task, and otherwise choose another"
        )
    return f"{holds}, so choose another, or first delete or change that Service"


def _search(client: Client, request: Request, values: Collection[str]) -> _HolderSearch:
    """As far as the caller may look. Its own namespace comes first, as the likeliest and the cheapest."""
    holders: dict[str, Object] = {}
    seen: list[str | None] = []
    client = client.quietly()

    def note(service: Object) -> Object:
        holders.update({value: service for value in _allocations(service) if value in values})
        return {}

    for namespace in (request.namespace, None):
        if set(values) - holders.keys():
            with suppress(KubeError):
                Endpoint(client.optionally(), request.resource.parent, namespace).list(keep=note)
                seen.append(namespace)
    for address in () if None in seen else [one for one in values if one not in holders and not one.isdecimal()]:
        with suppress(KubeError):
            parent = Endpoint(client.optionally(), _IP_ADDRESSES).get(address)["spec"]["parentRef"]
            if parent["resource"] == "services":
                holders[address] = {"metadata": parent}
    return _HolderSearch(holders, bool(seen), None in seen)


def _is_itself(request: Request, service: Object) -> bool:
    return (service["metadata"]["namespace"], service["metadata"]["name"]) == (request.namespace, request.name)


def _asks_twice(body: Any, value: str) -> bool:
    """TCP and UDP may share a node port, if their port is the same too."""
    uses = {str(dig(port, "port")) for port in _listed(body, "ports") if str(dig(port, "nodePort")) == value}
    return len(uses) + (str(dig(body, "spec", "healthCheckNodePort")) == value) > 1


def _allocations(service: Any) -> list[str]:
    ports = [dig(service, "spec", "healthCheckNodePort"), *(dig(one, "nodePort") for one in _listed(service, "ports"))]
    found = [str(port) for port in ports if port]
    for address in (dig(service, "spec", "clusterIP"), *_listed(service, "clusterIPs")):
        with suppress(ValueError):  # A headless Service has none.
            found.append(str(ip_address(address)))
    return found


def _listed(service: Any, field: str) -> list[Any]:
    items = dig(service, "spec", field)
    return items if isinstance(items, list) else []
