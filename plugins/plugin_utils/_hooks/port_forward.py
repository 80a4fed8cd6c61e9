# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The hook of k8s_port_forward."""

from __future__ import annotations

from typing import Any

from .._dispatch import Call, Dispatch
from .._internals.run import run_id
from .stand_in import pid_on_host


class PortForwardHook(Dispatch):
    def on_controller(self, call: Call) -> dict[str, Any]:
        """A forward belongs to the run, and ends when the process `pid` on its host does."""
        is_started = call.params["state"] == "started" and not self._task.check_mode
        return {"run": run_id(), "pid": pid_on_host(self, call.task_vars) if is_started else None}
