# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Waits for many targets at once, under one deadline."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from threading import Event

from .._client.api.clock import ServerClock
from .._client.api.watch import NamespacedName, Snapshot
from .._client.net.client import Client
from .._deadline import Deadline, current
from .._errors import KubeError
from .._formats.wording import first_few
from .._objects.fields import Object, last_write
from .._objects.readiness.not_ready import NotReady
from .diagnosis import diagnose
from .observer import Observer
from .pod_secrets import PodSecrets
from .progress import WaitOptions
from .status_watcher import StatusWatcher, WatchGroup
from .targets import UnmetTarget, WaitTarget
from .timeout import OVERTIME, WaitTimeout

_OBSTACLES_SHOWN = 5
# How often a verdict that rests on other objects is asked for again.
_RECHECK_SECONDS = 2
_LEAST_PAUSE = 0.05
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
    client: Client, targets: Sequence[WaitTarget], timeout: float | WaitTimeout, options: WaitOptions
) -> list[Object]:
    """The objects as they are once all targets are met."""
    if not targets:
        return []
    timeout = timeout if isinstance(timeout, WaitTimeout) else WaitTimeout(timeout)
    for target in targets:
        client.need("list watch", target.resource, target.namespace)
    client = client.optionally()
    watcher = StatusWatcher(client, targets)
    with timeout.deadline():
        with watcher.looking() as threads:
            observer = Observer(client, options, timeout, threads)
            obstacles = _last_obstacles(client, watcher, timeout, observer)
            observer.finish(obj for target, obj in _found(watcher) if target.changed)
        if obstacles:
            raise _failure(client, watcher, obstacles, timeout, options.log_lines)
    return [obj for target, obj in _found(watcher)]


def watch_over(
    client: Client, targets: Sequence[WaitTarget], timeout: WaitTimeout, options: WaitOptions, program: str, done: Event
) -> tuple[WaitFailed, list[UnmetTarget]] | None:
    """Shows the objects that another program writes and waits for, until it is `done` or some have failed for good."""
    client = client.optionally().quietly()
    watcher = StatusWatcher(client, targets)
    with watcher.looking() as threads:
        observer, failed = Observer(client, options, timeout, threads), list[UnmetTarget]()
        while not failed and not done.wait(max(observer.until_next, _LEAST_PAUSE)) and not current().is_over:
            watcher.changed(0)
            unmet = [one for group in watcher.groups for one in _judged(client, group, timeout)]
            failed = observer.look(unmet, {program: "it has not finished"})
        observer.finish(obj for target, obj in _found(watcher) if target.changed)
    return (_failure(client, watcher, failed, timeout, options.log_lines), failed) if failed else None


def _found(watcher: StatusWatcher) -> list[tuple[WaitTarget, Object]]:
    return [(one, obj) for group in watcher.groups for one in group.targets for obj in _matching(one, group.objects)]


def _last_obstacles(
    client: Client, watcher: StatusWatcher, timeout: WaitTimeout, observer: Observer
) -> list[UnmetTarget]:
    """Waits until nothing is in the way, something is for good, or the time is up."""
    grace, next_recheck = GracePeriod(client), 0.0
    obstacles: dict[WatchGroup, list[UnmetTarget]] = {group: _unread(group) for group in watcher.groups}
    while not_ready := [obstacle for found in obstacles.values() for obstacle in found]:
        if final := [obstacle for obstacle in not_ready if obstacle.why.final]:
            return final
        unready = [obstacle for obstacle in not_ready if not obstacle.why.unknown]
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
        if timeout.seconds and (failed := observer.look(not_ready)):
            return failed
        changed = watcher.changed(max(min(left, observer.until_next), _LEAST_PAUSE))
        if is_due := time.monotonic() > next_recheck:
            next_recheck = time.monotonic() + _RECHECK_SECONDS
        for group, found in obstacles.items():
            if group in changed or (is_due and group.is_read and any(why.indirect for target, obj, why in found)):
                obstacles[group] = _judged(client, group, timeout)
                group.is_met = not obstacles[group]
    return []


def _unread(group: WatchGroup) -> list[UnmetTarget]:
    return [UnmetTarget(target, None, _UNREAD) for target in group.targets]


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
        return [UnmetTarget(target, None, NotReady(reason, final=target.existed))]
    return [UnmetTarget(target, obj, not_ready) for obj in objects if (not_ready := target.test(obj))]


def _summary(obstacles: list[UnmetTarget]) -> str:
    return first_few([f"{one.subject}: {one.why.reason}" for one in obstacles], _OBSTACLES_SHOWN)


def _is_pod(obj: Object) -> bool:
    return (obj["apiVersion"], obj["kind"]) == ("v1", "Pod")


def _failure(
    client: Client, watcher: StatusWatcher, obstacles: list[UnmetTarget], timeout: WaitTimeout, log_lines: int
) -> WaitFailed:
    is_final = obstacles[0].why.final
    what = "Gave up waiting" if is_final else f"Timed out after {timeout.spent} of waiting"
    objects = [obj for target, obj, why in obstacles[:_OBSTACLES_SHOWN] if obj]
    with Deadline(min(timeout.left + OVERTIME, _LONGEST_DIAGNOSIS)) as deadline:
        had_time = not deadline.is_over
        diagnosis = diagnose(client, objects, log_lines)
        # The diagnosis is of the first few, and `causes` quotes them all.
        others = [obj for target, obj, why in obstacles[_OBSTACLES_SHOWN:] if obj and _is_pod(obj)]
        PodSecrets(client, others).note_quotes(others)
        is_explained = is_final and obstacles[0].why.indirect  # By a pod, whose events say the same again.
        clues = "" if is_explained else "".join(f" {clue}." for clue in diagnosis.clues)
        if outage := next((group.outage for group in watcher.groups if group.outage), None):
            clues += f" {outage.message}"
        elif had_time and deadline.is_over:
            clues += " The server did not tell more in time, so this may be out of date."
    late = [(one.subject, one.why.reason) for one in obstacles]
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
            newest = max(map(last_write, objects))
            return ServerClock(self._client).now() - datetime.strptime(newest, "%Y-%m-%dT%H:%M:%S%z").timestamp()
        return 0
