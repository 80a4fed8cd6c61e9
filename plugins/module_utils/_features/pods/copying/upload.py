# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes into a container. Nothing is put in place before everything has arrived."""

from __future__ import annotations

import os
import posixpath
import tarfile
import time
from collections.abc import Iterable, Iterator
from shlex import quote
from typing import Callable

from ..command import Command, Input, Interrupted
from .local import Local
from .remote import Remote, needs, succeed
from .trees import ROOT, STAGE_PREFIX, CopyPlan, Tree, raw

_BLOCK = 512
# GNU tar reads whole records.
_RECORD = 20 * _BLOCK
_CLEAN_UP = """trap 'rm -rf "$1"' EXIT; trap 'exit 1' HUP INT PIPE TERM\n"""
# `tar` may take a cut archive for a whole one, so its last member vouches for the others.
_UNPACK = """mkdir -p "${1%/*}/"; mkdir -m 700 "$1"; (umask 0; tar -xof - -C "$1")
[ -e "$1/whole" ]; . "$1/steps"
"""
_PUT = """cat > "$1"; [ $(wc -c < "$1") -eq "$3" ]; mv -f "$1" "$2"\n"""

_Member = tuple[bytes, int, Iterable[bytes]]


def carry_out(source: Local, remote: Remote, steps: CopyPlan, present: Tree, changing: Callable[[], None]) -> None:
    script = raw("".join(f"{line}\n" for line in _script(remote, steps, present)))
    if not steps.files:
        parent = quote(posixpath.dirname(remote.root))
        # The shell runs nothing between braces until it has read both.
        stdin = Input.of(raw(f"{needs()}{{ mkdir -p {parent}\n") + script + b"}\n")
        try:
            succeed(Command(remote.container, ["sh"], remote.doing, stdin, sink=lambda data: changing()))
        except Interrupted:
            changing()
            raise
        return
    members = [
        _member(str(index), entry.size, source.exactly(key, entry.size), entry.mode)
        for index, (key, entry) in enumerate(steps.files.items())
    ]
    members += [_member("steps", len(script), [script]), _member("whole", 0, [])]
    size = sum(len(header) + length + -length % _BLOCK for header, length, dummy in members)
    ending = 2 * _BLOCK + -(size + 2 * _BLOCK) % _RECORD
    chunks = _archive(members, ending)
    is_directory = ROOT in present and present[ROOT].kind == "directory"
    stage = _stage(remote.root if is_directory else posixpath.dirname(remote.root))
    argv = ["sh", "-c", needs("tar") + _CLEAN_UP + _UNPACK, "sh", stage]
    try:
        succeed(
            Command(remote.container, argv, remote.doing, Input(size + ending, chunks), sink=lambda data: changing())
        )
    except Interrupted:
        if next(chunks, None) is None:  # All was sent, so it may be in place.
            changing()
        raise


def put_file(source: Local, size: int, remote: Remote) -> None:
    """One file in one step, without `tar`."""
    stage = _stage(posixpath.dirname(remote.root))
    argv = ["sh", "-c", needs("cat", "wc", "mv") + _CLEAN_UP + _PUT, "sh", stage, remote.root, str(size)]
    succeed(Command(remote.container, argv, remote.doing, Input(size, source.exactly(ROOT, size))))


def _stage(folder: str) -> str:
    return posixpath.join(folder, STAGE_PREFIX + os.urandom(6).hex())


def _script(remote: Remote, steps: CopyPlan, present: Tree) -> Iterator[str]:
    """The archive's members are numbered, and only this script names them: no `tar` has to cope with a name.

    Each step that alters the destination prints a line, which tells that the task has changed something.
    """
    for key, entry in steps.directories.items():
        yield f"mkdir -m {entry.mode | 0o700:o} {remote.quoted(key)}; echo"
    for index, (key, entry) in enumerate(steps.files.items()):
        if key in present:  # The application must still be able to read it.
            yield f'chown "$(stat -L -c %u:%g {remote.quoted(key)})" "$1/{index}" 2>/dev/null || :'
        if entry.mode > 0o777:  # Only root's tar keeps these bits.
            yield f'chmod {entry.mode:o} "$1/{index}"'
        if key in present and present[key].kind == "link":  # mv would follow a link to a directory.
            yield f"rm -f {remote.quoted(key)}; echo"
        yield f'mv -f "$1/{index}" {remote.quoted(key)}; echo'
    for key, entry in steps.links.items():
        yield f"rm -f {remote.quoted(key)}; ln -s -- {quote(entry.target)} {remote.quoted(key)}; echo"
    for key, mode in steps.last_modes:
        yield f"chmod {mode:o} {remote.quoted(key)}; echo"


def _member(name: str, size: int, chunks: Iterable[bytes], mode: int = 0o600) -> _Member:
    info = tarfile.TarInfo(name)
    info.size, info.mode, info.mtime = size, mode, int(time.time())
    return info.tobuf(tarfile.GNU_FORMAT), size, chunks


def _archive(members: Iterable[_Member], ending: int) -> Iterator[bytes]:
    for header, size, chunks in members:
        yield header
        yield from chunks
        yield bytes(-size % _BLOCK)
    yield bytes(ending)
