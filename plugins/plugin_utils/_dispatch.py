# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Chooses between running a module here and shipping it, and gives both ways the same arguments."""

from __future__ import annotations

import json
import os
import sys
import time
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any, Callable

from ansible import constants
from ansible.plugins.action import ActionBase

from ..module_utils._client.net.libraries import MISSING
from ..module_utils._client.settings.environment import SECRET_VARIABLES
from ..module_utils._errors import KubeError
from ..module_utils._formats.values import plain
from ..module_utils._system.orphans import end_once
from ..module_utils._system.processes import is_running
from ..module_utils._task.arguments import (
    aliases_first,
    argument_spec,
    canonical,
    refuse_null_selectors,
    validate,
    without_fields,
)
from ..module_utils._task.execute import execute, failure
from ..module_utils._task.shipped import FROM_CONTROLLER, for_shipping
from ..module_utils._task.task import Runnable, Task
from ..module_utils._waiting.progress import NONE
from ._connection_options import connection_variable, over_variable, with_files
from ._display import host_among_several, progress_level, show_progress
from ._files import ControllerFiles
from ._internals.hidden_diffs import show_hidden_diff
from ._internals.mitogen import ship_as_a_program
from ._internals.run import run_pid
from ._internals.tasks import put_off_alarm
from ._plans.orders import Orders

_SECONDS_TO_REPORT = 5


@dataclass(frozen=True)
class Call:
    """A module that is about to run, as its hook sees it."""

    task_vars: dict[str, Any]
    params: dict[str, Any]
    files: ControllerFiles
    inputs: Any
    # Runs the module once beforehand, never async, with this as its `from_hook`.
    probe: Callable[[dict[str, Any]], dict[str, Any]]


class Dispatch(ActionBase):
    _supports_check_mode = True
    _supports_async = True

    def on_controller(self, call: Call) -> dict[str, Any]:
        """A module's hook: see `_hooks/`. It gives the task's `from_hook`, or refuses the task with a KubeError."""
        return {}

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        super().run(tmp, task_vars)
        result = self._result(task_vars)
        if result.get("diff") and not self._has_no_log:
            show_hidden_diff(self._task, self._templar, task_vars, result)
        return result

    @property
    def _has_no_log(self) -> bool:
        return bool(self._task.no_log or self._play_context.no_log)

    def _result(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        check_run, module = _end_with_run(os.getpid()), self._module()
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        environment = {str(name): str(value) for name, value in environment.items()}
        files = ControllerFiles(self, task_vars, {**os.environ, **environment})
        try:
            orders = Orders(self._task, task_vars, self._templar)
            runs_here = self._runs_here(task_vars)
            plan = orders.for_module(is_shipped=not runs_here)
        except KubeError as error:
            return {**module.always, **failure(error)}
        try:
            arguments = self._arguments(module, task_vars, files)
            # Checked here for both ways: Ansible's own complaints on a host would quote the values.
            params = self._validate(module, arguments)
            level = progress_level(task_vars, self._templar)
            inputs = None if params.get("remote_src") else module.read(params, files)
        except KubeError as error:
            return orders.take_answer({**module.always, **failure(error)})
        timeout = self._take_over_timeout()

        def run(from_hook: dict[str, Any], plan: dict[str, Any], may_be_async: bool = False) -> dict[str, Any]:
            settings: dict[str, Any] = {
                "max_diff_size": int(constants.MAX_FILE_SIZE_FOR_DIFF),
                "timeout": timeout and [timeout[0], timeout[1] - time.monotonic()],
                "from_hook": from_hook,
                "host": host_among_several(task_vars),
            }
            if runs_here:
                modes = bool(self._task.check_mode), bool(self._task.diff)
                task = Task(dict(params), files.environ, files.base_dir, *modes, **settings)
                task.display = (lambda lines: None) if self._has_no_log else partial(show_progress, task.host)
                task.progress_level = NONE if self._has_no_log else level
                task.check_run, task.plan = check_run, plan
                result = execute(module, task, inputs)
                if self._task.loop is None:  # The next task may ask the broker for a connection before we have ended.
                    task.hang_up()
                return result
            tokens = {name: environment[name] for name in SECRET_VARIABLES if name in environment}
            extras = {"inputs": inputs, "environ": tokens, **settings}
            if plan:
                extras["plan"] = json.dumps(plan)
            if timeout and self._connection.transport == "local":  # Another host's clock may be wrong.
                extras["sent_at"] = time.time()
            return self._ship({**for_shipping(arguments), FROM_CONTROLLER: extras}, task_vars, may_be_async)

        try:
            from_hook = self.on_controller(Call(task_vars, params, files, inputs, lambda told: run(told, {})))
        except KubeError as error:
            return orders.take_answer({**module.always, **failure(error)})
        result = run(from_hook, plan, may_be_async=not orders.needs_a_trial)
        result = orders.take_answer(result, is_dry_run=bool(params.get("dry_run")))
        return run(from_hook, {**plan, "is_async": True}, may_be_async=True) if orders.needs_a_trial else result

    def _take_over_timeout(self) -> tuple[int, float] | None:
        """Ansible's alarm would discard what the task has done. So it is put off, and the module keeps the time.

        Gives the timeout and its end.
        """
        # With async it covers only the start.
        if not self._task.timeout or self._task.async_val or not (left := put_off_alarm(_SECONDS_TO_REPORT)):
            return None
        return int(self._task.timeout), time.monotonic() + left

    def _compute_environment_string(self, raw_environment_out: dict[str, Any] | None = None) -> str:
        """Ansible puts the environment on a command line, which -vvv and `ps` show. So tokens travel as arguments."""
        environment = {} if raw_environment_out is None else raw_environment_out
        super()._compute_environment_string(environment)
        shown = {name: value for name, value in environment.items() if name not in SECRET_VARIABLES}
        return str(self._connection._shell.env_prefix(**shown))

    def _module(self) -> Runnable[Any]:
        loader = self._shared_loader_obj.module_loader
        found = loader.find_plugin_with_context(self._task.action, collection_list=self._task.collections)
        collection, dummy, name = found.resolved_fqcn.rpartition(".")  # It may be one that `k8s_generate` wrote.
        module: Runnable[Any] = import_module(f"ansible_collections.{collection}.plugins.modules.{name}").MODULE
        return module

    def _arguments(self, module: Runnable[Any], task_vars: dict[str, Any], files: ControllerFiles) -> dict[str, Any]:
        given = {str(name): plain(value, str(name)) for name, value in self._task.args.items()}
        spec = argument_spec(module)
        if module.dialect:
            arguments = aliases_first(spec, given)
        else:
            refuse_null_selectors(without_fields(spec, given))
            variable = connection_variable(task_vars, self._templar)
            arguments = over_variable(canonical(spec, given), variable)
        return with_files(arguments, files, is_local=self._connection.transport == "local")

    def _validate(self, module: Runnable[Any], arguments: dict[str, Any]) -> dict[str, Any]:
        return validate(module, arguments)

    def _runs_here(self, task_vars: dict[str, Any]) -> bool:
        if self._connection.transport != "local" or self._connection.become or self._task.async_val:
            return False
        if self._task.delegate_to:
            task_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, {})
        setting = constants.config.get_config_value("INTERPRETER_PYTHON", variables=task_vars)
        interpreter = str(self._templar.template(setting))
        if interpreter.startswith("auto"):
            return not MISSING  # The Python that Ansible discovers may have what this one lacks.
        return _is_this_python(interpreter)

    def _ship(self, arguments: dict[str, Any], task_vars: dict[str, Any], may_be_async: bool) -> dict[str, Any]:
        ship_as_a_program(self)
        wrap_async = may_be_async and bool(self._task.async_val) and not self._connection.has_native_async
        result: dict[str, Any] = self._execute_module(module_args=arguments, task_vars=task_vars, wrap_async=wrap_async)
        if not wrap_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        result.pop("invocation", None)
        return result


@cache
def _end_with_run(worker: int) -> Callable[[], None]:
    """Once for each worker, which its loop items share. The watch goes on while the worker hands in its result."""
    ansible = run_pid()
    return end_once(lambda: not is_running(ansible))


def _is_this_python(interpreter: str) -> bool:
    """Virtual environments link to one program, so the folder must be the same too."""
    same_folder = os.path.realpath(os.path.dirname(interpreter)) == os.path.realpath(os.path.dirname(sys.executable))
    return same_folder and os.path.realpath(interpreter) == os.path.realpath(sys.executable)
