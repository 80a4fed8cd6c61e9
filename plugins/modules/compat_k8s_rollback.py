#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_rollback."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_rollback
short_description: Stand in for kubernetes.core.k8s_rollback
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_rollback) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_rollout).
  - Each run goes back to the revision before the current one, so a second run undoes the undo.
  - Without a name it takes every object of the kind that the selectors match.
options:
  label_selectors:
    description: Only the objects whose labels match all of these. A name beats them.
    type: list
    elements: str
    default: []
  field_selectors:
    description: Only the objects whose fields match all of these. A name beats them.
    type: list
    elements: str
    default: []
attributes:
  diff_mode:
    support: none
notes:
  - Unlike C(kubernetes.core), it needs no O(api_version), and restores a Deployment's annotations from the revision. A
    DaemonSet without an earlier revision is unchanged, with a warning.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Go back to the last release
  kubeapi.ops.compat_k8s_rollback:
    api_version: apps/v1
    kind: Deployment
    namespace: shop
    name: web
"""

RETURN = r"""
rollback_info:
  description: For each object C(changed), C(method), the patch as C(body) and the object as C(resources). One without an earlier revision has C(warnings).
  returned: success
  type: list
"""

from dataclasses import replace

from ..module_utils._client.api.discovery import UnknownKind
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._errors import InputError
from ..module_utils._features.compat.task.changes import note_change
from ..module_utils._features.compat.task.common_options import NAMED
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE, WRITE_QUERY
from ..module_utils._features.compat.task.failures import failing, finding
from ..module_utils._features.compat.task.kinds import find_resource
from ..module_utils._features.workloads.revisions import Revision, revisions
from ..module_utils._features.workloads.rollout import restored_annotations
from ..module_utils._objects.fields import Object
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.patch import patch
from ..module_utils._verbs.request import Request

_SELECTORS = {"type": "list", "elements": "str", "default": []}
OPTIONS: Options = {**NAMED, "label_selectors": _SELECTORS, "field_selectors": _SELECTORS}


def run(task: Task) -> None:
    params = task.params
    if not params["kind"]:
        raise InputError("kind is required: set it to Deployment or DaemonSet.")
    task.result["rollback_info"] = []
    try:
        resource = find_resource(task.client, params["kind"], params["api_version"])
    except UnknownKind as error:
        task.warn(error.message)
        return
    with finding(task):
        workloads = _chosen(task, Endpoint(task.client, resource, params["namespace"] or None))
    for workload in workloads:
        if resource.kind not in ("Deployment", "DaemonSet"):
            del task.result["rollback_info"]
            raise InputError(f"Cannot perform rollback on resource of kind {resource.kind}")
        request = Request(resource, workload["metadata"]["namespace"], workload["metadata"]["name"], query=WRITE_QUERY)
        with failing("Failed to patch object", task):
            info = _roll_back(task, request, workload)
        task.result["rollback_info"].append(info)


def _chosen(task: Task, endpoint: Endpoint) -> list[Object]:
    if task.params["name"]:
        found = endpoint.find(task.params["name"])
        return [found] if found else []
    query = {f"{kind}Selector": ",".join(task.params[f"{kind}_selectors"] or ()) or None for kind in ("label", "field")}
    return endpoint.list(query)[1]


def _roll_back(task: Task, request: Request, workload: Object) -> Object:
    earlier = [revision for revision in revisions(task.client, workload) if not revision.is_current(workload)]
    if not earlier:
        warning = f"No rollout history found for resource {workload['kind']}/{request.name}"
        task.warn(warning)
        return {"changed": False, "warnings": [warning]}
    body = _patch(workload, earlier[-1])
    is_sent = task.is_planning or not task.check_mode
    after = patch(task.client, replace(request, body=body, dry_run=task.check_mode)).reply if is_sent else workload
    note_change(task, request.resource, workload, after, True)
    return {"changed": True, "method": "patch", "body": body, "resources": after}


def _patch(workload: Object, target: Revision) -> Object | list[Object]:
    if workload["kind"] == "DaemonSet":
        return {"spec": {"template": {**target.template, "$patch": "replace"}}}
    annotations = {
        **workload["metadata"].get("annotations", {}),
        **restored_annotations(workload, target, None),
        "deployment.kubernetes.io/revision": str(target.number),
    }
    kept = {key: value for key, value in annotations.items() if value is not None}
    return [
        {"op": "replace", "path": "/spec/template", "value": target.template},
        {"op": "replace", "path": "/metadata/annotations", "value": kept},
    ]


MODULE = Module(OPTIONS, run, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
