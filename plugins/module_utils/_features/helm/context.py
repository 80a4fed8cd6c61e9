# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the steps of one task on one release share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Callable

from ..._client.net.client import Client
from ..._deadline import current
from ..._objects.kinds import SECRETS
from ..._verbs.change import Action, Change, ChangeSet
from ..._verbs.request import Request
from ..._waiting.progress import WaitOptions
from ..._waiting.timeout import WaitTimeout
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
    def __init__(
        self, client: Client, helm: Helm, settings: ReleaseSettings, changes: ChangeSet, waits: WaitOptions
    ) -> None:
        self.client, self.helm, self.settings, self.waits = client, helm, settings, waits
        self.history = History(client, settings.namespace, settings.name)
        self.changes, self.result = changes, ReleaseResult(changes)
        # Hooks and the wait share one timeout, from when helm is started.
        self.timeout = WaitTimeout(settings.wait_timeout, only_waits=True)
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
        self.changes.objects, result.drift = {one.request.key: one for one in self.changes if one.changed}, []
        self.inventory = Inventory(self.client, self.settings)
        self.ignore_rules = IgnoreRules(self.client, self.inventory, self.history, self.settings)

    @contextmanager
    def manager(self, members: Sequence[ManifestObject]) -> Iterator[ResourceManager]:
        """What is done through it joins the task's change set."""
        self.inventory.look(members)
        manager = self.manager_for(members)
        try:
            yield manager
        finally:
            self.changes.objects.update(manager.changes.objects)
            self.changes.seen.update(manager.changes.seen)
            if not self.settings.dry_run:
                self.inventory.seen.update(manager.changes.seen)

    def manager_for(self, members: Sequence[ManifestObject]) -> ResourceManager:
        """With a change set of its own."""
        seen = self.inventory.seen
        manager = self._manager(ChangeSet(seen={one.key: seen[one.key] for one in members if one.key in seen}))
        manager.expect(members)
        return manager

    def _manager(self, changes: ChangeSet) -> ResourceManager:
        return ResourceManager(self.client, changes, self.timeout, self.waits, self.settings.ready_when)

    def note_record(self, revision: int, action: Action) -> None:
        """Without its content, which holds the values."""
        request = Request(
            SECRETS, self.settings.namespace, self.history.name_of(revision), dry_run=self.settings.dry_run
        )
        self.changes.side_effects.append(Change(request, action, None, None, {}))

    def manifest_objects(self, release: Release) -> list[ManifestObject]:
        return list(map(self.inventory.marked, self.inventory.members(release.rendering.objects, is_stored=True)))

    def wait(self) -> None:
        """Helm does not wait for what an upgrade deletes either."""
        if self.settings.wait:
            is_going = self.result.operation is HelmOperation.UNINSTALL
            wanted = [one for one in self.changes if one.is_done and bool(one.after) != is_going]
            self._manager(self.changes).await_wanted(wanted)
