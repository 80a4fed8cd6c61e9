# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Ansible run this is. Ansible has no name for a run, and starts its workers with multiprocessing."""

from __future__ import annotations

import hashlib
import multiprocessing
import os


def run_id() -> str:
    """multiprocessing draws this key at random when a program starts, and its workers inherit it."""
    return hashlib.sha256(b"kubeapi.ops " + multiprocessing.current_process().authkey).hexdigest()


def run_pid() -> int:
    """Not getppid(), which names another process once Ansible has been killed."""
    return (multiprocessing.parent_process() or multiprocessing.current_process()).pid or os.getpid()
