# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A user's kubeconfig file, which other programs write too."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..._client.net.retry import Backoff
from ..._client.settings.kubeconfig import checked_config
from ..._errors import InputError, KubeError, os_errors
from ..._formats.text import read_text
from ..._formats.yaml_editor import edited
from ..._objects.fields import Object
from ..._system import files
from ..._system.scratch import Janitor
from .entries import Access, held_access
from .tokens import ServiceAccount

PRIVATE = files.PRIVATE
_KEYS = {"apiVersion", "kind", "preferences", "clusters", "users", "contexts", "current-context", "extensions"}


@dataclass(frozen=True)
class Stored:
    """With no `mode`, there is no file."""

    text: str
    config: Object
    mode: int | None


class KubeconfigFile:
    def __init__(self, path: str) -> None:
        if "\0" in path or not os.path.basename(path):
            raise InputError("dest must be the path of a file.")
        # A link stays one, and what it leads to is changed.
        self.path = os.path.realpath(path)
        # kubectl locks the name that it was given, which may be either.
        self._names = sorted({self.path, os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))})

    def read(self) -> Stored:
        with os_errors(f"read {self.path}"):
            try:
                status = os.stat(self.path)
            except FileNotFoundError:
                return Stored("", {}, None)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"dest: {self.path} is not a regular file.")
        text = read_text(self.path)
        config = checked_config(text, self.path)
        if config.get("kind") != "Config" and set(config) - _KEYS:
            raise InputError(f"dest: {self.path} is not a kubeconfig, so it is left alone.")
        return Stored(text, config, stat.S_IMODE(status.st_mode))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """By kubectl's lock, which is that a file exists."""
        with os_errors(f"write {self.path}"), ExitStack() as held:
            files.make_folder(Path(self.path).parent, 0o700)
            for name in self._names:
                held.enter_context(self._lock(f"{name}.lock"))
            yield

    def write(self, text: str) -> None:
        folder, name = os.path.split(self.path)
        with os_errors(f"write {self.path}"), files.FileWriter(folder) as writer:
            writer.write(name, text.encode(), private=True, keep_owner=True)

    @contextmanager
    def _lock(self, path: str) -> Iterator[None]:
        """One that stayed would stop kubectl for good. The janitor leaves first, as the next lock may be another's."""
        backoff = Backoff(25, first=0.01, longest=0.25)
        with ExitStack() as held, Janitor(path) as janitor:
            while not _created(path):
                if not backoff.pause():
                    raise KubeError(f"Cannot write {self.path}: remove {path}, unless another program is writing it.")
            janitor.claim()
            held.callback(Path(path).unlink, missing_ok=True)
            yield


def _created(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, PRIVATE))
    except FileExistsError:
        return False
    return True


@dataclass(frozen=True)
class Update:
    before: Stored
    config: Object
    access: Access

    @property
    def is_needed(self) -> bool:
        return self.config != self.before.config or self.before.mode != PRIVATE


def with_token(account: ServiceAccount, wanted: Access, file: KubeconfigFile, *, dry_run: bool) -> Access:
    held = held_access(file.read().config, wanted.name)
    keeps = held.duration == wanted.duration and account.can_keep(held.token)
    return replace(wanted, token=held.token if keeps else account.issue(wanted.duration, dry_run=dry_run))


def store(access: Access, file: KubeconfigFile, *, make_current: bool | None, dry_run: bool) -> Update:
    """Brings a service account's entries in the file up to date."""

    def planned() -> tuple[Update, str]:
        before = file.read()
        update = Update(before, access.written_into(before.config, make_current=make_current), access)
        return update, before.text if update.config == before.config else edited(before.text, file.path, update.config)

    update = planned()[0]
    if dry_run or not update.is_needed:
        return update
    with file.locked():
        update, text = planned()  # Another host's task may have written its own entries since.
        if update.is_needed:
            file.write(text)
    return update
