# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How objects and changes show in a task's result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .._objects.masking import masked
from .._verbs.asked_version import AS_ASKED, AskedVersion
from .._verbs.change import Action, Change
from .._verbs.prediction import outline
from .._verbs.request import Request
from .task import Task

if TYPE_CHECKING:
    from .._waiting.timeout import WaitTimeout


def presented(task: Task, obj: dict[str, Any], *, reveal: bool = False) -> dict[str, Any]:
    """An object for a result. Only a task that reads a Secret reveals its values."""
    metadata = obj.get("metadata")
    if isinstance(metadata, dict) and "managedFields" in metadata and not task.params.get("managed_fields"):
        obj = {**obj, "metadata": {key: value for key, value in metadata.items() if key != "managedFields"}}
    return obj if reveal else masked(obj)


def report_change(task: Task, change: Change, version: AskedVersion = AS_ASKED) -> None:
    """For the one object that the result is about."""
    task.changes.add(replace(change, version=version))
    task.result["result"] = presented(task, version.restore(change.reply))


def report_changes(task: Task) -> None:
    """A module whose diff has another form has made it by now."""
    task.result["changed"] = task.result["changed"] or task.changes.changed
    if "diff" not in task.result and not task.dialect:
        report_diff(task, list(task.changes))


def report_diff(task: Task, changes: Sequence[Change]) -> None:
    """One change gives one diff, and several a list of them."""
    if diffs := diffs_of(task, changes):
        task.result["diff"] = diffs[0] if len(changes) == 1 else diffs


def diffs_of(task: Task, changes: Iterable[Change]) -> list[dict[str, str]]:
    if not task.diff_mode:
        return []
    from .._verbs.diff import render

    return [render(change, task.max_diff_size) for change in changes if change.changed and change.is_done]


def wait_for_changes(task: Task, changes: Sequence[Change], timeout: WaitTimeout | None = None) -> list[dict[str, Any]]:
    """Wait until what was written is ready and what was deleted is gone."""
    from .._waiting.targets import targets_after
    from .._waiting.wait import wait

    targets = targets_after(task.client, changes)
    return wait(task.client, targets, timeout or task.params["wait_timeout"], task.wait_options)


def report_predicted(task: Task, request: Request, *, changed: bool = True) -> None:
    """The diff shows what the request's body would set, on an object that check mode has not made."""
    before, after = outline(replace(request, body=None)), outline(request)
    action = Action.CONFIGURED if changed else Action.UNCHANGED
    report_change(task, Change(request, action, before, after, after, is_checked=False))
