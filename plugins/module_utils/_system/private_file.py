# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands secret bytes to code that takes only a path."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class PrivateFile(NamedTuple):
    path: str
    # A program that is to open the path must inherit this.
    descriptor: int


@contextmanager
def private_file(content: bytes) -> Iterator[PrivateFile]:
    """A file in memory, or else one that only this user can read and that goes however the task ends."""
    if hasattr(os, "memfd_create") and os.path.isdir("/proc/self/fd"):
        with open(os.memfd_create("private"), "wb") as memory:
            memory.write(content)
            memory.flush()
            yield PrivateFile(f"/proc/self/fd/{memory.fileno()}", memory.fileno())
        return
    import tempfile

    from .scratch import scratch_folder

    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else tempfile.gettempdir()
    with scratch_folder(parent, "kubeapi-private-") as folder, open(os.path.join(folder.path, "file"), "xb") as file:
        file.write(content)
        file.flush()
        yield PrivateFile(file.name, file.fileno())
