# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The revision that one run of helm makes for a task, from its making until it is deployed or has failed.

helm calls a revision deployed once it has written the objects. If the task is to wait, the records are then put as
`helm --wait` keeps them: this revision pending, which locks others out, and the one before it deployed.
"""

from __future__ import annotations

import contextvars
import os
from contextlib import suppress

from ...._client.net.client import Client
from ...._deadline import Deadline
from ...._errors import KubeError
from ...._objects.fields import Object
from ...._system.shutdown import SECONDS_FOR_A_STEP
from ..result import HelmOperation
from ..storage.labels import RecordMetadata
from ..storage.records import ATTEMPT, BY_STACK, DEPLOYED, SUPERSEDED, History, Release, ReleaseChanged

_TRIES = 3


class NewRevision:
    def __init__(
        self, client: Client, history: History, operation: HelmOperation, *, is_awaited: bool, by_stack: bool
    ) -> None:
        self._client, self._history, self._operation = client, history, operation
        self._first_number, self._is_awaited = history.next_revision, is_awaited
        self._attempt = (
            f"{self._first_number}-{'wait' if is_awaited else 'made'}-{os.urandom(8).hex()}{BY_STACK * by_stack}"
        )
        self._deployed = history.base if history.base and history.base.status == DEPLOYED else None
        # What helm said of it, while it is held as pending.
        self._info: Object | None = None
        self.number: int | None = None

    def flags(self, metadata: RecordMetadata) -> list[str]:
        if self._operation not in (HelmOperation.INSTALL, HelmOperation.UPGRADE):  # No other command takes labels.
            return []
        labels = {**metadata.labels, ATTEMPT: self._attempt}
        return [f"--labels={name}={value}" for name, value in labels.items() if value is not None]

    def find(self, history: History | None = None) -> Release | None:
        """None if helm has made none, as when it lost a race. An uninstall works on the revision that is there."""
        history = history or self._history
        if self._operation is HelmOperation.UNINSTALL:
            self.number = self._first_number - 1
        elif self.number is None:
            later = (history.get(number) for number in history.revisions if number >= self._first_number)
            self.number = next((release.revision for release in later if self._is_ours(release)), None)
        return history.get(self.number) if self.number in history.revisions else None

    def hold(self) -> None:
        """Unless another revision has followed it already."""
        history, own = self._history, self.find()
        if self._is_awaited and own and own.revision == history.revisions[-1]:
            pending = {"status": f"pending-{self._operation.value}", "description": "Waiting for its objects"}
            with suppress(ReleaseChanged):
                self._info = own.info
                history.rewrite(own, info={**own.info, **pending})
                self._bring_back_deployed(history)

    def succeed(self, metadata: RecordMetadata) -> None:
        history = self._history
        for tries_left in reversed(range(_TRIES)):
            if self._info:
                history.refresh()
            own = self.find()
            is_latest = own and own.revision == history.revisions[-1] and (own.is_in_progress or own.status == DEPLOYED)
            if not own or not is_latest:
                if self._info:
                    message = f"Another run or helm has changed {history.subject} while this task waited for it."
                    raise KubeError(message, reason="Conflict")
                return
            try:
                self._supersede_deployed()
                history.rewrite(
                    own, {**metadata.labels, ATTEMPT: None}, metadata.annotations, info=self._info or own.info
                )
                return
            except ReleaseChanged:
                if not tries_left:
                    raise
                history.refresh()

    def fail(self, why: str) -> Release | None:
        """Leaves no lock behind, also when the task's time is up or its run is gone. Gives the latest revision."""
        with suppress(KubeError):
            return contextvars.Context().run(self._fail, why)
        return None

    def _fail(self, why: str) -> Release | None:
        client = self._client.quietly()
        client.before_request = lambda: None
        with Deadline(SECONDS_FOR_A_STEP):
            history = History(client, self._history.namespace, self._history.name)
            own = self.find(history)
            if self._operation is HelmOperation.UNINSTALL:
                if own and own.status == "uninstalling":
                    history.mark_failed(own, "it was not uninstalled to the end")
            elif own and (own.is_in_progress or (own.status == DEPLOYED and own.is_unproven)):
                history.mark_failed(own, why)
                self._bring_back_deployed(history)
            elif own and own.attempt == self._attempt:
                history.rewrite(own)  # That drops the guard from its chart.
            return history.latest

    def _is_ours(self, release: Release) -> bool:
        if self._operation is HelmOperation.ROLLBACK:
            return str(release.info.get("description")).startswith("Rollback")
        return release.attempt == self._attempt

    def _bring_back_deployed(self, history: History) -> None:
        earlier = self._deployed
        if (
            earlier
            and earlier.revision in history.revisions
            and history.revisions[-1] == self.number == self._first_number
        ):
            stored = history.get(earlier.revision)
            if stored.status != DEPLOYED:  # helm has dropped its annotations too.
                history.rewrite(stored, None, earlier.annotations, info=earlier.info)

    def _supersede_deployed(self) -> None:
        if self._info and self._deployed and self._deployed.revision in self._history.revisions:
            stored = self._history.get(self._deployed.revision)
            if stored.status == DEPLOYED:
                self._history.rewrite(stored, info={**stored.info, "status": SUPERSEDED})
