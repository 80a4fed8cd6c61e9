# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Works on a task's objects side by side, waits for them, and notes what came of each in a change set."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Callable, Optional

from ..._client.net.api_errors import Unreachable
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._system.parallel import parallel_map
from ..._verbs.change import Action, Change, ChangeSet, LiveState
from ..._waiting.conditions import BY_THE_RULES, ReadyWhen
from ..._waiting.progress import WaitOptions
from ..._waiting.targets import targets_after
from ..._waiting.timeout import WaitTimeout
from ..._waiting.wait import wait
from .objects import ManifestObject

_ERRORS_SHOWN = 3
_SECONDS_BETWEEN_COUNTS = 5
# What the next step builds on is waited for this long at least, whatever wait_timeout says.
_LEAST_TIMEOUT = 30


Work = Callable[[ManifestObject, Optional[LiveState]], Change]


class ResourceManager:
    def __init__(
        self,
        client: Client,
        changes: ChangeSet,
        timeout: WaitTimeout,
        waits: WaitOptions,
        ready_when: ReadyWhen,
    ) -> None:
        """All its waits share `timeout`."""
        self._client, self.changes, self._timeout = client, changes, timeout
        self._waits, self._ready_when = waits, ready_when
        self._last_count = time.monotonic()
        self._server_is_lost = False
        # Whether a stage that fails only notes its errors.
        self.goes_on = False

    def expect(self, members: Iterable[ManifestObject]) -> None:
        """They count as skipped until something is done to them."""
        for member in members:
            self.changes.put(member.skipped)

    def stage(self, members: Sequence[ManifestObject], work: Work) -> list[Change]:
        """Every member is tried before an error is raised."""
        changes = parallel_map(lambda member: self._attempt(member, work), members)
        if not self.goes_on:
            raise_failures(changes)
        return [change for change in changes if change.is_done]

    def await_wanted(self, changes: Sequence[Change]) -> None:
        with self._timeout.share(least=min(self._timeout.seconds, 1)) as timeout:  # One of 0 would have no deadline.
            self.await_for(timeout, changes, self._ready_when)

    def await_needed(self, changes: Sequence[Change]) -> None:
        with self._timeout.share(least=_LEAST_TIMEOUT) as timeout:
            self.await_for(timeout, changes)

    def await_for(self, timeout: WaitTimeout, changes: Sequence[Change], ready_when: ReadyWhen = BY_THE_RULES) -> None:
        targets = targets_after(self._client, [change for change in changes if not change.request.dry_run], ready_when)
        if not self.changes.changed:  # What was ready a moment ago needs no second look.
            seen = {change.request.key: change.after for change in changes}
            keyed = ((one, seen.get(one.resource.key(one.namespace, one.name or ""))) for one in targets)
            targets = [one for one, obj in keyed if not obj or one.test(obj)]
        found = wait(self._client, targets, timeout, self._waits)
        latest = {obj["metadata"]["uid"]: obj for obj in found}
        for change in changes:
            if change.after and (obj := latest.get(change.after["metadata"].get("uid"))):
                self.changes.seen[change.request.key] = LiveState(obj)

    def _attempt(self, member: ManifestObject, work: Work) -> Change:
        if self._server_is_lost:
            return member.skipped
        try:
            change = replace(work(member, self.changes.seen.get(member.key)), version=member.version)
        except KubeError as error:
            self._server_is_lost |= isinstance(error, Unreachable) and not error.sent
            change = replace(member.skipped, action=Action.FAILED, error=error)
        self.changes.put(change)
        if time.monotonic() - self._last_count > _SECONDS_BETWEEN_COUNTS:
            self._last_count = time.monotonic()
            done = sum(other.action is not Action.SKIPPED for other in self.changes)
            self._waits.progress.show([f"{done} of {len(self.changes.objects)} objects done"])
        return change


def raise_failures(changes: Iterable[Change], most: int = _ERRORS_SHOWN, before: str = "") -> None:
    errors = list({change.error.message: change.error for change in changes if change.error}.values())
    if errors:
        more = f" {len(errors) - most} more are in `objects`." if len(errors) > most else ""
        raise KubeError(before + " ".join(error.message for error in errors[:most]) + more, **errors[0].fields)
