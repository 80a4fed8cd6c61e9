#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Drain, cordon or uncordon a node."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_drain
short_description: Drain, cordon or uncordon a node
version_added: 1.0.0
description:
  - A drain cordons the node, evicts its pods all at once, as far as their disruption budgets allow, and waits until
    they are gone. A timeout names the pods and budgets in the way, and leaves the node cordoned.
  - If a pod needs O(ignore_daemonsets), O(force) or O(delete_emptydir_data), the task names every such pod and fails
    before it changes anything.
  - Mirror pods always stay. Pods that have finished always go.
options:
  name:
    description: The name of the node.
    type: str
    required: true
  state:
    description: What to do.
    type: str
    default: drain
    choices:
      drain: Cordon the node and evict its pods.
      cordon: Only keep new pods off the node.
      uncordon: Let the node take pods again.
  ignore_daemonsets:
    description: Go on although DaemonSets have pods on the node. Those pods stay.
    type: bool
    default: false
  force:
    description: Also evict pods that no controller will replace.
    type: bool
    default: false
  delete_emptydir_data:
    description: Also evict pods with an C(emptyDir) volume, whose data is then lost.
    type: bool
    default: false
  disable_eviction:
    description: Delete the pods in place of evicting them. Disruption budgets are then not honoured.
    type: bool
    default: false
  grace_period_seconds:
    description: How long each pod gets to shut down. Defaults to the pod's own setting. It also takes a time such as V(10m).
    type: int
    aliases: [grace_period]
  pod_selector:
    description: A label selector. Only the pods that match are looked at and evicted.
    type: str
  wait:
    description: With V(false), the task ends once every eviction is accepted. That suits a dead node, whose pods never
      finish shutting down.
    type: bool
    default: true
  wait_timeout:
    description:
      - How many seconds to give the evictions and the pods' shutdown together before the task fails.
      - It also takes a time such as V(10m).
      - The checks and the cordon before them have this long too.
    type: int
    default: 300
attributes:
  check_mode:
    details: It checks the guards and tries each eviction as a dry run. A budget that refuses one is a warning.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._waiting.progress
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Empty the node
  kubeapi.ops.k8s_drain:
    name: worker-3
    ignore_daemonsets: true
    delete_emptydir_data: true
    wait_timeout: 900

- name: Put it back in service
  kubeapi.ops.k8s_drain:
    name: worker-3
    state: uncordon
"""

RETURN = r"""
result:
  description: The node.
  returned: success
  type: dict
evicted:
  description: The pods that this task evicted, each as C(namespace/name).
  returned: once the node is cordoned for a drain, also on failure
  type: list
  elements: str
ignored:
  description: The pods of DaemonSets and the mirror pods, which stay.
  returned: once the node is cordoned for a drain, also on failure
  type: list
  elements: str
causes:
  description: Each pod in the way as C(object), and why as C(message).
  returned: when a guard refuses or the time runs out
  type: list
  elements: dict
"""

from ..module_utils._features.nodes.drain import Drain, DrainOptions, cordon
from ..module_utils._features.nodes.evictions import Evictor, draining, pod_name
from ..module_utils._objects.kinds import NODES
from ..module_utils._task.options import PROGRESS, Options
from ..module_utils._task.report import report_change, report_predicted
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.request import Request

OPTIONS: Options = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "default": "drain", "choices": ["drain", "cordon", "uncordon"]},
    "ignore_daemonsets": {"type": "bool", "default": False},
    "force": {"type": "bool", "default": False},
    "delete_emptydir_data": {"type": "bool", "default": False},
    "disable_eviction": {"type": "bool", "default": False},
    "grace_period_seconds": {"type": "int", "aliases": ["grace_period"]},
    "pod_selector": {"type": "str"},
    "wait": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 300},
    **PROGRESS,
}


def run(task: Task) -> None:
    client, params = task.client, task.params
    request = Request(NODES, None, params["name"], dry_run=task.check_mode)
    if params["state"] != "drain":
        report_change(task, cordon(client, request, params["state"] == "cordon"))
        return
    options = DrainOptions(params["ignore_daemonsets"], params["force"], params["delete_emptydir_data"])
    drain = Drain(client, request, params["pod_selector"], options)
    evictor = Evictor(client, params["grace_period_seconds"], params["disable_eviction"], task.check_mode)
    try:
        with draining(evictor, params["name"], task.changes):
            drain.run(evictor, 0 if task.check_mode else params["wait_timeout"], task.progress, wait=params["wait"])
    finally:
        if drain.cordoned:
            evicted = sorted(evictor.changes)
            task.result.update(evicted=evicted, ignored=[*map(pod_name, drain.staying)])
            report_change(task, drain.cordoned)
            for name in evicted:
                task.changes.add(evictor.changes[name])


def check_mode_result(task: Task) -> None:
    state = task.params["state"]
    report_predicted(task, Request(NODES, None, task.params["name"], {"spec": {"unschedulable": state != "uncordon"}}))
    if state == "drain":
        task.result.update(evicted=[], ignored=[])


MODULE = Module(OPTIONS, run, if_missing=check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
