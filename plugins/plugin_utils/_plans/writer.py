# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the plan when the run has come to its end. A run that is cancelled leaves none."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.plugins.callback import CallbackBase
from ansible.utils.display import Display

from ...module_utils._errors import InputError, KubeError, os_errors
from ...module_utils._system.files import FileWriter, locked, make_folder
from .._internals.callbacks import outcome_of
from .._internals.hidden_diffs import tell
from .._internals.tasks import label_of
from . import journal
from .markdown import as_markdown, headline
from .plan import Note, Plan
from .rbac import as_rbac

PLAN, MARKDOWN, RBAC = "plan.json", "plan.md", "rbac.yaml"
_BEGINNINGS = {PLAN: r'{\s*"format":', MARKDOWN: "# Plan: ", RBAC: "# The rights that this playbook's"}
_HOST_FAILED = 2


def clear(folder: str) -> None:
    """An earlier plan must not pass for that of this run. Files of these names that are no plan's are the user's."""
    with os_errors(f"write a plan to {folder}", InputError):
        make_folder(Path(folder))
        with locked(Path(folder)), FileWriter(folder) as writer:
            there = [path for name in _BEGINNINGS if (path := Path(folder, name)).exists()]
            for path in there:
                if not re.match(_BEGINNINGS[path.name], path.read_text("utf-8-sig", "replace")):
                    raise InputError(f"{path} is no part of a plan: give kubeapi_save_plan a folder of its own.")
            for path in there:
                writer.remove(path.name)


class PlanWriter(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kubeapi.ops plan"

    def __init__(self, folders: Iterable[str]) -> None:
        """`folders` get a plan even if no task of ours runs."""
        super().__init__()
        self._folders = list(folders)
        self._skipped: dict[str, None] = {}
        self._last_failures: dict[str, str] = {}

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        host, task, dummy = outcome_of(result)
        if not ignore_errors:
            self._last_failures[host] = label_of(task)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self.v2_runner_on_failed(result)

    def v2_runner_on_skipped(self, result: Any) -> None:
        dummy, task, said = outcome_of(result)
        if "skip_reason" not in said and "skipped_reason" not in said and "results" not in said and not task.no_log:
            self._skipped[label_of(task)] = None

    v2_runner_item_on_skipped = v2_runner_on_skipped

    def v2_playbook_on_stats(self, stats: Any) -> None:
        records = [one for one in journal.read() if one.get("folder")]
        stopped = {host: task for host, task in self._last_failures.items() if _has_stopped(stats.summarize(host))}
        has_failed = any(one.get("went_on") for one in records)
        for folder in dict.fromkeys([*self._folders, *(one["folder"] for one in records)]):
            own = [one for one in records if one["folder"] == folder]
            plan = Plan(own)
            plan.hide(journal.secrets_in(records))
            ours = {one["task"] for one in own}
            plan.unforeseen.update(
                {Note(task, "does not run in check mode"): None for task in self._skipped if task not in ours}
            )
            for host, task in stopped.items():
                plan.failures[Note(task, "failed, and the plan lacks the later tasks of the host", host)] = None
            try:
                _save(plan, folder)
            except KubeError as error:
                Display().error(error.message)
                has_failed = True
        if has_failed and not stopped:
            sys.exit(_HOST_FAILED)


def _has_stopped(summary: Mapping[str, int]) -> bool:
    return bool(summary["failures"] or summary["unreachable"])


def _save(plan: Plan, folder: str) -> None:
    given = context.CLIARGS.get("args")  # For an ad-hoc command it is a pattern of hosts.
    playbook = Path(given[0]).stem.lower() if given and not isinstance(given, str) else "task"
    role = "-".join(["kubeapi", *re.findall("[a-z0-9]+", playbook)])[:60]
    with os_errors(f"write a plan to {folder}"), locked(Path(folder)), FileWriter(folder) as writer:
        writer.write(MARKDOWN, as_markdown(plan).encode(errors="replace"))
        writer.write(RBAC, as_rbac(plan, role).encode())
        writer.write(PLAN, plan.as_json().encode(), private=True)  # Last, so that it is never there without the others.
    failing = len({note.task for note in plan.failures})
    tell(f"Plan: {headline(plan.changes)}. Review {os.path.relpath(os.path.join(folder, MARKDOWN))}.")
    if failing:
        tell(f"Tasks that would fail: {failing}.", constants.COLOR_ERROR)
