#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Restart, pause, resume, undo or inspect a rollout."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_rollout
short_description: Restart, pause, resume, undo or inspect a rollout
version_added: 1.0.0
description:
  - Does what C(kubectl rollout) does, for Deployments, DaemonSets and StatefulSets.
options:
  action:
    description: What to do.
    type: str
    required: true
    choices:
      restart: Replace every pod. This always changes, so it belongs in a handler or behind a condition.
      pause: Hold back the changes to a Deployment's pod template.
      resume: Roll out what a pause held back.
      undo: Go back to O(revision), and a repeat changes nothing. Without it, go back to the template before the
        current one, and a repeat undoes the undo.
      status: Wait until the rollout is complete, or with O(wait=false) only tell whether it is.
      history: List the revisions.
  kind:
    description: V(Deployment), V(DaemonSet) or V(StatefulSet), or a plural or short name of one.
    type: str
    default: Deployment
  name:
    description: The name of the workload. This or O(label_selector) is required.
    type: str
  label_selector:
    description:
      - For O(action=restart), every workload of that kind in the namespace whose labels match.
      - It needs the right to list them. They are changed side by side, and O(wait_timeout) is for all together. If one
        fails, the task fails without waiting.
    type: str
    version_added: 1.1.0
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  revision:
    description: The revision to go back to with O(action=undo), or the only one to list with O(action=history). V(0) is
      the same as none.
    type: int
  wait:
    description:
      - Wait until the rollout is complete. A Deployment that passes its progress deadline fails at once.
      - Defaults to V(true) for O(action=status), and otherwise to V(false). V(pause) and V(history) never wait.
    type: bool
  wait_timeout:
    description: How many seconds to wait before the task fails. It also takes a time such as V(10m).
    type: int
    default: 120
  log_lines:
    description: How many lines of each container's log a failed wait returns in RV(pods). V(0) reads no logs.
    type: int
    default: 20
    version_added: 1.1.0
attributes:
  check_mode:
    details: It does not wait in check mode.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Restart the web pods, and go back if they do not come up
  block:
    - name: Restart
      kubeapi.ops.k8s_rollout:
        action: restart
        namespace: shop
        name: web
        wait: true
  rescue:
    - name: Go back
      kubeapi.ops.k8s_rollout:
        action: undo
        namespace: shop
        name: web
        wait: true

- name: List the revisions of a StatefulSet
  kubeapi.ops.k8s_rollout:
    action: history
    kind: StatefulSet
    namespace: shop
    name: db
  register: db
"""

RETURN = r"""
result:
  description: The workload.
  returned: success, with O(name)
  type: dict
ready:
  description: Whether the rollout is complete.
  returned: for O(action=status)
  type: bool
waiting_for:
  description: What the rollout still lacks, or null.
  returned: for O(action=status)
  type: str
  sample: 1 of 3 pods are updated
revisions:
  description: The revisions, oldest first.
  returned: for O(action=history)
  type: list
  elements: dict
  contains:
    revision:
      description: Its number.
      type: int
    name:
      description: The ReplicaSet or ControllerRevision that keeps it.
      type: str
    created:
      description: When it was first rolled out.
      type: str
    change_cause:
      description: Its annotation C(kubernetes.io/change-cause), or null.
      type: str
    current:
      description: Whether the workload has this pod template now.
      type: bool
    images:
      description: The images of its containers.
      type: list
      elements: str
    template:
      description: Its pod template.
      type: dict
objects:
  description: What became of each object that matched, by name.
  returned: with O(label_selector)
  version_added: 1.1.0
  type: list
  elements: dict
  contains:
    name:
      description: Its name.
      type: str
    action:
      description: One of V(configured), V(unchanged) and V(failed).
      type: str
    msg:
      description: Why it failed.
      returned: for a failed object
      type: str
    object:
      description: The workload.
      returned: unless it failed
      type: dict
pods:
  description:
    - Up to ten containers of the objects that were not ready, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
  returned: when a wait fails
  type: list
  elements: dict
  version_added: 1.1.0
"""

from collections.abc import Callable
from contextlib import nullcontext

from ..module_utils._errors import InputError
from ..module_utils._features.workloads import rollout
from ..module_utils._objects.readiness.status import readiness
from ..module_utils._task.options import LIVE_WAIT, LOG_LINES, NAME, NAMESPACE, WAIT_TIMEOUT, Options
from ..module_utils._task.report import presented, report_change, report_predicted, wait_for_changes
from ..module_utils._task.selection import NAME_OR_SELECTOR, change_selected, report_latest
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.change import Change, unchanged
from ..module_utils._verbs.request import CollectionRequest, Request
from ..module_utils._waiting.timeout import WaitTimeout


def look(task: Task, request: Request) -> Change:
    return unchanged(request, request.endpoint(task.client).get(task.params["name"]))


ACTIONS: dict[str, Callable[[Task, Request], Change]] = {
    "restart": lambda task, request: rollout.restart(task.client, request),
    "pause": lambda task, request: rollout.set_paused(task.client, request, True),
    "resume": lambda task, request: rollout.set_paused(task.client, request, False),
    "undo": lambda task, request: rollout.undo(task.client, request, task.params["revision"]),
    "status": look,
    "history": look,
}
OPTIONS: Options = {
    "action": {"type": "str", "required": True, "choices": list(ACTIONS)},
    "kind": {"type": "str", "default": "Deployment"},
    **NAME,
    "label_selector": {"type": "str"},
    **NAMESPACE,
    "revision": {"type": "int"},
    "wait": {"type": "bool"},
    **WAIT_TIMEOUT,
    **LOG_LINES,
    **LIVE_WAIT,
}


def run(task: Task) -> None:
    params, action = task.params, task.params["action"]
    if params["revision"] and action not in ("undo", "history"):
        raise InputError("revision goes only with the actions undo and history.")
    waits = action == "status" if params["wait"] is None else params["wait"]
    task.waits = waits and action not in ("pause", "history")
    waits = task.waits and not task.check_mode
    if params["label_selector"]:
        _restart_selected(task, waits)
        return
    # A write comes before its wait. Asking for the status is waiting from the start.
    timeout = WaitTimeout(params["wait_timeout"]) if waits and action == "status" else None
    with timeout.deadline() if timeout else nullcontext():
        resource = rollout.workload_resource(task.client, params["kind"])
        request = Request(resource, task.namespace, params["name"], dry_run=task.check_mode)
        change = ACTIONS[action](task, request)
    report_change(task, change)
    workload = change.reply
    if waits:
        workload = wait_for_changes(task, [change], timeout)[0]
        task.result["result"] = presented(task, workload)
    if action == "status":
        not_ready = readiness(workload)
        task.result.update(ready=not_ready is None, waiting_for=not_ready and not_ready.reason)
    if action == "history":
        task.result["revisions"] = rollout.history(task.client, request, workload, params["revision"])


def _restart_selected(task: Task, waits: bool) -> None:
    if task.params["action"] != "restart":
        raise InputError("label_selector goes only with the action restart: name the workload.")
    resource = rollout.workload_resource(task.client, task.params["kind"])
    selection = CollectionRequest(resource, task.namespace, dry_run=task.check_mode)
    changes = change_selected(
        task, resource, task.namespace, lambda found: rollout.restart(task.client, selection.about(found["name"]))
    )
    if waits:
        report_latest(task, wait_for_changes(task, changes))


def check_mode_result(task: Task) -> None:
    action = task.params["action"]
    resource = rollout.workload_resource(task.client, task.params["kind"])
    request = Request(resource, task.namespace, task.params["name"], rollout.predicted_patch(action))
    report_predicted(task, request, changed=ACTIONS[action] is not look)
    if action == "status":
        task.result.update(ready=False, waiting_for="it does not exist")
    if action == "history":
        task.result["revisions"] = []


MODULE = Module(OPTIONS, run, NAME_OR_SELECTOR, if_missing=check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
