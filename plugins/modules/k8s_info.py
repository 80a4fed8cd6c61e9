#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads objects of any kind."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_info
short_description: Read objects of any kind
version_added: 1.0.0
description:
  - Returns the objects that match, from all pages. An object that is not there gives an empty list.
options:
  kind:
    description: A kind, its plural or a short name, such as V(Deployment), V(deploy) or V(widgets.example.org).
    type: str
    required: true
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
  name:
    description: Only the object of this name.
    type: str
  namespace:
    description: Only this namespace. Without it, all namespaces are read.
    type: str
  label_selector:
    description: Only the objects whose labels match, such as V(app=web,tier!=cache).
    type: str
  field_selector:
    description: Only the objects whose fields match, such as V(status.phase=Running).
    type: str
  metadata_only:
    description: Return only C(apiVersion), C(kind) and C(metadata) of each object, which is much less to fetch.
    type: bool
    default: false
  missing_ok:
    description: Give an empty list if the server has no such kind, as when its CRD is not installed.
    type: bool
    default: false
    version_added: 1.1.0
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.reads, kubeapi.ops._any_kind]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Find the web pods that are not running
  kubeapi.ops.k8s_info:
    kind: pods
    namespace: shop
    label_selector: app=web
    field_selector: status.phase!=Running
  register: stuck
"""

RETURN = r"""
resources:
  description: The objects, each with C(apiVersion) and C(kind).
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._client.api.discovery import UnknownKind
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._objects.fields import Object
from ..module_utils._task import options
from ..module_utils._task.named_resource import accept_missing, served_resource
from ..module_utils._task.report import presented
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.read import find_objects

OPTIONS: options.Options = {
    **options.KIND,
    **options.NAME,
    **options.NAMESPACE,
    **options.SELECTORS,
    "metadata_only": {"type": "bool", "default": False},
    **options.MISSING_OK,
    **options.CONVERT,
    **options.MANAGED_FIELDS,
}


def run(task: Task) -> None:
    params = task.params
    try:
        resource, version = served_resource(task)
    except UnknownKind as error:
        accept_missing(task, error)
        find_nothing(task)
        return

    def shown(obj: Object) -> Object:
        return presented(task, version.restore(obj), reveal=not params["metadata_only"])

    endpoint = Endpoint(task.client, resource, params["namespace"])
    selectors = options.selectors(params)
    task.result["resources"] = find_objects(endpoint, params["name"], selectors, params["metadata_only"], shown)


def find_nothing(task: Task) -> None:
    task.result["resources"] = []


MODULE = Module(OPTIONS, run, if_missing=find_nothing)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
