# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The controller's part in a copy: checks the options, finds the source, and decrypts what is vaulted."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping
from typing import Any, TypedDict

from ...._errors import InputError
from ...._task.files import Files


class CopyInputs(TypedDict):
    local_path: str | None
    mode: int | None
    # The vaulted files' content in base64, by what follows `local_path` in each path.
    decrypted: dict[str, str]


def read_copy(params: Mapping[str, Any], files: Files) -> CopyInputs:
    path, to_pod = params["local_path"], params["state"] == "to_pod"
    if path is None and not to_pod:
        raise InputError("With state from_pod, local_path is required, and content has no use.")
    if path is None and params["content"] is None:
        raise InputError("One of local_path and content is required.")
    if "\0" in f"{path}{params['remote_path']}":
        raise InputError("local_path and remote_path must not hold a NUL character.")
    decrypted = {}
    if path is not None and to_pod and files.on_task_host and (found := files.locate(path)):
        # Its last part says whether a directory or its contents are meant, and a link keeps its own name.
        root = found.rstrip("/")
        path = f"{root}/" if os.path.basename(path) in ("", ".", "..") else root
        decrypted = _decrypted(root, files) if params["decrypt"] else {}
    return {"local_path": path, "mode": _mode(params["mode"]), "decrypted": decrypted}


def _decrypted(root: str, files: Files) -> dict[str, str]:
    below = (os.path.join(folder, name) for folder, dummy, names in os.walk(root) for name in names)
    paths = [root, *(path for path in below if not os.path.islink(path))]
    return {
        path.removeprefix(root): base64.b64encode(files.read(path)).decode() for path in paths if files.is_vaulted(path)
    }


def _mode(mode: Any) -> int | None:
    if mode is None:
        return None
    if isinstance(mode, str) and re.fullmatch(r"(0o?)?[0-7]{3,4}", mode):
        return int(mode, 8)
    # A number does not tell whether it was written as 0670 or as 440.
    raise InputError('mode must be octal and in quotes, such as "0644".')
