#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_exec."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_exec
short_description: Stand in for kubernetes.core.k8s_exec
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_exec) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_exec).
  - It always reports a change, and fails if the exit code is not 0.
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
    description: The container. Defaults to the pod's first.
    type: str
  command:
    description: The program and its arguments. They are split as a shell would split them, but no shell runs.
    type: str
    required: true
attributes:
  check_mode:
    support: partial
    details: The command is not run. The result has a change, no output and the exit code 0.
  diff_mode:
    support: none
notes:
  - Unlike C(kubernetes.core), it runs nothing in check mode, and gives an exit code of 0 and no output. A failure names
    a program that is missing.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._attributes.writes
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Reload the settings
  kubeapi.ops.compat_k8s_exec:
    namespace: shop
    pod: web-0
    command: nginx -s reload
"""

RETURN = r"""
rc:
  description: The exit code.
  returned: when the command ended
  type: int
return_code:
  description: The same as RV(rc).
  returned: when the command ended
  type: int
stdout:
  description: The output, with its last line break.
  returned: when the command ended
  type: str
stdout_lines:
  description: The lines of the output.
  returned: when the command ended
  type: list
stderr:
  description: The error output.
  returned: when the command ended
  type: str
stderr_lines:
  description: The lines of the error output.
  returned: when the command ended
  type: list
"""

import shlex
from contextlib import suppress

from ..module_utils._client.api.container import Container
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._client.net.api_errors import Forbidden
from ..module_utils._errors import InputError, KubeError
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.failures import HANDSHAKE, failing
from ..module_utils._features.pods.command import Command, Interrupted
from ..module_utils._features.pods.container import command_run
from ..module_utils._features.pods.task import need_pod
from ..module_utils._objects.kinds import PODS
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {
    "namespace": {"type": "str", "required": True},
    "pod": {"type": "str", "required": True},
    "container": {"type": "str"},
    "command": {"type": "str", "required": True},
}


def run(task: Task) -> None:
    with failing(f"Failed to execute on pod {task.params['pod']} due to ", task, HANDSHAKE):
        argv = _words(task.params["command"])
        if task.check_mode:
            need_pod(task, "exec")
            task.warn("The command was not run, because of check mode. Set check_mode to false on the task to run it.")
            _report(task, 0, b"", b"")
            return
        container = _container(task)
        command = Command(container, argv, f"run {argv[0]!r} in {container}")
        try:
            code = command.run()
        except Interrupted:
            _note_run(task)
            raise
    _report(task, code, bytes(command.stdout), bytes(command.stderr))
    if code:
        raise KubeError(f"{argv[0]!r} ended with exit code {code} in {container}.")


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(str(error)) from None
    if not words:
        raise InputError("command must name a program.")
    return words


def _container(task: Task) -> Container:
    namespace, pod, name = (task.params[option] for option in ("namespace", "pod", "container"))
    if not name:
        with suppress(Forbidden):  # The server itself chooses a pod's only container.
            name = Endpoint(task.client, PODS, namespace).get(pod)["spec"]["containers"][0]["name"]
    return Container(task.client, namespace, pod, name or "")


def _note_run(task: Task) -> None:
    task.changes.runs.append(command_run(task.params["namespace"], task.params["pod"], dry_run=task.check_mode))


def _report(task: Task, code: int, stdout: bytes, stderr: bytes) -> None:
    _note_run(task)
    task.result.update(rc=code, return_code=code)
    for name, data in (("stdout", stdout), ("stderr", stderr)):
        text = data.decode(errors="replace")
        task.result.update({name: text, f"{name}_lines": text.splitlines()})


MODULE = Module(OPTIONS, run, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
