# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Small values that the workers of one Ansible run hand on to each other.

The memory is mapped before Ansible forks. So it has no name by which another process could open it, is never
written to a file, and ends with the run. Reading and writing take no lock: a value that is
half written, or that another key has displaced, fails its checksum and counts as absent.
"""

from __future__ import annotations

import fcntl
import hashlib
import mmap
import os
import struct
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from .._deadline import polling

# The process whose children share it: that of Ansible, or a module that was shipped.
OWNER = os.getpid()

_SLOTS, _SLOT_SIZE = 1024, 16384
_HEAD = struct.Struct("32sH")  # checksum, length
_MEMORY = mmap.mmap(-1, _SLOTS * _SLOT_SIZE)
# The system frees a lock on it when its worker is killed.
with tempfile.TemporaryFile() as _empty:
    TURNS = os.dup(_empty.fileno())
# Tools such as ansible-test import this anew for each module, and would run out of files.
weakref.finalize(_MEMORY, os.close, TURNS).atexit = False


@contextmanager
def turn(key: bytes, seconds: float) -> Iterator[None]:
    """One worker at a time works out the value for a key. After so many seconds, it goes on all the same."""
    with ExitStack() as held:
        for _try in polling(0.02, seconds):
            with suppress(BlockingIOError, PermissionError):
                fcntl.lockf(TURNS, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, zlib.crc32(key))
                held.callback(fcntl.lockf, TURNS, fcntl.LOCK_UN, 1, zlib.crc32(key))
                break
        yield


def remember(key: bytes, value: bytes) -> None:
    entry, start = _HEAD.pack(_checksum(key, value), min(len(value), _SLOT_SIZE)) + value, _start(key)
    _MEMORY[start : start + _SLOT_SIZE] = entry[:_SLOT_SIZE].ljust(_SLOT_SIZE, b"\0")


def recall(key: bytes) -> bytes | None:
    entry = _MEMORY[_start(key) : _start(key) + _SLOT_SIZE]
    checksum, length = _HEAD.unpack_from(entry)
    value = entry[_HEAD.size : _HEAD.size + length]
    return value if checksum == _checksum(key, value) else None


def _start(key: bytes) -> int:
    return zlib.crc32(key) % _SLOTS * _SLOT_SIZE


def _checksum(key: bytes, value: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(key).digest() + value).digest()
