#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Read or follow the log of a container."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_log
short_description: Read or follow the log of a container
version_added: 1.0.0
description:
  - Returns the log of one container, of all containers of one pod, or of all pods of a workload.
  - Can follow a log until a line matches a pattern, or until the container ends. It then first waits for the
    container to start, and goes on where it was if the connection drops.
  - A local task shows the lines of a followed log as they come, with the pod's Secrets masked, unless O(progress=none).
options:
  name:
    description: The name of the pod. One of this, O(label_selector) and O(workload) is required.
    type: str
    aliases: [pod]
  all_containers:
    description: Read the log of every container that has one, init containers too.
    type: bool
    default: false
  all_pods:
    description:
      - Read the log of every pod that O(workload) or O(label_selector) chooses, and not of one.
      - Pods that have no such log yet are left out. With O(follow) or O(until) they join when they start, and so do new pods.
      - Up to 100 containers are followed at a time.
    type: bool
    default: false
    version_added: 1.1.0
  previous:
    description:
      - Read the log of the run before the container's last restart.
      - Of several pods, the one that restarted last is chosen.
    type: bool
    default: false
  tail_lines:
    description: Begin this many lines before the end.
    type: int
  since_seconds:
    description: Begin this many seconds ago. It also takes a time such as V(10m).
    type: int
  limit_bytes:
    description: Stop after about this many bytes. Not for a log that is followed.
    type: int
  timestamps:
    description: Begin each line with the time it was written.
    type: bool
    default: false
  follow:
    description:
      - Keep reading until the container ends.
      - With O(all_pods), until all pods have ended. Pods that never end, as those of a Deployment, are followed for O(timeout), and the task is then ok.
    type: bool
    default: false
  until:
    description:
      - Follow the log until this Python regular expression is found in a line. Lines that are already there count.
      - The task fails if the container ends first.
    type: str
  timeout:
    description: With O(follow) or O(until), fail after this many seconds. It also takes a time such as V(10m).
    type: float
    default: 120
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._pod
  - kubeapi.ops._attributes.reads
  - kubeapi.ops._waiting.progress
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: See why the pod crashed
  kubeapi.ops.k8s_log:
    namespace: shop
    name: web-0
    previous: true
    tail_lines: 50
  register: crash

- name: Read the last lines of every pod, old and new
  kubeapi.ops.k8s_log:
    namespace: shop
    workload: deployment/web
    all_pods: true
    tail_lines: 20

- name: Wait until the server listens
  kubeapi.ops.k8s_log:
    namespace: shop
    workload: deployment/web
    until: listening on port \d+
    timeout: 60

- name: Watch all the pods of a rollout for a moment
  kubeapi.ops.k8s_log:
    namespace: shop
    workload: deployment/web
    all_pods: true
    follow: true
    since_seconds: 10m
    timeout: 3s

- name: Collect the whole output of a Job
  kubeapi.ops.k8s_log:
    namespace: shop
    workload: job/migrate
    follow: true
  register: migration
"""

RETURN = r"""
log:
  description:
    - The text. With O(until), it ends with the line that matched.
    - With O(all_containers), each line begins with its container's name in brackets.
    - With O(all_pods), each line begins with C([POD/CONTAINER]).
  returned: success, and when following fails
  type: str
log_lines:
  description: The lines of RV(log).
  returned: with RV(log)
  type: list
  elements: str
logs:
  description: Each container's own text, by its name.
  returned: with O(all_containers), without O(all_pods)
  type: dict
pods:
  description: For each container that was read, the C(name) of its pod, its own as C(container), and its C(log).
  returned: with O(all_pods)
  type: list
  elements: dict
  version_added: 1.1.0
match:
  description: The line that matched.
  returned: with O(until)
  type: str
pod:
  description: The name of the pod.
  returned: success, without O(all_pods)
  type: str
container:
  description: The name of the container.
  returned: success, without O(all_containers) and O(all_pods)
  type: str
"""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from ..module_utils._client.api.container import Container
from ..module_utils._features.pods.choose import Choice, choose_container, choose_pod
from ..module_utils._features.pods.following import Follower, started_container
from ..module_utils._features.pods.logs import read_all_pods, read_log, read_logs, require_log
from ..module_utils._features.pods.task import (
    CHOICE,
    NUMBERS,
    choice,
    choice_rules,
    need_pod,
    predict_container,
    read_log_query,
)
from ..module_utils._task.options import PROGRESS, Options, query_options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task
from ..module_utils._waiting.timeout import WaitTimeout

_FLAG = {"type": "bool", "default": False}


OPTIONS: Options = {
    **CHOICE,
    **PROGRESS,
    **query_options(*NUMBERS),
    **dict.fromkeys(("all_containers", "all_pods", "previous", "timestamps", "follow"), _FLAG),
    "name": {"type": "str", "aliases": ["pod"]},
    "until": {"type": "str"},
    "timeout": {"type": "float", "default": 120},
}
RULES = choice_rules("name")


def run(task: Task, query: dict[str, Any]) -> None:
    params = task.params
    need_pod(task, "log", "get")
    if params["follow"] or params["until"]:
        _follow(task, query)
        return
    if params["all_pods"]:
        pods = task.result["pods"] = read_all_pods(task.client, choice(task, None), query, params["all_containers"])
        _report(task, _labelled({f"{pod['name']}/{pod['container']}": pod["log"] for pod in pods}))
        return
    pod = choose_pod(task.client, choice(task, params["name"]), restarted=params["previous"])
    task.result["pod"] = pod["metadata"]["name"]
    if params["all_containers"]:
        logs = task.result["logs"] = read_logs(task.client, pod, query)
        _report(task, _labelled(logs))
    else:
        container = choose_container(task.client, pod, params["container"])
        task.result["container"] = container.name
        require_log(pod, container)
        _report(task, read_log(container, query))


def _follow(task: Task, query: Mapping[str, Any]) -> None:
    params, chosen = task.params, choice(task, task.params["name"])
    until = re.compile(params["until"]) if params["until"] else None
    timeout = WaitTimeout(params["timeout"], "timeout")
    if task.check_mode:  # No earlier task has made a pod to wait for.
        with timeout.deadline():
            choose_pod(task.client, chosen)
    follower = Follower(task.client, query, until, timeout, task.progress)
    if params["all_pods"]:
        follow = partial(follower.many, chosen, all_containers=params["all_containers"])
    elif params["all_containers"]:
        task.result["pod"] = name = started_container(task.client, chosen, timeout, is_any=True)[1].pod
        follow = partial(follower.many, Choice(chosen.namespace, name), all_containers=True)
    else:
        pod, container = started_container(task.client, chosen, timeout)
        task.result.update(pod=container.pod, container=container.name)
        follow = partial(follower.one, pod, container)
    try:
        follow()
    finally:
        _report_followed(task, follower.lines)
    if follower.match is not None:
        task.result["match"] = follower.match


def _report_followed(task: Task, lines: list[tuple[Container, str]]) -> None:
    """In the order in which they came."""
    by_container: dict[tuple[str, str], list[str]] = {}
    for container, line in lines:
        by_container.setdefault((container.pod, container.name), []).append(line)
    logs = {key: "".join(own) for key, own in by_container.items()}
    if task.params["all_pods"]:
        task.result["pods"] = [{"name": pod, "container": name, "log": log} for (pod, name), log in logs.items()]
        _report(task, "".join(_labelled({f"{one.pod}/{one.name}": line}) for one, line in lines))
    elif task.params["all_containers"]:
        task.result["logs"] = {name: log for (pod, name), log in logs.items()}
        _report(task, "".join(_labelled({one.name: line}) for one, line in lines))
    else:
        _report(task, "".join(logs.values()))


def _labelled(logs: Mapping[str, str]) -> str:
    return "".join(f"[{name}] {line}\n" for name, log in logs.items() for line in log.splitlines())


def _report(task: Task, log: str) -> None:
    task.result.update(log=log, log_lines=log.splitlines())


def check_mode_result(task: Task, query: dict[str, Any]) -> None:
    predict_container(task, task.params["name"])
    _report(task, "")
    if task.params["all_containers"]:
        task.result["logs"] = {}
    if task.params["until"]:
        task.result["match"] = ""


MODULE = ModuleWithInputs(OPTIONS, read_log_query, run, RULES, check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
