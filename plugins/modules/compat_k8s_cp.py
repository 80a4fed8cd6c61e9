#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_cp."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_cp
short_description: Stand in for kubernetes.core.k8s_cp
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_cp) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_cp).
  - It always reports a change, though it sends only what differs.
  - If the destination is a directory that exists, the source goes inside it. A source that ends in a slash means its contents.
  - The container needs C(sh) and the usual file tools, and C(tar) for a copy to it.
options:
  namespace:
    description: The pod's namespace.
    type: str
    required: true
  pod:
    description: The pod's name.
    type: str
    required: true
  container:
    description: The container. It may be left out if the pod has only one.
    type: str
  state:
    description: The direction of the copy.
    type: str
    default: to_pod
    choices: [to_pod, from_pod]
  local_path:
    description: The file or directory on the task's host. A local task also looks for a source in C(files/). Vaulted files are not decrypted.
    type: path
  content:
    description: Text to write to O(remote_path) in place of a file's. The file gets the mode 0600.
    type: str
  remote_path:
    description: The file or directory in the container.
    type: path
    required: true
  no_preserve:
    description:
      - Do not give the copies in the container the owners of the local files, nor the setuid and setgid bits, nor write access for others than the owner.
      - It has no effect with O(content) or O(state=from_pod).
    type: bool
    default: false
  copy_timeout:
    description: The most seconds that a copy to the pod may take. Without it there is no limit.
    type: int
    version_added: 1.2.0
attributes:
  diff_mode:
    support: none
notes:
  - Unlike C(kubernetes.core), it has no time limit without O(copy_timeout), and copies what a link in O(local_path)
    points to.
  - A relative O(local_path) is always looked for in C(files/) first, and the result names it as it was given.
  - From a pod, a file can be copied into a directory, and a directory keeps its modes and links. A link that leads out
    of it is skipped with a warning.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Put the site into the pod
  kubeapi.ops.compat_k8s_cp:
    namespace: shop
    pod: web-0
    local_path: site/
    remote_path: /srv/www
"""

RETURN = r"""
result:
  description: A sentence that says what was copied where.
  returned: success
  type: str
"""

from ..module_utils._features.compat.task.copies import copy, read_paths, report_copy
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: Options = {
    "namespace": {"type": "str", "required": True},
    "pod": {"type": "str", "required": True},
    "container": {"type": "str"},
    "state": {"type": "str", "default": "to_pod", "choices": ["to_pod", "from_pod"]},
    "local_path": {"type": "path"},
    "content": {"type": "str"},
    "remote_path": {"type": "path", "required": True},
    "no_preserve": {"type": "bool", "default": False},
    "copy_timeout": {"type": "int"},
}
RULES = {
    "mutually_exclusive": [("local_path", "content")],
    "required_one_of": [("local_path", "content")],
    "required_if": [("state", "from_pod", ["local_path"])],
}
MODULE = ModuleWithInputs(OPTIONS, read_paths, copy, RULES, report_copy, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
