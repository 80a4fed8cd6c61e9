# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a task shows while it works. Ansible's controllers store each line as an event, so lines are few."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Callable

from .._formats.terminal import printable, shortened

# Each shows what those before it do.
LEVELS = NONE, STATUS, EVENTS, LOGS = ("none", "status", "events", "logs")
# Between two batches, and before the first: most waits are over by then.
BATCH_SECONDS = 1
LONGEST_LINE = 1000

_HEARTBEAT_SECONDS = 10
_OBSTACLES_SHOWN = 5


class Allowance:
    """So many lines at once, and then so many more with each second."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._left, self._since = float(burst), time.monotonic()

    @property
    def left(self) -> int:
        now = time.monotonic()
        self._left, self._since = min(self._left + (now - self._since) * self._per_second, self._burst), now
        return int(self._left)

    def take(self, wanted: int) -> int:
        granted = min(wanted, self.left)
        self._left -= granted
        return granted


class Progress:
    """The way to the user's terminal. All the waits of a task share it."""

    def __init__(
        self,
        display: Callable[[list[str]], None] = lambda lines: None,
        level: str = NONE,
        mask: Callable[[list[str]], list[str]] = list,
    ) -> None:
        self._display, self.level, self._mask = display, level, mask
        self.for_status, self.for_events = Allowance(200, 1), Allowance(200, 1)
        self.for_logs = Allowance(1000, 10)

    def shows(self, level: str) -> bool:
        return LEVELS.index(level) <= LEVELS.index(self.level)

    def show(self, lines: Sequence[str]) -> None:
        """One batch. A control character may be part of a secret, or stand in the middle of one."""
        if lines and self.shows(STATUS):
            shown = self._mask(list(map(printable, self._mask(list(lines)))))
            self._display([shortened(line, LONGEST_LINE) for line in shown])


@dataclass(frozen=True)
class WaitOptions:
    """What a task's options say about its waits, beyond their time."""

    progress: Progress
    # How much of each container's log a failure has.
    log_lines: int = 0
    fail_fast: bool = False


class StatusLines:
    """Tells what a wait is waiting for: when that changes, and otherwise as a heartbeat."""

    def __init__(self, progress: Progress, timeout: float) -> None:
        self._progress, self._timeout = progress, timeout
        self._started = self._last = time.monotonic()
        # Each obstacle as it was at the last batch, and which of them have had a line.
        self._known: Mapping[str, str] = {}
        self._named: set[str] = set()

    @property
    def until_next(self) -> float:
        """Seconds until a line is due, if nothing changes."""
        return self._last + (_HEARTBEAT_SECONDS if self._known else BATCH_SECONDS) - time.monotonic()

    def show(self, obstacles: Mapping[str, str]) -> None:
        self._progress.show(self.lines(obstacles))

    def lines(self, obstacles: Mapping[str, str], otherwise: Mapping[str, str] | None = None) -> list[str]:
        """`obstacles` says why each object is in the way, the most telling first. `otherwise` is for a heartbeat."""
        now = time.monotonic()
        if now - self._last < BATCH_SECONDS:
            return []
        done = [subject for subject in self._known if subject in self._named and subject not in obstacles]
        news = {subject: why for subject, why in obstacles.items() if self._known.get(subject) != why}
        if not news and now - self._last >= _HEARTBEAT_SECONDS:
            news = dict(obstacles or otherwise or {})
        if not news and not done:
            return []
        self._known, self._last = obstacles, now
        named = list(news)[: max(self._progress.for_status.take(min(len(news), _OBSTACLES_SHOWN)), 1)]
        self._named.update(named)
        clock = f"({now - self._started:.0f} of {self._timeout:g} s)"
        lines = [f"Done waiting for {', '.join(done)}"] if done else []
        lines += [f"Waiting for {subject}: {news[subject]} {clock}" for subject in named]
        return lines + [f"Waiting for {len(obstacles) - len(named)} more objects"] * (len(news) > len(named))
