# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action of the modules that stand in for those of kubernetes.core."""

from __future__ import annotations

import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from ...module_utils._features.compat.overlay.overlay import CORE, GROUPS, LATE_MEMBERS, VERSION, claimed_version
from ...module_utils._features.compat.task.failures import NO_KUBECONFIG, missing_file
from ...module_utils._task.arguments import UnsupportedOptions, argument_spec
from ...module_utils._task.task import Runnable
from ...plugin_utils._dispatch import Call, Dispatch
from ...plugin_utils._files import ControllerFiles
from ...plugin_utils._internals.tasks import defaults_of_groups

_OURS = "kubeapi.ops.compat_"


class ActionModule(Dispatch):
    """Runs the module inside Ansible's worker if the task is local, and otherwise ships it to the host."""

    def on_controller(self, call: Call) -> dict[str, Any]:
        """Before 6.6 a Job is ready once it exists. No result can serve both rules, so the version decides."""
        return {"waits_for_jobs": _version() >= [6, 6]} if call.params.get("wait") else {}

    def _result(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        """kubernetes.core's own action meets these mistakes first, and has other words for them."""
        result = super()._result(task_vars)
        said, kubeconfig = str(result.get("msg")), self._task.args.get("kubeconfig")
        is_local_path = kubeconfig and isinstance(kubeconfig, str) and self._connection.transport == "local"
        if is_local_path and said.endswith(NO_KUBECONFIG):
            result["msg"] = missing_file(kubeconfig, "files", ControllerFiles(self, task_vars, os.environ)).message
        elif result.get("failed") and kubeconfig and isinstance(kubeconfig, (int, float)):
            expected = f"a string or dict expected, but got {type(kubeconfig)} instead"
            result.update(msg=f"Error while reading kubeconfig parameter - {expected}", explanation=said)
        elif said == "parameters are mutually exclusive: template|src":
            result.update(msg=said.replace("template", "resource_definition"), explanation=said)
        return result

    def _arguments(self, module: Runnable[Any], task_vars: dict[str, Any], files: ControllerFiles) -> dict[str, Any]:
        self._task.args = {**self._group_defaults(module, task_vars), **self._task.args}
        return super()._arguments(module, task_vars, files)

    def _group_defaults(self, module: Runnable[Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        """What Ansible has not applied, because the overlay's group `k8s` lacks the module."""
        name = self._task.action.rpartition(".")[2].removeprefix("compat_")
        if name not in LATE_MEMBERS or not self._task.module_defaults:
            return {}
        layers = defaults_of_groups(self._task, [_OURS + member for member in GROUPS["k8s"]], _OURS + name)
        spec = argument_spec(module)
        known = {*spec, *(alias for option in spec.values() for alias in option.get("aliases", ()))}
        merged = {key: value for layer in layers for key, value in (self._templar.template(layer) or {}).items()}
        # Before ansible-core 2.19, `omit` is a text that stays in.
        return {key: value for key, value in merged.items() if key in known and value != task_vars.get("omit")}

    def _validate(self, module: Runnable[Any], arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return super()._validate(module, arguments)
        except UnsupportedOptions as error:
            error.message += f" kubeapi.ops runs this task, and knows the options of {CORE} up to {VERSION}."
            error.peer_message = f"Unsupported parameters for ({self._task.action}) module: {error.listing}"
            if self._task.action.endswith("k8s_taint"):  # The others have an action that looks for these two first.
                raise
            if arguments.get("template") and "template" not in module.options:
                error.peer_message = "'template' is only a supported parameter for the 'k8s' module."
            elif arguments.get("local_path") and "local_path" not in module.options:
                error.peer_message = "'local_path' is only supported parameter for 'k8s_cp' module."
            raise


def _version() -> list[int]:
    """Of the kubernetes.core that Ansible finds, which is most often an overlay."""
    try:
        version = claimed_version(Path(import_module(f"ansible_collections.{CORE}").__path__[0]))
    except ImportError:
        version = VERSION
    return [int(number) for number in re.findall(r"\d+", version)]
