#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_json_patch."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_json_patch
short_description: Stand in for kubernetes.core.k8s_json_patch
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_json_patch) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_request).
  - The server judges the patch, so removing a field that is not there fails.
options:
  kind:
    required: true
  name:
    required: true
  patch:
    description: The steps of the patch (RFC 6902), each with C(op), C(path) and what else its operation needs.
    type: list
    elements: dict
    required: true
  hidden_fields:
    default: []
notes:
  - Unlike C(kubernetes.core), it hides O(hidden_fields) in the result after a wait too.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._compat_options.wait
  - kubeapi.ops._compat_options.hidden_fields
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Change the first container's image
  kubeapi.ops.compat_k8s_json_patch:
    kind: Deployment
    namespace: shop
    name: web
    patch:
      - op: replace
        path: /spec/template/spec/containers/0/image
        value: nginx:1.29
"""

RETURN = r"""
result:
  description: The object after the patch.
  returned: success
  type: dict
duration:
  description: The seconds that the wait took.
  returned: after a wait
  type: int
error:
  description: The HTTP status code.
  returned: when the server refuses
  type: int
status:
  description: The same as RV(error).
  returned: when the server refuses
  type: int
reason:
  description: The phrase of the HTTP status.
  returned: when the server refuses
  type: str
"""

from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._features.compat.changed_parts import is_changed
from ..module_utils._features.compat.hidden_fields import hidden
from ..module_utils._features.compat.task.changes import note_change, shown_diff, suppose_change
from ..module_utils._features.compat.task.common_options import HIDDEN_FIELDS, NAMED, WAIT
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.failures import failing, with_status, worded
from ..module_utils._features.compat.task.kinds import find_resource
from ..module_utils._features.compat.task.waits import await_ready
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import for_shipping, run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {
    **NAMED,
    "kind": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "patch": {"type": "list", "elements": "dict", "required": True},
    "hidden_fields": {**HIDDEN_FIELDS["hidden_fields"], "default": []},
    **WAIT,
}


def run(task: Task) -> None:
    params, name, steps = task.params, task.params["name"], for_shipping(task.params["patch"])
    resource = find_resource(task.client, params["kind"], params["api_version"])
    endpoint = Endpoint(task.client, resource, params["namespace"] or None)
    task.client.need("patch", resource, endpoint.namespace, name)
    with with_status("error"), failing(f"{params['kind']} {name}: Failed to retrieve requested object", task):
        before = endpoint.get(name)
    with with_status("error"), failing("Failed to patch existing object", task):
        after = endpoint.send(
            "PATCH", name, steps, dry_run=task.check_mode, content_type="application/json-patch+json"
        ).value
    changed = is_changed(before, after, any(str(step.get("path")).startswith("/status") for step in steps))
    change = note_change(task, resource, before, after, changed, steps)
    task.result["result"] = hidden(after, params["hidden_fields"])
    if task.diff_mode:
        task.result["diff"] = shown_diff(change, params["hidden_fields"])
    if params["wait"] and not task.check_mode:
        waited = await_ready(task, endpoint, after)
        task.result.update(result=hidden(waited.obj, params["hidden_fields"]), duration=waited.duration)
        if waited.failure:
            waited.failure.fields = {}
            raise worded(waited.failure, "Resource update timed out")


MODULE = Module(OPTIONS, run, if_missing=suppose_change, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
