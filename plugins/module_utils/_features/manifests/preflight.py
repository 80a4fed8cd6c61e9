# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tries a task's writes as dry runs before it makes the first, so that a refusal leaves nothing half done."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Callable

from ..._client.net.api_errors import (
    ApiError,
    FieldConflict,
    NoNamespace,
    Unreachable,
    already_allocated,
    is_about_immutable_fields,
    is_denied,
    is_dry_run_unsupported,
    is_malformed,
)
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.fields import dig
from ..._objects.ownership import Ownership
from ..._objects.resource import CRD, ObjectKey
from ..._system.parallel import parallel_map
from ..._verbs.apply import manifest_of
from ..._verbs.change import Action, Change, ChangeSet, LiveState
from ..._verbs.delete import delete
from ..._verbs.prediction import predicted
from .applier import Applier
from .applyset import ApplySet
from .manager import raise_failures
from .objects import ManifestObject
from .order import is_custom, stages
from .prune import Pruner
from .settings import Settings

_REFUSALS_SHOWN = 20
# Admission reads these when it judges other objects. So may the policy engine behind any custom kind.
_READ_BY_ADMISSION = re.compile(
    rf"Namespace|{CRD}|ResourceQuota|LimitRange|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy\w*|PodSecurityPolicy"
)


class Preflight:
    def __init__(self, client: Client, settings: Settings, changes: ChangeSet) -> None:
        client.dry_runs = {}  # Or a repeat would send those of its doubtful objects twice.
        self._client, self._settings, self._changes = client.quietly(), settings, changes
        self._tried: set[ObjectKey] = set()

    def writes(
        self, members: Sequence[ManifestObject], hooks: Sequence[ManifestObject], applyset: ApplySet | None
    ) -> None:
        """A first install has nothing to damage, and a repeat nothing to write. Neither sends a request for this."""
        seen = self._changes.seen
        due = [one for one in members if not one.problem and not self._is_settled(one)]
        new = [one for one in due if one.key in seen and not seen[one.key].live]
        may_prune = bool(applyset and applyset.recorded.kinds)
        if not may_prune and len(due) in (1, len(new)):
            return
        applier = Applier(self._client, replace(self._settings, dry_run=True), applyset, lambda change: None)
        applier.note(predicted(one.request, one.request.body) for one in new)
        created = {one.key for one in new}
        tried = []
        for stage in stages([one for one in due if one.key not in created]):
            tried += self._try(stage, partial(self._apply, applier))
            applier.note(tried)
        edits = [one for one in tried if one.action is not Action.UNCHANGED]
        doomed = self._doomed(applyset, [*members, *hooks]) if applyset and may_prune and (edits or new) else []
        if not (edits or doomed) or len(edits) + len(new) + len(doomed) < 2:
            return
        edits += self._try(new, partial(self._apply, applier)) + self._try(doomed, self._delete)
        if applyset:
            edits += self._try([ManifestObject(applyset.parent)], partial(self._widen, applyset, members))
        self._judge(edits, {one.key: one for one in members})

    def deletions(self, members: Sequence[ManifestObject]) -> None:
        untried = [one for one in members if one.key not in self._tried and self._changes.live(one.key)]
        if len(untried) > 1 and not self._changes.changed:
            self._judge(self._try(untried, self._delete), {})

    def _is_settled(self, member: ManifestObject) -> bool:
        request, live = member.request, self._changes.live(member.key)
        policy = self._settings.policy_for(request)
        if live and Ownership(manifest_of(request), live, self._settings.field_manager, policy).is_settled:
            self._changes.seen[member.key] = LiveState(live, is_settled=True)
            return True
        return False

    def _doomed(self, applyset: ApplySet, staying: Sequence[ManifestObject]) -> list[ManifestObject]:
        known = [*staying, ManifestObject(applyset.parent)]
        leftovers = Pruner(self._client, applyset, self._settings).leftovers(applyset.recorded, known)
        return [one.member for one in leftovers if not one.kept_because]

    def _try(self, members: Sequence[ManifestObject], work: Callable[[ManifestObject], Change]) -> list[Change]:
        def tried(member: ManifestObject) -> Change:
            try:
                return work(replace(member, request=replace(member.request, dry_run=True)))
            except Unreachable:
                raise
            except KubeError as error:
                return replace(member.skipped, action=Action.FAILED, error=error)

        self._tried.update(member.key for member in members)
        return parallel_map(tried, members)

    def _apply(self, applier: Applier, member: ManifestObject) -> Change:
        change = applier.apply(member, self._changes.seen.get(member.key))
        if change.is_recreation:
            self._delete(member)
        return change

    def _delete(self, member: ManifestObject) -> Change:
        return delete(self._client, replace(member.request, body=None, query={}), self._changes.live(member.key))

    def _widen(self, applyset: ApplySet, members: Sequence[ManifestObject], record: ManifestObject) -> Change:
        with suppress(NoNamespace):
            applyset.try_widening(applyset.scope_of(members))
        return record.skipped

    def _judge(self, tried: Sequence[Change], members: dict[ObjectKey, ManifestObject]) -> None:
        written = [members[one.request.key] for one in tried if one.changed and one.request.key in members]
        refused = [one for one in tried if one.error and _is_final(one, one.error, members, written)]
        for change in refused:
            self._changes.put(change)
        raise_failures(refused, _REFUSALS_SHOWN, "Nothing was written, because a dry run was refused. ")
        self._client.gate.vet(self._client, (one for one in tried if one.is_checked))


def _is_final(
    change: Change, error: KubeError, members: dict[ObjectKey, ManifestObject], written: Sequence[ManifestObject]
) -> bool:
    """Whether the real write would be refused too, whatever the task has written by then."""
    key, wave = change.request.key, members[change.request.key].wave if change.request.key in members else 0
    if not isinstance(error, ApiError):  # One that is being deleted may be gone when its wave begins.
        return error.fields.get("reason") != "Conflict" or not any(one.wave < wave for one in written)
    if is_denied(error):
        namespaces = [one.key.name for one in written if one.request.resource.is_namespace]
        return key.namespace not in namespaces and not any(_may_grant(one, error) for one in written)
    if already_allocated(error):
        return not any(one.key.kind == "Service" for one in written)
    if isinstance(error, FieldConflict) or is_about_immutable_fields(error) or is_malformed(error):
        return True
    if is_dry_run_unsupported(error) or error.status_code not in (400, 403, 413, 422):
        return False  # Such as a webhook that is down, and that this task may mend.
    return not any(one.wave < wave or _is_read_by_admission(one, error) for one in written)


def _is_read_by_admission(member: ManifestObject, error: ApiError) -> bool:
    kind = member.key.kind
    if "admission webhook" in error.said or "AdmissionPolicy" in error.said:
        return is_custom(member) or bool(_READ_BY_ADMISSION.fullmatch(kind)) or member.key.name in _words(error)
    return bool(_READ_BY_ADMISSION.fullmatch(kind)) or ("RBAC" in error.said and "Role" in kind)


def _may_grant(member: ManifestObject, denial: ApiError) -> bool:
    """Whether it is a binding that names the user who was denied."""
    subjects: Iterable[object] = member.request.body.get("subjects") or () if "RoleBinding" in member.key.kind else ()
    user = re.search('User "(?:system:serviceaccount:)?([^"]*)"', denial.said)
    for one in subjects:
        name, namespace = dig(one, "name"), dig(one, "namespace") or member.key.namespace
        if user and user[1] == (f"{namespace}:{name}" if dig(one, "kind") == "ServiceAccount" else name):
            return True
    return False


def _words(error: ApiError) -> list[str]:
    return re.findall(r"[\w.-]+", error.said)
