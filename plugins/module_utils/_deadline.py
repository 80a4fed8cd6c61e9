# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The time by which work must end. It holds for all that runs inside its `with` block, however deep.

Whatever blocks asks `current()`: it sleeps on it, or has it cut the wait short. So no signature carries a timeout.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Callable


class Deadline:
    """It is over when its time is up, when the deadline around it is over, or when its block is left."""

    def __init__(self, seconds: float = math.inf, name: str = "the time") -> None:
        # Completes "before ... ran out". If the deadline around this one ends first, it is that one's.
        self.name = name
        self._end = time.monotonic() + seconds
        self._over = threading.Event()
        self._lock = threading.Lock()
        self._cuts: set[Callable[[], object]] = set()
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Deadline:
        self._outer = outer = current()
        if outer._end <= self._end:
            self._end, self.name = outer._end, outer.name
        else:
            self._timer = threading.Timer(min(self.left, threading.TIMEOUT_MAX), self.end)
            self._timer.daemon = True
            self._timer.start()
        outer.hold(self.end)
        self._token = _CURRENT.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        _CURRENT.reset(self._token)
        self._outer.release(self.end)
        if self._timer:
            self._timer.cancel()
        self.end()

    @property
    def left(self) -> float:
        return 0 if self._over.is_set() else max(self._end - time.monotonic(), 0)

    @property
    def is_over(self) -> bool:
        return not self.left

    def sleep(self, seconds: float) -> bool:
        """Whether there is time left afterwards."""
        self._over.wait(min(seconds, self.left))
        return not self.is_over

    def hold(self, cut: Callable[[], object]) -> None:
        """Have `cut` called, from any thread, as soon as the deadline is over. It must not block."""
        with self._lock:
            if self._over.is_set():
                cut()
            elif self is not NEVER:
                self._cuts.add(cut)

    def release(self, cut: Callable[[], object]) -> None:
        """Once this returns, `cut` has either run to its end or never will."""
        with self._lock:
            self._cuts.discard(cut)

    def end(self) -> None:
        """Before its time, from any thread."""
        with self._lock:
            self._over.set()
            while self._cuts:
                self._cuts.pop()()


NEVER = Deadline()
_CURRENT = ContextVar("deadline", default=NEVER)


def current() -> Deadline:
    return _CURRENT.get()


def polling(pause: float, seconds: float = math.inf) -> Iterator[None]:
    """Yields at once, and again after each pause, until `seconds` or the current deadline are over."""
    end = time.monotonic() + seconds
    yield
    while time.monotonic() <= end and current().sleep(pause):
        yield
