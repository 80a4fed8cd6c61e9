# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a release hold a chart with its values: by an install, an upgrade, a mend, or nothing at all."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...._client.net.refusals import Forbidden
from ...._deadline import current
from ...._errors import KubeError
from ...._objects.compare import equal
from ...._objects.fields import Object, with_metadata
from ...._objects.resource import NAMESPACES
from ...._verbs.apply import Seen
from ...._verbs.create import create
from ...._verbs.request import Request
from ...manifests.ledger import Outcome
from ...manifests.members import Member
from ..account import Operation
from ..cli.renderer import Renderer
from ..crds.crds import apply_crds, kinds_defined
from ..drift.drift import check_drift
from ..state.candidate import Candidate
from ..state.state import Status, determine_state, unlock
from ..storage.labels import marks_for
from ..storage.records import DEPLOYED, HELM_MANAGER, Release
from ..storage.rendering import Rendering, edited
from ..workbench import Workbench
from .transition import Transition
from .undo import undo


class Installer:
    def __init__(self, bench: Workbench, renderer: Renderer) -> None:
        self._bench, self._client, self._settings, self._history = bench, bench.client, bench.settings, bench.history
        if self._settings.reuse_values and self._history.base:
            renderer = replace(renderer, values=renderer.values.over(self._history.base.values))
        self._candidate = Candidate(bench, renderer)

    def run(self) -> None:
        bench, has_crds = self._bench, False
        while True:
            state = determine_state(bench, self._candidate, has_crds=has_crds)
            if state.status in (Status.LOCKED, Status.STALLED):
                unlock(bench, state)
            elif state.status is Status.CRDS_DUE:
                self._apply_crds()
                has_crds = True
            else:
                break
        bench.account.because = state.reason
        if state.status is Status.IN_SYNC and self._history.current:
            self._mend(self._history.current, state.members)
        else:
            self._upgrade()

    def _apply_crds(self) -> None:
        candidate, chart = self._candidate, self._candidate.renderer.chart
        if not self._settings.skip_crds and candidate.crds:
            candidate.new_crds = apply_crds(self._bench, candidate.crds, chart.version, str(chart.metadata.get("name")))

    def _mend(self, release: Release, members: Sequence[Member]) -> None:
        bench, marks = self._bench, marks_for(self._history, self._settings.labels)
        check_drift(bench, release, members)
        if any(release.labels.get(name) != value for name, value in marks.labels.items()):
            bench.account.after = self._labelled(release.record, release)
            if not self._settings.dry_run:
                self._history.confirm()
                self._history.rewrite(release, *marks)
            bench.account.has_relabelled = True
        bench.account.is_complete = True
        bench.wait()

    def _upgrade(self) -> None:
        bench, preview, renderer = self._bench, self._candidate.preview, self._candidate.renderer
        operation = Operation.UPGRADE if self._history.current else Operation.INSTALL
        if self._settings.create_namespace and self._history.latest is None:
            self._create_namespace(preview.rendering)
        transition = Transition(bench, operation, preview.rendering, lambda: self._candidate.crds)
        keep = partial(bench.others.in_upgrade, known=transition.staying)
        objects = keep(preview.rendering.objects)
        if self._settings.dry_run:
            bench.account.after = self._labelled(
                {**preview.record, "info": {"status": DEPLOYED}}, self._history.current
            )
            try:
                transition.foresee(objects, kinds_defined([*self._candidate.new_crds, *objects]))
            except KubeError:
                self._client.secrets.note(renderer.secrets)
                raise
            return
        if not equal(objects, preview.rendering.objects):
            theirs = renderer.post_render or str
            renderer = replace(renderer, post_render=lambda manifest: edited(theirs(manifest), keep))
        marks, last_good = marks_for(self._history, self._settings.labels), self._history.last_good
        digests = self._candidate.digests(is_post_rendered=bool(renderer.post_render))
        act = partial(renderer.upgrade, self._candidate.doing, self._client.connection)
        try:
            transition.carry_out(act, marks._replace(annotations={**marks.annotations, **digests}))
        except KubeError as error:
            if self._settings.rollback_on_failure and bench.account.operation and not current().is_over:
                error.message += f" {undo(bench, transition, last_good)}"
            raise

    def _create_namespace(self, rendering: Rendering) -> None:
        """If the chart has it too, helm must find it marked as the release's."""
        name, inventory, query = self._settings.namespace, self._bench.inventory, {"fieldManager": HELM_MANAGER}
        body = with_metadata(NAMESPACES.type_fields, name=name)
        member = Member(Request(NAMESPACES, None, name, body, query, self._settings.dry_run, "ignore"))
        is_the_charts = member.key in {one.key for one in inventory.members(rendering.objects)}
        with suppress(Forbidden):  # It may well be there. If not, helm will say so.
            change = create(self._client, (inventory.marked(member) if is_the_charts else member).request)
            if change.changed:
                self._bench.account.outcomes[member.key] = Outcome(
                    member, change.action, change, seen=Seen(change.after)
                )
                inventory.seen[member.key] = Seen(None)  # So it counts as created, whatever helm adds to it.

    def _labelled(self, record: Object, earlier: Release | None) -> Release:
        labels = {**(earlier.labels if earlier else {}), **marks_for(self._history, self._settings.labels).labels}
        return Release(record, {"labels": {name: value for name, value in labels.items() if value is not None}})
