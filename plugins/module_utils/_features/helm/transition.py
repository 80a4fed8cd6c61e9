# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The step from one revision to the next: foreseen in check mode, and else made by helm and then looked at."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Callable, TypeVar

from ..._deadline import Deadline
from ..._errors import KubeError
from ..._formats.wording import first_few
from ..._objects.fields import Object, dig, is_terminating, with_metadata
from ..._objects.readiness.judge import readiness
from ..._objects.resource import CRD, ObjectKey
from ..._verbs.apply import Seen
from ..._verbs.change import Action, Change, compared
from ..._verbs.delete import delete
from ..._waiting.allowance import OVERTIME
from ..._waiting.diagnosis import diagnose
from ..manifests.ledger import Outcome
from ..manifests.members import Member
from ..manifests.order import stages
from .account import Operation
from .forecast import Forecast
from .inventory import is_kept
from .program import HelmError
from .records import Release
from .rendering import Rendering, edited, events_of, key_of
from .repairs import Repairs
from .workbench import Workbench

T = TypeVar("T")

_NAMES_SHOWN = 5
# However short wait_timeout is, helm is not stopped in the middle of its writes before this.
_LEAST_SECONDS = 60
_HOLD_DATA = ("Namespace", CRD, "PersistentVolume", "PersistentVolumeClaim")


class Transition:
    def __init__(
        self, bench: Workbench, operation: Operation, rendering: Rendering, crds: Callable[[], list[Object]] = list
    ) -> None:
        """`crds` gives those in the chart's crds/ folders."""
        self._bench, self._operation = bench, operation
        self._inventory, self._account, self._settings = bench.inventory, bench.account, bench.settings
        self._hooks = [] if self._settings.disable_hooks else rendering.hooks_for(operation.value)
        latest = bench.history.current
        self.is_server_side = bench.helm.major > 3 and (latest is None or latest.is_server_side)
        objects = () if operation is Operation.UNINSTALL else rendering.objects
        self.staying = list(map(self._inventory.marked, self._inventory.members(objects)))
        self._earlier = bench.history.since_last_good()
        stored = {one.key: one for release in self._earlier for one in bench.members_of(release)}
        keys = {member.key for member in self.staying}
        leaving = {key: member for key, member in stored.items() if key not in keys}
        shipped = self._inventory.members(crds()) if any(key.kind == CRD for key in leaving) else []
        # Helm would delete a CRD that has moved from templates/ to crds/, and so every object of its kind.
        self._moved = leaving.keys() & {member.key for member in shipped}
        self._leaving = [member for key, member in leaving.items() if key not in self._moved]
        self._inventory.look([*self.staying, *self._leaving])
        self._repairs = Repairs(bench, self.staying)
        self.adopted = self._check_claims(stored.keys())
        for one in (rendering, *(release.rendering for release in self._earlier)):
            bench.helm.hide(one.secrets())

    def foresee(self, objects: Sequence[Object], new_kinds: Collection[tuple[str, str]] = ()) -> None:
        """`objects` are those that helm would be given."""
        self._account.operation = self._operation
        self._repairs.before()
        members, hooks = list(map(self._inventory.marked, self._inventory.members(objects))), self._note_hooks()
        coming = {one.key.name for one in (*members, *hooks)} | {key.name for key in self._account.outcomes}
        forecast = Forecast(self._bench.client, self.is_server_side, new_kinds, coming)
        with self._bench.ledger(members) as ledger:
            ledger.stage(members, forecast.of_object)
        for hook in hooks:
            if not hook.problem:
                forecast.check_form(hook.request)
        for member in self._leaving:
            live = self._inventory.live(member.key)
            self._note(member, live, live if self._is_spared(member, live) else None, is_leaving=True)

    def carry_out(self, act: Callable[[list[str]], T]) -> T:
        """`act` runs helm with the flags that it is given."""
        history, account = self._bench.history, self._account
        self._note_hooks()
        self._bench.client.suppositions.settle()
        self._repairs.before()
        self._disown_those_that_left()
        state, earlier_operation, account.operation = history.state, account.operation, self._operation
        self._bench.started = time.monotonic()
        try:
            with Deadline(max(self._settings.patience, _LEAST_SECONDS) + OVERTIME, "wait_timeout"):
                done = act(self._flags())
        except KubeError as error:
            with suppress(KubeError):
                history.refresh()
                account.after = history.latest
                if history.state == state:
                    account.operation, account.hooks = earlier_operation, []
                elif history.latest:
                    self._look_again(history.latest, has_succeeded=False)
                    self._explain(error, history.latest)
            raise
        history.refresh()
        account.after = history.latest
        self._look_again(history.current, has_succeeded=True)
        return done

    def _flags(self) -> list[str]:
        settings = self._settings
        flags = [f"--timeout={settings.patience:g}s", *(["--no-hooks"] if settings.disable_hooks else [])]
        flags += ["--wait"] if self._helm_waits else []
        if self._operation is Operation.UNINSTALL:
            return flags
        if self._bench.helm.major > 3:  # Helm 3 overwrites what others have changed, where Helm 4 would fail halfway.
            flags += ["--server-side=true", "--force-conflicts"] if self.is_server_side else ["--server-side=false"]
        return flags + ([] if settings.history_max is None else [f"--history-max={settings.history_max}"])

    @property
    def _helm_waits(self) -> bool:
        """A hook that comes afterwards may count on ready objects."""
        return self._settings.wait and any(f"post-{self._operation.value}" in events_of(one) for one in self._hooks)

    def _check_claims(self, stored: Collection[ObjectKey]) -> list[Member]:
        """The objects that are there, but are not the release's."""
        adopted = []
        for member in self.staying:
            live = self._inventory.live(member.key)
            other = self._inventory.other_release(live)
            if live and (other or not (member.key in stored or self._inventory.is_ours(live))):
                adopted.append(member)
                if not self._settings.take_ownership:
                    whose = f"belongs to the release {other}" if other else "is no part of it"
                    advice = "set take_ownership of helm_release to adopt it"
                    subject = f"{self._operation.name.lower()} {self._bench.history.subject}"
                    message = f"Cannot {subject}: {member.request.subject} is there and {whose}; {advice}."
                    raise KubeError(message, reason="Conflict")
        return adopted

    def _note_hooks(self) -> list[Member]:
        namespace = self._settings.namespace
        earlier = {key_of(one, namespace): one for release in self._earlier[-1:] for one in release.rendering.hooks}
        members, self._account.hooks = [], []
        for hook in self._hooks:
            key = key_of(hook, namespace)
            named = hook if dig(hook, "metadata", "name") else with_metadata(hook, name=f"{key.name}xxxxx")
            for member in self._inventory.members([named], is_stored=True):
                members.append(member)
                self._account.hooks.append(compared(member.request, earlier.get(key), hook))
        return members

    def _is_spared(self, member: Member, live: Object | None) -> bool:
        # An uninstall goes by the manifest, and an upgrade by the live object.
        asks_to_stay = is_kept(member.request.body if self._operation is Operation.UNINSTALL else live)
        return live is not None and (asks_to_stay or self._inventory.has_left(live))

    def _disown_those_that_left(self) -> None:
        """Helm deletes what the stored manifest names, whoever's it has become."""
        gone = [
            one for one in self._leaving if (live := self._inventory.live(one.key)) and self._inventory.has_left(live)
        ]
        keys = {member.key for member in gone} | self._moved

        def unless_gone(obj: Object) -> Object | None:
            key = key_of(obj, self._settings.namespace)
            return None if key in keys or key._replace(namespace=None) in keys else obj

        for release in self._earlier if keys else ():
            manifest = edited(release.manifest, lambda objects: list(map(unless_gone, objects)))
            self._bench.history.rewrite(release, manifest=manifest)
        for member in gone:
            self._bench.client.warn(f"{member.request.subject} is not deleted, because others have taken it over.")

    def _look_again(self, release: Release | None, *, has_succeeded: bool) -> None:
        """The stored manifest may differ from the dry run's, in names that are drawn."""
        members = self._bench.members_of(release) if release else []
        keys = {member.key for member in members}
        leaving = [member for member in self._leaving if member.key not in keys]
        self._inventory.look_again([*members, *leaving])
        try:
            if has_succeeded:
                self._delete_forgotten(leaving)
            if has_succeeded and release:
                self._repairs.after(release, members)
        finally:
            for member in (*members, *leaving):
                before, after = self._inventory.at_start[member.key].live, self._inventory.live(member.key)
                self._note(member, before, after, is_leaving=member.key not in keys)

    def _delete_forgotten(self, leaving: Sequence[Member]) -> None:
        """Helm compares two revisions, and so forgets what only a failed one between them has made."""
        for member in (one for stage in reversed(stages(leaving)) for one in stage):
            live = self._inventory.live(member.key)
            if live and events_of(live):  # Helm has deleted it, and a hook has taken its name.
                self._inventory.seen[member.key] = Seen(None)
                continue
            if live is None or is_terminating(live) or is_kept(live) or self._is_spared(member, live):
                continue
            if member.key.kind in _HOLD_DATA:
                self._bench.client.warn(f"{member.request.subject} has left the release, and is kept for its data.")
            else:
                delete(self._bench.client, replace(member.request, body=None, query={}), live)
                self._inventory.seen[member.key] = Seen(None)

    def _note(self, member: Member, before: Object | None, after: Object | None, *, is_leaving: bool) -> None:
        outcomes, change = self._account.outcomes, None
        if before and (after is None or is_terminating(after)):
            change = Change(member.request, Action.DELETED, before, None, {})
        elif after and not is_leaving:  # The status is the controllers' work.
            status = {"status": after["status"]} if "status" in after else {}
            change = compared(member.request, before and {**_without_status(before), **status}, after)
        if change:
            outcomes[member.key] = Outcome(member, change.action, change, seen=Seen(change.after))
        elif after or not is_leaving:
            outcomes[member.key] = Outcome(member, seen=Seen(after))
        else:
            outcomes.pop(member.key, None)

    def _explain(self, error: KubeError, release: Release) -> None:
        """Helm says only that something was not ready."""
        self._bench.helm.hide(release.rendering.secrets())
        error.message = self._bench.helm.mask(error.message)
        hooks = self._inventory.members(release.unfinished_hooks, is_stored=True)
        self._inventory.look(hooks)
        suspects = hooks or (self.staying if self._helm_waits and isinstance(error, HelmError) else [])
        late = [
            (one, live, why) for one in suspects if (live := self._inventory.live(one.key)) and (why := readiness(live))
        ]
        if late:
            objects = [(one.request.resource, live) for one, live, why in late[:_NAMES_SHOWN]]
            diagnosis = diagnose(self._bench.client, objects, self._settings.log_lines)
            summary = first_few([f"{one.request.subject}: {why.reason}" for one, live, why in late], _NAMES_SHOWN)
            error.message += f" {summary}." + "".join(f" {clue}." for clue in diagnosis.clues)
            error.fields["pods"] = diagnosis.pods


def _without_status(obj: Object) -> Object:
    return {key: value for key, value in obj.items() if key != "status"}
