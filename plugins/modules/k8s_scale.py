#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Set the number of replicas of a workload."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_scale
short_description: Set the number of replicas of a workload
version_added: 1.0.0
description:
  - Scales any kind that has a C(scale) subresource, custom resources included, and changes nothing else in it.
  - With O(name) and without O(wait) it needs only the right to patch that subresource.
options:
  kind:
    description: The kind, its plural or its short name, such as V(Deployment), V(sts) or V(pools.example.org).
    type: str
    required: true
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
    aliases: [apiVersion]
  name:
    description: The name of the workload. This or O(label_selector) is required.
    type: str
  label_selector:
    description:
      - Scale every workload of that kind in the namespace whose labels match, such as V(tier=batch).
      - It needs the right to list them. They are changed side by side, and O(wait_timeout) is for all together. If one
        fails, the task fails without waiting.
    type: str
    version_added: 1.1.0
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  replicas:
    description: How many replicas it is to have.
    type: int
    required: true
  wait:
    description: Wait until that many replicas are ready and the surplus pods are gone.
    type: bool
    default: false
  wait_timeout:
    description: How many seconds to wait before the task fails. It also takes a time such as V(10m).
    type: int
    default: 120
  log_lines:
    description: How many lines of each container's log a failed wait returns in RV(pods). V(0) reads no logs.
    type: int
    default: 20
    version_added: 1.1.0
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Stop the workers, and wait until their pods are gone
  kubeapi.ops.k8s_scale:
    kind: Deployment
    namespace: shop
    name: worker
    replicas: 0
    wait: true
  register: stopped

- name: Bring back as many as there were
  kubeapi.ops.k8s_scale:
    kind: Deployment
    namespace: shop
    name: worker
    replicas: "{{ stopped.previous_replicas }}"
"""

RETURN = r"""
result:
  description: The Scale object.
  returned: success, with O(name)
  type: dict
replicas:
  description: The number of replicas that the workload asks for now.
  returned: success
  type: int
previous_replicas:
  description: The number that it asked for before this task.
  returned: success, with O(name)
  type: int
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
      description: Its Scale object.
      returned: unless it failed
      type: dict
    previous_replicas:
      description: The number that it asked for before this task.
      returned: unless it failed
      type: int
pods:
  description:
    - Up to ten containers of the objects that were not ready, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
  returned: when a wait fails
  type: list
  elements: dict
  version_added: 1.1.0
"""

from contextlib import suppress

from ..module_utils._client.api import discovery
from ..module_utils._features.workloads.scale import replicas_of, scale, wait_until_scaled
from ..module_utils._objects.resource import Resource
from ..module_utils._task.options import KIND, LIVE_WAIT, NAME, NAMESPACE, WAIT
from ..module_utils._task.report import presented, report_change, report_predicted
from ..module_utils._task.selection import NAME_OR_SELECTOR, change_selected, report_latest
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.change import Change
from ..module_utils._verbs.request import Request

OPTIONS = {
    **KIND,
    **NAME,
    "label_selector": {"type": "str"},
    **NAMESPACE,
    "replicas": {"type": "int", "required": True},
    **WAIT,
    **LIVE_WAIT,
}


def run(task: Task) -> None:
    client, params = task.client, task.params
    workload = discovery.find_kind(client, params["kind"], params["api_version"])
    resource = discovery.subresource_of(client, workload, "scale")
    namespace = task.namespace if resource.namespaced else None

    def scaled(name: str) -> Change:
        return scale(client, Request(resource, namespace, name, dry_run=task.check_mode), params["replicas"])

    if params["name"]:
        changes = [scaled(params["name"])]
        report_change(task, changes[0])
        task.result.update(replicas=replicas_of(changes[0].after), **_previous(changes[0]))
    else:
        changes = change_selected(task, resource, namespace, lambda found: scaled(found["name"]), details=_previous)
        task.result["replicas"] = params["replicas"]
    if params["wait"] and not task.check_mode:
        latest = wait_until_scaled(client, changes, params["wait_timeout"], task.wait_options)
        if params["name"]:
            task.result["result"] = presented(task, latest[0])
        else:
            report_latest(task, latest)


def _previous(change: Change) -> dict[str, int]:
    return {"previous_replicas": replicas_of(change.before)}


def check_mode_result(task: Task) -> None:
    params = task.params
    if params["label_selector"]:
        task.result.update(changed=True, objects=[], replicas=params["replicas"])
        return
    resource = Resource(params["api_version"] or "", params["kind"], "", True, "scale", ("autoscaling/v1", "Scale"))
    with suppress(discovery.UnknownKind):
        workload = discovery.find_kind(task.client, params["kind"], params["api_version"])
        resource = discovery.subresource_of(task.client, workload, "scale")
    report_predicted(
        task, Request(resource, task.namespace, params["name"], {"spec": {"replicas": params["replicas"]}})
    )
    task.result.update(replicas=params["replicas"], previous_replicas=0)


MODULE = Module(OPTIONS, run, NAME_OR_SELECTOR, if_missing=check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
