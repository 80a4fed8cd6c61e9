# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Waits for many targets at once, under one deadline."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Union

from .._client.api.clock import ServerClock
from .._client.api.watch import NamespacedName, Snapshot
from .._client.net.client import Client
from .._deadline import Deadline, current
from .._errors import KubeError
from .._formats.wording import first_few
from .._objects.fields import Object
from .._objects.readiness.not_ready import NotReady
from .diagnosis import diagnose
from .pod_secrets import PodSecrets
from .progress import Progress, Report
from .status_watcher import StatusWatcher, WatchGroup
from .targets import WaitTarget
from .timeout import OVERTIME, WaitTimeout

# A target that is not met: the object in the way, if there is one, and why.
UnmetTarget = tuple[WaitTarget, Union[Object, None], NotReady]

_OBSTACLES_SHOWN = 5
# How often a verdict that rests on other objects is asked for again.
_RECHECK_SECONDS = 2
_LONGEST_DIAGNOSIS = 10
_UNREAD = NotReady("the server has not answered", indirect=True)
_TAKEN_AS_READY = (
    "Taken as ready, though nothing shows it: {}. To say what ready means, name a condition or a field "
    "with ready_when on k8s_apply, or with k8s_wait."
)
_GRACE_SECONDS = 5


class WaitFailed(KubeError):
    """`obstacles` holds each object in the way, and why it is."""

    def __init__(self, message: str, reason: str, obstacles: Sequence[tuple[str, str]], pods: list[Object]) -> None:
        causes = [{"object": name, "message": why} for name, why in obstacles]
        super().__init__(message, reason=reason, causes=causes, pods=pods)
        self.obstacles, self.is_final = obstacles, reason != "Timeout"


def wait(
    client: Client, targets: Sequence[WaitTarget], timeout: float | WaitTimeout, report: Report, log_lines: int = 0
) -> list[Object]:
    """The objects as they are once all targets are met. A failure has `log_lines` of each container's log."""
    if not targets:
        return []
    timeout = timeout if isinstance(timeout, WaitTimeout) else WaitTimeout(timeout)
    for target in targets:
        client.need("list watch", target.resource, target.namespace)
    client = client.optionally()
    watcher = StatusWatcher(client, targets)
    with timeout.deadline():
        with watcher.looking():
            obstacles = _last_obstacles(client, watcher, timeout, Progress(report))
        if obstacles:
            raise _failure(client, watcher, obstacles, timeout, log_lines)
    return [obj for group in watcher.groups for target in group.targets for obj in _matching(target, group.objects)]


def _last_obstacles(
    client: Client, watcher: StatusWatcher, timeout: WaitTimeout, progress: Progress
) -> list[UnmetTarget]:
    """Waits until nothing is in the way, something is for good, or the time is up."""
    grace = GracePeriod(client)
    obstacles: dict[WatchGroup, list[UnmetTarget]] = {group: _unread(group) for group in watcher.groups}
    while not_ready := [obstacle for found in obstacles.values() for obstacle in found]:
        if final := [obstacle for obstacle in not_ready if obstacle[2].final]:
            return final
        unready = [obstacle for obstacle in not_ready if not obstacle[2].unknown]
        if current().is_over:
            watcher.await_first_word()
            return unready or not_ready
        left = timeout.left
        unread = [group for group in obstacles if not group.is_read]
        if not timeout.seconds and (outage := next((group.outage for group in unread if group.outage), None)):
            raise outage
        if not all(group.outage for group in unread):
            left = _RECHECK_SECONDS  # Even with no time to wait, each object is looked at once.
        elif not unready:
            silent = [obj for target, obj, why in not_ready if obj]
            left = min(
                left, grace.end(silent, any(target.changed for target, obj, why in not_ready)) - time.monotonic()
            )
            if left <= 0:
                client.warn(_TAKEN_AS_READY.format(_summary(not_ready)))
                break
        elif left:
            grace.postpone()
        else:
            return unready
        if progress.is_due():
            progress.report_wait(_masked_summary(client, not_ready), timeout.seconds)
        changed = watcher.changed(max(min(left, progress.until_next, _RECHECK_SECONDS), 0.05))
        for group, found in obstacles.items():
            if group in changed or (group.is_read and any(why.indirect for target, obj, why in found)):
                obstacles[group] = _judged(client, group, timeout)
                group.is_met = not obstacles[group]
    return []


def _unread(group: WatchGroup) -> list[UnmetTarget]:
    return [(target, None, _UNREAD) for target in group.targets]


def _judged(client: Client, group: WatchGroup, timeout: WaitTimeout) -> list[UnmetTarget]:
    """Some tests ask the server."""
    try:
        return [obstacle for target in group.targets for obstacle in _obstacles(target, group.objects)]
    except KubeError as error:
        timeout.pause_after(client, error)
        return _unread(group)


def _matching(target: WaitTarget, snapshot: Snapshot) -> list[Object]:
    if target.name is None or (target.resource.namespaced and target.namespace is None):
        return [obj for key, obj in snapshot.items() if target.name in (None, key.name)]
    found = snapshot.get(NamespacedName(target.namespace or "", target.name))
    return [found] if found else []


def _obstacles(target: WaitTarget, snapshot: Snapshot) -> list[UnmetTarget]:
    objects = _matching(target, snapshot)
    if not objects and not target.absent:
        reason = "it was deleted" if target.existed else "it does not exist" if target.name else "nothing matches"
        return [(target, None, NotReady(reason, final=target.existed))]
    return [(target, obj, not_ready) for obj in objects if (not_ready := target.test(obj))]


def _subject(target: WaitTarget, obj: Object | None) -> str:
    if obj is None:
        return target.resource.describe(target.namespace, target.name)
    return target.resource.describe(obj["metadata"].get("namespace"), obj["metadata"]["name"])


def _summary(obstacles: list[UnmetTarget]) -> str:
    return first_few([f"{_subject(target, obj)}: {why.reason}" for target, obj, why in obstacles], _OBSTACLES_SHOWN)


def _masked_summary(client: Client, obstacles: list[UnmetTarget]) -> str:
    """A pod's reason quotes its termination message."""
    pods = [obj for target, obj, why in obstacles[:_OBSTACLES_SHOWN] if obj and _is_pod(obj)]
    with Deadline(_RECHECK_SECONDS):
        PodSecrets(client.quietly(), pods).note_quotes(pods)
    return str(client.secrets.mask(_summary(obstacles)))


def _is_pod(obj: Object) -> bool:
    return (obj["apiVersion"], obj["kind"]) == ("v1", "Pod")


def _failure(
    client: Client, watcher: StatusWatcher, obstacles: list[UnmetTarget], timeout: WaitTimeout, log_lines: int
) -> WaitFailed:
    is_final = obstacles[0][2].final
    what = "Gave up waiting" if is_final else f"Timed out after {timeout.spent} of waiting"
    objects = [(target.resource, obj) for target, obj, why in obstacles[:_OBSTACLES_SHOWN] if obj]
    with Deadline(min(timeout.left + OVERTIME, _LONGEST_DIAGNOSIS)) as deadline:
        had_time = not deadline.is_over
        diagnosis = diagnose(client, objects, log_lines)
        # The diagnosis is of the first few, and `causes` quotes them all.
        others = [obj for target, obj, why in obstacles[_OBSTACLES_SHOWN:] if obj and _is_pod(obj)]
        PodSecrets(client, others).note_quotes(others)
        clues = "".join(f" {clue}." for clue in diagnosis.clues)
        if outage := next((group.outage for group in watcher.groups if group.outage), None):
            clues += f" {outage.message}"
        elif had_time and deadline.is_over:
            clues += " The server did not tell more in time, so this may be out of date."
    late = [(_subject(target, obj), why.reason) for target, obj, why in obstacles]
    message = f"{what} for {_summary(obstacles)}.{clues}"
    return WaitFailed(message, "Failed" if is_final else "Timeout", late, diagnosis.pods)


class GracePeriod:
    """How long a wait gives the objects that do not tell whether they are ready.

    It runs from the last change to such an object, or from when all others were ready: one may be its operator.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._end: float | None = None
        self._has_waited = False

    def postpone(self) -> None:
        """Some other object is not ready."""
        self._end, self._has_waited = None, True

    def end(self, objects: Sequence[Object], just_changed: bool) -> float:
        if self._end is None:
            age = 0 if just_changed or self._has_waited else self._age(objects)
            self._end = time.monotonic() + _GRACE_SECONDS - max(age, 0)
        return self._end

    def _age(self, objects: Sequence[Object]) -> float:
        """Seconds since the newest write. To take it for 0 costs only the grace."""
        with suppress(KubeError, ValueError):
            newest = max(stamp for obj in objects for stamp in _writes(obj["metadata"]))
            return ServerClock(self._client).now() - datetime.strptime(newest, "%Y-%m-%dT%H:%M:%S%z").timestamp()
        return 0


def _writes(metadata: Object) -> list[str]:
    entries = [entry for entry in metadata.get("managedFields", ()) if entry.get("subresource") != "status"]
    return list(filter(None, [metadata.get("creationTimestamp"), *(entry.get("time") for entry in entries)]))
