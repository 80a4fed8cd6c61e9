# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Temporary files that go with their task, however it ends.

Ansible ends a worker by signals that run no `finally`, so the cleaning up is left to another process.
"""

from __future__ import annotations

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

# It reads one line when the path has become ours, and another when we have seen to the path ourselves.
_JANITOR = """trap '' HUP INT TERM; exec 3<&0
{ read -r line && ! read -r line && command -p rm -rf -- "$1"; } <&3 &"""
_IN_USE = ".in-use"


class Scratch(NamedTuple):
    path: str
    # A program that writes there must inherit this, or it could make the folder anew after the janitor's work.
    descriptor: int


class Janitor:
    """Removes a path that has been claimed, if this process dies before it leaves the block."""

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        self._is_claimed = False

    def __enter__(self) -> Janitor:
        # The janitor waits until every process that has `descriptor` has ended.
        self._reader, self.descriptor = os.pipe()
        # Ansible waits until a module's output is closed.
        files = [(os.POSIX_SPAWN_DUP2, self._reader, 0)]
        silence = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]
        # It is nobody's child and has a process group of its own, so what ends the task does not end it.
        command = ["sh", "-c", _JANITOR, "kubeapi-janitor", self._path]
        os.waitpid(os.posix_spawn("/bin/sh", command, {}, file_actions=[*files, *silence], setpgroup=0), 0)
        return self

    def claim(self) -> None:
        self._is_claimed = True
        os.write(self.descriptor, b"\n")

    def __exit__(self, *error: object) -> None:
        if self._is_claimed:
            os.write(self.descriptor, b"\n")
        os.close(self.descriptor)
        os.close(self._reader)


@contextmanager
def scratch_folder(parent: str, prefix: str) -> Iterator[Scratch]:
    """A new folder that only this user can enter."""
    clear_abandoned(parent, prefix)
    path = os.path.abspath(os.path.join(parent, prefix + os.urandom(8).hex()))
    with Janitor(path) as janitor:
        janitor.claim()
        os.mkdir(path, 0o700)
        try:
            with open(os.path.join(path, f"{_IN_USE}-soon"), "wb") as mark:
                with suppress(OSError):  # Where files cannot be locked, no folder passes for abandoned either.
                    fcntl.flock(mark, fcntl.LOCK_EX)
                os.rename(mark.name, os.path.join(path, _IN_USE))
                yield Scratch(path, janitor.descriptor)
        finally:
            shutil.rmtree(path, ignore_errors=True)


def is_scratch(name: str, prefix: str) -> bool:
    return bool(re.fullmatch(re.escape(prefix) + "[0-9a-f]{16}", name))


def clear_abandoned(parent: str, prefix: str) -> None:
    """Removes the scratch folders whose janitor died with them, as when a container is killed."""
    with suppress(OSError):
        for path in (os.path.join(parent, name) for name in os.listdir(parent) if is_scratch(name, prefix)):
            with suppress(OSError):
                if os.lstat(path).st_uid == os.geteuid() and not os.path.islink(path):
                    with open(os.path.join(path, _IN_USE), "r+b") as mark:
                        fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(path)
