# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What k8s_export does with `dest`, and how that shows in its result."""

from __future__ import annotations

import os

from .._errors import InputError
from .._features.export.collect import Export
from .._features.export.folder import Edit, Folder
from .._formats.wording import first_few
from .._objects.resource import Resource
from .._verbs.change import Action, Change
from .._verbs.request import Request
from .report import report_diff
from .task import Task

_FILES_NAMED = 5


def write_files(task: Task, export: Export) -> None:
    if "\0" in task.params["dest"]:
        raise InputError("dest must not hold a NUL character.")
    folder = Folder(os.path.join(task.base_dir, os.path.expanduser(task.params["dest"])), export.selection.namespace)
    others, writes = folder.others(export.manifests), folder.writes(export.manifests)
    # An empty export may well be of the wrong cluster, or of a namespace that awaits its restore.
    may_remove = task.params["remove_stale"] and export.manifests
    gone = export.gone([edit.key for edit in others]) if may_remove else set()
    kept = [edit.path for edit in others if edit.key not in gone]
    if kept and task.params["remove_stale"]:
        why = "their objects are outside this export" if export.manifests else "this export is empty"
        names = first_few([os.path.basename(path) for path in kept], _FILES_NAMED, ", ")
        task.warn(f"Some files of an earlier export stay as they are, because {why}: {names}.")
    task.result.update(files=list(map(folder.path_of, export.manifests)), stale_files=kept)
    done: list[Edit] = []
    try:
        for edit in (*writes, *(edit for edit in others if edit.key in gone)):
            if not task.check_mode:
                folder.carry_out(edit)
            done.append(edit)
    finally:
        task.result.update(changed=bool(done), removed_files=[edit.path for edit in done if edit.after is None])
        report_diff(task, list(map(_as_change, done)))


def _as_change(edit: Edit) -> Change:
    key = edit.key
    request = Request(Resource(key.group, key.kind, "", namespaced=True), key.namespace, key.name)
    # An edit may have spoilt what marks the old text as a Secret's, and so as one to mask.
    before = edit.before and {
        **edit.before,
        **{name: edit.after[name] for name in ("apiVersion", "kind") if edit.after},
    }
    return Change(request, Action.CONFIGURED, before, edit.after, {})
