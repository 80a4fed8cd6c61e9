# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The time that a task's options give it to wait."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable, TypeVar

from .._client.api.discovery import forget_failures
from .._client.net.client import Client
from .._deadline import Deadline, current
from .._errors import KubeError

T = TypeVar("T")

# For a last look, and for finding out what is wrong.
OVERTIME = 4
_PAUSE = 0.25


class WaitTimeout:
    """It runs from when it is made. With `only_waits`, only the time inside `share` counts."""

    def __init__(self, seconds: float, option: str = "wait_timeout", *, only_waits: bool = False) -> None:
        self.seconds, self.option = seconds, option
        self._started = None if only_waits else time.monotonic()
        self._shared = 0.0

    @contextmanager
    def share(self, least: float) -> Iterator[WaitTimeout]:
        """For one of several waits: what is left, but no less than `least`."""
        part = WaitTimeout(max(round(self._own_left), least), self.option)
        try:
            yield part
        finally:
            self._shared += part._elapsed

    @property
    def left(self) -> float:
        return max(min(self._own_left, current().left), 0)

    @property
    def spent(self) -> str:
        """For the message of a wait that ran out of time, which the task's own timeout may have shortened."""
        return f"{min(self.seconds, round(self._elapsed, 1)):g} s"

    def deadline(self) -> Deadline:
        """No time at all asks for one look, and that takes as long as any request may."""
        return Deadline(self._own_left + OVERTIME if self.seconds else math.inf, self.option)

    def pause_after(self, client: Client, error: KubeError) -> bool:
        """Pause after a failure that a restart of the server explains, and tell whether there is time to try again.

        Any other failure is raised, and so is every failure of a single look.
        """
        if not self.seconds or not client.outages.explain(error):
            raise error
        forget_failures(client)
        current().sleep(min(_PAUSE, self.left))
        return self.left > 0

    def retry(self, client: Client, read: Callable[[], T]) -> T:
        while True:
            try:
                return read()
            except KubeError as error:
                if not self.pause_after(client, error):
                    raise

    @property
    def _own_left(self) -> float:
        return self.seconds - self._elapsed

    @property
    def _elapsed(self) -> float:
        return self._shared if self._started is None else time.monotonic() - self._started
