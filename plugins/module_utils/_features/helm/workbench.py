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
from ..manifests.ledger import Ledger
from ..manifests.members import Member
from .account import Account, Operation
from .cli.program import Helm, HelmError
from .drift.left_to_others import LeftToOthers
from .inventory import Inventory
from .settings import ReleaseSettings
from .storage.records import History, Overtaken, Release

_TRIES = 4


class Workbench:
    def __init__(self, client: Client, helm: Helm, settings: ReleaseSettings, report: Report) -> None:
        self.client, self.helm, self.settings, self._report = client, helm, settings, report
        self.history = History(client, settings.namespace, settings.name)
        self.account = Account(None, None)
        # Hooks and the wait share one allowance, from when helm is started.
        self.started: float | None = None
        helm.hide(client.channel.secrets())

    def persist(self, step: Callable[[Workbench], None]) -> None:
        """Plans anew whenever someone else has written a revision between the plan and its first write."""
        for tries_left in reversed(range(_TRIES)):
            try:
                self._attempt(step)
                return
            except Overtaken:
                if not tries_left or self.account.operation:
                    raise
                self.history.refresh()

    def _attempt(self, step: Callable[[Workbench], None]) -> None:
        self._begin()
        try:
            step(self)
        except HelmError:
            if not self.account.operation and not current().is_over:
                self.history.confirm()  # A dry run is refused too while another helm is at work.
            raise

    def _begin(self) -> None:
        account = self.account
        account.before = account.after = self.history.latest
        account.outcomes, account.drift = {key: one for key, one in account.outcomes.items() if one.changed}, []
        self.inventory = Inventory(self.client, self.settings)
        self.others = LeftToOthers(self.client, self.inventory, self.history, self.settings)

    @contextmanager
    def ledger(self, members: Sequence[Member]) -> Iterator[Ledger]:
        """What is done through it joins the account."""
        self.inventory.look(members)
        ledger = Ledger(self.client, members, self.settings.for_objects, self._report)
        for key in ledger.outcomes.keys() & self.inventory.seen.keys():
            ledger.saw(key, self.inventory.seen[key])
        try:
            yield ledger
        finally:
            self.account.outcomes.update(ledger.outcomes)
            if not self.settings.dry_run:
                self.inventory.seen.update({key: one.seen for key, one in ledger.outcomes.items() if one.seen})

    def members_of(self, release: Release) -> list[Member]:
        return list(map(self.inventory.marked, self.inventory.members(release.rendering.objects, is_stored=True)))

    def wait(self) -> None:
        """Helm does not wait for what an upgrade deletes either."""
        if not self.settings.wait:
            return
        outcomes, is_going = self.account.outcomes, self.account.operation is Operation.UNINSTALL
        wanted = [one for one in outcomes.values() if one.change and bool(one.change.after) != is_going]
        spent = time.monotonic() - self.started if self.started else 0
        left = max(round(self.settings.wait_timeout - spent), min(self.settings.wait_timeout, 1))
        ledger = Ledger(self.client, [one.member for one in wanted], self.settings.for_objects, self._report)
        ledger.outcomes.update({one.member.key: one for one in wanted})
        ledger.await_for(left, [one.change for one in wanted if one.change], self.settings.ready_when)
        outcomes.update(ledger.outcomes)
