# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Waits for many goals at once, under one deadline."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Union

from .._client.api.clock import ServerClock
from .._client.api.watch import Key, Snapshot
from .._client.net.client import Client
from .._deadline import Deadline, current
from .._errors import KubeError
from .._formats.wording import first_few
from .._objects.fields import Object
from .._objects.readiness.pending import Pending
from .allowance import OVERTIME, Allowance
from .diagnosis import diagnose
from .goals import Goal
from .lookout import Group, Lookout
from .pod_secrets import PodSecrets
from .progress import Progress, Report

# A goal that is not met: the object in the way, if there is one, and why.
Obstacle = tuple[Goal, Union[Object, None], Pending]

_OBSTACLES_SHOWN = 5
# How often a verdict that rests on other objects is asked for again.
_RECHECK_SECONDS = 2
_LONGEST_DIAGNOSIS = 10
_UNREAD = Pending("the server has not answered", indirect=True)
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
    client: Client, goals: Sequence[Goal], timeout: float | Allowance, report: Report, log_lines: int = 0
) -> list[Object]:
    """The objects as they are once all goals are met. A failure has `log_lines` of each container's log."""
    if not goals:
        return []
    allowance = timeout if isinstance(timeout, Allowance) else Allowance(timeout)
    lookout = Lookout(client, goals)
    with allowance.deadline():
        with lookout.looking():
            obstacles = _last_obstacles(client, lookout, allowance, Progress(report))
        if obstacles:
            raise _failure(client, lookout, obstacles, allowance, log_lines)
    return [obj for group in lookout.groups for goal in group.goals for obj in _matching(goal, group.objects)]


def _last_obstacles(client: Client, lookout: Lookout, allowance: Allowance, progress: Progress) -> list[Obstacle]:
    """Waits until nothing is in the way, something is for good, or the time is up."""
    grace = Grace(client)
    obstacles: dict[Group, list[Obstacle]] = {group: _unread(group) for group in lookout.groups}
    while pending := [obstacle for found in obstacles.values() for obstacle in found]:
        if final := [obstacle for obstacle in pending if obstacle[2].final]:
            return final
        unready = [obstacle for obstacle in pending if not obstacle[2].unknown]
        if current().is_over:
            return unready or pending
        left = allowance.left
        unread = [group for group in obstacles if not group.is_read]
        if not allowance.seconds and (outage := next((group.outage for group in unread if group.outage), None)):
            raise outage
        if not all(group.outage for group in unread):
            left = _RECHECK_SECONDS  # Even with no time to wait, each object is looked at once.
        elif not unready:
            silent = [obj for goal, obj, why in pending if obj]
            left = min(left, grace.end(silent, any(goal.changed for goal, obj, why in pending)) - time.monotonic())
            if left <= 0:
                client.warn(_TAKEN_AS_READY.format(_summary(pending)))
                break
        elif left:
            grace.postpone()
        else:
            return unready
        if progress.is_due():
            progress.report_wait(_masked_summary(client, pending), allowance.seconds)
        changed = lookout.changed(max(min(left, progress.until_next, _RECHECK_SECONDS), 0.05))
        for group, found in obstacles.items():
            if group in changed or (group.is_read and any(why.indirect for goal, obj, why in found)):
                obstacles[group] = _judged(client, group, allowance)
                group.is_met = not obstacles[group]
    return []


def _unread(group: Group) -> list[Obstacle]:
    return [(goal, None, _UNREAD) for goal in group.goals]


def _judged(client: Client, group: Group, allowance: Allowance) -> list[Obstacle]:
    """Some tests ask the server."""
    try:
        return [obstacle for goal in group.goals for obstacle in _obstacles(goal, group.objects)]
    except KubeError as error:
        allowance.sit_out(client, error)
        return _unread(group)


def _matching(goal: Goal, snapshot: Snapshot) -> list[Object]:
    if goal.name is None or (goal.resource.namespaced and goal.namespace is None):
        return [obj for key, obj in snapshot.items() if goal.name in (None, key.name)]
    found = snapshot.get(Key(goal.namespace or "", goal.name))
    return [found] if found else []


def _obstacles(goal: Goal, snapshot: Snapshot) -> list[Obstacle]:
    objects = _matching(goal, snapshot)
    if not objects and not goal.absent:
        reason = "it was deleted" if goal.existed else "it does not exist" if goal.name else "nothing matches"
        return [(goal, None, Pending(reason, final=goal.existed))]
    return [(goal, obj, pending) for obj in objects if (pending := goal.test(obj))]


def _subject(goal: Goal, obj: Object | None) -> str:
    if obj is None:
        return goal.resource.describe(goal.namespace, goal.name)
    return goal.resource.describe(obj["metadata"].get("namespace"), obj["metadata"]["name"])


def _summary(obstacles: list[Obstacle]) -> str:
    return first_few([f"{_subject(goal, obj)}: {why.reason}" for goal, obj, why in obstacles], _OBSTACLES_SHOWN)


def _masked_summary(client: Client, obstacles: list[Obstacle]) -> str:
    """A pod's reason quotes its termination message."""
    pods = [obj for goal, obj, why in obstacles[:_OBSTACLES_SHOWN] if obj and _is_pod(obj)]
    with Deadline(_RECHECK_SECONDS):
        PodSecrets(client.quietly(), pods).note_quotes(pods)
    return str(client.secrets.mask(_summary(obstacles)))


def _is_pod(obj: Object) -> bool:
    return (obj["apiVersion"], obj["kind"]) == ("v1", "Pod")


def _failure(
    client: Client, lookout: Lookout, obstacles: list[Obstacle], allowance: Allowance, log_lines: int
) -> WaitFailed:
    is_final = obstacles[0][2].final
    what = "Gave up waiting" if is_final else f"Timed out after {allowance.spent} of waiting"
    objects = [(goal.resource, obj) for goal, obj, why in obstacles[:_OBSTACLES_SHOWN] if obj]
    with Deadline(min(allowance.left + OVERTIME, _LONGEST_DIAGNOSIS)) as deadline:
        had_time = not deadline.is_over
        diagnosis = diagnose(client, objects, log_lines)
        # The diagnosis is of the first few, and `causes` quotes them all.
        others = [obj for goal, obj, why in obstacles[_OBSTACLES_SHOWN:] if obj and _is_pod(obj)]
        PodSecrets(client, others).note_quotes(others)
        clues = "".join(f" {clue}." for clue in diagnosis.clues)
        if outage := next((group.outage for group in lookout.groups if group.outage), None):
            clues += f" {outage.message}"
        elif had_time and deadline.is_over:
            clues += " The server did not tell more in time, so this may be out of date."
    late = [(_subject(goal, obj), why.reason) for goal, obj, why in obstacles]
    message = f"{what} for {_summary(obstacles)}.{clues}"
    return WaitFailed(message, "Failed" if is_final else "Timeout", late, diagnosis.pods)


class Grace:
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
