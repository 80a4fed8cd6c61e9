# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells the workers of a run that a task may have changed the controller: an account, a host name, a tunnel.

A credential or a connection is used again only within the epoch in which it came about.
"""

from __future__ import annotations

import mmap
import os

_SIZE = 8
# Mapped before Ansible forks. Not a slot of `shared_memory`, whose loss would bring the first epoch back.
_EPOCH = mmap.mmap(-1, _SIZE)


def epoch() -> str:
    return _EPOCH[:].hex()


def begin_epoch() -> None:
    _EPOCH[:] = os.urandom(_SIZE)
