# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs on the controller, which alone knows where Ansible looks for collections."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.utils.collection_loader import AnsibleCollectionConfig

from ..module_utils._errors import InputError, KubeError
from ..module_utils._features.compat.overlay.overlay import Overlay, real_collection
from ..module_utils._formats.values import plain
from ..module_utils._system.files import FileEdit
from ..module_utils._task.arguments import validate_options
from ..module_utils._task.execute import failure
from ..modules.compat_overlay import OPTIONS, main  # noqa: F401  pylint: disable=unused-import

_BESIDE_PLAYBOOKS = "collections"


class ActionModule(ActionBase):
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            if self._connection.transport != "local":
                raise InputError("An overlay belongs on the controller: run this task on localhost, or delegate it.")
            params = validate_options(OPTIONS, plain(self._task.args, "the arguments"))
            if not params["dest"]:
                raise InputError("dest is empty: name a folder, such as collections.")
        except KubeError as error:
            return failure(error)
        dest = _root(os.path.join(self._loader.get_basedir(), params["dest"]))
        overlay = Overlay(dest, bool(self._task.check_mode))
        try:
            result = self._make(overlay, dest) if params["state"] == "present" else self._remove(overlay, dest)
        except KubeError as error:
            result = failure(error)
        except OSError as error:
            result = {"failed": True, "msg": f"Cannot change the overlay in {dest}: {error}."}
        if self._task.diff:
            result["diff"] = [_diff(edit) for edit in overlay.edits]
        warnings = {"warnings": overlay.warnings} if overlay.warnings else {}
        return {**result, **warnings, "changed": bool(overlay.edits), "dest": str(dest)}

    def _make(self, overlay: Overlay, dest: Path) -> dict[str, Any]:
        beside = _root(os.path.join(self._loader.get_basedir(), _BESIDE_PLAYBOOKS))
        real = real_collection([beside, *map(_root, AnsibleCollectionConfig.collection_paths)])
        overlay.make(real)
        if real and real.is_relative_to(beside):
            overlay.warnings.append(
                f"Playbooks in {beside.parent} ignore the overlay, because {real} comes before any setting: "
                "move it to another folder of Ansible's collections path, and run this task again."
            )
        # The setting replaces Ansible's default, so it must go on naming the folders that hold other collections.
        setting = os.pathsep.join(map(str, dict.fromkeys([dest, *map(_root, constants.COLLECTIONS_PATHS)])))
        advice = [f"To use the overlay, set ANSIBLE_COLLECTIONS_PATH={setting} when you run a playbook."]
        if dest.name == _BESIDE_PLAYBOOKS:
            advice = [
                f"Playbooks in {dest.parent} need no setting.",
                f"For others, set ANSIBLE_COLLECTIONS_PATH={setting} when you run them.",
            ]
        if not real:
            advice.append("No real kubernetes.core was found: for its helm modules, install it and run this again.")
        return {"msg": " ".join(advice), "collections_path": setting, "real_collection": real and str(real)}

    def _remove(self, overlay: Overlay, dest: Path) -> dict[str, Any]:
        overlay.remove()
        return {"msg": f"The overlay in {dest} is removed." if overlay.edits else f"{dest} holds no overlay to remove."}


def _root(path: str) -> Path:
    """As Ansible reads an entry of its collections path."""
    root = Path(os.path.abspath(os.path.expanduser(path)))
    return root.parent if root.name == "ansible_collections" else root


def _diff(edit: FileEdit[str | Path]) -> dict[str, str]:
    def shown(content: str | Path | None) -> str:
        return f"a link to {content}\n" if isinstance(content, Path) else content or ""

    headers = dict.fromkeys(("before_header", "after_header"), edit.path)
    return {**headers, "before": shown(edit.before), "after": shown(edit.after)}
