#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Rolls a Helm release back to a revision."""

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_rollback
short_description: Roll a Helm release back to a revision
version_added: 1.1.0
description:
  - Makes a new revision with the chart, the values and the objects of an earlier one.
  - A release that already has that content is left alone, so a repeat makes no revision and runs no hook.
options:
  revision:
    description: The revision to go back to. M(kubeapi.ops.helm_info) lists them.
    type: int
    required: true
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._helm.program
  - kubeapi.ops._helm.release
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Take the till back to its first revision
  kubeapi.ops.helm_rollback:
    name: till
    namespace: shop
    revision: 1
    wait: true
"""

RETURN = r"""
action:
  description: One of V(rolled_back), V(unchanged) and V(failed).
  returned: unless the input is refused
  type: str
release:
  description:
    - The latest revision after the task, or null if there is none.
    - It has C(name), C(namespace), C(revision), C(status), C(chart), C(chart_version), C(app_version), C(updated), C(description) and C(labels).
  returned: unless the input is refused
  type: dict
objects:
  description: What became of each object, as in M(kubeapi.ops.k8s_apply). One that was kept, or not reached, is V(skipped).
  returned: always
  type: list
  elements: dict
hooks:
  description: The hooks of the operation, each with C(api_version), C(kind), C(namespace), C(name) and C(events).
  returned: always
  type: list
  elements: dict
pods:
  description: The containers behind a hook or an object that did not get ready, as in M(kubeapi.ops.k8s_apply).
  returned: when a hook or a wait fails
  type: list
  elements: dict
"""

from functools import partial

from ..module_utils._errors import InputError
from ..module_utils._features.helm.actions.rollback import roll_back
from ..module_utils._features.helm.settings import DriftMode
from ..module_utils._features.helm.task.releases import ALWAYS, OPERATION, helm_for, on_release
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: options.Options = {**OPERATION, "revision": {"type": "int", "required": True}}


def run(task: Task) -> None:
    if not task.params["revision"]:
        raise InputError("revision must be 1 or more: going back by one would undo itself on a repeat.")
    with helm_for(task) as helm:
        on_release(
            task, helm, task.namespace, partial(roll_back, revision=task.params["revision"]), drift=DriftMode.IGNORE
        )


def dry_run(task: Task) -> None:
    task.result.update(changed=True, action="rolled_back")


MODULE = Module(OPTIONS, run, if_missing=dry_run, always=ALWAYS)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
