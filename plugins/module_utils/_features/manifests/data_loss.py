# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the objects whose deletion would lose data: those that hold some, and their owners, however far up."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from ..._client.api import discovery
from ..._client.api.endpoint import METADATA_ONLY, Endpoint
from ..._client.net.api_errors import ApiError, Forbidden
from ..._client.net.client import Client
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.groups import api_group, is_built_in_group
from ..._objects.kinds import CLAIMS
from ..._objects.resource import CRD, ObjectKey, Resource
from ..._objects.volumes import DATA_KINDS, deletes_its_claims, holds_data, is_scratch_space
from ..._system.parallel import parallel_map
from ..._verbs.request import Request


def data_losses(client: Client, doomed: Sequence[tuple[Request, Object]]) -> dict[ObjectKey, str]:
    """Why, for each such object."""
    losses, others = {}, []
    for request, live in doomed:
        if is_terminating(live):
            continue
        if holds_data(request.resource):
            losses[request.key] = "it holds data"
        elif deletes_its_claims(live):
            losses[request.key] = "its claims would go with it"
        else:
            others.append((request, live))
    if others:
        for request in (request for request, live in others if _needs_a_search(request)):
            client.need("list", CLAIMS, _reach(request))
        search = _OwnerSearch(client.quietly().optionally(), {_reach(request) for request, live in others})
        losses.update({request.key: why for request, live in others if (why := search.loss(request, live))})
    return losses


def _needs_a_search(request: Request) -> bool:
    """Kubernetes' own controllers make a claim's owner only of a StatefulSet, whose spec says so."""
    return request.resource.is_namespace or not is_built_in_group(request.resource.group)


def _reach(request: Request) -> str | None:
    """The namespace in which its deletion may take objects along, or None for anywhere."""
    return request.name if request.resource.is_namespace else request.namespace


class _OwnerSearch:
    """Follows ownerReferences upwards, as the garbage collector would follow them down."""

    def __init__(self, client: Client, namespaces: set[str | None]) -> None:
        self._client = client
        # Words for one object with data that would go along: with an owner's uid, a namespace, or a group and kind.
        self._owned: dict[Hashable, str] = {}
        # Where the claims, or their owners, cannot be read. None stands for the cluster as a whole.
        self._unknown: set[str | None] = set()
        places = [
            Endpoint(client, resource, namespace)
            for resource in self._data_resources()
            for namespace in namespaces
            if resource.namespaced or namespace is None
        ]
        dependents = []
        for place, items in zip(places, parallel_map(self._list, places)):
            for item in items:
                if not is_terminating(item) and not is_scratch_space(item):
                    namespace, resource = item["metadata"].get("namespace"), place.resource
                    data = resource.describe(namespace, item["metadata"]["name"])
                    self._owned.update({namespace: data, (resource.group, resource.kind): data})
                    dependents.append((item, data))
        while dependents:
            dependents = self._owners_of(dependents)

    def loss(self, request: Request, live: Object) -> str | None:
        is_container = request.resource.is_namespace or request.resource.kind == CRD
        contents = (
            request.name
            if request.resource.is_namespace
            else (dig(live, "spec", "group"), dig(live, "spec", "names", "kind"))
        )
        if owned := self._owned.get(live["metadata"]["uid"]) or (is_container and self._owned.get(contents)):
            return f"{owned} would go with it"
        if _reach(request) in self._unknown and _needs_a_search(request):
            return "claims may go with it, and this user cannot list them or read their owners"
        return None

    def _data_resources(self) -> Iterator[Resource]:
        offers = reversed(discovery.served(self._client)[0])  # The preferred version comes first.
        found = {(offer.resource.group, offer.resource.kind): offer.resource for offer in offers}
        return (found[kind] for kind in DATA_KINDS if kind in found)

    def _list(self, place: Endpoint) -> list[Object]:
        try:
            return place.list(accept=METADATA_ONLY)[1]
        except Forbidden:  # Few may list snapshots, and an operator that makes some has claims too.
            if place.resource == CLAIMS:
                self._unknown.add(place.namespace)
            return []

    def _owners_of(self, dependents: Sequence[tuple[Object, str]]) -> list[tuple[Object, str]]:
        """Those that are new, each with the data that is below it."""
        new = []
        for obj, data in dependents:
            for owner in obj["metadata"].get("ownerReferences") or ():
                if owner["uid"] not in self._owned:
                    self._owned.update({owner["uid"]: data, (api_group(owner["apiVersion"]), owner["kind"]): data})
                    new.append((owner, obj["metadata"].get("namespace"), data))
        found = parallel_map(lambda one: self._read(one[0], one[1]), new)
        return [(live, data) for live, (owner, namespace, data) in zip(found, new) if live]

    def _read(self, owner: Object, namespace: str | None) -> Object | None:
        with suppress(ApiError):
            resource = discovery.lookup(self._client, owner["apiVersion"], owner["kind"])
            return Endpoint(self._client, resource, namespace).find(owner["name"]) if resource else None
        self._unknown.update((namespace, None))
        return None
