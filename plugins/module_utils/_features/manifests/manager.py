# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Works on a task's objects side by side, waits for them, and keeps account of each."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Callable

from ..._client.net.api_errors import Unreachable
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.fields import Object
from ..._objects.resource import ObjectKey
from ..._system.parallel import parallel_map
from ..._verbs.apply import LiveState
from ..._verbs.change import Action, Change
from ..._waiting.conditions import BY_THE_RULES, ReadyWhen
from ..._waiting.progress import Progress, Report
from ..._waiting.targets import targets_after
from ..._waiting.wait import wait
from .objects import ManifestObject
from .settings import Settings

_ERRORS_SHOWN = 3
# What the next step builds on is waited for this long at least, whatever wait_timeout says.
_LEAST_TIMEOUT = 30


@dataclass(frozen=True)
class Outcome:
    member: ManifestObject
    action: Action = Action.SKIPPED
    change: Change | None = None
    error: KubeError | None = None
    # What was last seen of the object. None if it has not been read.
    seen: LiveState | None = None

    @property
    def live(self) -> Object | None:
        return self.seen.live if self.seen else None

    @property
    def changed(self) -> bool:
        return bool(self.change.changed if self.change else self.error and self.error.changed)


class ResourceManager:
    def __init__(self, client: Client, members: Sequence[ManifestObject], settings: Settings, report: Report) -> None:
        self._client, self._settings = client, settings
        self.outcomes = {member.key: Outcome(member) for member in members}
        self._progress = Progress(report, every=5)
        self._waited = 0.0
        self._server_is_lost = False

    def saw(self, key: ObjectKey, seen: LiveState) -> None:
        self.outcomes[key] = replace(self.outcomes[key], seen=seen)

    def did(self, member: ManifestObject, change: Change) -> None:
        self.outcomes[member.key] = Outcome(member, change.action, change, seen=LiveState(change.after))

    def stage(
        self, members: Sequence[ManifestObject], work: Callable[[ManifestObject, LiveState | None], Change]
    ) -> list[Change]:
        """Every member is tried before an error is raised."""
        outcomes = parallel_map(lambda member: self._attempt(member, work), members)
        errors = list({outcome.error.message: outcome.error for outcome in outcomes if outcome.error}.values())
        if errors:
            more = f" {len(errors) - _ERRORS_SHOWN} more are in `objects`." if len(errors) > _ERRORS_SHOWN else ""
            raise KubeError(" ".join(error.message for error in errors[:_ERRORS_SHOWN]) + more, **errors[0].fields)
        return [outcome.change for outcome in outcomes if outcome.change]

    def await_wanted(self, changes: Sequence[Change]) -> None:
        """All waits of a task share one timeout."""
        least = min(self._settings.wait_timeout, 1)  # A timeout of 0 would have no deadline.
        self.await_for(max(self._time_left, least), changes, self._settings.ready_when)

    def await_needed(self, changes: Sequence[Change]) -> None:
        self.await_for(max(self._time_left, _LEAST_TIMEOUT), changes)

    def await_for(self, timeout: float, changes: Sequence[Change], ready_when: ReadyWhen = BY_THE_RULES) -> None:
        targets = targets_after(self._client, [change for change in changes if not change.request.dry_run], ready_when)
        started = time.monotonic()
        found = wait(self._client, targets, timeout, self._progress.report, self._settings.log_lines)
        self._waited += time.monotonic() - started
        latest = {obj["metadata"]["uid"]: obj for obj in found}
        for change in changes:
            if change.after and (obj := latest.get(change.after["metadata"].get("uid"))):
                self.saw(change.request.key, LiveState(obj))

    @property
    def _time_left(self) -> float:
        return round(self._settings.wait_timeout - self._waited)

    def _attempt(self, member: ManifestObject, work: Callable[[ManifestObject, LiveState | None], Change]) -> Outcome:
        earlier = self.outcomes[member.key]
        if self._server_is_lost:
            return earlier
        try:
            self.did(member, work(member, earlier.seen))
        except KubeError as error:
            self._server_is_lost |= isinstance(error, Unreachable) and not error.sent
            self.outcomes[member.key] = replace(earlier, action=Action.FAILED, error=error)
        if self._progress.is_due():
            done = sum(other.action is not Action.SKIPPED for other in list(self.outcomes.values()))
            self._progress.report(f"{done} of {len(self.outcomes)} objects done")
        return self.outcomes[member.key]
