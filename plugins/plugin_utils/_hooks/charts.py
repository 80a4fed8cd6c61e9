# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The hook of the modules that fetch charts."""

from __future__ import annotations

from typing import Any

from ansible import constants

from ...module_utils._system.run_folder import SharedRun
from .._dispatch import Call, Dispatch
from .._internals.run import run_id
from .stand_in import pid_on_host


class ChartHook(Dispatch):
    def on_controller(self, call: Call) -> dict[str, Any]:
        """The tasks of a run share the indexes of repositories, except an async one, which may outlast the run."""
        if not call.inputs or not call.inputs["reads_indexes"] or self._task.async_val:
            return {}
        return SharedRun(run_id(), str(constants.DEFAULT_LOCAL_TMP), pid_on_host(self, call.task_vars))._asdict()
