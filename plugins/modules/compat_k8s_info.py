#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_info."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_info
short_description: Stand in for kubernetes.core.k8s_info
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_info) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_info).
  - With O(wait=true) it first waits for a match, and gives an empty list if none comes. Then it fails unless each gets ready.
options:
  kind:
    required: true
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
  metadata_only:
    description: Give only each object's C(metadata). Its C(kind) is then V(PartialObjectMetadata).
    type: bool
    default: false
    version_added: 1.2.0
notes:
  - Unlike C(kubernetes.core), it fails on a request that the server calls bad, such as an unknown field selector, and
    gives no empty list.
  - The overlay also serves the removed name C(k8s_facts) with this module.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._compat_options.wait
  - kubeapi.ops._compat_options.hidden_fields
  - kubeapi.ops._attributes.reads
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Find the web pods
  kubeapi.ops.compat_k8s_info:
    kind: Pod
    namespace: shop
    label_selectors: [app=web]
  register: web
"""

RETURN = r"""
resources:
  description: The objects, each with C(apiVersion) and C(kind).
  returned: success
  type: list
  elements: dict
api_found:
  description: Whether the server has the kind.
  returned: success
  type: bool
"""

from ..module_utils._client.api.discovery import UnknownKind
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._errors import KubeError
from ..module_utils._features.compat.hidden_fields import hidden
from ..module_utils._features.compat.task import common_options
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.failures import finding, worded
from ..module_utils._features.compat.task.found_objects import found_objects
from ..module_utils._features.compat.task.kinds import find_resource
from ..module_utils._features.compat.task.waits import await_match, await_ready
from ..module_utils._objects.fields import Object
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {
    **common_options.NAMED,
    **common_options.WAIT,
    **common_options.HIDDEN_FIELDS,
    "kind": {"type": "str", "required": True},
    "label_selectors": {"type": "list", "elements": "str", "default": []},
    "field_selectors": {"type": "list", "elements": "str", "default": []},
    "metadata_only": {"type": "bool", "default": False},
}
_PARTIAL = {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata"}


def run(task: Task) -> None:
    params = task.params
    kind, api_version, name = params["kind"], params["api_version"], params["name"] or None
    try:
        endpoint = Endpoint(task.client, find_resource(task.client, kind, api_version), params["namespace"] or None)
    except UnknownKind:
        message = f'Failed to find API for resource with apiVersion "{api_version}" and kind "{kind}"'
        task.result.update(resources=[], api_found=False, msg=message)
        return
    given = {"labelSelector": params["label_selectors"], "fieldSelector": params["field_selectors"]}
    selectors = {key: ",".join(terms) for key, terms in given.items() if terms and not name}
    with finding(task):
        found = found_objects(endpoint, name, selectors, params["metadata_only"] and not params["wait"])
        if params["wait"] and task.is_planning:  # No earlier task has made what it waits for.
            task.client.need("list watch", endpoint.resource, endpoint.namespace)
        elif params["wait"]:
            found = [ready(task, endpoint, obj) for obj in found or await_match(task, endpoint, name, selectors)]
    if params["metadata_only"]:
        found = [{**_PARTIAL, "metadata": obj["metadata"]} for obj in found]
    task.result.update(resources=[hidden(obj, params["hidden_fields"]) for obj in found], api_found=True)


def ready(task: Task, endpoint: Endpoint, obj: Object) -> Object:
    waited = await_ready(task, endpoint, obj)
    if waited.failure:
        said = f"Failed to gather information about {obj['kind']}(s) even after waiting for {waited.duration} seconds"
        raise worded(KubeError(waited.failure.message), said)
    return waited.obj


MODULE = Module(OPTIONS, run, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
