# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options with which a task chooses a pod and a container."""

from __future__ import annotations

from typing import Any

from ...._task.options import NAMESPACE, Options
from ...._task.task import Task
from ..choose import Choice, running_container
from ..container import Container

CHOICE: Options = {
    **NAMESPACE,
    "label_selector": {"type": "str"},
    "workload": {"type": "str"},
    "container": {"type": "str"},
}


def choice_rules(pod_option: str, *exclusive: tuple[str, ...]) -> dict[str, Any]:
    ways = (pod_option, "label_selector", "workload")
    return {"required_one_of": [ways], "mutually_exclusive": [ways, *exclusive]}


def choice(task: Task, pod: str | None) -> Choice:
    params = task.params
    return Choice(task.namespace, pod, params["label_selector"], params["workload"], params["container"])


def chosen_container(task: Task) -> Container:
    """The running container that the task means, noted in its result."""
    container = running_container(task.client, choice(task, task.params["pod"]))
    task.result.update(pod=container.pod, container=container.name)
    return container


def foresee_container(task: Task, pod: str | None) -> None:
    """The names that are known of a container that is not there yet."""
    task.result.setdefault("pod", pod or "")
    task.result.setdefault("container", task.params["container"] or "")
