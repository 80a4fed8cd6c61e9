# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells why something is not well."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_describe
short_description: Tell why an object or a namespace is not well
version_added: 1.2.0
description:
  - Looks once at an object, at all that a selector matches, or at a whole namespace. It does not wait, and does not fail for what it finds.
  - Gives each object's readiness and conditions, what it owns down to the pods, their states and usage, the ends of their logs, and recent events.
  - No Secret's value is returned, and those of the Secrets that the pods use are masked in logs and messages.
  - What the caller may not read is left out and named in RV(unread).
options:
  kind:
    description:
      - A kind, its plural or a short name, such as V(Deployment), V(deploy) or V(widgets.example.org).
      - Without it, the task looks at workloads, pods, claims, Services and all custom resources.
    type: str
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
    aliases: [apiVersion]
  name:
    description: Only the object of this name. It needs O(kind).
    type: str
  namespace:
    description: Defaults to the kubeconfig context's, then to V(default).
    type: str
  label_selector:
    description: Only the objects whose labels match, such as V(app=web,tier!=cache).
    type: str
  log_lines:
    description: How many lines to read from the end of each log. V(0) reads none.
    type: int
    default: 20
  output:
    description: V(report) returns only RV(ready) and RV(report_lines), which suits an ad-hoc command.
    type: str
    choices: [all, report]
    default: all
  convert:
    description: If the server no longer has O(api_version), use the version that succeeded it.
    type: bool
    default: true
notes:
  - Readiness follows the rules of a wait, with two more. A Service with a selector needs a ready pod. A CronJob is not
    ready if the run that ended last has failed, or if a run cannot start.
  - The task fails only if the object or the namespace is not there, or if it may read nothing.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.reads]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: See what is wrong in the namespace
  kubeapi.ops.k8s_describe:
    namespace: shop
  register: shop

- name: Look at one workload
  kubeapi.ops.k8s_describe:
    kind: Deployment
    namespace: shop
    name: web
  register: web

- name: Show its report
  ansible.builtin.debug:
    var: web.report_lines
"""

RETURN = r"""
ready:
  description: False if an object is not ready, or if nothing has the kind and labels that were asked for.
  returned: success
  type: bool
report:
  description: A short text for people, which leads with what is wrong.
  returned: with O(output=all)
  type: str
report_lines:
  description: The lines of RV(report).
  returned: success
  type: list
  elements: str
objects:
  description:
    - The objects, with those that are not ready first. Each is followed by what it owns, except for its RV(pods).
    - Each has C(api_version), C(kind), C(namespace), C(name), C(owner), C(ready), C(reason) and C(conditions), and a node also C(usage).
    - C(ready) is null for a custom resource whose status does not tell.
  returned: with O(output=all)
  type: list
  elements: dict
pods:
  description:
    - Up to 200 containers, the failing ones first. The first ten have the end of their C(log).
    - Each has C(namespace), C(name), C(container), C(owner), C(node), C(ready), C(state), C(reason), C(exit_code), C(restarts), C(log) and C(usage).
    - C(usage) has C(cpu) and C(memory), or is null without a metrics server.
  returned: with O(output=all)
  type: list
  elements: dict
events:
  description:
    - Up to 30 recent events, the oldest first. Warnings are the last to be left out.
    - Each has C(time), C(type), C(object), C(reason), C(message) and C(count).
  returned: with O(output=all)
  type: list
  elements: dict
unread:
  description: What could not be read, in sentences.
  returned: with O(output=all)
  type: list
  elements: str
"""

from ..module_utils._features.describe.task import describe, describe_nothing
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module

OPTIONS: options.Options = {
    **options.KIND,
    "kind": {"type": "str"},
    **options.NAME,
    **options.NAMESPACE,
    "label_selector": {"type": "str"},
    **options.LOG_LINES,
    "output": {"type": "str", "choices": ["all", "report"], "default": "all"},
    **options.CONVERT,
}
RULES = {"required_by": {"name": "kind", "api_version": "kind"}, "mutually_exclusive": [("name", "label_selector")]}
MODULE = Module(OPTIONS, describe, RULES, if_missing=describe_nothing)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
