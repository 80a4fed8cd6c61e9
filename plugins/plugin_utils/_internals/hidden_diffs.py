# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Shows the diff of a task that fails or is retried. Ansible shows only that of an attempt that succeeds."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.playbook.task import Task
from ansible.plugins.callback import CallbackBase
from ansible.template import Templar
from ansible.utils.display import Display

from .templating import all_hold, literal


def show_hidden_diff(task: Task, templar: Templar, task_vars: Mapping[str, Any], result: dict[str, Any]) -> None:
    if not result.get("changed") or _succeeds(task, templar, task_vars, result):
        return
    text = CallbackBase()._get_diff(result["diff"])
    # In check mode every retry has the same diff.
    if text and text not in _shown(task):
        _shown(task).add(text)
        tell(text)


def tell(text: str, color: str | None = None) -> None:
    """Text between the lines of a JSON report would spoil it."""
    Display().display(text, color=color, stderr="json" in constants.DEFAULT_STDOUT_CALLBACK)


@cache
def _shown(task: Task) -> set[str]:
    return set()


def _succeeds(task: Task, templar: Templar, task_vars: Mapping[str, Any], result: dict[str, Any]) -> bool:
    """`failed_when` and `until` have the last word, but Ansible asks them only after the action has returned."""
    if not task.failed_when and not task.until:
        return not result.get("failed")

    def hold(conditions: list[Any], failed: bool) -> bool:
        variables = _with_result(task, templar, task_vars, literal({**result, "failed": failed}))
        return all_hold(conditions, task, templar.copy_with_new_env(available_variables=variables))

    failed = bool(result.get("failed"))
    try:
        if task.failed_when:
            failed = hold(task.failed_when, failed)
        return not failed and hold(task.until, failed)
    except AnsibleError:  # Such as for `attempts`, which Ansible adds later.
        return not failed


def _with_result(task: Task, templar: Templar, task_vars: Mapping[str, Any], result: Any) -> dict[str, Any]:
    variables = {**task_vars, "_task": {"result": result, "polymorphic_result": result}}
    if isinstance(task.register, Mapping):  # The newest releases register expressions over `_task`.
        templar = templar.copy_with_new_env(available_variables=variables)
        return {**variables, **{name: templar.evaluate_expression(text) for name, text in task.register.items()}}
    return {**variables, task.register: result} if task.register else variables
