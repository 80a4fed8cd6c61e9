# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a task stands in its playbook, its groups of defaults, and the alarm behind its keyword `timeout`."""

from __future__ import annotations

import hashlib
import json
import signal
from collections.abc import Iterable, Iterator
from typing import Any

from ansible.playbook.task import Task


def with_includes(task: Task) -> Iterator[Task]:
    """The task, and the includes and imports that led to it."""
    return (node for node in _with_parents(task) if isinstance(node, Task))


def identity(outermost: Any, *included: Task) -> str:
    """Of a play or task, and of tasks below it.

    An include reads its file anew for each host and item, so the tasks in it are the same only by place and text.
    """
    places = [(one.get_path(), one.get_ds()) for one in included]  # In a JSON file, all have the same place.
    text = json.dumps([outermost._uuid, places], skipkeys=True, default=lambda vaulted: None)
    return hashlib.sha256(text.encode()).hexdigest()


def label_of(task: Task) -> str:
    """Its name as it is written. With its templates filled in, it could hold a secret, or differ between runs."""
    written = task.get_ds() if isinstance(task.get_ds(), dict) else {}
    name = str(written.get("name") or task.action)
    return f"{task._role.get_name()} : {name}" if task._role else name


def is_always_checked(task: Task) -> bool:
    """Whether the keyword check_mode keeps it from writing in a real run too."""
    for node in (*_with_parents(task), task.get_play()):
        written = node.get_ds() if node else None
        if isinstance(written, dict) and "check_mode" in written:
            return str(written["check_mode"]).lower() in ("true", "yes")
    return False


def go_on_after_failure(task: Task) -> bool:
    """As if it had ignore_errors. Not if the playbook deals with the failure itself, or tries again."""
    is_rescued = any(getattr(node, "rescue", None) for node in _with_parents(task))
    if task.ignore_errors or task.until or is_rescued:
        return False
    task.ignore_errors = True
    return True


def defaults_of_groups(task: Task, members: Iterable[str], outsider: str) -> list[Any]:
    """The task's `module_defaults` for the groups that have all these modules but not that one, the weakest first."""
    defaults = {key: value for layer in task.module_defaults or () for key, value in layer.items()}
    groups = task.get_play()._action_groups
    names = set.intersection(*(set(groups.get(member, ())) for member in members)) - set(groups.get(outsider, ()))
    return [value for key, value in defaults.items() if key.removeprefix("group/") in names]


def _with_parents(task: Task) -> Iterator[Any]:
    node = task
    while node is not None:
        yield node
        node = node._parent


def put_off_alarm(seconds: float) -> float:
    """Gives the seconds that were left, or 0 if no alarm is set."""
    left = signal.getitimer(signal.ITIMER_REAL)[0]
    if left:
        signal.setitimer(signal.ITIMER_REAL, left + seconds)
    return left
