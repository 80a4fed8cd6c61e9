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
  - Events come in order of time, the oldest first.
options:
  kind:
    description:
      - A kind, its plural or a short name, such as V(Deployment), V(deploy) or V(widgets.example.org).
      - Several are given as a list, with commas as in V(deploy,svc), or by a category such as V(all).
    type: list
    elements: str
    required: true
  output:
    description: V(objects) returns RV(resources). V(table) returns RV(table) in its place, and V(wide) adds the lesser columns to that.
    type: str
    choices: [objects, table, wide]
    default: objects
    version_added: 1.2.0
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
    aliases: [apiVersion]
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

- name: List the workloads and their pods, as kubectl get does
  kubeapi.ops.k8s_info:
    kind: [deployments, pods]
    namespace: shop
    output: table
  register: overview
"""

RETURN = r"""
resources:
  description: The objects, each with C(apiVersion) and C(kind).
  returned: with O(output=objects)
  type: list
  elements: dict
table:
  description: The lines that C(kubectl get) prints, in the server's own columns. There are none if nothing matches.
  returned: with O(output=table) or O(output=wide)
  type: list
  elements: str
  version_added: 1.2.0
"""

from ..module_utils._features.info.task import find_nothing, read_info
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module

OPTIONS: options.Options = {
    **options.KIND,
    "kind": {"type": "list", "elements": "str", "required": True},
    "output": {"type": "str", "choices": ["objects", "table", "wide"], "default": "objects"},
    **options.NAME,
    **options.NAMESPACE,
    **options.SELECTORS,
    "metadata_only": {"type": "bool", "default": False},
    **options.MISSING_OK,
    **options.CONVERT,
    **options.MANAGED_FIELDS,
}


MODULE = Module(OPTIONS, read_info, if_missing=find_nothing)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
