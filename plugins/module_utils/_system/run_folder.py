# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A folder that the tasks of one Ansible run share on a host, and that goes with the run."""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from typing import NamedTuple

from .._deadline import current
from .processes import detach, is_running

_SECONDS_BETWEEN_LOOKS = 0.5


class SharedRun(NamedTuple):
    # Known to the run alone.
    id: str
    # Ansible's own folder for the run, on the controller.
    folder: str
    # That of a process on the task's host which ends when the run does.
    pid: int


def run_folder(run: SharedRun) -> str | None:
    """Another machine lacks Ansible's folder, and Ansible could not remove what another user puts there."""
    if _is_ours(run.folder):
        return run.folder
    name = hashlib.sha256(f"{run.id} {os.geteuid()}".encode()).hexdigest()[:32]
    path = os.path.join(tempfile.gettempdir(), f"kubeapi-run-{name}")
    if not os.path.lexists(path):
        detach(lambda: _remove_after(run.pid, path))
        with suppress(FileExistsError):
            os.mkdir(path, 0o700)
    return path if _is_ours(path) else None


def _is_ours(path: str) -> bool:
    with suppress(OSError):
        found = os.lstat(path)
        return stat.S_ISDIR(found.st_mode) and found.st_uid == os.geteuid()
    return False


def _remove_after(pid: int, path: str) -> None:
    while is_running(pid):
        current().sleep(_SECONDS_BETWEEN_LOOKS)
    current().sleep(_SECONDS_BETWEEN_LOOKS)  # The run's tasks end a moment after it.
    shutil.rmtree(path, ignore_errors=True)
