# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The one way in which a task changes files: each whole or not at all, durably, and never through a link."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from .._deadline import polling
from .._errors import KubeError
from .scratch import clear_abandoned, is_scratch, scratch_folder

PRIVATE = 0o600

_DRAFTS = ".kubeapi-drafts-"
_SECONDS_FOR_A_TURN = 300
Content = TypeVar("Content")


@dataclass(frozen=True)
class FileEdit(Generic[Content]):
    """What a file holds and what it is to hold: None where there is none."""

    path: str
    before: Content | None
    after: Content | None


class FileWriter(ExitStack):
    """Changes what is below `root`, which the user named and which may be a link. Leaving the block syncs."""

    def __init__(self, root: str | Path) -> None:
        super().__init__()
        self._root = Path(root)
        self._drafts: dict[Path, str] = {}
        self._changed: set[Path] = set()
        self.callback(self._sync_folders)

    def write(self, name: str, content: bytes, *, private: bool = False, keep_owner: bool = False) -> None:
        """A private file is never open to others. Any other keeps its mode."""
        with self._draft(name) as draft, open(draft, "xb") as file:
            old = _regular_file(self._root / name)
            if old and keep_owner:
                os.fchown(file.fileno(), old.st_uid, -1)
                with suppress(PermissionError):  # One may own a file without being in its group.
                    os.fchown(file.fileno(), -1, old.st_gid)
            if private or old:
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode) if old and not private else PRIVATE)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def link(self, name: str, target: Path) -> None:
        with self._draft(name) as draft:
            os.symlink(target, draft)

    def move(self, name: str, new_name: str) -> None:
        os.replace(self._changing(name), self._with_folder(new_name))

    def remove(self, name: str) -> None:
        self._changing(name).unlink(missing_ok=True)

    @contextmanager
    def _draft(self, name: str) -> Iterator[str]:
        """Where to make what then takes the name. It is in a private folder on the same file system."""
        path = self._with_folder(name)
        if path.parent not in self._drafts:
            self._drafts[path.parent] = self.enter_context(scratch_folder(str(path.parent), _DRAFTS)).path
        draft = os.path.join(self._drafts[path.parent], os.urandom(8).hex())
        yield draft
        os.replace(draft, path)

    def _changing(self, name: str) -> Path:
        refuse_links(self._root, name)
        self._changed.add((self._root / name).parent)
        return self._root / name

    def _with_folder(self, name: str) -> Path:
        path = self._changing(name)
        make_folder(path.parent)
        return path

    def _sync_folders(self) -> None:
        for folder in self._changed:
            _sync(folder)


def refuse_links(root: Path, name: str) -> None:
    """Among the folders that lead from `root` to `name`."""
    for folder in reversed(list(Path(name).parents)[:-1]):
        if (root / folder).is_symlink():
            raise KubeError(
                f"{root / folder} is a link, and no task writes through a link inside dest: "
                "put a folder in its place, or choose another dest."
            )


def make_folder(path: Path, mode: int = 0o777) -> None:
    if not path.exists():
        make_folder(path.parent)
        path.mkdir(mode, exist_ok=True)
        _sync(path.parent)


def is_drafts(name: str) -> bool:
    return is_scratch(name, _DRAFTS)


def clear_drafts(folder: str | Path) -> None:
    """Those that outlasted a crash of the machine or the container."""
    clear_abandoned(str(folder), _DRAFTS)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Tasks that share a folder take turns. The lock leaves no file, and what is no folder needs none."""
    with ExitStack() as held:
        with suppress(FileNotFoundError, NotADirectoryError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            held.callback(os.close, descriptor)
            if all(_is_held_by_another(descriptor) for _turn in polling(0.02, _SECONDS_FOR_A_TURN)):
                raise KubeError(f"Another process holds the lock on {folder}: run the task when it has ended.")
        yield


def _is_held_by_another(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)  # Some network file systems have no locks.
    return False


def _regular_file(path: Path) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        found = path.lstat()
        return found if stat.S_ISREG(found.st_mode) else None
    return None


def _sync(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # It may have gone, or be closed to readers, or on a file system that cannot sync a folder.
        if error.errno not in (errno.ENOENT, errno.EACCES, errno.EINVAL):
            raise
