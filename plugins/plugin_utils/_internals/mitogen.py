# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Mitogen's strategies, which lay a class of their own over every action, and keep one interpreter on each host."""

from __future__ import annotations

import os
from functools import partial

from ansible.plugins.action import ActionBase


def _has_mitogen(action: ActionBase) -> bool:
    return hasattr(action._connection, "get_chain")


def ship_as_a_program(action: ActionBase) -> None:
    """Gives the action back Ansible's way to run a module. That still travels over Mitogen's connection.

    Mitogen would run the module inside its interpreter, where credentials and threads would outlast the task. It would
    also fetch each file when it is first imported, which an async task or a detached process no longer can.
    """
    if _has_mitogen(action):
        action._execute_module = partial(ActionBase._execute_module, action)
        action._configure_module = partial(ActionBase._configure_module, action)
        # As with Mitogen's own way, no setting is needed to keep the arguments off the host's disk.
        action._is_pipelining_enabled = lambda module_style, wrap_async=False: not wrap_async
        # ansible-core 2.22 passes `process_result`, which is for PowerShell and which Mitogen does not take.
        execute = action._low_level_execute_command
        # pylint: disable-next=unnecessary-lambda
        action._low_level_execute_command = lambda *args, process_result=None, **options: execute(*args, **options)


def interpreter_pid(action: ActionBase) -> int | None:
    """That of Mitogen's interpreter on the task's host, which ends with the run."""
    return int(action._connection.get_chain(use_login=True).call(os.getpid)) if _has_mitogen(action) else None
