# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that all tasks which change a release share, and the run of such a task."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Callable

from ...._errors import KubeError
from ...._task import options
from ...._task.task import Task
from ...._waiting.conditions import ReadyWhen
from ..actions.planning import note_rights
from ..cli.program import Helm
from ..context import ReleaseContext
from ..settings import ReleaseSettings
from ..storage.records import checked_name
from .report import report_release, warn_about_driver

NAME: options.Options = {"name": {"type": "str", "required": True, "aliases": ["release_name"]}}
NAMESPACE: options.Options = {"namespace": {"type": "str", "aliases": ["release_namespace"]}}
BINARY: options.Options = {"helm_binary": {"type": "str", "default": "helm", "aliases": ["binary_path"]}}
OPERATION: options.Options = {
    **NAME,
    **NAMESPACE,
    **BINARY,
    **options.WAIT,
    **options.LIVE_WAIT,
    "wait_timeout": {"type": "int", "default": 300},
    "ready_when": {"type": "dict"},
    "recover_after": {"type": "int", "default": 900},
    "disable_hooks": {"type": "bool", "default": False, "aliases": ["disable_hook"]},
    "allow_data_loss": {"type": "bool", "default": False},
    "history_max": {"type": "int"},
    "return_objects": {"type": "bool", "default": False},
}
ALWAYS: dict[str, Any] = {"objects": [], "hooks": []}

_AS_THEY_ARE = ("allow_data_loss", "disable_hooks", "history_max", "recover_after", "wait", "wait_timeout")


def helm_for(task: Task) -> Helm:
    return Helm(task.params["helm_binary"], task.environ, task.base_dir)


def on_release(
    task: Task, helm: Helm, namespace: str, step: Callable[[ReleaseContext], None], **own: Any
) -> ReleaseContext:
    """What was done joins the result, also after a failure."""
    params = task.params
    common = {name: params[name] for name in _AS_THEY_ARE}
    settings = ReleaseSettings(
        name=checked_name(params["name"]),
        namespace=namespace,
        dry_run=task.check_mode,
        is_planning=task.is_planning,
        ready_when=ReadyWhen(params["ready_when"]),
        **{**common, **own},
    )
    warn_about_driver(task)
    context = ReleaseContext(task.client, helm, settings, task.changes, task.wait_options)
    try:
        context.retry(step)
    finally:
        if task.is_planning:
            with suppress(KubeError):  # The task has failed for that too.
                note_rights(context)
        report_release(task, context.result, context.history.subject)
    return context
