# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the objects that have left a set, and decides which of them are deleted."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Callable

from ..._client.api import discovery
from ..._client.api.endpoint import METADATA_ONLY, Endpoint
from ..._client.net.api_errors import ApiError, Forbidden, NotServed
from ..._client.net.client import Client
from ..._objects.fields import Object, controller_of, dig, is_terminating
from ..._objects.kinds import CRDS
from ..._objects.managed_fields import owners_at, owners_of
from ..._objects.managers import MANAGER, UNTRACKED
from ..._objects.ownership import PART_OF, PART_OF_FIELD, protection
from ..._objects.resource import ObjectKey, Resource
from ..._system.parallel import parallel_map
from ..._verbs.request import Request
from .applyset import ApplySet, Scope
from .data_loss import data_losses
from .holders import held_object
from .objects import ManifestObject
from .settings import Settings


@dataclass(frozen=True)
class PruneCandidate:
    member: ManifestObject
    live: Object
    # Why it is not deleted.
    kept_because: str | None
    # Whether that also keeps a Namespace or CRD that the task was told to delete.
    is_protected: bool
    # Looks again for what would go with a Namespace or CRD.
    holds: Callable[[], str | None]


class Pruner:
    def __init__(self, client: Client, applyset: ApplySet, settings: Settings) -> None:
        self._client, self._set, self._dry_run = client, applyset, settings.dry_run
        self._keeps_data = not settings.allow_data_loss
        self._managers = {settings.field_manager, MANAGER}
        self._holder_of, self._gone = settings.neighbours.holder_of, settings.neighbours.gone
        # The recorded kinds that could not be looked at.
        self.hidden = Scope()

    def leftovers(
        self, scope: Scope, staying: Sequence[ManifestObject], going: Sequence[ManifestObject] = ()
    ) -> list[PruneCandidate]:
        """What the set holds besides the task's own objects, which are either `staying` or `going`."""
        try:
            found = self._find(scope | self._set.former, [*staying, *going])
        except ApiError:  # The rights to what has left the set, or its API, may be gone.
            if self._set.former == Scope():
                raise
            found = self._find(scope, [*staying, *going])
        doubts = {member.key: protection(live) or self._doubt(live) for member, live in found}
        doomed = [(member.request, live) for member, live in found if not doubts[member.key]]
        losses = data_losses(self._client, doomed) if self._keeps_data else {}
        doubts.update({key: f"{loss}: set allow_data_loss to delete it" for key, loss in losses.items()})
        leaving = {self._set.parent.key, *(member.key for member in going), *(key for key in doubts if not doubts[key])}
        leaving.update(self._gone)
        leftovers = []
        for member, live in found:
            holds = partial(self._holds, member, live, staying, leaving)
            is_protected = member.key in losses or bool(protection(live))
            leftovers.append(PruneCandidate(member, live, doubts[member.key] or holds(), is_protected, holds))
        return leftovers

    def has_newcomers(self, scope: Scope, known: Sequence[ManifestObject]) -> bool:
        """Whether another run has added objects there since they were looked for."""
        if self._dry_run:
            return False
        return any(not is_terminating(live) for member, live in self._find(scope, known, after_pruning=True))

    def strays(self, scope: Scope) -> set[ObjectKey]:
        """The objects of the set in this scope that its record does not lead to."""
        found = self._find(scope, (), after_pruning=True)
        return {
            one.key
            for one, live in found
            if not is_terminating(live) and Scope.of([one]) - self._set.recorded != Scope()
        }

    def _holds(
        self, member: ManifestObject, live: Object, staying: Sequence[ManifestObject], leaving: Collection[ObjectKey]
    ) -> str | None:
        held = held_object(self._client, member.request.resource, live, staying, leaving)
        return held and f"it holds {held}"

    def _doubt(self, live: Object) -> str | None:
        appliers = {owner.manager for owner in owners_at(owners_of(live), *PART_OF_FIELD) if owner.is_applier}
        if appliers & self._managers:
            return None
        if appliers:
            return "another field_manager applied the set's label to it"
        return "its managedFields do not show that the set applied it; delete it yourself, or apply it once more"

    def _may_be_a_member(self, live: Object) -> bool:
        """Not if the label was only copied, as from a Service to its Endpoints or by an operator to its own object."""
        owners = owners_at(owners_of(live), *PART_OF_FIELD)
        if self._doubt(live) is None:
            return True
        is_copy = owners and all(
            not one.is_applier and one.manager not in (UNTRACKED, *self._managers) for one in owners
        )
        return not is_copy and not controller_of(live)

    def _find(
        self, scope: Scope, members: Sequence[ManifestObject], after_pruning: bool = False
    ) -> list[tuple[ManifestObject, Object]]:
        known = {
            (member.key.group, member.key.kind): member.request.resource
            for member in members
            if not (member.definition or member.problem)
        }
        coming = Scope.of(member for member in members if member.definition).kinds
        resources = [one for name in sorted(scope.kinds) if (one := self._resource(name, known, name in coming))]
        found = [
            (
                ManifestObject(
                    Request(at, item["metadata"].get("namespace"), item["metadata"]["name"], dry_run=self._dry_run)
                ),
                item,
            )
            for at, item in self._labelled(resources, scope.namespaces, after_pruning)
            if self._may_be_a_member(item)
        ]
        # Some objects are served by two API groups, so the uid counts and not the key.
        keys = {member.key for member in members}
        held = {item["metadata"]["uid"] for member, item in found if member.key in keys}
        left = {item["metadata"]["uid"]: (member, item) for member, item in found}
        return [pair for uid, pair in left.items() if uid not in held and not self._holder_of(pair[0].key, pair[1])]

    def _labelled(
        self, resources: list[Resource], namespaces: Collection[str], after_pruning: bool
    ) -> list[tuple[Resource, Object]]:
        """With one list for each kind, if the caller may list across namespaces."""

        def listed(at: Endpoint) -> list[Object]:
            try:
                return at.list({"labelSelector": f"{PART_OF}={self._set.id}"})[1]
            except NotServed:
                if not after_pruning:
                    raise
                return []  # The kind went with its CRD.

        def everywhere(resource: Resource) -> list[Object] | None:
            if not resource.namespaced:
                return listed(Endpoint(self._client, resource))
            for namespace in namespaces:
                self._client.need("list", resource, namespace)
            if len(namespaces) > 1:
                with suppress(Forbidden):
                    items = listed(Endpoint(self._client.optionally(), resource))
                    return [item for item in items if item["metadata"]["namespace"] in namespaces]
            return None

        lists = list(zip(resources, parallel_map(everywhere, resources)))
        rest = [Endpoint(self._client, at, name) for at, items in lists if items is None for name in sorted(namespaces)]
        lists += zip((at.resource for at in rest), parallel_map(listed, rest))
        return [(resource, item) for resource, items in lists for item in items or ()]

    def _resource(self, name: str, known: dict[tuple[str, str], Resource], is_coming: bool) -> Resource | None:
        """`is_coming` means that the task itself brings the kind's CRD."""
        kind, dummy, group = name.partition(".")
        if (group, kind) in known:
            return known[group, kind]
        resource = discovery.kind_in_group(self._client, group, kind)
        if resource is None and not is_coming and self._is_defined(group, kind):
            self._client.warn(f"No {kind} was pruned, because its CRD serves no version. They stay in the set.")
            self.hidden |= Scope(frozenset({name}), self._set.recorded.namespaces)
        return resource

    def _is_defined(self, group: str, kind: str) -> bool:
        crds = Endpoint(self._client.optionally(), CRDS)
        with suppress(ApiError):
            names = [item["metadata"]["name"] for item in crds.list(accept=METADATA_ONLY)[1]]
            found = (crds.find(name) for name in names if name.partition(".")[2] == group)
            return any(dig(crd, "spec", "names", "kind") == kind for crd in found)
        return False
