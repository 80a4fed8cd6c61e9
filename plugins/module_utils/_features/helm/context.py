# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the steps of one task on one release share."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Callable

from ..._client.net.client import Client
from ..._deadline import current
from ..._waiting.progress import Report
from ..manifests.manager import ResourceManager
from ..manifests.objects import ManifestObject
from .cli.program import Helm, HelmError
from .drift.ignore_rules import IgnoreRules
from .inventory import Inventory
from .result import HelmOperation, ReleaseResult
from .settings import ReleaseSettings
from .storage.records import History, Release, ReleaseChanged

_TRIES = 4


class ReleaseContext:
    def __init__(self, client: Client, helm: Helm, settings: ReleaseSettings, report: Report) -> None:
        self.client, self.helm, self.settings, self._report = client, helm, settings, report
        self.history = History(client, settings.namespace, settings.name)
        self.result = ReleaseResult(None, None)
        # Hooks and the wait share one timeout, from when helm is started.
        self.started: float | None = None
        helm.hide(client.transport.secrets())

    def retry(self, step: Callable[[ReleaseContext], None]) -> None:
        """Plans anew whenever someone else has written a revision between the plan and its first write."""
        for tries_left in reversed(range(_TRIES)):
            try:
                self._attempt(step)
                return
            except ReleaseChanged:
                if not tries_left or self.result.operation:
                    raise
                self.history.refresh()

    def _attempt(self, step: Callable[[ReleaseContext], None]) -> None:
        self._begin()
        try:
            step(self)
        except HelmError:
            if not self.result.operation and not current().is_over:
                self.history.confirm()  # A dry run is refused too while another helm is at work.
            raise

    def _begin(self) -> None:
        result = self.result
        result.before = result.after = self.history.latest
        result.outcomes, result.drift = {key: one for key, one in result.outcomes.items() if one.changed}, []
        self.inventory = Inventory(self.client, self.settings)
        self.ignore_rules = IgnoreRules(self.client, self.inventory, self.history, self.settings)

    @contextmanager
    def manager(self, members: Sequence[ManifestObject]) -> Iterator[ResourceManager]:
        """What is done through it joins the result."""
        self.inventory.look(members)
        manager = ResourceManager(self.client, members, self.settings.for_objects, self._report)
        for key in manager.outcomes.keys() & self.inventory.seen.keys():
            manager.saw(key, self.inventory.seen[key])
        try:
            yield manager
        finally:
            self.result.outcomes.update(manager.outcomes)
            if not self.settings.dry_run:
                self.inventory.seen.update({key: one.seen for key, one in manager.outcomes.items() if one.seen})

    def manifest_objects(self, release: Release) -> list[ManifestObject]:
        return list(map(self.inventory.marked, self.inventory.members(release.rendering.objects, is_stored=True)))

    def wait(self) -> None:
        """Helm does not wait for what an upgrade deletes either."""
        if not self.settings.wait:
            return
        outcomes, is_going = self.result.outcomes, self.result.operation is HelmOperation.UNINSTALL
        wanted = [one for one in outcomes.values() if one.change and bool(one.change.after) != is_going]
        spent = time.monotonic() - self.started if self.started else 0
        left = max(round(self.settings.wait_timeout - spent), min(self.settings.wait_timeout, 1))
        manager = ResourceManager(self.client, [one.member for one in wanted], self.settings.for_objects, self._report)
        manager.outcomes.update({one.member.key: one for one in wanted})
        manager.await_for(left, [one.change for one in wanted if one.change], self.settings.ready_when)
        outcomes.update(manager.outcomes)
