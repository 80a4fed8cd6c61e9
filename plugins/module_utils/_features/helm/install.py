# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a release hold a chart with its values: by an install, an upgrade, a mend, or nothing at all."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..._client.net.refusals import Forbidden
from ..._errors import KubeError
from ..._objects.compare import equal
from ..._objects.resource import NAMESPACES
from ..._verbs.apply import Seen
from ..._verbs.create import create
from ..._verbs.request import Request
from ..._waiting.wait import WaitFailed
from ..manifests.ledger import Outcome
from ..manifests.members import Member
from .account import Operation
from .candidate import Candidate
from .crds import apply_crds, kinds_defined
from .drift import check_drift
from .program import HelmError
from .records import DEPLOYED, HELM_MANAGER, Release
from .renderer import Renderer
from .rendering import edited
from .settings import DriftMode
from .transition import Transition
from .undo import roll_back, uninstall
from .workbench import Workbench


class Installer:
    def __init__(self, bench: Workbench, renderer: Renderer) -> None:
        self._bench, self._client, self._settings, self._history = bench, bench.client, bench.settings, bench.history
        if self._settings.reuse_values and self._history.base:
            renderer = replace(renderer, values=renderer.values.over(self._history.base.values))
        self._candidate = Candidate(bench, renderer)

    def run(self) -> None:
        bench, candidate = self._bench, self._candidate
        bench.recover()
        release = self._history.current
        if release is None or release.status != DEPLOYED or candidate.has_another_chart_than(release):
            self._prepare()
            self._upgrade()
            return
        members, has_its_input = bench.members_of(release), candidate.is_input_of(release)
        lost_a_crd = self._settings.drift is DriftMode.MEND and any(member.problem for member in members)
        if lost_a_crd or not has_its_input:
            self._prepare()
            members = bench.members_of(release)
        if not candidate.difference_from(release, members):
            check_drift(bench, release, members)
            bench.wait()
        else:
            self._upgrade()

    def _prepare(self) -> None:
        candidate, chart = self._candidate, self._candidate.renderer.chart
        if self._settings.create_namespace and self._history.latest is None:
            self._create_namespace()
        if not self._settings.skip_crds and candidate.crds:
            candidate.new_crds = apply_crds(self._bench, candidate.crds, chart.version)

    def _create_namespace(self) -> None:
        name, query = self._settings.namespace, {"fieldManager": HELM_MANAGER}
        request = Request(NAMESPACES, None, name, NAMESPACES.type_fields, query, self._settings.dry_run, "ignore")
        with suppress(Forbidden):  # It may well be there. If not, helm will say so.
            change = create(self._client, request)
            if change.changed:
                outcome = Outcome(Member(request), change.action, change, seen=Seen(change.after))
                self._bench.account.outcomes[request.key] = outcome

    def _upgrade(self) -> None:
        preview, renderer = self._candidate.preview, self._candidate.renderer
        operation = Operation.UPGRADE if self._history.current else Operation.INSTALL
        transition = Transition(self._bench, operation, preview.rendering, lambda: self._candidate.crds)
        keep = partial(self._bench.others.in_upgrade, known=transition.staying)
        objects = keep(preview.rendering.objects)
        if self._settings.dry_run:
            self._bench.account.after = Release({**preview.record, "info": {"status": DEPLOYED}})
            try:
                transition.foresee(objects, kinds_defined([*self._candidate.new_crds, *objects]))
            except KubeError:
                self._client.secrets.note(renderer.secrets)
                raise
            return
        if not equal(objects, preview.rendering.objects):
            theirs = renderer.post_render or str
            renderer = replace(renderer, post_render=lambda manifest: edited(theirs(manifest), keep))
        last_good, revision = self._history.last_good, self._history.next_revision
        try:
            self._deploy(transition, renderer)
        except (HelmError, WaitFailed) as error:
            if self._settings.rollback_on_failure and revision in self._history.revisions:
                error.message += f" {self._undo(operation, last_good, transition.adopted)}"
            raise

    def _deploy(self, transition: Transition, renderer: Renderer) -> None:
        history, digests = self._history, self._candidate.digests(is_post_rendered=bool(renderer.post_render))
        made = transition.carry_out(partial(renderer.upgrade, self._candidate.doing, self._client.connection))
        with suppress(Forbidden):  # Without the digests a repeat is as right, but has to render.
            history.annotate(history.get(made.revision), digests)
        try:
            self._bench.wait()
        except WaitFailed:  # As after helm's own wait, the revision has then failed.
            with suppress(KubeError):
                history.mark_failed(history.get(made.revision), "its objects did not get ready")
                self._bench.account.after = history.latest
            raise

    def _undo(self, operation: Operation, last_good: Release | None, adopted: list[Member]) -> str:
        if adopted:
            return f"It was not rolled back, since that would delete {adopted[0].request.subject}, which it adopted."
        try:
            if operation is Operation.INSTALL:
                uninstall(self._bench)
                return "It has been uninstalled."
            if last_good is None:
                return "It has no good revision to be rolled back to."
            roll_back(self._bench, last_good.revision)
        except WaitFailed as error:
            return f"That has been undone, but the wait afterwards failed. {error}"
        except KubeError as error:
            return f"Undoing that failed too. {error}"
        return f"It has been rolled back to revision {last_good.revision}."
