# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks below the objects that a wait is waiting for: to show what goes on there, and to fail early."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from threading import Thread

from .._client.api.informers import Informers
from .._client.net.api_errors import NotFound
from .._client.net.client import Client
from .._deadline import Deadline
from .._objects.fields import Object, dig
from .._objects.readiness.conditions import explain, has
from .._objects.readiness.not_ready import NotReady
from .._objects.readiness.pods import container_names
from .._objects.workloads import built_in_kind
from .dependents import Dependents, may_have_pods
from .diagnosis import Obstacle, look_once, obstacle_of
from .early_failure import EarlyFailure
from .log_tail import LogTail
from .pod_secrets import PodSecrets, messages_of
from .progress import BATCH_SECONDS, EVENTS, LOGS, STATUS, StatusLines, WaitOptions
from .targets import UnmetTarget
from .timeout import WaitTimeout

_ROUND_SECONDS = 0.25
# A wait that is over by then costs no request more.
_FIRST_ROUND_SECONDS = 0.5
_SECONDS_TO_ASK, _SECONDS_TO_DRAIN = 2, 1.5
# With more awaited workloads in a namespace, all its pods are watched at once.
_MOST_SELECTORS = 4
_MOST_STREAMS = 20
_LOG_QUERY = {"tailLines": 1000}


class Observer:
    def __init__(self, client: Client, options: WaitOptions, timeout: WaitTimeout, threads: list[Thread]) -> None:
        """`threads` are those of the `in_background` block in which it is used."""
        self._client, self._progress = client.quietly(), options.progress
        self._informers = Informers(self._client, threads)
        self._status = StatusLines(self._progress, timeout.seconds)
        self._failure = EarlyFailure(self._client, fail_fast=options.fail_fast)
        self._logs = LogTail(self._client, timeout, threads, _MOST_STREAMS) if self._progress.shows(LOGS) else None
        self._next_round = time.monotonic() + (0 if self._logs else _FIRST_ROUND_SECONDS)
        self._next_batch = 0.0
        self._crowded: set[str | None] = set()
        # By uid: the objects whose logs are shown, and whether each of their pods is new.
        self._logged: dict[str, Object] = {}
        self._is_new: dict[str, bool] = {}
        self._told: set[object] = set()
        self._masked: set[str] = set()

    @property
    def until_next(self) -> float:
        return self._next_round - time.monotonic()

    def look(self, unmet: Sequence[UnmetTarget], otherwise: Mapping[str, str] | None = None) -> list[UnmetTarget]:
        """Shows what is due, and gives the targets that have failed for good. `otherwise` is for `StatusLines`."""
        if self.until_next > 0:
            return []
        began = time.monotonic()
        counts = Counter(one.obj["metadata"].get("namespace") for one in unmet if one.obj and may_have_pods(one.obj))
        self._crowded.update(namespace for namespace, count in counts.items() if count > _MOST_SELECTORS)
        with self._informers.round() as listed:
            dependents = Dependents(listed, self._crowded)
            failed = list(self._failed(unmet, dependents))
            if self._progress.shows(STATUS):
                self._show(unmet, dependents, otherwise)
        # However many pods there are, this takes no more than a fifth of the time.
        self._next_round = time.monotonic() + min(max(_ROUND_SECONDS, 4 * (time.monotonic() - began)), _SECONDS_TO_ASK)
        return failed

    def finish(self, objects: Iterable[Object]) -> None:
        """Shows the rest of the logs. `objects` are those that the task has started: a Job may have ended unseen."""
        if self._logs:
            self._logged.update({obj["metadata"]["uid"]: obj for obj in objects if built_in_kind(obj) == "Job"})
            with Deadline(_SECONDS_TO_ASK):
                self._follow(self._logs, look_once(self._client))
                self._logs.drain(_SECONDS_TO_DRAIN)
                unfinished = self._logs.unfinished()
            self._progress.show([*self._log_lines(self._logs), *unfinished])

    def _failed(self, unmet: Sequence[UnmetTarget], dependents: Dependents) -> Iterator[UnmetTarget]:
        for one in unmet:
            if one.obj and one.target.needs_pods and (reason := self._failure.reason(one.obj, dependents)):
                pods = dependents.new_pods(one.obj)
                self._note_quotes(
                    [*pods, *(event for pod in pods for event in dependents.warnings(pod))], one.obj, dependents
                )
                yield one._replace(why=NotReady(self._client.secrets.mask(reason), final=True, indirect=True))

    def _show(self, unmet: Sequence[UnmetTarget], dependents: Dependents, otherwise: Mapping[str, str] | None) -> None:
        objects, lines = [one.obj for one in unmet if one.obj], []
        if self._logs:
            self._logged.update({obj["metadata"]["uid"]: obj for obj in objects if may_have_pods(obj)})
            self._follow(self._logs, dependents)
        found = {one.subject: self._obstacle(one, dependents) for one in unmet}
        if time.monotonic() < self._next_batch:
            return
        if self._progress.shows(EVENTS):
            lines += self._events(objects, dependents)
        if self._logs:
            lines += self._log_lines(self._logs)
        troubled_first = sorted(found, key=lambda subject: not found[subject].is_trouble)
        lines += self._status.lines({subject: found[subject].text for subject in troubled_first}, otherwise)
        if lines:
            self._next_batch = time.monotonic() + BATCH_SECONDS
            self._progress.show(lines)

    def _obstacle(self, unmet: UnmetTarget, dependents: Dependents) -> Obstacle:
        obj, reason = unmet.obj, unmet.why.reason
        if obj is None or unmet.why.unknown:
            return Obstacle(reason)
        found = obstacle_of(obj, reason, dependents) if unmet.target.needs_pods else Obstacle(reason, quoted=[obj])
        self._note_quotes(found.quoted, obj, dependents)
        return found

    def _note_quotes(self, quoted: Sequence[Object], obj: Object, dependents: Dependents) -> None:
        """Secrets are read again for each new message, since they may have come in the meantime."""
        if unseen := messages_of(quoted) - self._masked:
            pods = dependents.pods(obj)
            with Deadline(_SECONDS_TO_ASK):
                PodSecrets(self._client, pods).note_quotes(quoted)
            self._masked |= unseen if pods else set()

    def _events(self, objects: Sequence[Object], dependents: Dependents) -> list[str]:
        """Each once, however often it repeats."""
        lines = []
        for obj in objects:
            makers = filter(None, [dependents.maker(obj)])
            for subject in {one["metadata"]["uid"]: one for one in (obj, *makers, *dependents.new_pods(obj))}.values():
                for event in dependents.warnings(subject):
                    key = subject["metadata"]["uid"], explain(event)
                    if key not in self._told and self._progress.for_events.take(1):
                        self._told.add(key)
                        self._note_quotes([event], obj, dependents)
                        lines.append(f"Warning for {subject['kind']} {subject['metadata']['name']}: {explain(event)}")
        return lines

    def _follow(self, logs: LogTail, dependents: Dependents) -> None:
        """A pod that is ready when it is first seen is not what the wait is about, unless it is to end."""
        for obj in self._logged.values():
            for pod in dependents.new_pods(obj):
                is_new = dig(pod, "spec", "restartPolicy") != "Always" or not has(pod, "Ready")
                if self._is_new.setdefault(pod["metadata"]["uid"], is_new):
                    for name in container_names(pod):
                        logs.follow(pod, name, _LOG_QUERY)

    def _log_lines(self, logs: LogTail) -> list[str]:
        errors = {one.message for one in list(logs.errors.values()) if not isinstance(one, NotFound)} - self._told
        self._told |= errors
        return [*logs.lines(self._progress.for_logs), *sorted(errors)[: self._progress.for_events.take(len(errors))]]
