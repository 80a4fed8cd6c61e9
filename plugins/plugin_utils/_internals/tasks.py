# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a task stands in its playbook, and the alarm behind its keyword `timeout`."""

from __future__ import annotations

import hashlib
import json
import signal
from collections.abc import Iterator
from typing import Any

from ansible.playbook.task import Task


def with_includes(task: Task) -> Iterator[Task]:
    """The task, and the includes and imports that led to it."""
    node = task
    while node is not None:
        if isinstance(node, Task):
            yield node
        node = node._parent


def identity(outermost: Any, *included: Task) -> str:
    """Of a play or task, and of tasks below it.

    An include reads its file anew for each host and item, so the tasks in it are the same only by place and text.
    """
    places = [(one.get_path(), one.get_ds()) for one in included]  # In a JSON file, all have the same place.
    text = json.dumps([outermost._uuid, places], skipkeys=True, default=lambda vaulted: None)
    return hashlib.sha256(text.encode()).hexdigest()


def put_off_alarm(seconds: float) -> float:
    """Gives the seconds that were left, or 0 if no alarm is set."""
    left = signal.getitimer(signal.ITIMER_REAL)[0]
    if left:
        signal.setitimer(signal.ITIMER_REAL, left + seconds)
    return left
