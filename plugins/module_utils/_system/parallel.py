# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Threads that work under their caller's deadline, and never keep the process alive."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Callable, TypeVar

from .._deadline import NEVER, Deadline, current

T = TypeVar("T")
R = TypeVar("R")

# Enough to hide a slow network, and few enough for the server's share for one user.
_WORKERS = 16
_SECONDS_TO_END = 1
_TICK = 0.05


def parallel_map(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results, in the order of the items. After an error, the items that have not begun are dropped."""
    if len(items) < 2:
        return [work(item) for item in items]
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}

    def worker() -> None:
        with suppress(IndexError):
            while not errors:
                index, item = waiting.popleft()
                try:
                    results[index] = work(item)
                except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
                    errors[index] = error

    try:
        with in_background([worker] * min(_WORKERS, len(items))) as threads:
            for thread in threads:
                while thread.is_alive():  # A signal that one of them takes is handled only once this one wakes.
                    thread.join(_TICK)
    finally:
        waiting.clear()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(items))]


@contextmanager
def in_background(jobs: Iterable[Callable[[], None]]) -> Iterator[list[threading.Thread]]:
    """Runs each job in a thread. Leaving the block, by Ctrl-C too, cuts off their requests and allows no more."""
    threads: list[threading.Thread] = []
    try:
        with Deadline():
            threads.extend(map(start, jobs))
            yield threads
    finally:
        end = time.monotonic() + _SECONDS_TO_END
        for thread in threads:
            thread.join(max(end - time.monotonic(), 0))


def unless_late(work: Callable[[], R], discard: Callable[[R], object]) -> R:
    """For harmless work that nothing can interrupt. At the deadline it is left behind, with a TimeoutError."""
    deadline = current()
    if deadline is NEVER:
        return work()
    outcome: Future[R] = Future()
    settled = threading.Event()

    def job() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)
        settled.set()

    start(job)
    deadline.hold(settled.set)
    settled.wait()
    deadline.release(settled.set)
    if outcome.done():
        return outcome.result()
    outcome.add_done_callback(lambda late: late.exception() or discard(late.result()))
    raise TimeoutError("timed out")


def start(job: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=copy_context().run, args=(job,), daemon=True)
    thread.start()
    return thread
