# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What helm would write, for check mode. Helm's own dry run sends no object to the server."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from ...._client.api.discovery import UnknownKind
from ...._client.net.api_errors import (
    ApiError,
    Forbidden,
    NoNamespace,
    NotFound,
    is_malformed,
    is_unknown_field,
    missing_names,
)
from ...._client.net.client import Client
from ...._objects.fields import Object
from ...._objects.managed_fields import applied_fields
from ...._objects.secret_data import is_secret
from ...._verbs.apply import ApplyOptions, apply_object, manifest_of
from ...._verbs.change import Change, LiveState, compared
from ...._verbs.field_conflicts import send_apply
from ...._verbs.prediction import predicted
from ...._verbs.request import Request
from ...manifests.objects import ManifestObject
from ..drift.blocking_fields import ClearingPatch
from ..drift.corrector import without_nulls
from ..drift.ignore_rules import data_of, writers_of
from ..storage.records import HELM_MANAGER


@dataclass(frozen=True)
class DryRun:
    client: Client
    # Whether helm would apply, which is stricter than the patches of Helm 3.
    server_side: bool
    # The groups and kinds whose CRDs the task would have written by now.
    new_kinds: Collection[tuple[str, str]]
    # The names of all else that it would make.
    coming: Collection[str]

    def of_object(self, member: ManifestObject, seen: LiveState | None) -> Change:
        request, live = member.request, seen.live if seen else None
        if (member.key.group, member.key.kind) in self.new_kinds:
            return predicted(request, manifest_of(request), live)
        if isinstance(member.problem, UnknownKind):
            self.client.warn(f"{member.problem} Check mode supposes that an earlier task does that.")
            return predicted(request, manifest_of(request))
        if member.problem:
            raise member.problem
        try:
            return self._tried(request, live)
        except NoNamespace:
            if request.namespace not in self.coming:
                self.client.warn(f"Check mode supposes that an earlier task makes the namespace {request.namespace}.")
            self.check_form(replace(request, namespace="default"))
        except (Forbidden, NotFound) as error:  # Admission may miss a ServiceAccount or a class.
            if not missing_names(error) & set(self.coming):
                raise
        return predicted(request, manifest_of(request), live)

    def check_form(self, request: Request) -> None:
        """For what cannot be tried in its own place. Only a fault of the object itself counts."""
        try:
            self._create(request)
        except NoNamespace:
            if request.namespace != "default":
                self.check_form(replace(request, namespace="default"))
        except ApiError as error:
            if is_malformed(error):
                raise ApiError(
                    f"create {request.resource.kind} {request.name}", error.said, error.status_code, causes=error.causes
                ) from None

    def _tried(self, request: Request, live: Object | None) -> Change:
        if live is None:
            return compared(request, None, self._create(request))
        try:
            if self.server_side:
                self._apply(request, live)
            # Unlike a bare apply, this also removes what Helm 3 wrote and the chart no longer has.
            return _less_old_keys(apply_object(self.client, request, LiveState(live), ApplyOptions()))
        except ApiError as error:
            clearing = ClearingPatch.of(self.client, request, without_nulls(manifest_of(request)), live)
            if error.status_code == 422 and (clearing.obstacles or (self.server_side and clearing.ownership.adopted)):
                return compared(request, live, clearing.send(True).value)
            if self.server_side or not is_unknown_field(error):
                raise
        return predicted(request, manifest_of(request), live)

    def _create(self, request: Request) -> Object:
        if self.server_side:
            return self._apply(request, None)
        query = {**request.write_query(), "force": None}
        return dict(
            request.endpoint(self.client).send("POST", request.name, manifest_of(request), query, dry_run=True).value
        )

    def _apply(self, request: Request, live: Object | None) -> Object:
        endpoint, query = request.endpoint(self.client), request.write_query()
        return dict(send_apply(endpoint, manifest_of(request), live, query, True, "take_ownership").value)


def _less_old_keys(change: Change) -> Change:
    """An apply leaves the keys that have left a Secret's stringData, and the task then removes them."""
    live, after = change.before, change.after
    if not live or not after or not is_secret(live):
        return change
    applied, wanted = applied_fields(live, HELM_MANAGER).get("f:stringData") or {}, data_of(change.request.body)
    old = {key for key in data_of(after) if f"f:{key}" in applied and key not in wanted and not writers_of(live, key)}
    data = {key: value for key, value in data_of(after).items() if key not in old}
    return compared(change.request, live, {**after, "data": data}) if old else change
