#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s
short_description: Stand in for kubernetes.core.k8s
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_apply).
  - The objects are handled in the given order, and the first error ends the task. One that is missing is created, and one
    that exists is patched, which removes only the fields that are set to null.
options:
  state:
    description: With V(patched), an object that is missing gives a warning and is not created.
    type: str
    choices: [present, absent, patched]
    default: present
  template:
    description:
      - A Jinja template on the controller that gives the objects, or a list of them.
      - Each is a path, or a dict with C(path) and any of C(variable_start_string), C(variable_end_string), C(block_start_string),
        C(block_end_string), C(trim_blocks), C(lstrip_blocks) and C(newline_sequence).
    type: raw
  merge_type:
    description: The kinds of patch to try in turn. Without it, a strategic merge is tried and then a JSON merge.
    type: list
    elements: str
    choices: [merge, strategic-merge]
  force:
    description: Replace an object that exists, in place of patching it.
    type: bool
    default: false
  apply:
    description: Record the definition in an annotation, and remove what the last one had and this one lacks. It beats O(force).
    type: bool
    default: false
  server_side_apply:
    description: With O(apply=true), have the server merge the definition.
    type: dict
    suboptions:
      field_manager:
        description: The owner of the definition's fields.
        type: str
        required: true
      force_conflicts:
        description: Take fields that another manager owns.
        type: bool
        default: false
  append_hash:
    description: Add a hash of its C(data) to the name of a ConfigMap or Secret.
    type: bool
    default: false
  generate_name:
    description: The beginning of a name that the server completes. Each run makes a new object.
    type: str
  label_selectors:
    description: Write only the definitions whose labels match. With O(state=absent) and no name, delete the objects that match.
    type: list
    elements: str
  delete_all:
    description: With O(state=absent) and neither a name nor a definition, delete every object of the kind in the namespace.
    type: bool
    default: false
    aliases: [all]
  delete_options:
    description: How to delete.
    type: dict
    suboptions:
      gracePeriodSeconds:
        description: How long a pod has to stop.
        type: int
      propagationPolicy:
        description: What becomes of the objects that it owns.
        type: str
        choices: [Foreground, Background, Orphan]
      preconditions:
        description: Fail unless the object has these values.
        type: dict
        suboptions:
          resourceVersion:
            description: Its resource version.
            type: str
          uid:
            description: Its uid.
            type: str
  validate:
    description: Have the server check each definition in a dry run first, which needs the right to create it.
    type: dict
    suboptions:
      fail_on_error:
        description: Fail on a problem, in place of a warning.
        type: bool
      strict:
        description: Count an unknown field as a problem. It needs Kubernetes 1.25 or newer.
        type: bool
        default: true
      version:
        description: Has no effect, since the server's own schema is used.
        type: str
  continue_on_error:
    description: Put an object's error in its result, go on with the next, and let the task succeed.
    type: bool
    default: false
notes:
  - Unlike C(kubernetes.core), it sends no patch that surely changes nothing, so such a task needs no right to patch and
    reaches no webhook. Its diff ends at the write, not after the wait.
  - With O(apply), it merges the lists of a CronJob's pod by key, and keeps a port number that is given for both TCP and
    UDP.
  - It patches an object that appears just before it is created, and writes a custom kind whose name ends in C(List). A
    Project that the user may not read is requested, and not patched afterwards.
  - Deleting by a name that is not valid, such as V(a/b), is an error.
  - O(validate) needs no library. The server checks a dry run against its own schema, so the version has no effect.
  - A wait for a condition with the status V(Unknown) and no reason matches. C(async) works, and a bare C(k8s) reads
    O(template) and finds O(src) as the full name does.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._compat_options.named
  - kubeapi.ops._compat_options.definition
  - kubeapi.ops._compat_options.wait
  - kubeapi.ops._compat_options.hidden_fields
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Label a namespace, and create it if it is missing
  kubeapi.ops.compat_k8s:
    kind: Namespace
    name: shop
    definition:
      metadata:
        labels: {team: sales}
"""

RETURN = r"""
result:
  description:
    - The object, or the server's answer to its deletion, or a list of the answers to a deletion by labels.
    - With no definition or several, C(results) in it is a list, whose items have the keys that the task has for one.
  returned: success
  type: raw
method:
  description: One of V(create), V(update), V(replace), V(apply) and V(delete).
  returned: for one object that was not skipped
  type: str
duration:
  description: The seconds spent waiting.
  returned: for one object, after a wait
  type: int
error:
  description: The failure, with its C(msg).
  returned: for one object that failed, with O(continue_on_error=true)
  type: dict
"""

from ..module_utils._features.compat.task import common_options
from ..module_utils._features.compat.task.definitions import DefinitionSources, definitions, read_sources
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.object_states import everything, reconcile
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task

OPTIONS: Options = {
    **common_options.NAMED,
    **common_options.DEFINITION,
    **common_options.WAIT,
    **common_options.LABEL_SELECTORS,
    **common_options.HIDDEN_FIELDS,
    "state": {"type": "str", "choices": ["present", "absent", "patched"], "default": "present"},
    "template": {"type": "raw"},
    "merge_type": {"type": "list", "elements": "str", "choices": ["merge", "strategic-merge"]},
    "force": {"type": "bool", "default": False},
    "apply": {"type": "bool", "default": False},
    "server_side_apply": {
        "type": "dict",
        "options": {
            "field_manager": {"type": "str", "required": True},
            "force_conflicts": {"type": "bool", "default": False},
        },
    },
    "append_hash": {"type": "bool", "default": False},
    "generate_name": {"type": "str"},
    "delete_all": {"type": "bool", "default": False, "aliases": ["all"]},
    "delete_options": {
        "type": "dict",
        "options": {
            "gracePeriodSeconds": {"type": "int"},
            "propagationPolicy": {"type": "str", "choices": ["Foreground", "Background", "Orphan"]},
            "preconditions": {"type": "dict", "options": {"resourceVersion": {"type": "str"}, "uid": {"type": "str"}}},
        },
    },
    "validate": {
        "type": "dict",
        "options": {
            "fail_on_error": {"type": "bool"},
            "strict": {"type": "bool", "default": True},
            "version": {"type": "str"},
        },
    },
    "continue_on_error": {"type": "bool", "default": False},
}
EXCLUSIVE = [
    ("resource_definition", "src"),
    ("merge_type", "apply"),
    ("template", "resource_definition"),
    ("template", "src"),
    ("name", "generate_name"),
]


def run(task: Task, sources: DefinitionSources) -> None:
    params = task.params
    # An empty value counts as given: a variable that came out empty must not widen a deletion.
    is_open = all(params[name] is None for name in ("name", "resource_definition", "src", "template"))
    deletes_all = params["delete_all"] and params["state"] == "absent" and is_open
    reconcile(task, everything(task) if deletes_all else definitions(task, sources))


MODULE = ModuleWithInputs(OPTIONS, read_sources, run, {"mutually_exclusive": EXCLUSIVE}, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
