# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The end of a copy that is on the machine where the module runs."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Callable

from ...._errors import KubeError, os_errors
from ...._system.scratch import scratch_folder
from .trees import ROOT, STAGE_PREFIX, CopyPlan, Entry, Tree, shown

_CHUNK = 128 * 1024


def local_errors(verb: str, path: str) -> AbstractContextManager[None]:
    return os_errors(f"{verb} {shown(path)!r}")


@dataclass(frozen=True)
class Local:
    root: str
    # Contents that stand in for what is on disk, by key.
    held: Mapping[str, bytes] = field(default_factory=dict)

    def top(self) -> Entry | None:
        """The root, with links followed."""
        with local_errors("read", self.root), suppress(FileNotFoundError, NotADirectoryError):
            found = os.stat(self.root)
            return self._entry(ROOT, found)
        return None

    def below(self, key: str = ROOT) -> Tree:
        with local_errors("read", self.root + key):
            tree = self.look(f"{key}/{name}" for name in os.listdir(self.root + key))
        for directory in [child for child, entry in tree.items() if entry.kind == "directory"]:
            tree.update(self.below(directory))
        return tree

    def look(self, keys: Iterable[str]) -> Tree:
        tree = {}
        for key in keys:
            with local_errors("read", self.root + key), suppress(FileNotFoundError, NotADirectoryError):
                tree[key] = self._entry(key, os.lstat(self.root + key))
        return tree

    def digests(self, keys: Sequence[str]) -> list[str]:
        return [_digest(self.chunks(key)) for key in keys]

    def chunks(self, key: str) -> Iterator[bytes]:
        if key in self.held:
            yield self.held[key]
            return
        with local_errors("read", self.root + key), open(self.root + key, "rb") as file:
            while chunk := file.read(_CHUNK):
                yield chunk

    def exactly(self, key: str, size: int) -> Iterator[bytes]:
        """The size is announced before the content, so what a file has gained since is left out."""
        for chunk in self.chunks(key):
            yield chunk[:size]
            size -= len(chunk)
            if size <= 0:
                return
        if size:
            raise KubeError(f"{shown(self.root + key)!r} shrank while it was copied: run the task again.")

    @contextmanager
    def stage(self) -> Iterator[str]:
        """A private directory on the same file system, from which a whole file can be renamed into place."""
        with local_errors("write", self.root):
            folder = self.root if os.path.isdir(self.root) else os.path.dirname(self.root)
            os.makedirs(folder, exist_ok=True)
            with scratch_folder(folder, STAGE_PREFIX) as stage:
                yield stage.path

    def carry_out(self, steps: CopyPlan, fetch: Callable[[list[str]], None], changing: Callable[[], None]) -> None:
        """`fetch` writes the plan's files to the paths that it is given."""
        if steps.files or steps.links or steps.directories:
            with self.stage() as stage:
                staged = {key: f"{stage}/{index}" for index, key in enumerate([*steps.files, *steps.links])}
                fetch([staged[key] for key in steps.files])
                for key, entry in steps.files.items():
                    with suppress(OSError):  # A file that is replaced keeps its owner, if this user may see to that.
                        old = os.lstat(self.root + key)
                        os.chown(staged[key], old.st_uid, old.st_gid)
                    os.chmod(staged[key], entry.mode)
                for key, entry in steps.links.items():
                    os.symlink(entry.target, staged[key])
                changing()
                for key, entry in steps.directories.items():
                    os.mkdir(self.root + key, entry.mode | 0o700)
                for key, path in staged.items():
                    os.replace(path, self.root + key)
        for key, mode in steps.last_modes:
            with local_errors("set the mode of", self.root + key):
                os.chmod(self.root + key, mode)
            changing()

    def _entry(self, key: str, found: os.stat_result) -> Entry:
        entry = Entry.of(found.st_mode, len(self.held[key]) if key in self.held else found.st_size)
        return replace(entry, target=os.readlink(self.root + key)) if entry.kind == "link" else entry


def _digest(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
