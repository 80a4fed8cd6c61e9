# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs things side by side, each as soon as those that it needs have succeeded."""

from __future__ import annotations

import queue
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Callable

from ..._deadline import current
from ..._errors import InputError
from ..._system.parallel import in_background, start

Needs = Mapping[str, Collection[str]]

_TICK = 0.05


def all_needs(needs: Needs) -> dict[str, set[str]]:
    """Also those through others."""
    closure: dict[str, set[str]] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            closure[name] = {one for need in needs[name] for one in (need, *closure[need])}
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise InputError(f"The entries need each other in a circle, so none could start: {circle}.") from None
    return closure


def reversed_needs(needs: Needs) -> dict[str, set[str]]:
    return {name: {other for other in needs if name in needs[other]} for name in reversed(list(needs))}


def run_in_order(needs: Needs, work: Callable[[str], bool], parallel: int) -> None:
    """`work` says whether it has succeeded. What needs one that has not is left out, and the rest goes on."""
    waiting, succeeded, running = list(needs), set[str](), 0
    finished: queue.SimpleQueue[tuple[str, bool | BaseException]] = queue.SimpleQueue()
    crashes: list[BaseException] = []

    def job(name: str) -> None:
        try:
            finished.put((name, work(name)))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            finished.put((name, error))

    with in_background([]) as threads:
        while True:
            free = [] if current().is_over else [name for name in waiting if succeeded.issuperset(needs[name])]
            for name in free[: parallel - running]:
                waiting.remove(name)
                threads.append(start(partial(job, name)))
                running += 1
            if not running:
                break
            with suppress(queue.Empty):  # A signal that another thread takes is handled only once this one wakes.
                name, outcome = finished.get(timeout=_TICK)
                running -= 1
                if isinstance(outcome, BaseException):
                    crashes.append(outcome)
                elif outcome:
                    succeeded.add(name)
    for crash in crashes:
        raise crash
