# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Deletes a task's objects, or those that have left its set, in the reverse of the order in which they are applied."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..._client.api.discovery import UnknownKind
from ..._client.net.api_errors import Conflict, NotServed
from ..._client.net.client import Client
from ..._client.net.retry import conflict_backoff
from ..._errors import InputError
from ..._objects.fields import Object, dig, version_of
from ..._objects.ownership import PART_OF, protection
from ..._objects.resource import ObjectKey
from ..._verbs.change import Action, Change, LiveState
from ..._verbs.delete import delete
from ..._verbs.request import Request
from .applyset import ApplySet
from .holders import held_member
from .manager import ResourceManager
from .objects import ManifestObject, wave_of
from .order import comes_first, is_custom, stages, waves
from .preflight import Preflight
from .prune import PruneCandidate, Pruner
from .settings import Settings

_POD_OWNERS = ("apps", "batch")


class Removal:
    def __init__(
        self, client: Client, manager: ResourceManager, settings: Settings, preflight: Preflight | None
    ) -> None:
        self._client, self._manager, self._settings, self._preflight = client, manager, settings, preflight
        self._changes = manager.changes
        self._pruning: dict[ObjectKey, PruneCandidate] = {}
        self._protected: set[ObjectKey] = set()

    def delete(self, members: Sequence[ManifestObject]) -> None:
        if len(members) > 1 and self._preflight:
            self._preflight.deletions(members)
        first, *later = waves(members)
        for wave in reversed(later):
            changes = self._delete_stages(wave, with_pods=True)
            if not self._settings.wait:
                self._manager.await_needed(changes)
        self._delete_stages(first, with_pods=False)

    def prune(self, applyset: ApplySet, staying: Sequence[ManifestObject]) -> None:
        """Another run of the set may narrow the record while this one creates objects, or the reverse."""
        pruner, searched = Pruner(self._client, applyset, self._settings), applyset.recorded
        has_created = any(change.changed for change in self._changes)
        known = [*staying, ManifestObject(applyset.parent)]
        doomed, kept = self._sort_out(pruner.leftovers(searched, known))
        self.delete(doomed)
        kept += [member for member in doomed if self._changes.objects[member.key].action is Action.SKIPPED]
        scope = applyset.scope_of([*staying, *kept]) | pruner.hidden
        if scope != searched:
            applyset.narrow(scope)
        elif has_created:
            applyset.widen(scope, afresh=True)

    def remove_set(self, applyset: ApplySet, members: Sequence[ManifestObject]) -> None:
        """It spares what a prune would, though the input names it."""
        pruner, searched = Pruner(self._client, applyset, self._settings), applyset.recorded
        going = self._without_holders([one for one in members if not self._is_protected(one)], members)
        keys = {member.key for member in going}
        doomed, kept = self._sort_out(
            pruner.leftovers(searched, [one for one in members if one.key not in keys], going)
        )
        self.delete([*doomed, *self._without_holders(going, kept)])
        if not pruner.hidden.kinds and all(one.action is not Action.SKIPPED for one in self._changes):
            searched |= applyset.former
            applyset.forget()
            if pruner.has_newcomers(searched, [*doomed, *going]):  # Another run has added them meanwhile.
                applyset.widen(searched, afresh=True)

    def _delete_stages(self, members: Sequence[ManifestObject], *, with_pods: bool) -> list[Change]:
        """With `with_pods`, a workload stays until its pods have stopped, as they may still use an earlier wave."""
        remaining, done = stages(members), []
        while remaining:
            stage = remaining.pop()
            changes = self._manager.stage(self._still_empty(stage), partial(self._delete_one, with_pods=with_pods))
            done += changes
            if self._settings.wait:
                self._manager.await_wanted(changes)
            elif remaining and is_custom(stage[0]):  # The operator that releases them may be the next to go.
                self._manager.await_needed([one for one in changes if dig(one.before, "metadata", "finalizers")])
        return done

    def _still_empty(self, stage: list[ManifestObject]) -> list[ManifestObject]:
        """The deletions before those of Namespaces and CRDs may have taken minutes, in which others went on working."""
        has_deleted = any(one.action in (Action.PRUNED, Action.DELETED) for one in self._changes)
        if self._settings.dry_run or not comes_first(stage[0]) or not has_deleted:
            return stage
        empty = []
        for member in stage:
            if because := member.key in self._pruning and self._pruning[member.key].holds():
                self._client.warn(f"{member.request.subject} was not pruned, because {because}.")
            else:
                empty.append(member)
        return empty

    def _is_protected(self, member: ManifestObject) -> bool:
        because = protection(self._changes.live(member.key))
        if because:
            self._protected.add(member.key)
            self._client.warn(f"{member.request.subject} was not deleted, because {because}.")
        return bool(because)

    def _without_holders(
        self, going: Sequence[ManifestObject], others: Sequence[ManifestObject]
    ) -> list[ManifestObject]:
        """Less the Namespaces and CRDs that would take along one of the others that is protected."""
        protected = [one for one in others if one.key in self._protected]
        free = []
        for member in going:
            if held := held_member(member.request.resource, member.key.name, protected):
                self._client.warn(f"{member.request.subject} was not deleted, because it holds {held.request.subject}.")
            else:
                free.append(member)
        return free

    def _sort_out(self, leftovers: Sequence[PruneCandidate]) -> tuple[list[ManifestObject], list[ManifestObject]]:
        """Those that are to be pruned, and those that must be kept."""
        doomed, kept = [], []
        for leftover in leftovers:
            member = replace(leftover.member, wave=self._wave_of(leftover))
            self._manager.expect([member])
            self._changes.seen[member.key] = LiveState(leftover.live)
            if leftover.is_protected:
                self._protected.add(member.key)
            if leftover.kept_because:
                self._client.warn(f"{member.request.subject} was not pruned, because {leftover.kept_because}.")
                kept.append(member)
            else:
                self._pruning[member.key] = leftover
                doomed.append(member)
        return doomed, kept

    def _wave_of(self, leftover: PruneCandidate) -> int:
        """No manifest is left in which to mend a bad annotation."""
        try:
            return wave_of(leftover.live, leftover.member.request.subject)
        except InputError as error:
            self._client.warn(f"Wave 0 is assumed, since {error}")
            return 0

    def _delete_one(self, member: ManifestObject, seen: LiveState | None, *, with_pods: bool) -> Change:
        in_foreground = with_pods and member.request.resource.group in _POD_OWNERS
        request = replace(member.request, body={"propagationPolicy": "Foreground"} if in_foreground else None, query={})
        request.need(self._client, "get delete" + " list watch" * (with_pods or is_custom(member)))
        try:
            if member.problem:
                raise member.problem
            if seen and (self._settings.prune or seen.live is None):
                change = self._delete_as_seen(request, seen.live)
            else:
                change = delete(self._client, request, seen.live if seen else None)
        except (UnknownKind, NotServed):  # With no such kind there is no such object.
            return Change(request, Action.UNCHANGED, None, None, {})
        return replace(change, action=Action.PRUNED) if change.changed and member.key in self._pruning else change

    def _delete_as_seen(self, request: Request, seen: Object | None) -> Change:
        """Since it was seen, someone may have protected the object, moved it to another set, or made another."""
        conflicts, live = conflict_backoff(), seen
        while live and _uid(live) == _uid(seen):
            has_moved = dig(live, "metadata", "labels", PART_OF) != dig(seen, "metadata", "labels", PART_OF)
            if because := protection(live) or (has_moved and "it has changed its set meanwhile"):
                self._client.warn(f"{request.subject} was not deleted, because {because}.")
                return Change(request, Action.SKIPPED, live, live, live)
            options = {**(request.body or {}), "preconditions": {"resourceVersion": version_of(live)}}
            try:
                return delete(self._client, replace(request, body=options), live)
            except Conflict:
                if not conflicts.pause():
                    raise
            live = request.endpoint(self._client).find(request.name)
        return Change(request, Action.UNCHANGED, None, None, {})


def _uid(obj: Object | None) -> str | None:
    return obj["metadata"]["uid"] if obj else None
