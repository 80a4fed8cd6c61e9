# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for the lookup kubernetes.core.kustomize."""

from __future__ import annotations

DOCUMENTATION = r"""
name: compat_kustomize
short_description: Build a kustomization, with the options of the lookup kubernetes.core.kustomize
version_added: 1.1.0
description:
  - Runs C(kustomize build) on the controller, or C(kubectl kustomize) if only that is installed.
  - For new tasks, prefer the option O(kubeapi.ops.k8s_apply#module:kustomize) of M(kubeapi.ops.k8s_apply).
options:
  dir:
    description: The kustomization's folder or git URL.
    type: str
    default: .
  binary_path:
    description: The program to run, which must be called C(kustomize) or C(kubectl).
    type: str
  opt_dirs:
    description: Folders in which to look for the program before those of C(PATH).
    type: list
    elements: str
  enable_helm:
    description: Let the kustomization render Helm charts.
    type: bool
    default: false
  environment:
    description: More variables for the program, as a dict or as V(NAME=value) pairs with spaces between them.
    type: raw
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Write the production overlay
  kubeapi.ops.compat_k8s:
    definition: "{{ lookup('kubeapi.ops.compat_kustomize', dir=playbook_dir ~ '/overlays/production') }}"
"""

RETURN = r"""
_list:
  description: One text, with the objects as YAML documents.
  type: list
  elements: str
"""

import os
import shlex
import shutil
import subprocess
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._errors import InputError
from ..module_utils._formats.text import decode
from ..module_utils._formats.values import plain
from ..module_utils._task.arguments import validate_as_ansible
from ..module_utils._task.options import Options
from ..plugin_utils._inspection import only_in_a_run
from ..plugin_utils._plugin_client import ansible_errors

OPTIONS: Options = {
    "dir": {"type": "str", "default": "."},
    "binary_path": {"type": "str"},
    "opt_dirs": {"type": "list", "elements": "str"},
    "enable_helm": {"type": "bool", "default": False},
    "environment": {"type": "raw"},
}
_VERBS = {"kustomize": "build", "kubectl": "kustomize"}


class LookupModule(LookupBase):
    @only_in_a_run
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        with ansible_errors(kind=AnsibleLookupError):
            given = plain(kwargs, "the lookup's options")
            params = validate_as_ansible(
                OPTIONS, {name: given[name] for name in OPTIONS if given.get(name) is not None}
            )
            command = [*_program(params), params["dir"], *(["--enable-helm"] if params["enable_helm"] else [])]
            environ = {**os.environ, **_variables(params["environment"] or {})}
            try:
                done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environ, check=False)
            except (OSError, ValueError) as error:
                raise InputError(f"kustomize command failed. {command[0]} cannot be run: {error}.") from None
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()
                if not said:
                    raise InputError(f"kustomize command failed with unknown error. exit code: {done.returncode}")
                raise InputError(f"kustomize command failed. exit code: {done.returncode}, error: {said}")
            return [decode(done.stdout, params["dir"])]


def _program(params: dict[str, Any]) -> list[str]:
    path = os.pathsep.join([*(params["opt_dirs"] or ()), *os.get_exec_path()])
    program = params["binary_path"] or shutil.which("kustomize", path=path) or shutil.which("kubectl", path=path)
    if program is None:
        raise InputError("Failed to find required executable 'kubectl' and 'kustomize' in paths")
    verb = _VERBS.get(os.path.basename(program))
    if verb is None:
        raise InputError(f"unexpected tool provided as parameter {program}, expected one of kustomize, kubectl.")
    return [program, verb]


def _variables(given: Any) -> dict[str, str]:
    try:
        pairs = dict(pair.split("=", 1) for pair in shlex.split(given)) if isinstance(given, str) else dict(given)
    except (ValueError, TypeError):
        raise InputError(
            "environment should be dict or string in the format key=value, multiple pairs separated by space"
        ) from None
    return {name: str(value) for name, value in pairs.items()}
