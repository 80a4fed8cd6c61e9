# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A task's part in a plan: it is held to one, or tells the controller what it does."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .._client.net.client import Client
from .._errors import KubeError
from .._objects.resource import ObjectKey
from .._plans.cluster import address_of, identify
from .._plans.deleted import PlanningGate, deleted_by
from .._plans.guard import PlanGuard
from .._plans.recorder import Recorder
from .._plans.rights import Rights
from .._plans.values import padded
from .task import FOR_CONTROLLER, Task

# The record of a Helm release is longer.
_LONGEST_SECRET = 4096
_WAITING = ("wait", "rollback_on_failure")


class Planning:
    """The controller's orders are in `task.plan`, and `plugin_utils/_plans/orders.py` describes them."""

    def __init__(self, task: Task) -> None:
        self._task, self._rights = task, Rights()
        self._guard = PlanGuard(task.plan, is_read_only=task.check_mode) if "plan" in task.plan else None
        task.on_connect.append(self._prepare)

    def finish(self) -> None:
        task, report = self._task, {}
        if self._guard and task.is_connected:
            self._blame_the_plan(self._guard)
            report["verified"] = self._guard.cluster
        if task.plan.get("records") and task.is_connected:
            report.update(self._record())
        if not task.plan.get("is_async"):
            task.result[FOR_CONTROLLER] = json.dumps(report)

    def _prepare(self, client: Client) -> None:
        client.gate = self._guard or client.gate
        if self._task.plan.get("records") == "plan":
            client.need = self._rights.need
        if self._task.is_planning:
            here = list(address_of(client))
            if deleted := [ObjectKey(*key) for where, key in self._task.plan["deleted"] if where == here]:
                client.gate = PlanningGate(deleted)

    def _blame_the_plan(self, guard: PlanGuard) -> None:
        """An edit that makes the plan stale may fail a task before its first write, as by deleting its object."""
        task = self._task
        if task.result.get("failed") and task.result.get("reason") in ("NotFound", "Not Found", "AlreadyExists"):
            with suppress(KubeError):
                guard.verify(task.client)
        if guard.refusal:
            task.result.update(guard.refusal.fields, failed=True)
            if guard.refusal.message not in task.result.get("msg", ""):
                task.result["msg"] = guard.refusal.message

    def _record(self) -> dict[str, Any]:
        task, client, is_whole = self._task, self._task.client, self._task.plan["records"] == "plan"
        parts = [("", task), *task.parts]
        entries = [
            replace(one, stack_entry=name)
            for name, part in parts
            for one in Recorder(client, part.changes, is_whole, bool(task.plan.get("no_log"))).entries()
        ]
        cluster = address_of(client)
        if is_whole:
            for part in (part for name, part in parts):
                self._rights.complete(part.changes, waits=part.waits or any(map(part.params.get, _WAITING)))
            if entries or not task.result.get("failed"):  # Else the server may be away.
                with suppress(KubeError):
                    cluster = identify(client)
        # Another task may put one of them into an object that is no Secret.
        values = [value for value in client.secrets.values() if is_whole and len(value) <= _LONGEST_SECRET]
        return {
            "cluster": cluster,
            "secrets": padded(json.dumps(values).encode(), task.plan["key"]).hex(),
            "entries": [one.as_json() for one in entries],
            "deleted": [(address_of(client), key) for name, part in parts for key in deleted_by(part.changes)],
            "rights": list(self._rights),
            "refused": [
                (one.request.subject, one.error.fields.get("reason"))
                for name, part in parts
                for one in part.changes
                if one.error
            ]
            + [(f"entry {name}", part.result.get("reason")) for name, part in task.parts if part.result.get("failed")],
        }
