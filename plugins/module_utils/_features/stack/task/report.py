# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How the entries of a stack show in its result. None of their values does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...._errors import KubeError
from ...._formats.wording import first_few
from ...._task.report import diffs_of
from ...._task.task import Task
from ...._verbs.change import Action
from ..record import RELEASE
from .parts import Part

_FAILURES_SHOWN, _NAMES_SHOWN = 3, 10
_AS_THEY_ARE = ("msg", "reason", "pods", "because", "release", "drift")
_HEADERS = ("before_header", "after_header")


def report_stack(task: Task, parts: Sequence[Part]) -> KubeError | None:
    """Gives the task's failure, if an entry has failed."""
    start = min((part.began for part in parts if part.began is not None), default=0)
    task.result["entries"] = [_entry(part, parts, start) for part in parts]
    task.result["changed"] = any(part.task.result["changed"] for part in parts)
    if task.diff_mode:
        task.result["diff"] = [*diffs_of(task, task.changes), *(diff for part in parts for diff in _diffs(part))]
    for part in parts:
        for warning in part.task.warnings:
            task.warn(f"{part.member.entry}: {warning}")
    failed = [part for part in parts if part.has_failed]
    if not failed:
        return None
    said = first_few([f"{part.member.entry}: {part.task.result['msg']}" for part in failed], _FAILURES_SHOWN, " ")
    left = [part for part in parts if part.began is None]
    for title, is_removal in (("Skipped", False), ("Not removed", True)):
        if names := [part.member.entry for part in left if part.is_removal == is_removal]:
            said += f" {title}: {first_few(names, _NAMES_SHOWN, ', ')}."
    first = failed[0].task.result
    fields = {key: first[key] for key in ("reason", "status_code") if key in first}
    causes = [{"object": part.member.entry, "message": part.task.result["msg"]} for part in failed]
    return KubeError(f"{len(failed)} of {len(parts)} entries failed. {said}", causes=causes, **fields)


def outcome_line(part: Part) -> str:
    would = "would be " if part.task.check_mode and not part.has_failed else ""
    return f"{would}{_action(part)} ({part.seconds:.0f} s)"


def _action(part: Part) -> str:
    result = part.task.result
    if not part.has_succeeded:
        return "failed" if part.has_failed else "skipped"
    if not result["changed"]:
        return "unchanged"
    if part.is_removal:
        return "removed"
    if part.member.type != RELEASE:
        return "applied"
    return (
        "joined" if part.has_joined and result["action"] == "mended" and not result["drift"] else str(result["action"])
    )


def _entry(part: Part, parts: Sequence[Part], start: float) -> dict[str, Any]:
    member, result = part.member, part.task.result
    is_whole = part.task.params["return_objects"]
    entry = {
        "name": member.entry,
        "type": member.type,
        "action": _action(part),
        "changed": result["changed"],
        "started": None if part.began is None else round(part.began - start, 2),
        "seconds": round(part.seconds, 2),
        "objects": [one for one in result.get("objects", ()) if is_whole or one["action"] != Action.UNCHANGED.value],
        **{key: result[key] for key in _AS_THEY_ARE if result.get(key)},
    }
    if part.began is None:
        blockers = (one for one in parts if one.has_failed and (part.is_removal or one.member.key in member.needs))
        entry["msg"] = next((f"The entry {one.member.entry} has failed." for one in blockers), "No time was left.")
    return entry


def _diffs(part: Part) -> list[dict[str, str]]:
    diffs = part.task.result.get("diff") or []
    return [
        {**diff, **{key: f"{part.member.entry}: {diff[key]}" for key in _HEADERS}}
        for diff in ([diffs] if isinstance(diffs, dict) else diffs)
    ]
