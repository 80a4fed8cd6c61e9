# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Begins a new epoch around each task that may change the controller. Ansible forks a worker for every task."""

from __future__ import annotations

import multiprocessing
import resource
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import util
from typing import Any

from ...module_utils._system.epoch import begin_epoch
from .module_files import is_ours

_BUILT_IN = ("", "ansible.builtin", "ansible.legacy")
_WITHOUT_MODULE = (
    *("add_host", "assert", "debug", "fail", "group_by", "set_fact", "set_stats", "validate_argument_spec"),
    *("include_role", "include_tasks", "include_vars"),
)
_POD_CONNECTIONS = ("kubeapi.ops.pod", "kubeapi.ops.compat_kubectl", "kubernetes.core.kubectl")
# These act on the controller, whatever the connection.
_ON_THE_CONTROLLER = ("fetch", "pause", "synchronize")


class _Worker:
    """Its task and variables are not public. A process that shows none counts as one that may change anything."""

    has_connected = False
    # The loop item for which a plugin last connected.
    item: Any = None

    def begin(self) -> None:
        self.has_connected, self.item = False, None
        if is_ours(_action()):
            return
        if not _is_harmless():
            begin_epoch()
        util.Finalize(None, self._end, exitpriority=100)

    def _end(self) -> None:
        """Under the strategy `free`, other hosts' tasks have run meanwhile. And the lookup `pipe` runs in any task."""
        has_run_a_program = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > 0
        if not _is_harmless() or (_runs_no_module() and has_run_a_program and not self.has_connected):
            begin_epoch()


def before_connecting() -> None:
    """For a plugin, which runs in the worker of any task, and there perhaps after a loop item has done its work."""
    variables = _variables()
    item = variables.get(variables.get("ansible_loop_var", ""))
    if _WORKER.has_connected and item is not _WORKER.item and not is_ours(_action()) and not _is_harmless():
        begin_epoch()
    _WORKER.has_connected, _WORKER.item = True, item


def connection_variables() -> Mapping[str, Any]:
    """Those of the host that this worker's task runs on."""
    variables = _variables()
    if delegated := variables.get("ansible_delegated_vars"):
        # The task in the worker may still have the template of delegate_to. Ansible keeps only the current delegate.
        variables = next(iter(delegated.values()))
    return variables


def _variables() -> Mapping[str, Any]:
    # Newer releases of ansible-core put a loop's item and the delegate's variables into a copy.
    with suppress(ImportError, AttributeError):
        from ansible._internal._task import TaskContext

        copied: Mapping[str, Any] = TaskContext.current(optional=True).task_vars
        return copied
    return getattr(multiprocessing.current_process(), "_task_vars", {})


def _task() -> Any:
    return getattr(multiprocessing.current_process(), "_task", None)


def _action() -> str:
    """Empty for a template, which Ansible would not resolve without a warning."""
    task = _task()
    return str(task.resolved_action or task.action) if task and "{" not in task.action else ""


def _runs_no_module() -> bool:
    collection, dummy, name = _action().rpartition(".")
    return collection in _BUILT_IN and name in _WITHOUT_MODULE


def _is_harmless() -> bool:
    if _runs_no_module():
        return True
    task = _task()
    if not task or task.delegate_to or _action().rpartition(".")[2] in _ON_THE_CONTROLLER:
        return False
    return _variables().get("ansible_connection", task.connection) in _POD_CONNECTIONS


_WORKER = _Worker()
util.register_after_fork(_WORKER, _Worker.begin)
