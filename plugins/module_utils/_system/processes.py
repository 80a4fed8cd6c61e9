# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Processes that outlive their task, and end with the Ansible run."""

from __future__ import annotations

import contextvars
import os
import resource
import select
import signal
from contextlib import suppress
from typing import Callable

from .._deadline import polling
from .shared_memory import TURNS

_MOST_FILES = 10240  # macOS allows no more, whatever its hard limit says.


def detach(work: Callable[[], object], *kept: int) -> None:
    """Do the work in a copy of this process that nobody waits for, and that has only the `kept` files open.

    It still takes turns with the workers.
    """
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        os.setsid()
        if not os.fork():
            _let_go((*kept, TURNS))
            _allow_many_files()
            contextvars.Context().run(work)  # Without the task's deadline.
    finally:
        os._exit(0)


def undisturbed(work: Callable[[], bytes]) -> bytes | None:
    """For work that must not stop halfway, however this task ends. None if the deadline comes first."""
    reader, writer = os.pipe()
    with open(reader, "rb") as answer:
        with open(writer, "wb", buffering=0) as pipe:
            detach(lambda: pipe.write(work()), writer)
        for _look in polling(0):
            if select.select([answer], [], [], 0.05)[0]:
                return answer.read()
    return None


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass  # It is another user's.
    # A process that has ended takes signals until its parent has asked for its exit code.
    return status_of(pid)[:1] != [b"Z"]


def status_of(pid: int) -> list[bytes]:
    """Its state, its parent and so on, where the system tells."""
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
        return stat.read().rpartition(b") ")[2].split()
    return []


def _let_go(kept: tuple[int, ...]) -> None:
    """Ansible waits until a module's output is closed.

    The files are replaced rather than closed: their objects live on, and would close whatever got their numbers next.
    """
    os.chdir("/")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    nothing = os.open(os.devnull, os.O_RDWR)
    for inherited in {int(name) for name in os.listdir("/dev/fd")} - {nothing, *kept}:
        os.dup2(nothing, inherited, inheritable=inherited <= 2)


def _allow_many_files() -> None:
    """Each connection that it relays takes several, and the usual limit is 1024 or 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _MOST_FILES)), hard))
