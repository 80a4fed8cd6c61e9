#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_taint."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_taint
short_description: Stand in for kubernetes.core.k8s_taint
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_taint) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_taint).
  - A taint is known by its key and effect. What another writer changes at the same time is kept.
options:
  name:
    description: The node's name.
    type: str
    required: true
  taints:
    description: Each has a C(key), an C(effect) and maybe a C(value). A removal ignores the value, and without an effect it takes every effect.
    type: list
    elements: dict
    required: true
  state:
    description: Whether the node is to have the taints.
    type: str
    default: present
    choices: [present, absent]
  replace:
    description: If the node lacks one of the taints, remove all that the task does not give.
    type: bool
    default: false
attributes:
  diff_mode:
    support: none
notes:
  - In the result, C(kubernetes.core) has a null for every field that the node lacks. This module has them only for the
    long-standing fields of C(metadata), C(spec) and C(status).
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Keep the node for databases
  kubeapi.ops.compat_k8s_taint:
    name: worker-3
    taints:
      - key: dedicated
        value: db
        effect: NoSchedule
"""

RETURN = r"""
result:
  description: The node, with its field names in snake case. It is empty after a removal, and for a change in check mode.
  returned: success
  type: dict
"""

from functools import partial

from ..module_utils._errors import InputError, KubeError
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE, WRITE_QUERY
from ..module_utils._features.compat.task.failures import NODE_EXCEPTION, failing
from ..module_utils._features.compat.task.found_objects import find_node
from ..module_utils._features.compat.task.node_model import as_model
from ..module_utils._features.nodes.taints import edit_taints
from ..module_utils._objects.fields import Object, dig
from ..module_utils._objects.kinds import NODES
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.request import Request

OPTIONS: Options = {
    "name": {"type": "str", "required": True},
    "taints": {"type": "list", "elements": "dict", "required": True},
    "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
    "replace": {"type": "bool", "default": False},
}


def run(task: Task) -> None:
    params, present = task.params, task.params["state"] == "present"
    taints = [
        {name: one[name] for name in ("key", "value", "effect") if one.get(name) not in (None, "")}
        for one in params["taints"]
    ]
    if not all("key" in taint for taint in taints):
        raise InputError("Each of taints must have a key.")
    edit = partial(_with, taints, params["replace"]) if present else partial(_without, taints)
    request = Request(NODES, None, params["name"], query=WRITE_QUERY, dry_run=task.check_mode)
    if find_node(task) is None:
        raise KubeError(f"Node '{params['name']}' has not been found.")
    with failing("Failed to patch node due to", task, NODE_EXCEPTION):
        change = edit_taints(task.client, request, edit)
    is_shown = not (change.changed and task.check_mode) if present else not dig(change.before, "spec", "taints")
    task.changes.add(change)
    task.result["result"] = as_model(change.reply) if is_shown else {}


def _with(taints: list[Object], replaces: bool, live: list[Object]) -> list[Object]:
    def has(taint: Object, *fields: str) -> bool:
        return any(all(one.get(field) == taint.get(field) for field in fields) for one in live)

    if all(has(taint, "key", "effect", "value") for taint in taints):
        return live
    is_one_new = not all(has(taint, "key", "effect") for taint in taints)
    return taints if replaces and is_one_new else [*_without(taints, live), *taints]


def _without(taints: list[Object], live: list[Object]) -> list[Object]:
    def is_meant(one: Object) -> bool:
        return any(taint["key"] == one["key"] and taint.get("effect") in (None, one["effect"]) for taint in taints)

    return [one for one in live if not is_meant(one)]


MODULE = Module(OPTIONS, run, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
