#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_service."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_service
short_description: Stand in for kubernetes.core.k8s_service
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_service) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_apply).
  - The options beat the definition. A type, selector or list of ports that neither gives is removed from the Service.
options:
  name:
    description: The Service's name.
    type: str
    required: true
  namespace:
    description: The Service's namespace.
    type: str
    required: true
  state:
    description: Whether the Service is to exist.
    type: str
    choices: [present, absent]
    default: present
  type:
    description: How the Service is reached.
    type: str
    choices: [NodePort, ClusterIP, LoadBalancer, ExternalName]
  ports:
    description: The items of C(spec.ports).
    type: list
    elements: dict
  selector:
    description: The labels of the pods that get the traffic.
    type: dict
  merge_type:
    description: The kinds of patch to try in turn. The server refuses V(json), since a definition is no list of steps.
    type: list
    elements: str
    choices: [json, merge, strategic-merge]
  force:
    description: Replace a Service that exists, in place of patching it.
    type: bool
    default: false
  apply:
    description: Record the definition in an annotation, and remove what the last one had and this one lacks.
    type: bool
    default: false
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.definition
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Give the web pods an address
  kubeapi.ops.compat_k8s_service:
    name: web
    namespace: shop
    selector: {app: web}
    ports: [{port: 80}]
"""

RETURN = r"""
result:
  description: The Service, or the server's answer to its deletion.
  returned: success
  type: dict
method:
  description: One of V(create), V(update), V(replace), V(apply) and V(delete).
  returned: success
  type: str
"""

from typing import Any

from ..module_utils._features.compat.task import common_options
from ..module_utils._features.compat.task.definitions import DefinitionSources, definitions, read_sources
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.object_states import reconcile
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task

OPTIONS: Options = {
    **common_options.DEFINITION,
    "name": {"type": "str", "required": True},
    "namespace": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "type": {"type": "str", "choices": ["NodePort", "ClusterIP", "LoadBalancer", "ExternalName"]},
    "ports": {"type": "list", "elements": "dict"},
    "selector": {"type": "dict"},
    "merge_type": {"type": "list", "elements": "str", "choices": ["json", "merge", "strategic-merge"]},
    "force": {"type": "bool", "default": False},
    "apply": {"type": "bool", "default": False},
}
EXCLUSIVE = [("resource_definition", "src"), ("merge_type", "apply")]


def run(task: Task, sources: DefinitionSources) -> None:
    task.params.update(kind="Service", api_version="v1")
    from_options = {
        "metadata": {name: task.params[name] for name in ("name", "namespace")},
        "spec": {name: task.params[name] for name in ("type", "ports", "selector")},
    }
    reconcile(task, [laid_over(definition, from_options) for definition in definitions(task, sources)])


def laid_over(lower: Any, upper: Any) -> Any:
    """What neither has stays as a null."""
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return lower if upper is None else upper
    return {**lower, **{key: laid_over(lower.get(key), value) for key, value in upper.items()}}


MODULE = ModuleWithInputs(OPTIONS, read_sources, run, {"mutually_exclusive": EXCLUSIVE}, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
