# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Ends a task whose Ansible run is gone, as after SIGKILL. It would go on writing, and then hang with its result."""

from __future__ import annotations

import os
import select
import signal
import threading
import time
from contextlib import suppress
from typing import Callable

from .shutdown import shut_down

_TICK = 0.1


def end_once(is_gone: Callable[[], bool]) -> Callable[[], None]:
    """Keeps watch from now on. Gives the same check, to be made before each request."""
    ending = threading.Lock()

    def check() -> None:
        if is_gone():
            with ending:
                _end()

    def watch() -> None:
        while True:
            time.sleep(_TICK)
            check()

    threading.Thread(target=watch, daemon=True).start()
    return check


def has_no_reader() -> bool:
    """Whether the other end of a module's output has closed, on whichever host and by whichever connection it runs."""
    output = select.poll()
    output.register(1, 0)
    return any(events & (select.POLLERR | select.POLLHUP) for descriptor, events in output.poll(0))


def _end() -> None:
    shut_down()
    with suppress(OSError):  # From ansible-core 2.19 a worker leads a group, which needs no /proc.
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)
