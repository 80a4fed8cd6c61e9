# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of k8s_apply into a batch, and the batch into its result."""

from __future__ import annotations

from dataclasses import asdict, replace

from ...._client.net.client import Client
from ...._errors import InputError
from ...._task import options
from ...._task.task import Task
from ...._waiting.conditions import ReadyWhen
from ..applyset import intent_of
from ..batch import Batch
from ..objects import ManifestObject, manifest_objects
from ..settings import ALONE, Neighbours, Settings
from .options import default_namespace, read_ignored, read_take_over
from .report import report_objects, warn_about_idle_options, warn_about_idle_paths
from .sources import FOLDERS, SOURCES, Sources, documents_of

OPTIONS: options.Options = {
    **SOURCES,
    **FOLDERS,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "field_manager": {"type": "str", "default": "kubeapi.ops"},
    "force_conflicts": {"type": "bool", "default": False},
    "take_over": {"type": "raw", "default": False},
    "ignore_fields": {"type": "list", "elements": "raw"},
    "recreate": {"type": "bool", "default": False},
    "recreate_kinds": {"type": "list", "elements": "str"},
    "create_namespace": {"type": "bool", "default": False},
    "override_namespace": {"type": "bool", "default": False},
    "return_objects": {"type": "bool", "default": False},
    "prune": {"type": "str"},
    "allow_data_loss": {"type": "bool", "default": False},
    "preflight": {"type": "bool", "default": True},
    "rollback_on_failure": {"type": "bool", "default": False},
    "ready_when": {"type": "dict"},
    **options.NAMESPACE,
    **options.WAIT,
    **options.LIVE_WAIT,
    **options.CONVERT,
    **options.query_options("dryRun"),
}
_BY_NAME = "it takes whole manifests, so put that in definition, or use kubeapi.ops.k8s_request to name an object"
INSTEAD = dict.fromkeys(("kind", "name", "api_version", "label_selector"), _BY_NAME)
_AS_THEY_ARE = (
    "convert",
    "create_namespace",
    "field_manager",
    "force_conflicts",
    "override_namespace",
    "preflight",
    "prune",
    "recreate",
    "recreate_kinds",
    "rollback_on_failure",
    "wait_timeout",
)


class ApplyTask:
    """Making it checks the options and parses the input."""

    def __init__(self, task: Task, sources: Sources) -> None:
        params, absent = task.params, task.params["state"] == "absent"
        if params["override_namespace"] and not params["namespace"]:
            raise InputError("override_namespace needs namespace, which says where the objects go.")
        self._task, self._documents = task, documents_of(sources, params["definition"])
        if not self._documents and not params["prune"]:
            task.warn("The input holds no object.")
        # Input that merely came out empty does not give the task all that the set holds.
        is_given_the_set = absent and params["definition"] in ([], "[]") and not sources
        self._settings = Settings(
            allow_data_loss=params["allow_data_loss"] or is_given_the_set,
            namespace=default_namespace(task),
            absent=absent,
            is_planning=task.is_planning,
            wait=params["wait"] or (params["rollback_on_failure"] and not absent),
            dry_run=task.check_mode or bool(params["dry_run"]),
            take_over=read_take_over(params["take_over"]),
            ignored=read_ignored(params["ignore_fields"]),
            ready_when=ReadyWhen(params["ready_when"]),
            **{name: params[name] for name in _AS_THEY_ARE},
        )

    def preview(self) -> list[ManifestObject]:
        """Its objects, before the CRDs of other tasks are there. What is learnt of the server now is not kept."""
        client = self._task.client.quietly()
        client.documents = {}
        return self._members(client, replace(self._settings, dry_run=True))

    def run(self, neighbours: Neighbours = ALONE) -> None:
        task, settings = self._task, replace(self._settings, neighbours=neighbours)
        members = self._members(task.client, settings)
        if task.from_hook.get("only_intent"):
            task.warnings.clear()  # The real run gives them.
            task.result["intent"] = asdict(intent_of(task.client, members, settings))
            return
        batch = Batch(task.client, members, settings, task.changes, task.wait_options)
        warn_about_idle_options(task, settings, [member.request for member in members], batch.has_waves)
        task.waits = batch.has_waves
        try:
            batch.run()
        finally:
            report_objects(task, batch.undo.left)
        if not settings.absent:
            warn_about_idle_paths(task, settings.ignored)

    def _members(self, client: Client, settings: Settings) -> list[ManifestObject]:
        members = manifest_objects(client, self._documents, settings.for_requests)
        if settings.prune and not settings.absent and all(member.is_other_hook for member in members):
            raise InputError(
                f"The input holds no object{' but Helm hooks that are skipped' if members else ''}, "
                "so prune would delete the whole set; use state: absent for that."
            )
        return members
