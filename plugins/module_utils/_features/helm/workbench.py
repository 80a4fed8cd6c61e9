# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the steps of one task on one release share."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..._client.api.clock import ServerClock
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._waiting.progress import Report
from ..manifests.ledger import Ledger
from ..manifests.members import Member
from .account import Account, Operation
from .inventory import Inventory
from .left_to_others import LeftToOthers
from .program import Helm
from .records import History, Release
from .settings import ReleaseSettings


class Workbench:
    def __init__(self, client: Client, helm: Helm, settings: ReleaseSettings, report: Report) -> None:
        self.client, self.helm, self.settings, self._report = client, helm, settings, report
        self.history = History(client, settings.namespace, settings.name)
        self.inventory = Inventory(client, settings)
        self.others = LeftToOthers(client, self.inventory, self.history, settings)
        self.account = Account(self.history.latest, self.history.latest)
        # Hooks and the wait share one allowance, from when helm is started.
        self.started: float | None = None
        helm.hide(client.channel.secrets())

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

    def recover(self) -> None:
        """Helm refuses a release that another helm is at work on. Only its age tells whether that one is dead."""
        latest, limit = self.history.latest, self.settings.recover_after
        if latest is None or not latest.is_in_progress:
            return
        age = max(ServerClock(self.client).now() - latest.began, 0)
        state = f"Revision {latest.revision} of {self.history.subject} has been {latest.status} for {age:.0f} s"
        if age < limit:
            raise KubeError(
                f"{state}, so another helm may be at work on it, and it is left alone. "
                f"It is recovered once it is older than recover_after, which is {limit:g} s.",
                reason="Conflict",
            )
        if not self.settings.dry_run:
            self.history.mark_failed(latest, f"it was still {latest.status} after {age:.0f} s")
        self.account.has_recovered = True
        self.client.warn(f"{state}, so it is taken for dead and marked as failed.")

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
