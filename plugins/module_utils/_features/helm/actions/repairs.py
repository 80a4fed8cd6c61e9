# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a revision needs done to its objects, before and after helm makes it, that helm does not do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Callable

from ...._client.net.api_errors import ApiError
from ...._objects.fields import Object, version_of, with_metadata
from ...._objects.managed_fields import show_field
from ...._objects.secret_data import is_secret
from ...._system.parallel import parallel_map
from ...._verbs.apply import manifest_of
from ...._verbs.change import Action, Change, LiveState
from ...._verbs.request import Request
from ...._verbs.write_loop import MERGE_PATCH, PlannedWrite, update
from ...manifests.objects import ManifestObject
from ..context import ReleaseContext
from ..drift.blocking_fields import ClearingPatch
from ..drift.corrector import Drift, check_drift, find_drift, without_nulls
from ..drift.ignore_rules import data_of, warning_about, writers_of
from ..settings import DriftMode
from ..storage.records import DEPLOYED, HELM_MANAGER, Release
from ..storage.rendering import edited


class Repairs:
    """For an install, an upgrade or a rollback. `members` are the objects that helm is given."""

    def __init__(
        self,
        context: ReleaseContext,
        members: Sequence[ManifestObject],
        earlier: Sequence[Release],
        *,
        is_server_side: bool,
    ) -> None:
        self._context, self._client, self._ignore_rules = context, context.client.quietly(), context.ignore_rules
        self._current, self._earlier, self._is_server_side = context.history.current, earlier, is_server_side
        context.inventory.look(members)
        there = [(one.request, live) for one in members if (live := context.inventory.live(one.key))]
        self._rotated = [(*one, keys) for one in there if (keys := self._ignore_rules.rotated_before_upgrade(*one))]
        self._ignore_rules.forget_stand_ins()
        bodies = self._ignore_rules.in_upgrade([request.body for request, live in there], members)
        self._clearings = list(
            filter(None, parallel_map(lambda one: self._clearing(*one[0], one[1]), [*zip(there, bodies)]))
        )
        if not self._is_server_side:  # A null in the manifest removes a field in helm's own patch.
            self._ignore_rules.obstacles = {
                one.request.key: [field.path for field in one.obstacles if field.path[-1].startswith("f:")]
                for one in self._clearings
            }

    def before(self) -> None:
        """Also in check mode, before the objects are tried."""
        context, current = self._context, self._current
        if current and current.status == DEPLOYED and context.settings.drift is not DriftMode.IGNORE:
            context.result.drift = find_drift(context, current)
        for request, live, keys in self._rotated:
            context.client.warn(warning_about(request, keys))
            if all(one.request.key != request.key for one in context.result.drift):
                context.result.drift.append(Drift.of(request, live, kept=keys))
        for clearing in self._clearings:
            names = ", ".join(show_field(one.path) for one in clearing.obstacles if one.owners)
            if names:
                context.client.warn(f"{clearing.request.subject} loses {names}, which cannot stand beside the chart's.")
            if self._is_server_side and not context.settings.dry_run:
                self._hand_over(clearing)

    def after(self, release: Release, members: Sequence[ManifestObject]) -> None:
        """Once helm has succeeded. `members` are the objects that it has stored."""
        context = self._context
        if self._ignore_rules.has_stand_ins:
            manifest = edited(release.manifest, self._ignore_rules.as_rendered)
            if manifest != edited(release.manifest, list):
                context.history.rewrite(release, manifest=manifest)
        for request, live, keys in self._rotated:
            self._put_back(request, live, keys)
        for member in members:
            if is_secret(member.request.body):
                self._remove_old_keys(member.request)
        if context.settings.drift is DriftMode.MEND:
            drift = context.result.drift
            try:
                check_drift(context, release, members)  # Helm 3 does not put a custom resource back.
            finally:
                context.result.drift = drift

    def _clearing(self, request: Request, live: Object, body: Object) -> ClearingPatch | None:
        clearing = ClearingPatch.of(
            self._client, request, without_nulls(manifest_of(replace(request, body=body))), live
        )
        # A patch of helm's gets past the defaults by itself.
        if not self._is_server_side and not any(one.owners for one in clearing.suspects):
            return None
        with suppress(ApiError):  # Whatever else is wrong with the object, helm will say.
            # An apply does not remove what a mend had to write as a patch either.
            return clearing if clearing.obstacles or (self._is_server_side and clearing.ownership.adopted) else None
        return None

    def _hand_over(self, clearing: ClearingPatch) -> None:
        """Only owners change here. The fields go in helm's own apply, so the pods roll once, and after the hooks."""
        request, live = clearing.request, clearing.ownership.live

        def handed_over(now: Object) -> Object:
            fields = ClearingPatch.of(self._client, request, clearing.ownership.wanted, now).handed_over()
            return with_metadata({}, managedFields=fields)

        self._patch(request, handed_over)
        self._context.changes.put(Change(request, Action.CONFIGURED, live, live, live))

    def _put_back(self, request: Request, before: Object, keys: Sequence[str]) -> None:
        """A rollback takes no post-renderer, so helm has reset these."""
        own = data_of(request.body)

        def reset(live: Object) -> Object:
            data = {key: before["data"][key] for key in keys if data_of(live).get(key) == own[key]}
            return {"data": data} if data else {}

        if (live := self._context.inventory.live(request.key)) and reset(live):
            self._patch(request, reset, manager=min(writers_of(before, keys[0]), default="unknown"))

    def _remove_old_keys(self, request: Request) -> None:
        """Helm removes a key from stringData, where the server has never kept it."""
        had = {key for release in self._earlier for key in self._ignore_rules.stored_data(release, request)}
        left = had - data_of(request.body).keys()

        def removal(live: Object) -> Object:
            theirs = self._ignore_rules.ignored_keys(request, live)
            if not self._context.settings.allow_data_loss:
                theirs |= {key for key in left if writers_of(live, key)}
            keys = (left & data_of(live).keys()) - theirs
            return {"data": dict.fromkeys(keys)} if keys else {}

        if left and (live := self._context.inventory.live(request.key)) and removal(live):
            self._patch(request, removal)

    def _patch(self, request: Request, patch_for: Callable[[Object], Object], manager: str = HELM_MANAGER) -> None:
        endpoint = request.endpoint(self._client)

        def plan(live: Object | None) -> PlannedWrite | None:
            patch = live and patch_for(live)
            if not patch:
                return None
            body = with_metadata(patch, resourceVersion=version_of(live))
            send = partial(endpoint.send, "PATCH", request.name, body, {"fieldManager": manager})
            return PlannedWrite(lambda dry_run: send(content_type=MERGE_PATCH), certain=True)

        self._context.history.confirm()
        change = update(self._client, request, plan, partial(endpoint.find, request.name))
        self._context.inventory.seen[request.key] = LiveState(change.after)
