# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Adds a callback to a run that has not enabled it. A plan is to need no setting besides its variable."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import partial
from types import FrameType
from typing import Any, Callable

AddCallback = Callable[[Any], None]


def before_each_task(step: Callable[[Mapping[str, Any], AddCallback], None]) -> None:
    """`step` runs in the main process, with the variables of the task whose worker is about to be forked."""
    main = os.getpid()

    def look() -> None:
        frame: FrameType | None = sys._getframe() if os.getpid() == main else None
        while frame and frame.f_code.co_name != "_queue_task":
            frame = frame.f_back
        if frame:
            step(frame.f_locals["task_vars"], partial(_add, frame.f_locals["self"]._tqm))

    os.register_at_fork(before=look)


def outcome_of(result: Any) -> tuple[str, Any, Mapping[str, Any]]:
    """The host's name, the task, and what it returned. ansible-core 2.19 has made these public."""
    host, task, said = (
        getattr(result, name if hasattr(result, name) else f"_{name}") for name in ("host", "task", "result")
    )
    return host.get_name(), task, said


def _add(manager: Any, callback: Any) -> None:
    callback._load_name = callback.CALLBACK_NAME
    if hasattr(callback, "_init_callback_methods"):
        callback._init_callback_methods()
    manager._callback_plugins.append(callback)
