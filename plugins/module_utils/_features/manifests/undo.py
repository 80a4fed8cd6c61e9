# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Takes back what a failed task has written. It goes by the record of that, and not by two manifests."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Callable

from ..._client.net.api_errors import Conflict
from ..._client.net.client import Client, Reply
from ..._client.net.retry import conflict_backoff
from ..._deadline import Deadline
from ..._errors import KubeError
from ..._objects.fields import Object, dig, is_terminating, version_of, with_metadata, without_metadata
from ..._objects.leaves import LeafChange, changed_leaves, writers_of_leaf
from ..._objects.managed_fields import entries
from ..._objects.managers import control_plane_of
from ..._objects.merge import merge_patch
from ..._objects.ownership import PART_OF
from ..._objects.readiness.status import readiness
from ..._objects.resource import ObjectKey
from ..._objects.server_owned import SERVER_SET
from ..._system.parallel import parallel_map
from ..._verbs.change import Action, Change, ChangeSet, LiveState
from ..._verbs.delete import delete
from ..._verbs.request import Request
from ..._verbs.write_loop import MERGE_PATCH, PlannedWrite, update
from ..._waiting.timeout import WaitTimeout
from .applyset import ApplySet
from .data_loss import data_losses
from .holders import held_object
from .manager import ResourceManager
from .objects import ManifestObject
from .order import comes_first, is_custom, stages, waves
from .prune import Pruner
from .recreate import restore
from .settings import Settings
from .stuck_pods import may_be_stuck, replace_stuck_pods

_SECONDS_FOR_A_CONTROLLER = 30


class _Left(Exception):
    """Says why an object stays as it is."""


@dataclass
class Undo:
    client: Client
    settings: Settings
    changes: ChangeSet
    manager: ResourceManager
    # Why each object stays as the task has left it.
    left: dict[ObjectKey, str] = field(default_factory=dict)
    _losses: dict[ObjectKey, str] = field(default_factory=dict)
    _gone: set[ObjectKey] = field(default_factory=set)
    # The StatefulSets that had a pod which was not ready, as they were then.
    _stuck: list[tuple[Request, Object]] = field(default_factory=list)

    def run(self, members: Sequence[ManifestObject], applyset: ApplySet | None) -> None:
        """What was pruned was written last, and so comes back first. Namespaces and CRDs go after the set's record."""
        wave_of = {member.key: member.wave for member in members}
        written = [
            ManifestObject(one.request, wave=wave_of.get(one.request.key, 0)) for one in self.changes if one.changed
        ]
        pruned = [one for one in written if self.changes.objects[one.key].action is Action.PRUNED]
        applied = [one for one in written if self.changes.objects[one.key].action is not Action.PRUNED]
        order = [*stages(pruned), *reversed([stage for wave in waves(applied) for stage in stages(wave)])]
        holders = order.pop() if applied and comes_first(order[-1][0]) else []
        for stage in order:
            self._take_back(stage)
        if applyset:
            self._take_back_record(applyset, holders)
        self._take_back(holders)
        if applyset and (staying := [one for one in holders if one.key in self.left and self._is_in_set(one)]):
            applyset.widen(applyset.scope_of(staying), afresh=True)

    def wait(self) -> None:
        """What was not ready before the task is not expected to be now."""
        for request, before in self._stuck:
            with Deadline(_SECONDS_FOR_A_CONTROLLER):
                self.changes.side_effects.extend(replace_stuck_pods(self.client, request, before))
        was = {key: change.before for key, change in self.changes.objects.items()}
        awaited = [one for one in self.changes.undone if not (old := was[one.request.key]) or not readiness(old)]
        self.manager.await_for(WaitTimeout(self.settings.wait_timeout), awaited, self.settings.ready_when)

    def _take_back(self, stage: Sequence[ManifestObject]) -> None:
        noted = [self.changes.objects[member.key] for member in stage]
        changes = list(filter(None, parallel_map(partial(self._attempt, self._as_stored), noted)))
        if not self.settings.allow_data_loss:
            new = [(one.request, one.after) for one in changes if one.after and not one.before]
            self._losses = data_losses(self.client, new)
        self._gone = {one.request.key for one in self.changes.undone if one.after is None}
        undone = list(filter(None, parallel_map(partial(self._attempt, self._reverse), changes)))
        self.changes.undone += undone
        self.changes.seen.update({one.request.key: LiveState(one.after) for one in undone})
        if stage and is_custom(stage[0]):  # The operator that releases them may be the next to go.
            with suppress(KubeError):
                held = [one for one in undone if not one.after and dig(one.before, "metadata", "finalizers")]
                self.manager.await_needed(held)

    def _attempt(self, step: Callable[[Change], Change], change: Change) -> Change | None:
        try:
            return step(change)
        except _Left as why:
            self.left[change.request.key] = str(why)
        except KubeError as error:
            self.left[change.request.key] = f"undoing it failed: {error.message.rstrip('.')}"
        return None

    def _as_stored(self, change: Change) -> Change:
        """A write that got no answer is ours as far as our manager owns what differs."""
        if change.is_done:
            return change
        request = change.request
        if request.key not in self.changes.seen:
            raise _Left("its write got no answer, and it could not be read before")
        before, live = self.changes.live(request.key), request.endpoint(self.client).find(request.name)
        differing = changed_leaves(before or {}, live) if live else []
        if live and any(self._is_by_another(live, one, self.settings.field_manager) for one in differing if one.after):
            raise _Left("its write got no answer, and someone else has written to it")
        return replace(change, before=before, after=live)

    def _reverse(self, change: Change) -> Change:
        request, before, after = replace(change.request, body=None, query={}), change.before, change.after
        if before and after and before["metadata"]["uid"] == after["metadata"]["uid"]:
            return self._put_back(request, before, after)
        if before and (request.resource.kind == "Job" or dig(before, "status", "phase") in ("Succeeded", "Failed")):
            raise _Left("the old one would run a second time")
        deletion = self._delete(request, after) if after else Change(request, Action.UNCHANGED, None, None, {})
        if before is None:
            return deletion
        self.manager.await_needed([replace(deletion, before=after or before)])
        if not restore(self.client, request, before):
            raise _Left("the old one could not be made again")
        live = request.endpoint(self.client).get(request.name)
        return Change(request, Action.CREATED, after, live, live)

    def _delete(self, request: Request, made: Object) -> Change:
        if request.key in self._losses:
            raise _Left(f"{self._losses[request.key]}: set allow_data_loss to delete it")
        conflicts = conflict_backoff()
        while live := request.endpoint(self.client).find(request.name):
            self._refuse_if_changed(made, live)
            if held := held_object(self.client, request.resource, live, (), self._gone):
                raise _Left(f"it holds {held}")
            try:
                return delete(
                    self.client, replace(request, body={"preconditions": {"resourceVersion": version_of(live)}}), live
                )
            except Conflict:
                if not conflicts.pause():
                    raise
        return Change(request, Action.UNCHANGED, None, None, {})

    def _put_back(self, request: Request, before: Object, after: Object) -> Change:
        """Two writes, since the server gives the fields that a patch changes to the patch's manager."""
        endpoint, query = request.endpoint(self.client), {"fieldManager": self.settings.field_manager}
        patch = merge_patch(*map(_content, (after, before)))
        written = {one.path for one in changed_leaves(before, after)}

        def send(body: Object, live: Object, dry_run: bool) -> Reply:
            pinned = with_metadata(body, resourceVersion=version_of(live))
            return endpoint.send("PATCH", request.name, pinned, query, dry_run=dry_run, content_type=MERGE_PATCH)

        def content(live: Object | None) -> PlannedWrite | None:
            if live is None or is_terminating(live):
                raise _Left("someone else has deleted it since")
            if written.isdisjoint(one.path for one in changed_leaves(before, live)):
                return None
            self._refuse_if_changed(after, live)
            return PlannedWrite(lambda dry_run: send(patch, live, dry_run), certain=True)

        def owners(live: Object | None) -> PlannedWrite | None:
            wanted = live and _owners_as_before(before, live)
            if not live or wanted == entries(live) or self._has_changed(change.reply, live):
                return None
            return PlannedWrite(
                lambda dry_run: send(with_metadata({}, managedFields=wanted or [{}]), live, dry_run), certain=True
            )

        change = update(self.client, request, content, lambda: endpoint.find(request.name))
        if change.changed and may_be_stuck(request, change.before):
            self._stuck.append((request, change.before or {}))
        settled = update(self.client, request, owners, lambda: endpoint.find(request.name))
        return replace(change, after=settled.after, reply=settled.reply)

    def _take_back_record(self, applyset: ApplySet, holders: Sequence[ManifestObject]) -> None:
        """It stays wider if it has to name an object that stays, ours or another run's."""
        writes = [one for one in self.changes.side_effects if one.request.key == applyset.parent.key and one.changed]
        searched, going = applyset.recorded, {one.key for one in holders}
        if writes and writes[-1].is_done and not any(map(self._is_new_member, self.left)):
            with suppress(_Left):  # Another run relies on it.
                self._reverse(replace(writes[-1], before=writes[0].before))
            applyset.read_again()
            if Pruner(self.client, applyset, self.settings).strays(searched) - going:
                applyset.widen(searched)

    def _is_in_set(self, member: ManifestObject) -> bool:
        return dig(member.request.body, "metadata", "labels", PART_OF) is not None

    def _is_new_member(self, key: ObjectKey) -> bool:
        change = self.changes.objects[key]
        return dig(change.before, "metadata", "labels", PART_OF) is None and change.action is not Action.PRUNED

    def _refuse_if_changed(self, written: Object, live: Object) -> None:
        if others := self._has_changed(written, live):
            raise _Left(f"{others} has changed it since")

    def _has_changed(self, written: Object, live: Object) -> str | None:
        """Who has. What the cluster's own controllers fill in does not count, nor does an operator's finalizer."""
        if live["metadata"]["uid"] != written["metadata"]["uid"]:
            return "someone else"
        for one in changed_leaves(written, live):
            if one.path[1:2] != ("finalizers",) and self._is_by_another(live, one):
                names = sorted({f'"{entry["manager"]}"' for entry in writers_of_leaf(live, one.path)})
                return " or ".join(names) if names and one.after is not None else "someone else"
        return None

    def _is_by_another(self, live: Object, one: LeafChange, *ours: str) -> bool:
        writers = {entry["manager"] for entry in writers_of_leaf(live, one.path)} if one.after is not None else set()
        return one.after is None or bool(writers - control_plane_of(live) - {*ours})


def _content(obj: Object) -> Object:
    return without_metadata({key: value for key, value in obj.items() if key != "status"}, SERVER_SET)


def _owners_as_before(before: Object, live: Object) -> list[Object]:
    """Those of the status, and the cluster's own controllers, are as they are now."""

    def is_current(entry: Object) -> bool:
        return entry.get("subresource") == "status" or entry["manager"] in control_plane_of(live)

    return [*(entry for entry in entries(before) if not is_current(entry)), *filter(is_current, entries(live))]
