# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The entry point of a module that Ansible shipped to a host."""

from __future__ import annotations

import gc
import json
import os
import sys
import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._errors import KubeError
from .._formats.values import Respelled, plain
from .._system.orphans import end_once, has_no_reader
from .arguments import argument_spec, prepare, validate_as_written
from .execute import execute, failure
from .task import Runnable, Task

# The argument in which the action plugin sends what it read from the controller's files, and secret variables.
FROM_CONTROLLER = "_kubeapi_from_controller"
# Ansible adds it to the arguments of every module that it runs, also for another collection's action.
_FROM_ANSIBLE = "_ansible_module_name"


def for_shipping(value: Any) -> Any:
    """Through JSON a playbook's 1.0 must arrive as it was written, or it could become the label "1"."""
    if isinstance(value, dict):
        return {key: for_shipping(item) for key, item in value.items()}
    if isinstance(value, list):
        return [for_shipping(item) for item in value]
    return float(value) if isinstance(value, Respelled) else value


class _DiscreetModule(AnsibleModule):  # type: ignore[misc]
    """Parses fragments before Ansible validates them, and logs no arguments: any of them may hold a Secret."""

    from_controller: dict[str, Any]
    params: dict[str, Any]

    def __init__(self, module: Runnable[Any], is_main: bool) -> None:
        self.module, self.is_task = module, is_main
        super().__init__(argument_spec=argument_spec(module), supports_check_mode=True, **module.rules)

    def _load_params(self) -> None:
        super()._load_params()
        self.is_task &= _FROM_ANSIBLE in self.params
        self.from_controller = self.params.pop(FROM_CONTROLLER, {})
        try:
            if not self.is_task:
                validate_as_written(self.module, self.params)
                raise _NoTask
            if not self.module.dialect:
                self.params = prepare(self.argument_spec, plain(self.params, "the arguments"))
        except KubeError as error:
            self.fail_json(**failure(error), invocation={})

    def _log_invocation(self) -> None:
        self.log("Invoked")


class _NoTask(Exception):
    """Ends the making of an AnsibleModule before it touches the process's locale, folder or log."""


def run_module(module: Runnable[Any]) -> None:
    """Acts only in a program that Ansible has started for a task. For any other caller it just checks the options.

    ansible-lint, for one, calls `main()` with the arguments of every task that it reads, whatever their `when` says.
    """
    try:
        ansible = _DiscreetModule(module, is_main=sys._getframe(1).f_globals["__name__"] == "__main__")
    except _NoTask:
        return
    gc.freeze()  # What was imported lives to the end. Looking through it at exit would take a tenth of the task's time.
    environ = {**os.environ, **ansible.from_controller.get("environ", {})}
    task = Task(ansible.params, environ, os.getcwd(), ansible.check_mode, ansible._diff)
    task.check_run = end_once(has_no_reader)
    task.from_hook = ansible.from_controller.get("from_hook", {})
    task.host = ansible.from_controller.get("host")
    task.plan = json.loads(ansible.from_controller.get("plan", "{}"))
    task.max_diff_size = ansible.from_controller.get("max_diff_size", 0)
    if timeout := ansible.from_controller.get("timeout"):
        period, left = timeout
        on_the_way = time.time() - ansible.from_controller.get("sent_at", time.time())
        task.timeout = period, left - on_the_way
    result = execute(module, task, ansible.from_controller.get("inputs"))
    for warning in result.pop("warnings", ()):
        ansible.warn(warning)
    # `execute` has masked the messages. Ansible would also rewrite any value in the reply that contains the token.
    ansible.no_log_values.clear()
    finish = ansible.fail_json if result.get("failed") else ansible.exit_json
    finish(**result, invocation={})
