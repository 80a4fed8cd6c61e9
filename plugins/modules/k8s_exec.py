#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Run a command in a container."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_exec
short_description: Run a command in a container
version_added: 1.0.0
description:
  - Runs a command in a running container, and fails if its exit code is not 0.
  - The command is never started twice. If the stream drops, the task fails.
options:
  pod:
    description: The name of the pod. One of this, O(label_selector) and O(workload) is required.
    type: str
  command:
    description:
      - The program and its arguments, as a list. No shell interprets them.
      - A string is split into words at spaces, with quotes as in a shell.
    type: raw
    required: true
  shell:
    description: Give O(command), which must then be a string, to C(sh -c).
    type: bool
    default: false
  stdin:
    description:
      - The command's input. It is sent as it is, with no newline added.
      - Where the server or a gateway lacks the stream protocol C(v5.channel.k8s.io), this needs C(sh) and C(head) in
        the container.
    type: str
  timeout:
    description:
      - Fail after this many seconds. By default there is no limit.
      - Kubernetes has no way to stop the command, so it may go on.
      - It also takes a time such as V(10m).
    type: float
attributes:
  check_mode:
    support: partial
    details: The command does not run. The task is skipped, or from ansible-core 2.23 reported as unchanged.
  diff_mode:
    support: none
requirements:
  - websocket-client
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._pod, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Clear the cache in one pod of the Deployment web
  kubeapi.ops.k8s_exec:
    namespace: shop
    workload: deployment/web
    command: [rm, -rf, /tmp/cache]

- name: Load a schema
  kubeapi.ops.k8s_exec:
    namespace: shop
    pod: db-0
    container: postgres
    command: psql --single-transaction shop
    stdin: "{{ lookup('ansible.builtin.file', 'schema.sql') }}"
    timeout: 300

- name: Count the uploads
  kubeapi.ops.k8s_exec:
    namespace: shop
    label_selector: app=web
    command: ls /srv/uploads | wc -l
    shell: true
  register: uploads
  changed_when: false
"""

RETURN = r"""
rc:
  description: The exit code, or -1 if the command did not start or its end was not seen.
  returned: always
  type: int
stdout:
  description: The output, without line breaks at its end. Bytes that are not UTF-8 are replaced.
  returned: always
  type: str
stdout_lines:
  description: The lines of RV(stdout).
  returned: always
  type: list
  elements: str
stderr:
  description: The error output, in the same form as RV(stdout).
  returned: always
  type: str
stderr_lines:
  description: The lines of RV(stderr).
  returned: always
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

from ansible.module_utils.ansible_release import __version__ as ansible_version
from ansible.module_utils.compat.version import LooseVersion

from ..module_utils._errors import KubeError
from ..module_utils._features.pods.command import Command, Input, Interrupted
from ..module_utils._features.pods.container import command_run
from ..module_utils._features.pods.task import CHOICE, choice_rules, chosen_container, need_pod, read_command
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task
from ..module_utils._verbs.change import Action
from ..module_utils._waiting.timeout import WaitTimeout

OPTIONS: Options = {
    **CHOICE,
    "pod": {"type": "str"},
    "command": {"type": "raw", "required": True},
    "shell": {"type": "bool", "default": False},
    "stdin": {"type": "str"},
    "timeout": {"type": "float"},
}
RULES = choice_rules("pod")


def run(task: Task, argv: list[str]) -> None:
    task.result.update(rc=0, **_output("stdout", b""), **_output("stderr", b""))
    if task.check_mode:
        task.result["msg"] = "The command would have run, but for check mode."
        need_pod(task, "exec")
        where = task.namespace if task.is_planning else task.params["namespace"], task.params["pod"] or ""
        task.changes.runs.append(command_run(*where, dry_run=True, action=Action.SKIPPED))
        if LooseVersion(ansible_version) < LooseVersion("2.23"):  # That release deprecates the key.
            task.result["skipped"] = True
        return
    task.result["rc"] = -1
    timeout = WaitTimeout(task.params["timeout"] or 0, "timeout")
    with timeout.deadline():
        container = chosen_container(task)
    stdin = Input.of((task.params["stdin"] or "").encode())
    command = Command(container, argv, f"run {argv[0]!r} in {container}", stdin, task.params["timeout"])
    started = command_run(container.namespace, container.pod, dry_run=False)
    try:
        with timeout.deadline():
            code = command.run()
    except Interrupted:
        task.changes.runs.append(started)
        raise
    finally:
        task.result.update(**_output("stdout", command.stdout), **_output("stderr", command.stderr))
    task.changes.runs.append(started)
    task.result["rc"] = code
    if code:
        raise KubeError(f"{argv[0]!r} ended with exit code {code} in {container}.")


def _output(name: str, data: bytes | bytearray) -> dict[str, object]:
    text = data.decode(errors="replace").rstrip("\r\n")
    return {name: text, f"{name}_lines": text.splitlines()}


MODULE = ModuleWithInputs(OPTIONS, read_command, run, RULES)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
