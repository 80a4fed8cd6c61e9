#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Copy files to or from a container."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cp
short_description: Copy files to or from a container
version_added: 1.0.0
description:
  - Copies a file or a directory, with its modes and links. Only what differs is sent, and nothing is deleted.
  - Files are put in place after all of them have arrived, so a copy that is cut leaves no half file.
  - A file goes to the path given, or into it if that is a directory or ends with a slash.
  - A directory's contents go into the path given. If only the destination ends with a slash, the directory itself does.
options:
  pod:
    description: The name of the pod. One of this, O(label_selector) and O(workload) is required.
    type: str
  state:
    description: Which way to copy.
    type: str
    choices: [to_pod, from_pod]
    default: to_pod
  local_path:
    description:
      - The path on the host that runs the module, which for a local task is the controller.
      - There, a source is found as M(ansible.builtin.copy) finds its C(src), and a relative destination is beside the playbook.
    type: str
  content:
    description: Text to write to O(remote_path), in place of O(local_path).
    type: str
  remote_path:
    description: The path in the container. Missing parent directories are made, at either end.
    type: str
    required: true
  mode:
    description:
      - The mode of every file that is copied, in octal and in quotes, such as V("0600").
      - By default a file has the mode of its source. With O(content), it keeps the one it has, or gets V("0644").
    type: raw
  decrypt:
    description:
      - Decrypt vaulted files on their way to the pod. Only a local task can, so on another host they are an error.
      - With V(false) they are copied as they are.
    type: bool
    default: true
attributes:
  check_mode:
    details: It compares by running commands in the container that only read.
  diff_mode:
    support: partial
    details: It lists paths, and shows no contents.
requirements:
  - websocket-client
notes:
  - The container needs C(sh) and the usual file tools, with C(tar) to copy to it and C(find) to copy a directory
    from it. Busybox has them all.
  - From a pod, setuid and setgid bits are dropped, and links that lead out of the directory are skipped with a warning.
  - A file that is replaced keeps its owner, where the user who copies may set it. A file that is itself a mount cannot
    be replaced.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._pod, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Publish the site
  kubeapi.ops.k8s_cp:
    namespace: shop
    pod: web-0
    local_path: site
    remote_path: /srv/www

- name: Write a password file
  kubeapi.ops.k8s_cp:
    namespace: shop
    workload: statefulset/db
    content: "{{ vault_pgpass }}"
    remote_path: /tmp/pgpass
    mode: "0600"

- name: Fetch a dump
  kubeapi.ops.k8s_cp:
    namespace: shop
    pod: db-0
    state: from_pod
    remote_path: /tmp/shop.dump
    local_path: backups/
"""

RETURN = r"""
paths:
  description: The paths at the destination that were made or changed, or in check mode would be.
  returned: when a running container was found
  type: list
  elements: str
pod:
  description: The name of the pod.
  returned: when a running container was found
  type: str
container:
  description: The name of the container.
  returned: when a running container was found
  type: str
"""

import base64
import os

from ..module_utils._errors import InputError
from ..module_utils._features.pods.container import command_run
from ..module_utils._features.pods.copying.copy import Copy
from ..module_utils._features.pods.task import (
    CHOICE,
    CopyInputs,
    choice_rules,
    chosen_container,
    need_pod,
    predict_container,
    read_copy,
)
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task
from ..module_utils._verbs.change import Action

OPTIONS: Options = {
    **CHOICE,
    "pod": {"type": "str"},
    "state": {"type": "str", "choices": ["to_pod", "from_pod"], "default": "to_pod"},
    "local_path": {"type": "str"},
    "content": {"type": "str"},
    "remote_path": {"type": "str", "required": True},
    "mode": {"type": "raw"},
    "decrypt": {"type": "bool", "default": True},
}
RULES = choice_rules("pod", ("local_path", "content"))


def run(task: Task, inputs: CopyInputs) -> None:
    params = task.params
    need_pod(task, "exec")
    copy = Copy(chosen_container(task), params["remote_path"], inputs["mode"], task.check_mode)
    local_path = _local_path(task, inputs)
    try:
        if params["content"] is not None:
            copy.content_to_pod(params["content"].encode())
        elif params["state"] == "to_pod":
            decrypted = {key: base64.b64decode(text) for key, text in inputs["decrypted"].items()}
            copy.to_pod(local_path, decrypted if params["decrypt"] else None)
        else:
            copy.from_pod(local_path)
    finally:
        _report(task, copy.paths)


def check_mode_result(task: Task, inputs: CopyInputs) -> None:
    params, local_path = task.params, _local_path(task, inputs)
    to_pod = params["state"] == "to_pod"
    if to_pod and params["content"] is None and not os.path.exists(local_path):
        raise InputError(f"local_path: there is no file or directory {local_path!r}.")
    predict_container(task, params["pod"])
    _report(task, [params["remote_path"] if to_pod else local_path])


def _local_path(task: Task, inputs: CopyInputs) -> str:
    return os.path.join(task.base_dir, os.path.expanduser(inputs["local_path"] or ""))


def _report(task: Task, paths: list[str]) -> None:
    task.result.update(changed=bool(paths), paths=paths)
    if task.params["state"] == "to_pod":  # A pod that an earlier task replaces will need the copy too.
        action = Action.CONFIGURED if paths else Action.SKIPPED
        task.changes.runs.append(
            command_run(task.namespace, task.result["pod"], dry_run=task.check_mode, action=action)
        )
    if task.diff_mode and paths:
        task.result["diff"] = {"prepared": "".join(f"copy to {path!r}\n" for path in paths)}


MODULE = ModuleWithInputs(OPTIONS, read_copy, run, RULES, check_mode_result)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
