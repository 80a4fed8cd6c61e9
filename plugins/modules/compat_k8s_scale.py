#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_scale."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_scale
short_description: Stand in for kubernetes.core.k8s_scale
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_scale) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_scale).
  - For a Job it sets the parallelism, and does not wait.
  - Without a name it scales every object of the kind that O(label_selectors) matches.
options:
  replicas:
    description: The number to set.
    type: int
    required: true
  current_replicas:
    description: Leave an object alone, with a warning, unless it has this many replicas now.
    type: int
  resource_version:
    description: Leave an object alone, with a warning, unless it has this resource version.
    type: str
  label_selectors:
    description: Only the objects whose labels match all of these. A name beats them.
    type: list
    elements: str
    default: []
  continue_on_error:
    description: If one of several objects cannot be scaled, note that in its result and go on.
    type: bool
    default: false
  wait:
    description: Wait until a Deployment or StatefulSet that was scaled is ready.
    type: bool
    default: true
  wait_timeout:
    description: The most seconds to wait for each object.
    type: int
    default: 20
  wait_sleep:
    description: Has no effect, since a watch tells of each change at once.
    type: int
    default: 5
notes:
  - Unlike C(kubernetes.core), it reports the change when its wait times out.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._compat_options.definition
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Go from two replicas to three
  kubeapi.ops.compat_k8s_scale:
    kind: Deployment
    namespace: shop
    name: web
    current_replicas: 2
    replicas: 3
"""

RETURN = r"""
result:
  description: The object, or nothing if none matched or a precondition failed.
  returned: unless there are several objects
  type: dict
results:
  description: For each object, its C(changed) and the other keys that one object gives.
  returned: for several objects
  type: list
errors:
  description: For each object that could not be scaled, the message as C(error).
  returned: after such a failure, with O(continue_on_error=true)
  type: list
  version_added: 1.2.0
duration:
  description: The seconds that the wait took.
  returned: with O(wait=true)
  type: int
warning:
  description: What did not match.
  returned: when a precondition failed
  type: str
"""

from ..module_utils._features.compat.task.common_options import DEFINITION, NAMED
from ..module_utils._features.compat.task.definitions import read_sources
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.scaling import scale_all, suppose_scaling
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: Options = {
    **NAMED,
    **DEFINITION,
    "replicas": {"type": "int", "required": True},
    "current_replicas": {"type": "int"},
    "resource_version": {"type": "str"},
    "label_selectors": {"type": "list", "elements": "str", "default": []},
    "continue_on_error": {"type": "bool", "default": False},
    "wait": {"type": "bool", "default": True},
    "wait_timeout": {"type": "int", "default": 20},
    "wait_sleep": {"type": "int", "default": 5},
}
RULES = {"mutually_exclusive": [("resource_definition", "src")]}
MODULE = ModuleWithInputs(OPTIONS, read_sources, scale_all, RULES, suppose_scaling, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
