# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds where a release's objects have left its stored manifest, and puts them back without a new revision."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any, Callable

from ...._client.api.discovery import UnknownKind
from ...._client.net.api_errors import ApiError, NoNamespace, NotServed
from ...._client.net.client import Reply
from ...._errors import KubeError
from ...._formats.wording import first_few
from ...._objects.compare import differences, overlaid
from ...._objects.fields import Object, dig, is_terminating
from ...._objects.managed_fields import as_stored, entries, owners_of, show_field
from ...._objects.managers import KUBECTL_APPLY, MANAGER, is_by_people
from ...._objects.merge import extras
from ...._objects.resource import CRD, ObjectKey
from ...._objects.volumes import holds_data
from ...._verbs.apply import manifest_of
from ...._verbs.change import Action, Change, LiveState, unchanged
from ...._verbs.field_conflicts import send_apply, send_first
from ...._verbs.prediction import predicted
from ...._verbs.request import Request
from ...._verbs.rewrite import Rewrite
from ...._verbs.write_loop import PlannedWrite, update
from ...manifests.manager import ResourceManager
from ...manifests.objects import ManifestObject
from ...manifests.order import stages
from ..context import ReleaseContext
from ..settings import DriftMode
from ..storage.records import HELM_MANAGER, Release, ReleaseChanged
from .blocking_fields import ClearingPatch
from .ignore_rules import warning_about

_NAMES_SHOWN = 5
# What the server answers to an apply of a manifest that Helm 3 got through, with an unknown field or a repeated name.
_REFUSALS = (400, 422, 500)
# A browser is Mozilla, and Lens is node-fetch.
_CONSOLES = re.compile(r"k9s|dashboard|headlamp|Mozilla|node-fetch|curl", re.IGNORECASE)
_CREATORS = (KUBECTL_APPLY, "kubectl-create", "OpenAPI-Generator", MANAGER)
# What kubectl notes for itself.
_NOTES = ("f:kubectl.kubernetes.io/", "f:kubernetes.io/change-cause")


@dataclass(frozen=True)
class Drift(Change):
    """What a mend changes, and the names of the fields that differ and stay."""

    kept: Sequence[str] = ()
    added: Sequence[str] = ()

    @classmethod
    def of(cls, request: Request, live: Object | None, kept: Sequence[str] = (), added: Sequence[str] = ()) -> Drift:
        untouched = cls(request, Action.SKIPPED, live, live, {})
        return replace(untouched, kept=[f"data.{key}" for key in kept], added=added)


def check_drift(context: ReleaseContext, release: Release, members: Sequence[ManifestObject]) -> None:
    mode = context.settings.drift
    corrector = DriftCorrector(context, release, context.client.warn)
    with context.manager(members) as manager:
        try:
            if mode is not DriftMode.IGNORE:
                corrector.correct(manager, members, dry_run=context.settings.dry_run or mode is DriftMode.REPORT)
        finally:
            context.result.drift = corrector.drift(manager)
            if mode is not DriftMode.MEND:
                for member in members:
                    live = context.inventory.live(member.key)
                    manager.changes.put(_untouched(member, live))
                    manager.changes.seen[member.key] = LiveState(live)
    if mode is DriftMode.REPORT and context.result.drift:
        names = first_few([change.request.subject for change in context.result.drift], _NAMES_SHOWN, ", ")
        context.client.warn(f"These objects of {context.history.subject} have drifted: {names}.")


def find_drift(context: ReleaseContext, release: Release) -> list[Change]:
    """For a release that is about to be upgraded. An object that could not be mended must not block that."""
    members, corrector = context.manifest_objects(release), DriftCorrector(context, release, lambda message: None)
    context.inventory.look(members)
    manager = context.manager_for(members)
    with suppress(KubeError):
        manager.stage(corrector.suspects(manager, members), partial(corrector.correct_one, True))
    return corrector.drift(manager)


def _untouched(member: ManifestObject, live: Object | None) -> Change:
    return replace(unchanged(member.request, live), version=member.version) if live else member.skipped


class DriftCorrector:
    def __init__(self, context: ReleaseContext, release: Release, warn: Callable[[str], None]) -> None:
        # The server would repeat on every run its warnings about a manifest that it has long accepted.
        self._client, self._warn = context.client.quietly(), warn
        self._inventory, self._ignore_rules, self._history = context.inventory, context.ignore_rules, context.history
        self._server_side, self._allows_loss = release.is_server_side, context.settings.allow_data_loss
        # What has drifted and stays so.
        self._left: dict[ObjectKey, Drift] = {}
        self._lock = Lock()
        self._overtaken: ReleaseChanged | None = None

    def correct(self, manager: ResourceManager, members: Sequence[ManifestObject], *, dry_run: bool) -> None:
        for stage in stages(self.suspects(manager, members)):
            try:
                changes = manager.stage(stage, partial(self.correct_one, dry_run))
            except KubeError as error:
                raise self._overtaken or error from None
            manager.await_needed([one for one in changes if one.request.resource.kind == CRD and not dry_run])

    def suspects(self, manager: ResourceManager, members: Sequence[ManifestObject]) -> list[ManifestObject]:
        """The members have been looked at. Most are told from that alone, and cost no request."""
        suspects = []
        for member in members:
            live = self._inventory.live(member.key)
            if self._is_out_of_reach(member, live):
                continue
            if live and not _may_have_drifted(without_nulls(manifest_of(member.request)), live):
                manager.changes.put(_untouched(member, live))
            else:
                suspects.append(member)
        return suspects

    def drift(self, manager: ResourceManager) -> list[Change]:
        found: list[Change] = []
        for one in manager.changes:
            left, change = self._left.get(one.request.key), one if one.changed and one.is_done else None
            if left and change:
                found.append(replace(left, action=change.action, before=change.before, after=change.after))
            else:
                found += filter(None, (left, change))
        return found

    def _confirm(self, dry_run: bool) -> None:
        """A mend belongs to the revision that is current when it writes."""
        if dry_run:
            return
        with self._lock:
            try:
                if not self._overtaken:
                    self._history.confirm()
            except ReleaseChanged as error:  # The history has now been read again, and would confirm the next write.
                self._overtaken = error
        if self._overtaken:
            raise self._overtaken

    def _is_out_of_reach(self, member: ManifestObject, live: Object | None) -> bool:
        request, why = member.request, None
        if member.problem and not isinstance(member.problem, UnknownKind):
            why = "its API does not answer"
        elif other := self._inventory.other_release(live):
            why = f"it now belongs to the release {other}"
        elif is_terminating(live):
            why = "it is being deleted"
        elif _runs_once(request) and self._inventory.seen.get(member.key) == LiveState(None):
            if dig(request.body, "spec", "ttlSecondsAfterFinished") is not None:
                return True
            why = "it is gone, and making it again would run it again"
        elif holds_data(request.resource) and not self._allows_loss and not live and member.key in self._inventory.seen:
            why = "it is gone, and would come back without its data. Set allow_data_loss to make it anew"
            self._left[member.key] = Drift.of(request, None)
        if why:
            self._warn(f"{request.subject} is left as it is, because {why}.")
        return bool(why)

    def correct_one(self, dry_run: bool, member: ManifestObject, dummy: LiveState | None) -> Change:
        request = replace(member.request, body=without_nulls(manifest_of(member.request)), dry_run=dry_run)
        if member.problem and not dry_run:
            raise member.problem
        seen = self._inventory.seen.get(member.key)
        unread = [seen.live] if seen else []

        def read() -> Object | None:
            return unread.pop() if unread else request.endpoint(self._client).find(request.name)

        try:
            if not member.problem:
                return update(self._client, request, partial(self._plan, request), read)
        except (NoNamespace, NotServed):  # An earlier stage would have brought back its namespace or its CRD.
            if not dry_run:
                raise
        return predicted(request, request.body)

    def _plan(self, request: Request, live: Object | None) -> PlannedWrite | None:
        if live is None:
            return PlannedWrite(partial(self._create, request), certain=True)
        body = self._ignore_rules.in_correction(request, live)
        rotated = self._ignore_rules.rotated(request, body, live)
        added = added_by_hand(live, lambda: self._ignore_rules.with_theirs(request, request.body, live))
        if rotated or added:
            self._left[request.key] = Drift.of(request, live, rotated, added)
        if rotated:
            self._warn(warning_about(request, rotated))
            body = {**body, "data": {**body["data"], **{key: live["data"][key] for key in rotated}}}
        return PlannedWrite(partial(self._restore, request, body, live)) if _may_have_drifted(body, live) else None

    def _create(self, request: Request, dry_run: bool) -> Reply:
        self._confirm(dry_run)
        endpoint, query = request.endpoint(self._client), request.write_query()
        if self._server_side:
            return send_first(endpoint, request.body, query, dry_run, "drift")
        return endpoint.send("POST", request.name, request.body, {**query, "force": None}, dry_run=dry_run)

    def _restore(self, request: Request, body: Object, live: Object, dry_run: bool) -> Reply:
        self._confirm(dry_run)
        try:
            return send_apply(request.endpoint(self._client), body, live, request.write_query(), dry_run, "drift")
        except ApiError as error:
            if error.status_code not in _REFUSALS or error.passing:
                raise
        clearing = ClearingPatch.of(self._client, request, body, live)
        try:  # Unlike a rewrite for k8s_apply, this removes no field: Helm 3 owns what the chart may never have had.
            return Rewrite(self._client, request, clearing.ownership).patch(
                overlaid(live, differences(body, live)), dry_run=dry_run
            )
        except ApiError as error:
            if error.status_code != 422:
                raise
            if clearing.obstacles:
                return clearing.send(dry_run)
            raise error.advise("delete the object to have it made again, or name the field in ignore_fields") from None


def _may_have_drifted(body: Object, live: Object) -> bool:
    """Equal values are not enough where someone else has written: they may have added to a list that is one value."""
    has_other_writers = any(
        one.get("manager") != HELM_MANAGER and one.get("subresource") != "status" for one in entries(live)
    )
    return has_other_writers or bool(differences(body, live))


def _runs_once(request: Request) -> bool:
    is_job = (request.resource.group, request.resource.kind) == ("batch", "Job")
    return is_job or (
        request.resource.kind == "Pod" and dig(request.body, "spec", "restartPolicy") not in (None, "Always")
    )


def without_nulls(value: Any) -> Any:
    """In a chart's output, a null stands for a setting that was not given."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def added_by_hand(live: Object, manifest: Callable[[], Object]) -> list[str]:
    """The fields that a person has added. They are reported, and stay."""
    people = {one.get("manager") for one in entries(live) if _is_a_persons(one, live)}
    if not people:
        return []
    return [
        show_field(path)
        for path, extra in extras(live, manifest(), as_stored(live, owners_of(live))).items()
        if extra.owners and people.issuperset(extra.managers)
        if path[0] != "f:status" and not path[-1].startswith(_NOTES)
    ]


def _is_a_persons(entry: Object, live: Object) -> bool:
    manager = entry.get("manager", "")
    # Whoever made an object that the release has adopted owns the server's defaults too.
    has_made_it = manager in _CREATORS and entry.get("time") == dig(live, "metadata", "creationTimestamp")
    return manager != HELM_MANAGER and not has_made_it and bool(is_by_people(manager) or _CONSOLES.match(manager))
