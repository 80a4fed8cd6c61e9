# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the entries of a stack in the order of their needs, and then removes those that have left it."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Callable

from ...._client.net.api_errors import Forbidden
from ...._errors import InputError, KubeError
from ...._objects.fields import Object
from ...._objects.kinds import NAMESPACES
from ...._objects.ownership import PART_OF
from ...._objects.resource import ObjectKey
from ...._system.parallel import parallel_map
from ...._system.shutdown import stop_if_shutting_down
from ...._task.execute import reporting
from ...._task.files import Files
from ...._task.task import Task
from ...._verbs.change import Action, Change
from ...._verbs.create import ensure_namespace
from ...._verbs.request import Request
from ...helm.inventory import marked, release_of
from ...helm.storage.records import History
from ...lock import LEASES
from ...manifests.applyset import intent, set_id
from ...manifests.settings import Neighbours
from ..lease import StackLock
from ..order import reversed_needs, run_in_order
from ..record import MANIFESTS, RELEASE, Member, Record, record_name
from .entries import StackEntry, StackInputs, blaming, entries_of, read_entry, removal_params
from .parts import Part
from .report import outcome_line, report_stack


def run_stack(task: Task, inputs: StackInputs) -> None:
    if not task.params["namespace"] and task.client.connection.borrows_namespace:
        raise InputError("Set namespace: that of this pod is too weak a hint of where the stack's record is.")
    with ExitStack() as cleanup:
        stack = Stack(task, inputs, cleanup)
        if task.from_hook.get("only_intent"):
            contents = None if task.params["state"] == "absent" else stack.contents()
            task.result["intent"] = asdict(intent(task.client, task.namespace, task.params["name"], contents))
        else:
            stack.run()


class Stack:
    def __init__(self, task: Task, inputs: StackInputs, cleanup: ExitStack) -> None:
        self._task, self._params, self._inputs, self._cleanup = task, task.params, inputs, cleanup
        self._name, self._namespace = task.params["name"], task.namespace
        entries = entries_of(task.params)
        self._entries = {entry.name: entry for entry in entries if entry.is_listed}
        self._absent = [entry for entry in entries if not entry.is_listed]
        self.members = self._members()
        only = {name.strip() for name in self._params["only"] or self._entries}
        chosen = only.union(*(self._entries[name].needs for name in only))
        self._chosen = {key: member for key, member in self.members.items() if member.entry in chosen}
        # With `only`, the others are not run. But no entry may delete an object that has moved to one of them.
        self._parts = {key: self._part(member) for key, member in self.members.items()}

    def contents(self) -> list[str]:
        """What another use of the stack would remove, if it did not have it too."""
        parts = [part for part in self._parts.values() if part.member.type == MANIFESTS]
        parallel_map(self._prepare, parts)
        return sorted((*self.members, *(repr(tuple(key)) for part in parts for key in part.keys)))

    def run(self) -> None:
        task = self._task
        self._record = Record(task.client, self._name, self._namespace, task.changes, dry_run=task.check_mode)
        lease = Request(LEASES, self._namespace, record_name(self._name), dry_run=task.check_mode)
        task.changes.side_effects.append(Change(lease, Action.UNCHANGED, None, None, {}))
        lease.need(task.client, "get list watch create update delete")
        lock = StackLock(task.client, lease, self._params["lock_timeout"], task.progress)
        dropped = {key: one for key, one in self._record.members.items() if key not in self.members}
        dropped = {} if self._params["only"] else dropped
        self._parts.update({key: self._part(member) for key, member in dropped.items()})
        with lock.available(self._once_locked) as before_write:
            for part in self._parts.values():
                part.task.client.before_write = before_write
            needed = {**self._chosen, **dropped}
            parts = [part for key, part in self._parts.items() if key in needed or part.member.type == MANIFESTS]
            parallel_map(lambda part: self._prepare(part, is_new=part.member.key not in self._record.members), parts)
            self._refuse_shared_objects()
            self._warn_of_strangers()
            try:
                self._enrol(before_write)
                self._install()
                if dropped and (task.is_planning or all(self._parts[key].has_succeeded for key in self._chosen)):
                    self._remove(dropped, before_write)
                lock.is_last_use = not self._record.exists
            finally:
                failure = report_stack(task, [self._parts[key] for key in (*self._chosen, *reversed(dropped))])
        if failure:
            raise failure

    def _place(self, entry: StackEntry) -> tuple[str, str, str]:
        if entry.type == RELEASE:
            return RELEASE, entry.params["namespace"] or self._namespace, entry.params["name"]
        return MANIFESTS, self._namespace, f"{self._name}.{entry.name}"

    def _members(self) -> dict[str, Member]:
        members: dict[str, Member] = {}
        for position, entry in enumerate(self._entries.values()):
            needs = sorted(".".join(self._place(self._entries[name])) for name in entry.needs)
            member = Member(*self._place(entry), entry.name, needs, entry.params.get("field_manager"), position)
            if (first := members.setdefault(member.key, member)) is not member:
                raise InputError(f"The entries {first.entry} and {entry.name} are both the release {member.name}.")
        return members

    def _part(self, member: Member) -> Part:
        task = self._task
        if member.key in self.members:
            params = dict(self._entries[member.entry].params)
            params["wait"] = params["wait"] or any(member.key in one.needs for one in self._chosen.values())
            params.update({"prune": member.name} if member.type == MANIFESTS else {})
        else:
            params = removal_params(member, self._params, list(self._entries.values()))
        part = task.part(member.entry, params)

        def before_request() -> None:
            stop_if_shutting_down()  # Or an entry whose helm was ended would begin to roll back.
            task.check_run()

        part.client.before_request = before_request
        return Part(member, part, (self._name, self._namespace), self._prepare)

    def _prepare(self, part: Part, *, is_new: bool = False) -> None:
        member, own, inputs = part.member, None, self._inputs
        if not part.is_removal:
            files = Files(self._task.base_dir, self._task.environ)
            own = (
                inputs["files"][member.entry]
                if member.entry in inputs["files"]
                else read_entry(self._entries[member.entry], files)
            )
        with blaming(member.entry):
            part.prepare(own, self._cleanup, is_new=is_new)

    def _refuse_shared_objects(self) -> None:
        """Each would take it from the other in every run."""
        holders: dict[ObjectKey, str] = {}
        for part in self._parts.values():
            for key in part.keys:
                if (first := holders.setdefault(key, part.member.entry)) != part.member.entry:
                    raise InputError(
                        f"{key.kind} {key.name} is in the entries {first} and {part.member.entry}: keep it in one."
                    )

    def _warn_of_strangers(self) -> None:
        for kind, namespace, name in (self._place(entry) for entry in self._absent if entry.type == RELEASE):
            is_known = f"{kind}.{namespace}.{name}" in {**self._record.members, **self.members}
            if not is_known and (history := History(self._task.client, namespace, name)).current:
                self._task.warn(
                    f"{history.subject} stays, as it is no part of this stack: use helm_release to remove it."
                )

    def _enrol(self, before_write: Callable[[], None]) -> None:
        """Before they are written, so that the next run finds whatever an interrupted one left."""
        task, own = self._task, NAMESPACES.key(None, self._namespace)
        parts = [self._parts[key] for key in self._chosen]
        if not self._record.exists and any(one.task.params["create_namespace"] or own in one.keys for one in parts):
            self._create_namespace([part for part in parts if part.member.type == RELEASE])
        if task.check_mode:
            self._record.add(self._chosen)
        elif self._record.lacks(self._chosen):
            try:
                before_write()
            except KubeError as error:
                if error.fields.get("reason") == "NotFound":
                    error.message += " Create the stack's namespace first, or put create_namespace into defaults."
                raise

    def _create_namespace(self, releases: Sequence[Part]) -> None:
        """If a chart has it too, helm must find it marked as that release's."""
        task, body = self._task, NAMESPACES.type_fields
        request = Request(NAMESPACES, None, self._namespace, body, dry_run=task.check_mode)

        def has_it(part: Part) -> bool:
            with suppress(KubeError):
                return part.holds(request.key)
            return False

        with suppress(Forbidden):
            if request.endpoint(task.client.optionally()).find(request.name):
                return
        for part in itertools.compress(releases, parallel_map(has_it, releases)):
            request = replace(request, body=marked(body, part.member.name, part.member.namespace))
        if change := ensure_namespace(task.client, request):
            task.changes.add(change)

    def _once_locked(self) -> None:
        """Another run may have held the lock, and changed the record."""
        self._record.read()
        self._record.add(self._chosen)

    def _install(self) -> None:
        needs = {key: member.needs for key, member in self._chosen.items()}
        run_in_order(needs, self._run_part, self._params["parallel"])
        if self._task.check_mode:
            for key in self._chosen:
                self._check_needs(self._parts[key])

    def _remove(self, dropped: Collection[str], before_write: Callable[[], None]) -> None:
        """One at a time, since whether a Namespace or a CRD may go depends on what went before it.

        One that has kept something stays in the record, so that a later run with allow_data_loss finds it.
        """
        needs = {key: set(self._parts[key].member.needs).intersection(dropped) for key in dropped}
        run_in_order(reversed_needs(needs), self._run_part, 1)
        gone = [key for key in dropped if self._parts[key].has_succeeded and not self._has_kept(self._parts[key])]
        if gone and not self._task.check_mode:
            before_write()
        self._record.forget(gone)

    def _has_kept(self, part: Part) -> bool:
        is_open = part.member.type == MANIFESTS and self._params["state"] == "present"
        return is_open and any(change.action is Action.SKIPPED for change in part.task.changes)

    def _run_part(self, key: str) -> bool:
        """A plan is to show all that it can."""
        part, task = self._parts[key], self._task
        before: list[Iterable[Change]] = [
            task.changes,
            *(self._parts[need].written for need in part.member.needs if need in self._chosen),
        ]
        earlier = (
            [change for changes in before for change in changes] if task.check_mode and not part.is_removal else []
        )
        done = [
            one
            for name, one in self._parts.items()
            if one.has_succeeded and (part.is_removal or name in part.member.needs)
        ]
        gone = {key for one in done for key in one.deleted} if task.check_mode else ()
        neighbours = Neighbours(
            earlier, partial(self._holder_of, part), partial(self._may_take, part), gone, self._namespace
        )
        has_succeeded = part.run(neighbours)
        if part.has_failed or part.task.result["changed"]:
            part.task.progress.show([outcome_line(part)])
        return has_succeeded or task.is_planning

    def _holder_of(self, asker: Part, key: ObjectKey, live: Object) -> str | None:
        release = self.members.get(_release_key(live))
        if release and release is not asker.member:
            return release.entry
        return next((part.member.entry for part in self._parts.values() if part is not asker and part.holds(key)), None)

    def _may_take(self, asker: Part, key: ObjectKey, live: Object) -> bool:
        """From an entry that no longer has it, and from the set that the entry's `prune` names."""
        params, other = self._entries[asker.member.entry].params, live["metadata"]["labels"][PART_OF]
        if params["prune"] and other == set_id(params["prune"], params["namespace"] or self._namespace):
            return True
        members = {**self._record.members, **self.members}.values()
        sets = (one.key for one in members if one.type == MANIFESTS and set_id(one.name, one.namespace) == other)
        # The label stays when a release takes an object over.
        givers = [*sets, *(one.key for one in members if one.key == _release_key(live))]
        return any(one not in self._parts or not self._parts[one].holds(key) for one in givers)

    def _check_needs(self, part: Part) -> None:
        """It may work on this cluster, which has the CRD. On a new one it would be a matter of luck."""
        known = {kind for key in (part.member.key, *part.member.needs) for kind in self._parts[key].defined_kinds}
        for other in (self._parts[key] for key in self._chosen if part.began is not None):
            for group, kind in sorted(part.used_kinds & other.defined_kinds - known):
                with reporting(part.task):
                    name = other.member.entry
                    raise InputError(
                        f"It uses {kind}.{group}, whose CRD the entry {name} brings: add {name} to its needs.",
                        reason="Invalid",
                    )
                return


def _release_key(live: Object) -> str:
    return f"{RELEASE}.{release_of(live)}".replace("/", ".")
