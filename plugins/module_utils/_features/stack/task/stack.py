# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the entries of a stack in the order of their needs, and then removes those that have left it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import Callable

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
from ...helm.inventory import release_of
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
    stack = Stack(task, entries_of(task.params))
    if task.from_hook.get("only_intent"):
        contents = None if task.params["state"] == "absent" else sorted(stack.members)
        task.result["intent"] = asdict(intent(task.client, task.namespace, task.params["name"], contents))
        return
    stack.run(inputs)


class Stack:
    def __init__(self, task: Task, entries: Sequence[StackEntry]) -> None:
        self._task, self._params, self._entries = task, task.params, {entry.name: entry for entry in entries}
        self._name, self._namespace = task.params["name"], task.namespace
        self.members = self._members()
        only = {name.strip() for name in self._params["only"] or self._entries}
        chosen = only.union(*(self._entries[name].needs for name in only))
        self._chosen = {key: member for key, member in self.members.items() if member.entry in chosen}
        self._parts: dict[str, Part] = {}

    def run(self, inputs: StackInputs) -> None:
        task = self._task
        self._record = Record(task.client, self._name, self._namespace, task.changes, dry_run=task.check_mode)
        lease = Request(LEASES, self._namespace, record_name(self._name), dry_run=task.check_mode)
        task.changes.side_effects.append(Change(lease, Action.UNCHANGED, None, None, {}))
        lease.need(task.client, "get list watch create update delete")
        lock = StackLock(task.client, lease, self._params["lock_timeout"], task.progress)
        # With `only`, the others are not run. But no entry may prune an object that has moved to one of them.
        listed = {key: one for key, one in self.members.items() if key in self._chosen or one.type == MANIFESTS}
        dropped = {key: one for key, one in self._record.members.items() if key not in self.members}
        dropped = {} if self._params["only"] else dropped
        with ExitStack() as cleanup:
            before_write = cleanup.enter_context(lock.available(self._once_locked))
            for key, member in {**listed, **dropped}.items():
                self._parts[key] = self._part(member, before_write)
            parallel_map(partial(self._prepare, inputs, cleanup), list(self._parts.values()))
            self._refuse_shared_objects()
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

    def _members(self) -> dict[str, Member]:
        def place(entry: StackEntry) -> tuple[str, str, str]:
            if entry.type == RELEASE:
                return RELEASE, entry.params["namespace"] or self._namespace, entry.params["name"]
            return MANIFESTS, self._namespace, f"{self._name}.{entry.name}"

        members: dict[str, Member] = {}
        for position, entry in enumerate(self._entries.values()):
            needs = sorted(".".join(place(self._entries[name])) for name in entry.needs)
            member = Member(*place(entry), entry.name, needs, entry.params.get("field_manager"), position)
            if (first := members.setdefault(member.key, member)) is not member:
                raise InputError(f"The entries {first.entry} and {entry.name} are both the release {member.name}.")
        return members

    def _part(self, member: Member, before_write: Callable[[], None]) -> Part:
        task, is_listed = self._task, member.key in self.members
        if is_listed:
            params = dict(self._entries[member.entry].params)
            params["wait"] = params["wait"] or any(member.key in one.needs for one in self._chosen.values())
            params.update({"prune": member.name} if member.type == MANIFESTS else {})
        else:
            params = removal_params(member, self._params, list(self._entries.values()))
        part = task.part(member.entry, params)

        def before_request() -> None:
            stop_if_shutting_down()  # Or an entry whose helm was ended would begin to roll back.
            task.check_run()

        part.client.before_write, part.client.before_request = before_write, before_request
        is_dropped = not is_listed and self._params["state"] == "present"
        return Part(member, part, (self._name, self._namespace), is_dropped=is_dropped)

    def _prepare(self, inputs: StackInputs, cleanup: ExitStack, part: Part) -> None:
        member, own = part.member, None
        if not part.is_removal:
            files = Files(self._task.base_dir, self._task.environ)
            own = (
                inputs["files"][member.entry]
                if member.entry in inputs["files"]
                else read_entry(self._entries[member.entry], files)
            )
        with blaming(member.entry):
            part.prepare(own, cleanup, is_new=member.key not in self._record.members)

    def _refuse_shared_objects(self) -> None:
        """Each would take it from the other in every run."""
        holders: dict[ObjectKey, str] = {}
        for part in self._parts.values():
            for key in part.keys:
                if (first := holders.setdefault(key, part.member.entry)) != part.member.entry:
                    raise InputError(
                        f"{key.kind} {key.name} is in the entries {first} and {part.member.entry}: keep it in one."
                    )

    def _enrol(self, before_write: Callable[[], None]) -> None:
        """Before they are written, so that the next run finds whatever an interrupted one left."""
        task, own = self._task, NAMESPACES.key(None, self._namespace)
        parts = [self._parts[key] for key in self._chosen]
        if not self._record.exists and any(one.task.params["create_namespace"] or own in one.keys for one in parts):
            request = Request(NAMESPACES, None, self._namespace, NAMESPACES.type_fields, dry_run=task.check_mode)
            if change := ensure_namespace(task.client, request):
                task.changes.add(change)
        if task.check_mode:
            self._record.add(self._chosen)
        elif self._record.lacks(self._chosen):
            try:
                before_write()
            except KubeError as error:
                if error.fields.get("reason") == "NotFound":
                    error.message += " Create the stack's namespace first, or put create_namespace into defaults."
                raise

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
        """One that has kept something stays in the record, so that a later run with allow_data_loss finds it."""
        needs = {key: set(self._parts[key].member.needs).intersection(dropped) for key in dropped}
        run_in_order(reversed_needs(needs), self._run_part, self._params["parallel"])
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
        neighbours = Neighbours(earlier, partial(self._holder_of, part), partial(self._may_take, part), self._namespace)
        has_succeeded = part.run(neighbours)
        if part.has_failed or part.task.result["changed"]:
            part.task.progress.show([outcome_line(part)])
        return has_succeeded or task.is_planning

    def _holder_of(self, asker: Part, key: ObjectKey, live: Object) -> str | None:
        release = self.members.get(_release_key(live))
        others = (part.member for part in self._parts.values() if not part.is_removal and part.holds(key))
        return next((one.entry for one in (release, *others) if one and one.key != asker.member.key), None)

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
