# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Last steps for a process that is ended from outside. Ansible's handlers of Ctrl-C and SIGTERM run no `finally`."""

from __future__ import annotations

import glob
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Callable

from .processes import is_running, status_of

SECONDS_FOR_A_STEP = 3
_TICK = 0.01
_STEPS: list[Callable[[], object]] = []
_SHUTTING_DOWN = threading.RLock()


@contextmanager
def on_shutdown(step: Callable[[], object]) -> Iterator[None]:
    """Has `step` run, in a thread of its own and under no deadline, if the process is ended inside the block."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if is_main}
    handlers = {number: handler for number, handler in handlers.items() if handler not in (None, signal.SIG_IGN)}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def end(number: int, frame: object) -> None:
        for one in handlers:  # Ansible passes a Ctrl-C on, and then terminates its workers.
            signal.signal(one, signal.SIG_IGN)
        shut_down()
        restore()
        signal.raise_signal(number)

    _STEPS.append(step)
    for one in handlers:
        signal.signal(one, end)
    try:
        yield
    finally:
        restore()
        with suppress(ValueError):
            _STEPS.remove(step)


def stop_if_shutting_down() -> None:
    """For threads that would go on while the last steps run. It returns only if the process is to live."""
    with _SHUTTING_DOWN:
        pass


def shut_down() -> None:
    """First the programs that it has started end. If that is ssh, the module on the other host loses its reader."""
    with _SHUTTING_DOWN:
        steps, _STEPS[:] = list(_STEPS), []
        _end_children()
        for step in steps:
            thread = threading.Thread(target=step, daemon=True)
            thread.start()
            thread.join(SECONDS_FOR_A_STEP)


def _end_children() -> None:
    pids = (int(os.path.basename(folder)) for folder in glob.glob("/proc/[0-9]*"))
    children = [pid for pid in pids if status_of(pid)[1:2] == [b"%d" % os.getpid()]]
    for child in children:
        with suppress(OSError):
            os.kill(child, signal.SIGTERM)
    end = time.monotonic() + SECONDS_FOR_A_STEP
    while any(map(is_running, children)) and time.monotonic() < end:
        time.sleep(_TICK)
