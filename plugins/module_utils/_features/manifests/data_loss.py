# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the objects whose deletion would lose data: those that hold some, and their owners, however far up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..._client.api import discovery
from ..._client.api.endpoint import METADATA_ONLY, Endpoint
from ..._client.net.client import Client
from ..._client.net.parallel import each
from ..._client.net.refusals import ApiError, Forbidden
from ..._objects.fields import Object, is_terminating
from ..._objects.groups import is_built_in_group
from ..._objects.resource import ObjectKey, Resource
from ..._objects.volumes import CLAIMS, DATA_KINDS, deletes_its_claims, holds_data, is_scratch_space
from ..._verbs.request import Request


def data_losses(client: Client, doomed: Sequence[tuple[Request, Object]]) -> dict[ObjectKey, str]:
    """Why, for each such object. What a Namespace or a CRD contains is the matter of `holders.py`."""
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
        search = _Search(client.quietly(), {request.namespace for request, live in others})
        losses.update({request.key: why for request, live in others if (why := search.loss(request, live))})
    return losses


class _Search:
    """Follows ownerReferences upwards, as the garbage collector would follow them down."""

    def __init__(self, client: Client, namespaces: set[str | None]) -> None:
        self._client = client
        # Words for one object with data that each owner would take along, by the owner's uid.
        self._owned: dict[str, str] = {}
        # Where the claims, or their owners, cannot be read. None stands for the cluster as a whole.
        self._unknown: set[str | None] = set()
        # An owner in a namespace has its dependents there. Any other may have them anywhere.
        places = [
            Endpoint(client, resource, namespace)
            for resource in self._data_resources()
            for namespace in namespaces
            if resource.namespaced or namespace is None
        ]
        for place, items in zip(places, each(self._list, places)):
            for item in items:
                if not is_terminating(item) and not is_scratch_space(item):
                    metadata = item["metadata"]
                    self._climb(item, place.resource.describe(metadata.get("namespace"), metadata["name"]))

    def loss(self, request: Request, live: Object) -> str | None:
        if owned := self._owned.get(live["metadata"]["uid"]):
            return f"{owned} would go with it"
        # Kubernetes' own controllers make a claim's owner only of a StatefulSet, whose spec says so.
        if request.namespace in self._unknown and not is_built_in_group(request.resource.group):
            return "it may own claims, and this user cannot list them or read their owners"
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

    def _climb(self, obj: Object, data: str) -> None:
        namespace = obj["metadata"].get("namespace")
        for owner in obj["metadata"].get("ownerReferences") or ():
            if owner["uid"] not in self._owned:
                self._owned[owner["uid"]] = data
                if parent := self._read(owner, namespace):
                    self._climb(parent, data)

    def _read(self, owner: Object, namespace: str | None) -> Object | None:
        with suppress(ApiError):
            resource = discovery.lookup(self._client, owner["apiVersion"], owner["kind"])
            return Endpoint(self._client, resource, namespace).find(owner["name"]) if resource else None
        self._unknown.update((namespace, None))
        return None
