# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Follows the logs of many containers at once, and keeps their latest lines until they are shown."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Callable

from .._client.api.container import Container
from .._client.net.client import Client
from .._deadline import Deadline, current
from .._errors import KubeError
from .._formats.terminal import printable
from .._objects.fields import Object
from .._objects.readiness.pods import has_log, state_of, status_of
from .._system.parallel import start
from .log_stream import LogStream
from .pod_secrets import PodSecrets
from .progress import LONGEST_LINE, Allowance
from .timeout import WaitTimeout

# Masking knows what a cut leaves of a secret only in a long text.
KEPT_OF_A_LINE = 2 * LONGEST_LINE
_MOST_PENDING = 1000
_SECONDS_FOR_SECRETS = 3


@dataclass
class _Log:
    stream: LogStream
    pod: Object
    # The id of the container that was followed last, and whether that had ended by the last look.
    run: str | None = None
    has_ended: bool = False
    thread: threading.Thread | None = None
    pending: deque[str] = field(default_factory=lambda: deque(maxlen=_MOST_PENDING))
    count: int = 0

    @property
    def label(self) -> str:
        return f"[{self.stream.container.pod}/{self.stream.container.name}]"

    @property
    def is_open(self) -> bool:
        return bool(self.thread and self.thread.is_alive())


@dataclass
class LogTail:
    client: Client
    timeout: WaitTimeout
    # Those of an `in_background` block, which ends the streams.
    threads: list[threading.Thread]
    most_streams: int
    # Gets each whole line, in the thread of its log, and says whether to go on. Without it long lines are cut early.
    keep: Callable[[Container, str], bool] | None = None
    is_shown: bool = True
    # Why a log could not be read to its end.
    errors: dict[str, KubeError] = field(default_factory=dict)
    _logs: dict[tuple[str, str], _Log] = field(default_factory=dict)
    _secrets: PodSecrets | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_open(self) -> bool:
        return any(log.is_open for log in self._logs.values())

    def follow(self, pod: Object, name: str, query: Mapping[str, Any]) -> bool:
        """Takes up a run of the container that is new. False if there is no room for one more stream."""
        metadata, run = pod["metadata"], status_of(pod, name).get("containerID")
        if not has_log(pod, name):
            return True
        if (key := (metadata["uid"], name)) not in self._logs:
            container = Container(self.client, metadata["namespace"], metadata["name"], name)
            self._logs[key] = _Log(
                LogStream(container, query, self.timeout, None if self.keep else KEPT_OF_A_LINE), pod
            )
        log = self._logs[key]
        log.has_ended = "running" not in state_of(pod, name)
        if log.is_open or (log.thread and log.run == run):
            return True
        if sum(other.is_open for other in self._logs.values()) >= self.most_streams:
            return False
        log.run, log.thread = run, start(partial(self._read, log, run))
        self.threads.append(log.thread)
        return True

    def drain(self, seconds: float) -> None:
        """Gives the logs of the containers that have ended that long to come."""
        end = time.monotonic() + seconds
        for log in self._logs.values():
            if log.thread and log.has_ended:
                log.thread.join(max(end - time.monotonic(), 0))

    def lines(self, allowance: Allowance) -> list[str]:
        """What has come since the last call. A container that says much leaves the others their share."""
        with self._lock:
            news = sorted(
                ((log, list(log.pending), log.count) for log in self._logs.values() if log.count),
                key=lambda one: one[2],
            )
            for log in self._logs.values():
                log.pending.clear()
                log.count = 0
        if news:
            # After the lines were written, and so each time: a Secret may come or change while its pod runs.
            with Deadline(_SECONDS_FOR_SECRETS):
                self._secrets = PodSecrets(self.client.quietly(), [one[0].pod for one in news]).read(self._secrets)
        lines = []
        for index, (log, pending, count) in enumerate(news):
            granted = allowance.take(min(len(pending), -(-allowance.left // (len(news) - index))))
            shown = [_masked(line, self._secrets) for line in pending[len(pending) - granted :]]
            left_out = [f"({count - granted:,} lines are left out)"] * (granted < count)
            lines += [f"{log.label} {line}" for line in (*left_out, *shown)]
        return lines

    def unfinished(self) -> list[str]:
        """A line for each container that has ended, and whose log has not all come."""
        return [f"{log.label} (the rest is left out)" for log in self._logs.values() if log.has_ended and log.is_open]

    def _read(self, log: _Log, run: str | None) -> None:
        container = log.stream.container
        try:
            with closing(log.stream.lines(run)) as lines:
                for line in lines:
                    with self._lock:
                        log.pending.append(line[:KEPT_OF_A_LINE])
                        log.count += self.is_shown
                    if self.keep and not self.keep(container, line):
                        return
        except KubeError as error:
            if not current().is_over:
                self.errors[str(container)] = error


def _masked(line: str, secrets: PodSecrets | None) -> str:
    """Before and after the control characters go, for the reason that `Progress` has."""
    masked = secrets.mask(line.rstrip("\r\n")) if secrets else None
    if secrets and masked and not masked.isprintable():
        masked = secrets.mask(printable(masked))
    return "(left out, since it may hold a Secret)" if masked is None else masked
