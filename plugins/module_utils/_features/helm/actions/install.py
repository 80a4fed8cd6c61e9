# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a release hold a chart with its values: by an install, an upgrade, a mend, or nothing at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...._deadline import current
from ...._errors import KubeError
from ...._objects.compare import equal
from ...._objects.fields import Object, with_metadata
from ...._objects.kinds import NAMESPACES
from ...._verbs.change import Action, LiveState
from ...._verbs.create import ensure_namespace
from ...._verbs.request import Request
from ...manifests.objects import ManifestObject
from ..cli.renderer import Renderer
from ..context import ReleaseContext
from ..crds.apply import apply_crds, kinds_defined
from ..drift.corrector import check_drift
from ..result import HelmOperation
from ..state.desired import DesiredRelease
from ..state.state import Status, determine_state, unlock
from ..storage.guard import guarded
from ..storage.labels import RecordMetadata, metadata_for
from ..storage.records import DEPLOYED, HELM_MANAGER, Release
from ..storage.rendering import Rendering, edited
from .action import HelmAction
from .planning import note_drawn, note_first_rights
from .rollback import undo


class Installer:
    def __init__(self, context: ReleaseContext, renderer: Renderer) -> None:
        self._context, self._client = context, context.client
        self._settings, self._history = context.settings, context.history
        if self._settings.reuse_values and self._history.base:
            renderer = replace(renderer, values=renderer.values.over(self._history.base.values))
        self._desired = DesiredRelease(context, renderer)

    def run(self) -> None:
        context, has_crds = self._context, False
        if self._settings.is_planning:
            note_first_rights(context, [] if self._settings.skip_crds else self._desired.crds)
        while True:
            state = determine_state(context, self._desired, has_crds=has_crds)
            if state.status in (Status.LOCKED, Status.STALLED):
                unlock(context, state)
            elif state.status is Status.CRDS_DUE:
                self._apply_crds()
                has_crds = True
            else:
                break
        context.result.because = state.reason
        if state.status is Status.IN_SYNC and self._history.current:
            self._correct_drift(self._history.current, state.members)
        else:
            self._upgrade()

    def _apply_crds(self) -> None:
        desired, chart = self._desired, self._desired.renderer.chart
        if not self._settings.skip_crds and desired.crds:
            desired.new_crds = apply_crds(self._context, desired.crds, chart.version, str(chart.metadata.get("name")))

    def _correct_drift(self, release: Release, members: Sequence[ManifestObject]) -> None:
        context, metadata = self._context, self._metadata()
        check_drift(context, release, members)
        if any(release.labels.get(name) != value for name, value in metadata.labels.items()):
            context.result.after = self._labelled(release.record, release)
            if not self._settings.dry_run:
                self._history.confirm()
                self._history.rewrite(release, *metadata)
            context.note_record(release.revision, Action.CONFIGURED)
        context.result.is_complete = True
        context.wait()

    def _upgrade(self) -> None:
        context, preview, renderer = self._context, self._desired.preview, self._desired.renderer
        operation = HelmOperation.UPGRADE if self._history.current else HelmOperation.INSTALL
        is_coming = self._settings.namespace in self._settings.neighbours.namespaces
        if self._settings.create_namespace and self._history.latest is None and not is_coming:
            self._create_namespace(preview.rendering)
        action = HelmAction(context, operation, preview.rendering, lambda: self._desired.crds)
        keep = partial(context.ignore_rules.in_upgrade, known=action.staying)
        objects = keep(preview.rendering.objects)
        if self._settings.dry_run:
            context.result.after = self._labelled(
                {**preview.record, "info": {"status": DEPLOYED}}, self._history.current
            )
            if self._settings.is_planning:
                note_drawn(context, preview.rendering, self._desired.another_render())
            try:
                action.dry_run(objects, kinds_defined([*self._desired.new_crds, *objects]))
            except KubeError:
                self._client.secrets.note(renderer.secrets)
                raise
            return
        if not equal(objects, preview.rendering.objects):
            theirs = renderer.post_render or str
            renderer = replace(renderer, post_render=lambda manifest: edited(theirs(manifest), keep))
        metadata, last_good = self._metadata(), self._history.last_good
        digests = self._desired.digests(is_post_rendered=bool(renderer.post_render))
        # helm renders an install as revision 1, also after a history that was kept.
        revision = self._history.next_revision if self._history.current else 1
        renderer = replace(renderer, chart=guarded(renderer.chart, revision))
        act = partial(renderer.upgrade, self._desired.doing, self._client)
        try:
            action.run(act, metadata._replace(annotations={**metadata.annotations, **digests}), objects)
        except KubeError as error:
            if self._settings.rollback_on_failure and context.result.operation and not current().is_over:
                with self._client.gate.opened():
                    error.message += f" {undo(context, action, last_good)}"
            raise

    def _create_namespace(self, rendering: Rendering) -> None:
        """If the chart has it too, helm must find it marked as the release's."""
        name, inventory, query = self._settings.namespace, self._context.inventory, {"fieldManager": HELM_MANAGER}
        body = with_metadata(NAMESPACES.type_fields, name=name)
        member = ManifestObject(Request(NAMESPACES, None, name, body, query, self._settings.dry_run))
        is_the_charts = member.key in {one.key for one in inventory.members(rendering.objects)}
        if change := ensure_namespace(self._client, (inventory.marked(member) if is_the_charts else member).request):
            self._context.changes.add(change)
            inventory.seen[member.key] = LiveState(None)  # So it counts as created, whatever helm adds to it.

    def _metadata(self) -> RecordMetadata:
        return metadata_for(self._history, self._settings.labels, self._settings.stack)

    def _labelled(self, record: Object, earlier: Release | None) -> Release:
        labels = {**(earlier.labels if earlier else {}), **self._metadata().labels}
        return Release(record, {"labels": {name: value for name, value in labels.items() if value is not None}})
