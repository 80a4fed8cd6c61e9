#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_log."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_log
short_description: Stand in for kubernetes.core.k8s_log
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_log) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_log).
  - For a workload or for labels, it reads the first pod by name.
options:
  kind:
    description: The kind that O(name) is of. Any but a Pod must have a selector of pods.
    default: Pod
  label_selectors:
    description: Read a pod whose labels match all of these, in place of O(name).
    type: list
    elements: str
    default: []
  container:
    description: The container. It may be left out if the pod has only one.
    type: str
  all_containers:
    description: Join the logs of all the pod's containers, without its init containers.
    type: bool
  previous:
    description: Read the log of the container's run before this one.
    type: bool
    default: false
  since_seconds:
    description: Only the lines of this many last seconds.
    type: str
  tail_lines:
    description: Only this many last lines.
    type: int
notes:
  - Unlike C(kubernetes.core), it gives no lines with O(tail_lines=0), and not the whole log.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._attributes.reads
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Read the end of a Deployment's log
  kubeapi.ops.compat_k8s_log:
    kind: Deployment
    namespace: shop
    name: web
    tail_lines: 50
"""

RETURN = r"""
log:
  description: The log.
  returned: success
  type: str
log_lines:
  description: The log, split at each line break. So the last item is empty.
  returned: success
  type: list
"""

from ..module_utils._client.api.container import Container
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._client.net.api_errors import NotFound
from ..module_utils._errors import InputError, NotThere
from ..module_utils._features.compat.task.common_options import NAMED
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.failures import MESSAGE, failing, worded
from ..module_utils._features.compat.task.kinds import find_resource
from ..module_utils._features.pods.logs import read_log
from ..module_utils._features.pods.task import need_pod
from ..module_utils._objects.kinds import PODS
from ..module_utils._objects.selectors import pod_selector
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {
    **NAMED,
    "kind": {"type": "str", "default": "Pod"},
    "label_selectors": {"type": "list", "elements": "str", "default": []},
    "container": {"type": "str"},
    "all_containers": {"type": "bool"},
    "previous": {"type": "bool", "default": False},
    "since_seconds": {"type": "str"},
    "tail_lines": {"type": "int"},
}
RULES = {"mutually_exclusive": [("container", "all_containers")]}
_READING = "Unable to retrieve log from Pod due to"


def run(task: Task) -> None:
    params = task.params
    need_pod(task, "log", "get")
    namespace, name = _pod(task)
    query = {
        "previous": params["previous"] or None,
        "sinceSeconds": params["since_seconds"] or None,
        "tailLines": params["tail_lines"],
    }
    names = [params["container"] or ""]
    if params["all_containers"]:
        with failing(_READING, task, MESSAGE):
            names = [one["name"] for one in Endpoint(task.client, PODS, namespace).get(name)["spec"]["containers"]]
    try:
        with failing(_READING, task, MESSAGE):
            log = "".join(read_log(Container(task.client, namespace, name, one), query) for one in names)
    except NotFound:
        raise NotThere(f"Pod {namespace}/{name} not found.") from None
    task.result.update(log=log, log_lines=log.split("\n"))


def _pod(task: Task) -> tuple[str, str]:
    """Its namespace and name."""
    params, selector = task.params, ",".join(task.params["label_selectors"] or ())
    namespace, name = params["namespace"] or None, params["name"]
    if name and selector:
        raise InputError("Only one of name or label_selectors can be provided")
    if not selector:
        resource = find_resource(task.client, params["kind"], params["api_version"])
        if not name:
            lacking = "namespaced base url" if resource == PODS else "the log subresource"
            raise InputError(f"name must be provided for resources that do not support {lacking}")
        if not namespace:
            raise worded(InputError("namespace is required."), f"{resource.kind} None/{name} not found.")
        if resource == PODS:
            return namespace, name
        with failing(_READING, task, MESSAGE):
            selector = pod_selector(Endpoint(task.client, resource, namespace).get(name)) or ""
        if not selector:
            raise InputError(f"{resource.describe(namespace, name)} selects no pods, and so has no log.")
    with failing(_READING, task, MESSAGE):
        pods = Endpoint(task.client, PODS, namespace).list({"labelSelector": selector})[1]
    if not pods:
        raise NotThere(f"No pods in namespace {namespace} matched selector {selector}")
    return pods[0]["metadata"]["namespace"], pods[0]["metadata"]["name"]


MODULE = Module(OPTIONS, run, RULES, lambda task: task.result.update(log="", log_lines=[]), dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
