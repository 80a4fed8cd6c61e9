# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The user's terminal, for what cannot wait for a task's result. Only a process of the controller has one."""

from __future__ import annotations

from typing import Callable

_listeners: list[Callable[[str], None]] = []


def attach(listener: Callable[[str], None]) -> None:
    _listeners[:] = [listener]


def show(text: str) -> bool:
    """Whether anybody can have seen it."""
    for listener in _listeners:
        listener(text)
    return bool(_listeners)
