# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Evaluates a task's conditions ahead of Ansible."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ansible.playbook.task import Task
from ansible.template import Templar


def all_hold(conditions: Iterable[Any], task: Task, templar: Templar) -> bool:
    if hasattr(templar, "evaluate_conditional"):  # From ansible-core 2.19 on.
        return all(templar.evaluate_conditional(condition) for condition in conditions)
    asking = task.copy(exclude_parent=True)
    asking.when = list(conditions)
    return bool(asking.evaluate_conditional(templar, templar.available_variables))
