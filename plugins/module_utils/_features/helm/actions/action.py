# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The step from one revision to the next: predicted in check mode, and else made by helm and then looked at."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Callable

from ...._client.api.refusals import UNDECODED, mistakes_in, name_mistakes, wrong_choices
from ...._client.net.api_errors import ApiError, Forbidden
from ...._client.net.client import Client
from ...._client.net.gate import Write
from ...._deadline import Deadline, current
from ...._errors import KubeError
from ...._formats.wording import first_few
from ...._objects.annotations import hook_events
from ...._objects.fields import Object, dig, is_terminating, with_metadata
from ...._objects.kinds import SECRETS
from ...._objects.readiness.status import readiness
from ...._objects.resource import ObjectKey
from ...._objects.volumes import holds_data
from ...._system.parallel import in_background, parallel_map
from ...._system.shutdown import on_shutdown
from ...._verbs.apply import manifest_of
from ...._verbs.change import Action, Change, LiveState, compared
from ...._verbs.prediction import predicted
from ...._verbs.request import Request
from ...._waiting.diagnosis import diagnose
from ...._waiting.timeout import OVERTIME, WaitTimeout
from ...._waiting.wait import WaitFailed
from ...manifests.data_loss import data_losses
from ...manifests.objects import ManifestObject
from ...manifests.stuck_pods import may_be_stuck, replace_stuck_pods
from ..cli.program import HelmError
from ..context import ReleaseContext
from ..crds.apply import kinds_defined
from ..result import HelmOperation
from ..storage.labels import RecordMetadata
from ..storage.records import DEPLOYED, Release, ReleaseChanged
from ..storage.rendering import Rendering, key_of
from ..storage.stored_manifests import make_servable
from .dry_run import DryRun
from .oversight import Oversight
from .repairs import Repairs
from .revision import NewRevision
from .stale_objects import StaleObjects

_NAMES_SHOWN = 5
# However short wait_timeout is, helm is not stopped in the middle of its writes before this.
_LEAST_SECONDS = 60
_SECONDS_FOR_A_CONTROLLER = 30
_NO_MARKS = RecordMetadata({}, {})
# What helm says when someone else has been quicker.
_LOST_RACE = ("another operation", "release: already exists", "release: not found", "is already deleted")


class HelmAction:
    def __init__(
        self,
        context: ReleaseContext,
        operation: HelmOperation,
        rendering: Rendering,
        crds: Callable[[], list[Object]] = list,
        found: Collection[ObjectKey] | None = None,
    ) -> None:
        """`crds` and `found` are for `StaleObjects`."""
        self._context, self.operation = context, operation
        self._inventory, self._result, self._settings = context.inventory, context.result, context.settings
        self._hooks = [] if self._settings.disable_hooks else rendering.hooks_for(operation.value)
        latest = context.history.current
        # An operator's proxy gives no owner to an object that an apply creates.
        may_apply = context.helm.major > 3 and not context.client.connection.in_operator
        self.is_server_side = may_apply and (latest is None or latest.is_server_side)
        objects = () if operation is HelmOperation.UNINSTALL else rendering.objects
        self.staying = list(map(self._inventory.marked, self._inventory.members(objects)))
        self.stale = StaleObjects(context, operation, self.staying, crds, found)
        self._check_claims()
        self._repairs = Repairs(context, self.staying, self.stale.earlier, is_server_side=self.is_server_side)
        is_after_failure = operation is HelmOperation.ROLLBACK or (latest and latest.status != DEPLOYED)
        lives = ((one.request, self._inventory.live(one.key)) for one in self.staying if is_after_failure)
        self._stuck = [(request, live) for request, live in lives if live and may_be_stuck(request, live)]
        is_awaited = self._settings.wait and operation is not HelmOperation.UNINSTALL
        self.revision = NewRevision(
            context.client, context.history, operation, is_awaited=is_awaited, by_stack=bool(self._settings.stack)
        )
        self._hook_members, self._hook_changes = self._read_hooks()
        self._check_hooks()
        self._has_begun = False
        is_removal = operation is HelmOperation.UNINSTALL
        self._record = context.history.next_revision - is_removal, Action.DELETED if is_removal else Action.CREATED
        for one in (rendering, *(release.rendering for release in self.stale.earlier)):
            context.helm.hide(one.secrets())

    def dry_run(self, objects: Sequence[Object], new_kinds: Collection[tuple[str, str]] = ()) -> None:
        """`objects` are those that helm would be given."""
        self._begin()
        if self.operation is not HelmOperation.UNINSTALL:
            self._repairs.before()
        members, hooks = list(map(self._inventory.marked, self._inventory.members(objects))), self._hook_members
        dry_run = self._dry_run_of(self._context.client, members, new_kinds)
        with self._context.manager(members) as manager:
            manager.stage(members, dry_run.of_object)
        for hook in hooks:
            if not hook.problem:
                dry_run.check_form(hook.request)
        for member in self.stale.members:
            live = self._inventory.live(member.key)
            self._note(member, live, live if self.stale.is_spared(member) else None, is_leaving=True)
        self._result.is_complete = True

    def run(
        self, act: Callable[[list[str]], object], metadata: RecordMetadata = _NO_MARKS, objects: Sequence[Object] = ()
    ) -> None:
        """`act` runs helm with the flags that it is given. `objects` are as for `dry_run`."""
        client, history = self._context.client, self._context.history
        method = "DELETE" if self.operation is HelmOperation.UNINSTALL else "POST"
        if client.gate.is_strict:
            client.gate.vet(client, self._foreseen(objects))
        client.admit(Write(method, SECRETS, history.namespace, history.name_of(self._record[0])))
        with client.gate.opened():
            self._run(act, metadata)

    def _dry_run_of(
        self, client: Client, members: Sequence[ManifestObject], new_kinds: Collection[tuple[str, str]]
    ) -> DryRun:
        neighbours = self._settings.neighbours
        keys = (*(one.key for one in (*members, *self._hook_members)), *self._context.changes.objects)
        coming = {key.name for key in keys} | {one.request.name for one in neighbours.earlier}
        return DryRun(client, self.is_server_side, {*new_kinds, *kinds_defined(neighbours.crds)}, coming)

    def _foreseen(self, objects: Sequence[Object]) -> list[Change]:
        """What helm is about to do, for a plan to allow."""
        members = list(map(self._inventory.marked, self._inventory.members(objects)))
        self._inventory.look(members)
        dry_run = self._dry_run_of(self._context.client.quietly(), members, kinds_defined(objects))

        def foreseen(member: ManifestObject) -> Change:
            request, live = replace(member.request, dry_run=True), self._inventory.live(member.key)
            with suppress(ApiError):  # helm will say what is wrong.
                if live:
                    return dry_run.of_object(replace(member, request=request), LiveState(live))
            return predicted(request, manifest_of(request), live)

        going = ((one, self._inventory.live(one.key)) for one in self.stale.members if not self.stale.is_spared(one))
        hooks = (replace(one.request, body=one.after) for one in self._hook_changes)
        return [
            *parallel_map(foreseen, members),
            *(Change(member.request, Action.DELETED, live, None, {}) for member, live in going if live),
            *(predicted(request, request.body) for request in hooks),
        ]

    def _run(self, act: Callable[[list[str]], object], metadata: RecordMetadata) -> None:
        context, history = self._context, self._context.history
        if self.operation is not HelmOperation.UNINSTALL:
            self._repairs.before()
        history.confirm()
        make_servable(context, self.stale.earlier)
        with on_shutdown(partial(self.revision.fail, "the task was cancelled")):
            try:
                with self.stale.spared():
                    self._run_helm(partial(act, [*self._flags(), *self.revision.flags(metadata)]))
                self._finish(metadata)
            except BaseException as error:
                if self._has_begun or not isinstance(error, KubeError):
                    why = "its objects did not get ready" if isinstance(error, WaitFailed) else "the task failed"
                    self._result.after = self.revision.fail(why) or self._result.after
                raise
        self._result.after, self._result.is_complete = history.latest, True

    def _run_helm(self, run: Callable[[], object]) -> None:
        history = self._context.history
        state, self._context.timeout = history.state, WaitTimeout(self._settings.wait_timeout)
        helpers = [partial(self._replace_stuck_pods, *one) for one in self._stuck if self._helm_waits]
        oversight = Oversight(self._context, self._hook_members, self.staying * self._helm_waits, self.stale.earlier)
        is_rendered = self.operation in (HelmOperation.INSTALL, HelmOperation.UPGRADE)
        try:
            with (
                Deadline(max(self._settings.helm_timeout, _LEAST_SECONDS) + OVERTIME, "wait_timeout"),
                in_background(helpers),
                oversight.during(self.revision.find if is_rendered else None),
            ):
                run()
        except KubeError as error:
            with suppress(KubeError):
                self._name_mistakes(error)
            if self._has_written(error, state):
                self._begin()
                with suppress(KubeError):
                    self._result.after = history.latest
                    self._look_again(self.revision.find(), has_succeeded=False)
                    self._explain(error, self.revision.find())
            elif history.state != state:
                raise history.overtaken() from None
            raise
        self._begin()
        history.refresh()
        self.revision.hold()

    def _name_mistakes(self, error: KubeError) -> None:
        """helm passes the server's words on, with their Go types."""
        requests = (one.request for one in (*self.staying, *self._hook_members) if not one.problem)
        for request in requests if isinstance(error, HelmError) else ():
            about_it = re.search(
                rf'\b{request.resource.kind}\S* "{re.escape(request.name)}" is invalid: (.*)', error.message
            )
            found = wrong_choices(about_it[1].partition(" is invalid: ")[0]) if about_it else []
            if UNDECODED.search(error.message):
                found = mistakes_in(self._context.client, request.resource, request.body, error.message)
            if found:
                doing = f"{self.operation.name.lower()} {self._context.history.subject}"
                name_mistakes(error, f"Cannot {doing}, because of {request.subject}", found)
                return

    def _has_written(self, error: KubeError, state: list[str]) -> bool:
        """Whether a helm that has failed got as far as the records. What another has written there does not count."""
        if isinstance(error, ReleaseChanged):
            return False
        try:
            self._context.history.refresh()
            if self.operation in (HelmOperation.INSTALL, HelmOperation.UPGRADE):
                return self.revision.find() is not None
        except KubeError:
            return True
        return self._context.history.state != state and not any(words in error.message for words in _LOST_RACE)

    def _begin(self) -> None:
        self._has_begun, self._result.operation, self._result.is_complete = True, self.operation, False
        self._context.note_record(*self._record)
        self._context.changes.runs = self._hook_changes
        self.stale.warn()

    def _finish(self, metadata: RecordMetadata) -> None:
        if self.operation is HelmOperation.UNINSTALL:
            self._look_again(None, has_succeeded=True)
            return
        self._look_again(self.revision.find(), has_succeeded=True)
        for request, before in self._stuck:
            if dig(self._inventory.live(request.key), "metadata", "generation") != before["metadata"]["generation"]:
                with Deadline(_SECONDS_FOR_A_CONTROLLER):
                    self._replace_stuck_pods(request, before)
        self._context.wait()
        self.revision.succeed(metadata)

    def _replace_stuck_pods(self, request: Request, before: Object) -> None:
        try:
            self._context.changes.side_effects.extend(replace_stuck_pods(self._context.client, request, before))
        except Forbidden as error:
            self._context.client.warn(f"A pod of the failed revision may hold {request.subject} up. {error}")
        except KubeError:
            if not current().is_over:
                raise

    def _flags(self) -> list[str]:
        settings = self._settings
        flags = [f"--timeout={settings.helm_timeout:g}s", *(["--no-hooks"] if settings.disable_hooks else [])]
        flags += ["--wait"] if self._helm_waits else []
        if self.operation is HelmOperation.UNINSTALL:
            return flags
        if self._context.helm.major > 3:  # Helm 3 overwrites what others have changed, where Helm 4 would fail halfway.
            flags += ["--server-side=true", "--force-conflicts"] if self.is_server_side else ["--server-side=false"]
        return flags + ([] if settings.history_max is None else [f"--history-max={settings.history_max}"])

    @property
    def _helm_waits(self) -> bool:
        """A hook that comes afterwards may count on ready objects."""
        return self._settings.wait and any(f"post-{self.operation.value}" in hook_events(one) for one in self._hooks)

    def _check_claims(self) -> None:
        """Refuses an object that is there, but is not the release's."""
        for member in () if self._settings.take_ownership else self.staying:
            live = self._inventory.live(member.key)
            other = self._inventory.other_release(live)
            if live and (other or not (member.key in self.stale.stored or self._inventory.is_ours(live))):
                whose = f"belongs to the release {other}" if other else "is no part of it"
                advice = "set take_ownership of helm_release to adopt it"
                subject = f"{self.operation.name.lower()} {self._context.history.subject}"
                message = f"Cannot {subject}: {member.request.subject} is there and {whose}; {advice}."
                raise KubeError(message, reason="Conflict")

    def _check_hooks(self) -> None:
        """helm deletes the object that has a hook's name before it makes the hook. Nothing can spare that."""
        if self._settings.allow_data_loss or self.operation is HelmOperation.UNINSTALL:
            return
        hooks = [
            one for one in self._hook_members if holds_data(one.request.resource) or one.request.resource.is_namespace
        ]
        self._inventory.look(hooks)
        there = [(one.request, live) for one in hooks if (live := self._inventory.live(one.key))]
        losses = data_losses(self._context.client, there)
        if request := next((request for request, live in there if request.key in losses), None):
            raise KubeError(
                f"Cannot {self.operation.name.lower()} {self._context.history.subject}: a hook would replace "
                f"{request.subject}, and {losses[request.key]}; set allow_data_loss, or disable_hooks.",
                reason="Conflict",
            )

    def _read_hooks(self) -> tuple[list[ManifestObject], list[Change]]:
        """Those that will run, and each beside that of the revision before."""
        namespace, members, changes = self._settings.namespace, [], []
        earlier = {
            key_of(one, namespace): one for release in self.stale.earlier[-1:] for one in release.rendering.hooks
        }
        for hook in self._hooks:
            key = key_of(hook, namespace)
            named = hook if dig(hook, "metadata", "name") else with_metadata(hook, name=f"{key.name}xxxxx")
            for member in self._inventory.members([named], is_stored=True):
                members.append(member)
                changes.append(compared(member.request, earlier.get(key), hook))
        return members, changes

    def _look_again(self, release: Release | None, *, has_succeeded: bool) -> None:
        """The stored manifest may differ from the dry run's, in names that are drawn."""
        members = (
            self._context.manifest_objects(release) if release and self.operation is not HelmOperation.UNINSTALL else []
        )
        keys = {member.key for member in members}
        stale = [member for member in self.stale.members if member.key not in keys]
        self._inventory.look_again([*members, *stale])
        try:
            if has_succeeded:
                self.stale.delete_forgotten(stale)
            if has_succeeded and release:
                with suppress(ReleaseChanged):  # The objects are then the later revision's to mend.
                    self._repairs.after(release, members)
        finally:
            for member in (*members, *stale):
                before, after = self._inventory.at_start[member.key].live, self._inventory.live(member.key)
                self._note(member, before, after, is_leaving=member.key not in keys)

    def _note(self, member: ManifestObject, before: Object | None, after: Object | None, *, is_leaving: bool) -> None:
        changes = self._context.changes
        if before and (after is None or is_terminating(after)):
            changes.put(Change(member.request, Action.DELETED, before, None, {}, member.version))
        elif after and not is_leaving:  # The status is the controllers' work.
            status = {"status": after["status"]} if "status" in after else {}
            change = compared(member.request, before and {**_without_status(before), **status}, after)
            changes.put(replace(change, version=member.version))
        elif after or not is_leaving:
            changes.put(member.skipped)
            changes.seen[member.key] = LiveState(after)
        else:
            changes.objects.pop(member.key, None)

    def _explain(self, error: KubeError, release: Release | None) -> None:
        """Helm says only that something was not ready."""
        if release is None or isinstance(error, WaitFailed):
            return
        self._context.helm.hide(release.rendering.secrets())
        error.message = self._context.helm.mask(error.message)
        hooks = self._inventory.members(release.unfinished_hooks, is_stored=True)
        self._inventory.look(hooks)
        suspects = hooks or (self.staying if self._helm_waits and isinstance(error, HelmError) else [])
        late = [
            (one, live, why) for one in suspects if (live := self._inventory.live(one.key)) and (why := readiness(live))
        ]
        if late:
            objects = [live for one, live, why in late[:_NAMES_SHOWN]]
            diagnosis = diagnose(self._context.client, objects, self._context.waits.log_lines)
            summary = first_few([f"{one.request.subject}: {why.reason}" for one, live, why in late], _NAMES_SHOWN)
            error.message += f" {summary}." + "".join(f" {clue}." for clue in diagnosis.clues)
            error.fields["pods"] = diagnosis.pods


def _without_status(obj: Object) -> Object:
    return {key: value for key, value in obj.items() if key != "status"}
