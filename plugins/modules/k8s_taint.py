#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Add taints to a node, or remove them."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_taint
short_description: Add taints to a node, or remove them
version_added: 1.0.0
description:
  - Changes only the taints that it is given. What another writer adds or removes at the same time is kept.
options:
  name:
    description: The name of the node.
    type: str
    required: true
  taints:
    description:
      - Each is a dictionary with C(key), C(value) and C(effect), or a string such as V(dedicated=db:NoSchedule).
      - The effect is V(NoSchedule), V(PreferNoSchedule) or V(NoExecute). The value may be left out.
    type: list
    elements: raw
    required: true
  state:
    description: Whether the node is to have the taints.
    type: str
    default: present
    choices:
      present: Add them. A taint with the same key and effect gets the new value.
      absent: Remove each taint that matches all the parts given, so a key alone removes it with every effect.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Keep the node for databases
  kubeapi.ops.k8s_taint:
    name: worker-3
    taints:
      - key: dedicated
        value: db
        effect: NoSchedule

- name: Open it to all again
  kubeapi.ops.k8s_taint:
    name: worker-3
    taints: [dedicated]
    state: absent
"""

RETURN = r"""
result:
  description: The node.
  returned: success
  type: dict
taints:
  description: All the taints that the node has now.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._features.nodes.taints import set_taints
from ..module_utils._features.nodes.task import parse_taints
from ..module_utils._objects.fields import dig
from ..module_utils._objects.kinds import NODES
from ..module_utils._task.options import Options
from ..module_utils._task.report import report_change, report_predicted
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.request import Request

OPTIONS: Options = {
    "name": {"type": "str", "required": True},
    "taints": {"type": "list", "elements": "raw", "required": True},
    "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
}


def run(task: Task) -> None:
    present = task.params["state"] == "present"
    taints = parse_taints(task.params["taints"], present=present)
    request = Request(NODES, None, task.params["name"], dry_run=task.check_mode)
    change = set_taints(task.client, request, taints, present=present)
    report_change(task, change)
    task.result["taints"] = dig(change.after, "spec", "taints") or []


def check_mode_result(task: Task) -> None:
    taints = parse_taints(task.params["taints"], present=True) if task.params["state"] == "present" else []
    report_predicted(task, Request(NODES, None, task.params["name"], {"spec": {"taints": taints}}))
    task.result["taints"] = taints


MODULE = Module(OPTIONS, run, if_missing=check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
