#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_drain."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_drain
short_description: Stand in for kubernetes.core.k8s_drain
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_drain) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_drain).
  - It fails at once if a disruption budget refuses an eviction, and the node stays cordoned.
options:
  name:
    description: The node's name.
    type: str
    required: true
  state:
    description: Whether to cordon the node and evict its pods, only to cordon it, or to let it take pods again.
    type: str
    default: drain
    choices: [cordon, drain, uncordon]
  pod_selectors:
    description: Evict only the pods whose labels match all of these.
    type: list
    elements: str
    aliases: [label_selectors]
  delete_options:
    description: How a drain treats the pods.
    type: dict
    default: {}
    suboptions:
      force:
        description: Also evict pods that nothing owns.
        type: bool
        default: false
      ignore_daemonsets:
        description: Leave the pods of DaemonSets on the node, and do not fail for them.
        type: bool
        default: false
      delete_emptydir_data:
        description: Also evict pods that would lose the data in an emptyDir, even if nothing owns them.
        type: bool
        default: false
      disable_eviction:
        description: Delete the pods, which no disruption budget can refuse.
        type: bool
        default: false
      terminate_grace_period:
        description: The seconds that each pod gets to shut down, in place of its own setting.
        type: int
      wait_timeout:
        description: Wait this many seconds for the pods to be gone, and then warn. V(0) is no limit. Without it the task does not wait.
        type: int
      wait_sleep:
        description: Has no effect. The pods are looked at every two seconds or sooner.
        type: int
        default: 5
attributes:
  diff_mode:
    support: none
notes:
  - Unlike C(kubernetes.core), it tries the drain as a dry run in check mode, and warns of a disruption budget that is
    in the way. It looks at the pods every two seconds or sooner.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Empty a node
  kubeapi.ops.compat_k8s_drain:
    name: worker-3
    delete_options:
      ignore_daemonsets: true
      wait_timeout: 300
"""

RETURN = r"""
result:
  description: The node's state, and how many pods were evicted.
  returned: success
  type: str
"""

from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.draining import drain
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module

_FLAG = {"type": "bool", "default": False}
OPTIONS: Options = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "default": "drain", "choices": ["cordon", "drain", "uncordon"]},
    "pod_selectors": {"type": "list", "elements": "str", "aliases": ["label_selectors"]},
    "delete_options": {
        "type": "dict",
        "default": {},
        "options": {
            **dict.fromkeys(("force", "ignore_daemonsets", "delete_emptydir_data", "disable_eviction"), _FLAG),
            "terminate_grace_period": {"type": "int"},
            "wait_timeout": {"type": "int"},
            "wait_sleep": {"type": "int", "default": 5},
        },
    },
}
MODULE = Module(OPTIONS, drain, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
