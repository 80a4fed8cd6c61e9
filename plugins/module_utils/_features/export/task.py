# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What k8s_export does with `dest`, and how that shows in its result."""

from __future__ import annotations

import os

from ..._errors import InputError, KubeError
from ..._formats.wording import first_few
from ..._objects.resource import Resource
from ..._task.report import report_diff
from ..._task.task import Task
from ..._verbs.change import Action, Change
from ..._verbs.request import Request
from .collect import Export, StaleReason
from .folder import REMOVED, ExportEdit, ExportFolder

_FILES_NAMED = 5


def write_files(task: Task, export: Export) -> None:
    if "\0" in task.params["dest"]:
        raise InputError("dest must not hold a NUL character.")
    folder = ExportFolder(
        os.path.join(task.base_dir, os.path.expanduser(task.params["dest"])), export.selection.namespace
    )
    with folder.locked(create=bool(export.manifests) and not task.check_mode):
        others, writes = folder.others(export.manifests), folder.writes(export.manifests)
        task.result.update(files=[], removed_files=[], stale_files=[edit.path for edit in others])
        removals = _removals(task, export, folder, others) if task.params["remove_stale"] else []
        edits = [*writes, *removals]
        task.result["files"] = list(map(folder.path_of, export.manifests))
        done: list[ExportEdit] = []
        try:
            for edit in edits if task.check_mode else folder.carry_out(edits):
                done.append(edit)
        finally:
            removed = [edit.path for edit in done if edit.after is None]
            stale = sorted({edit.path for edit in others}.difference(removed))
            task.result.update(changed=bool(done), removed_files=removed, stale_files=stale)
            report_diff(task, list(map(_as_change, done)))


def _removals(task: Task, export: Export, folder: ExportFolder, others: list[ExportEdit]) -> list[ExportEdit]:
    """A refusal comes before any write: new files would make the next run's share look smaller."""
    fates = export.fates([edit.key for edit in others])
    deleted = [edit for edit in others if fates[edit.key] is StaleReason.DELETED]
    total = len(others) + folder.count(export.manifests)
    if 2 * len(deleted) > total and not task.params["allow_mass_removal"]:
        raise KubeError(
            f"The namespace {export.selection.namespace} lacks {len(deleted)} of the {total} objects in {folder.path} "
            f"({_names(deleted)}), so no file was changed: check the cluster and restore them, or run once with "
            f"allow_mass_removal: true to move their files to {REMOVED}/."
        )
    if kept := [edit for edit in others if fates[edit.key] is StaleReason.UNSELECTED]:
        why = "their objects are outside this export"
        task.warn(f"Some files of an earlier export stay as they are, because {why}: {_names(kept)}.")
    removals = [edit for edit in others if fates[edit.key] is not StaleReason.UNSELECTED]
    if removals:
        folder.check_removals()
    return removals


def _names(edits: list[ExportEdit]) -> str:
    return first_few([os.path.basename(edit.path) for edit in edits], _FILES_NAMED, ", ")


def _as_change(edit: ExportEdit) -> Change:
    key = edit.key
    request = Request(Resource(key.group, key.kind, "", namespaced=True), key.namespace, key.name)
    # An edit may have spoilt what marks the old text as a Secret's, and so as one to mask.
    before = edit.before and {
        **edit.before,
        **{name: edit.after[name] for name in ("apiVersion", "kind") if edit.after},
    }
    return Change(request, Action.CONFIGURED, before, edit.after, {})
