# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Applies or removes many objects, wave by wave and stage by stage."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..._client.net.api_errors import NoNamespace
from ..._client.net.client import Client
from ..._deadline import current
from ..._errors import KubeError
from ..._formats.wording import first_few
from ..._objects.groups import is_built_in_group
from ..._objects.kinds import CLAIMS, CRDS, NAMESPACES
from ..._objects.readiness.status import readiness
from ..._objects.resource import ObjectKey
from ..._verbs.change import Change, ChangeSet, LiveState
from ..._verbs.create import ensure_namespace
from ..._verbs.live import fetch_live
from ..._verbs.prediction import predicted
from ..._verbs.request import Request
from ..._waiting.definitions import await_discovery
from ..._waiting.progress import WaitOptions
from ..._waiting.timeout import WaitTimeout
from ..._waiting.wait import WaitFailed
from .applier import Applier
from .applyset import ApplySet
from .manager import ResourceManager, raise_failures
from .objects import ManifestObject
from .order import comes_first, stages, waves
from .preflight import Preflight
from .removal import Removal
from .settings import Settings
from .stuck_pods import need_to_free
from .undo import Undo

# A CRD is established in a moment, unless it waits for its operator.
_CRD_TIMEOUT = 5
_LEFT_SHOWN = 10


class Batch:
    """After a failure the later stages are skipped: a Deployment must not roll out without its new ConfigMap."""

    def __init__(
        self,
        client: Client,
        members: Sequence[ManifestObject],
        settings: Settings,
        changes: ChangeSet,
        waits: WaitOptions,
    ) -> None:
        self._client, self._settings, self._changes = client, settings, changes
        self._set = ApplySet(client, settings.prune, settings, changes) if settings.prune else None
        self._members = [self._set.enrol(member) for member in members] if self._set else list(members)
        timeout = WaitTimeout(settings.wait_timeout, only_waits=True)
        self._manager = ResourceManager(client, changes, timeout, waits, settings.ready_when)
        self._manager.expect(self._members)
        self._applier = Applier(client, settings, self._set, lambda deletion: self._manager.await_needed([deletion]))
        self._manager.goes_on = settings.is_planning
        self._preflight = (
            Preflight(client, settings, changes) if settings.preflight and not settings.is_planning else None
        )
        self._removal = Removal(client, self._manager, settings, self._preflight)
        self.undo = Undo(client, settings, changes, self._manager)

    @property
    def has_waves(self) -> bool:
        return len(waves(self._members)) > 1

    def run(self) -> None:
        if self._set or not self._settings.absent or (self._preflight and len(self._members) > 1):
            self._fetch_live(self._members)
        if not self._settings.absent:
            self._need_rights()
            try:
                self._install()
            except KubeError as error:
                is_due = self._settings.rollback_on_failure and not self._settings.dry_run
                if is_due and self._changes.changed:
                    error.message += f" {self._roll_back()}"
                elif is_due and isinstance(error, WaitFailed):
                    error.message += " The task had changed nothing, so nothing was rolled back."
                raise
        elif self._set:
            self._removal.remove_set(self._set, self._members)
        else:
            self._removal.delete(self._members)
        raise_failures(self._changes)

    def _roll_back(self) -> str:
        """Gives a sentence on how it went."""
        if current().is_over:
            return "No time was left to roll back."
        undo, trouble = self.undo, ""
        try:
            with self._client.gate.opened():
                undo.run(self._members, self._set)
                undo.wait()
        except KubeError as error:
            trouble = f" That did not end well: {error}"
        left = [f"{self._changes.objects[key].request.subject}, as {why}" for key, why in undo.left.items()]
        exceptions = f", except {first_few(left, _LEFT_SHOWN)}" if left else ""
        return f"What the task had written was rolled back{exceptions}.{trouble}"

    def _need_rights(self) -> None:
        """Beyond applying: those for a later run, in which an object has left the set or the task fails."""
        settings = self._settings
        scope = self._set.scope_of(self._members).namespaces if self._set else ()
        for request in (member.request for member in self._members if settings.is_planning):
            if settings.prune or settings.rollback_on_failure or settings.may_recreate(request.resource):
                request.need(self._client, "delete" + " list watch" * settings.may_recreate(request.resource))
            for namespace in scope:
                self._client.need("list", request.resource, namespace)
            if settings.rollback_on_failure:
                need_to_free(self._client, request)
            if scope and not is_built_in_group(request.resource.group):
                self._client.need("list", CLAIMS, request.namespace)

    def _install(self) -> None:
        members = [member for member in self._members if not member.is_other_hook]
        hooks = [member for member in self._members if member.is_other_hook]
        for hook in hooks:
            self._client.warn(f"{hook.request.subject} was skipped: it is a Helm hook for a delete, rollback or test.")
        if self._client.gate.is_strict:
            absent = (one.request for one in members if self._changes.seen.get(one.key) == LiveState(None))
            self._client.gate.vet(self._client, (predicted(request, request.body) for request in absent))
        if self._preflight:
            self._preflight.writes(members, hooks, self._set)
        if self._settings.create_namespace:
            self._create_namespaces(members)
        if self._set:
            self._widen(self._set, members)
        ready = self._apply_waves(members)
        if self._settings.wait:  # Not again for the earlier waves: a Job's time to live may be over by now.
            self._manager.await_wanted(self._done(self._changes.objects.keys() - ready))
        else:
            self._await_new_definitions()
        if self._set:
            await_discovery(self._client, [self._changes.live(one.request.key) for one in self._changes.definitions])
            # A hook that may be there already stays in its set.
            stored = [hook for hook in hooks if self._changes.seen.get(hook.key) != LiveState(None)]
            self._removal.prune(self._set, [*members, *stored])

    def _apply_waves(self, members: Sequence[ManifestObject]) -> set[ObjectKey]:
        """Gives the objects that it has waited for."""
        ready: set[ObjectKey] = set()
        wave, *later = waves(members)
        self._apply_stages(wave)
        for following in later:
            awaited = [member for member in wave if not comes_first(member)]  # A CRD may need a later operator.
            self._await_wave(awaited)
            ready.update(member.key for member in awaited)
            if self._changes.changed and not self._settings.dry_run:  # The first look may be minutes old.
                self._fetch_live(following)
            self._apply_stages(following)
            wave = following
        return ready

    def _apply_stages(self, members: Sequence[ManifestObject]) -> None:
        for stage in stages([member for member in members if not member.problem]):
            self._manager.await_needed(self._unready_definitions({member.definition for member in stage}))
            self._apply([member for member in stage if not self._changes.objects[member.key].is_done])
        self._apply([member for member in members if member.problem])

    def _await_wave(self, members: Sequence[ManifestObject]) -> None:
        number, changes = members[0].wave, self._done({member.key for member in members})
        for change in changes if self._settings.dry_run else ():
            is_by_the_rules = not self._settings.ready_when.of(change.request.resource)
            not_ready = readiness(change.reply) if is_by_the_rules and not change.changed else None
            if not_ready and not_ready.final:
                self._client.warn(
                    f"A real run would stop at wave {number}: {change.request.subject}: {not_ready.reason}."
                )
        try:
            self._manager.await_wanted(changes)
        except WaitFailed as error:
            error.message += f" The waves after wave {number} were skipped."
            raise

    def _done(self, keys: Collection[ObjectKey]) -> list[Change]:
        return [change for change in self._changes if change.request.key in keys and change.is_done]

    def _fetch_live(self, members: Sequence[ManifestObject]) -> None:
        found = fetch_live(self._client, [member.request for member in members if not member.problem])
        self._changes.seen.update(found)
        if self._set:
            for key, seen in found.items():
                self._set.check_claim(self._changes.objects[key].request, seen.live)

    def _apply(self, members: Sequence[ManifestObject]) -> None:
        self._applier.note(self._manager.stage(members, self._applier.apply))

    def _create_namespaces(self, members: Sequence[ManifestObject]) -> None:
        """They join no set, so no later task deletes them."""
        needed = {member.key.namespace for member in members} | {self._settings.set_namespace if self._set else None}
        there = {key.namespace for key, seen in self._changes.seen.items() if seen.live}
        given = {member.key.name for member in members if member.request.resource.is_namespace}
        for name in sorted(filter(None, needed - there - given - self._settings.neighbours.namespaces)):
            request = Request(NAMESPACES, None, name, NAMESPACES.type_fields, dry_run=self._settings.dry_run)
            if change := ensure_namespace(self._client, request):
                self._changes.add(change)
                self._applier.note([change])

    def _widen(self, applyset: ApplySet, members: Sequence[ManifestObject]) -> None:
        try:
            applyset.widen(applyset.scope_of(members))
        except NoNamespace:
            namespaces = [member for member in members if member.request.resource.is_namespace]
            home = [member for member in namespaces if member.key.name == self._settings.set_namespace]
            if not home:
                raise
            self._apply(home)
            applyset.widen(applyset.scope_of(members))

    def _unready_definitions(self, names: Collection[str | None]) -> list[Change]:
        crds = (self._changes.objects[CRDS.key(None, name)] for name in names if name)
        return [
            one for one in crds if one.is_done and (live := self._changes.live(one.request.key)) and readiness(live)
        ]

    def _await_new_definitions(self) -> None:
        written = [change.request.name for change in self._changes.definitions]
        try:
            self._manager.await_for(WaitTimeout(_CRD_TIMEOUT), self._unready_definitions(written))
        except WaitFailed as error:
            if error.is_final:
                raise
            for name, why in error.obstacles:
                self._client.warn(f"{name} cannot be used yet: {why}.")
