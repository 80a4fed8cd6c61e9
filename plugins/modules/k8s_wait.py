#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Waits for objects of any kind."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_wait
short_description: Wait until objects are ready, or gone
version_added: 1.0.0
description:
  - Watches one object, or all that the selectors choose, and returns as soon as they are as asked. Without the right to
    watch, it polls.
  - Fails at once on what is final, such as a failed Job. A timeout says what was not ready and why.
options:
  kind:
    description: A kind, its plural or a short name, such as V(Deployment), V(deploy) or V(widgets.example.org).
    type: str
    required: true
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
    aliases: [apiVersion]
  name:
    description: The object to wait for. Without it, every object that matches counts, and there must be at least one.
    type: str
  namespace:
    description: Defaults to the kubeconfig context's, then to V(default).
    type: str
  label_selector:
    description: Only the objects whose labels match, such as V(app=web,tier!=cache).
    type: str
  field_selector:
    description: Only the objects whose fields match, such as V(status.phase=Running).
    type: str
  state:
    description:
      - V(ready) follows the rules of the kind, or the status of a custom resource. V(present) asks only that the
        object exists, and V(absent) that it does not.
      - A custom resource whose status does not tell is taken as ready after five seconds, with a warning.
      - Defaults to V(ready), unless O(condition) or O(field) says what to wait for.
    type: str
    choices: [ready, present, absent]
  condition:
    description: Wait for the condition of this type, such as V(Available).
    type: str
  condition_status:
    description: The status that O(condition) is to have, which is V(True), V(False) or V(Unknown). Defaults to V(True).
    type: raw
  field:
    description:
      - Wait for a field, such as V(status.phase), V(spec.ports[0].nodePort) or V(data["ca.crt"]).
      - JSONPath works too, with or without its braces, such as C({.status.containerStatuses[?(@.name=="web"\)].ready}).
        If it leads to several fields, all must have the O(value).
      - An index may be negative, and C([*]) and C(..) lead to every item and to any depth. A filter takes C(==), C(!=),
        C(<), C(<=), C(>), C(>=), or a path alone.
    type: str
  value:
    description: The value that O(field) is to have. Without it, any value but an empty one will do.
    type: raw
  wait_timeout:
    description: How many seconds to wait before the task fails. It also takes a time such as V(10m).
    type: int
    default: 120
    aliases: [timeout]
  log_lines:
    description: How many lines of each container's log a failed wait returns in RV(pods). V(0) reads no logs.
    type: int
    default: 20
    version_added: 1.1.0
attributes:
  check_mode:
    details: It looks once and warns if it would have to wait, since the earlier tasks have changed nothing.
notes:
  - Every wait opens one watch for each kind and namespace, and up to 24 more for progress and early failures. Beyond 32
    it watches a kind across all namespaces, except for Secrets, without that right, or where the cluster has over 100
    objects for each awaited one. The rest is polled, with about 150 lists a second at most.
  - A wait for a condition or a field also fails at once on what is final, as when a Job or pod has ended without it.
  - To know that a claim waits for a pod, the caller needs the right to list pods, and storage classes or events.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.reads
  - kubeapi.ops._any_kind
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Wait for the rollout
  kubeapi.ops.k8s_wait:
    kind: Deployment
    namespace: shop
    name: web

- name: Wait until a custom resource is bound
  kubeapi.ops.k8s_wait:
    kind: tills.shop.example.org
    namespace: shop
    name: front
    field: status.phase
    value: Bound
"""

RETURN = r"""
resources:
  description: The objects as they were when the wait ended. The values of a Secret are masked.
  returned: success
  type: list
  elements: dict
pods:
  description:
    - Up to ten containers of the objects that were not ready, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
    - The values of the Secrets that the pods use are masked in C(log), if the caller may read them.
    - C(log) has up to 16,384 characters. After a crash it is from the run that crashed. It is null if there is none, or
      the caller may not read it.
    - The containers are those of the first five objects that were not ready. Finding them takes at most ten seconds,
      and ends four seconds after the timeout.
  returned: when a wait fails
  type: list
  elements: dict
  version_added: 1.1.0
"""

from ..module_utils._client.api.discovery import UnknownKind
from ..module_utils._errors import InputError
from ..module_utils._task import options
from ..module_utils._task.named_resource import served_resource
from ..module_utils._task.report import presented
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._waiting import targets
from ..module_utils._waiting.conditions import condition_from
from ..module_utils._waiting.progress import WaitOptions
from ..module_utils._waiting.timeout import WaitTimeout
from ..module_utils._waiting.wait import WaitFailed, wait

OPTIONS: options.Options = {
    **options.KIND,
    **options.NAME,
    **options.NAMESPACE,
    **options.SELECTORS,
    "state": {"type": "str", "choices": ["ready", "present", "absent"]},
    "condition": {"type": "str"},
    "condition_status": {"type": "raw"},
    "field": {"type": "str"},
    "value": {"type": "raw"},
    "wait_timeout": {**options.WAIT_TIMEOUT["wait_timeout"], "aliases": ["timeout"]},
    **options.LOG_LINES,
    **options.LIVE_WAIT,
    **options.CONVERT,
    **options.MANAGED_FIELDS,
}
RULES = {"required_by": {"value": "field", "condition_status": "condition"}}


def run(task: Task) -> None:
    params, absent = task.params, task.params["state"] == "absent"
    if absent and (params["condition"] or params["field"]):
        raise InputError("state absent does not go with condition or field.")
    wanted = condition_from(params)
    task.result["resources"] = []
    timeout = WaitTimeout(0 if task.check_mode else params["wait_timeout"])
    try:
        with timeout.deadline():
            resource, version = served_resource(task, params["kind"])
    except UnknownKind as error:
        if not absent and not (task.check_mode and error.may_come):
            raise
        task.warn(error.message)
        return
    namespace = task.namespace if resource.namespaced else None
    test = targets.gone() if absent else wanted.test(task.client, resource)
    target = targets.WaitTarget(
        resource, namespace, params["name"], test, options.selectors(params), absent, needs_pods=wanted.needs_pods
    )
    try:
        found = wait(
            task.client, [target], timeout, WaitOptions(task.progress) if task.check_mode else task.wait_options
        )
    except WaitFailed as error:
        if not task.check_mode:
            raise
        task.warn(f"A real run would wait for {error.obstacles[0][0]}.")
        return
    task.result["resources"] = [presented(task, version.restore(obj)) for obj in found]


MODULE = Module(OPTIONS, run, RULES)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
