# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that a task names, wherever they are read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypedDict

from .._errors import InputError
from .._formats.text import decode, read_bytes


class Files:
    """The files of the machine that the module runs on. The controller's subclass adds search paths and vault."""

    # False on the controller, when the task runs on another machine.
    on_task_host = True

    def __init__(self, base_dir: str, environ: Mapping[str, str]) -> None:
        self.base_dir = base_dir
        self.environ = environ

    def locate(self, path: str, folder: str = "files") -> str | None:
        """`folder` is the one that Ansible searches first in a role."""
        found = os.path.join(self.base_dir, os.path.expanduser(path))
        return found if os.path.exists(found) else None

    def roots(self, folder: str = "files") -> list[str]:
        """Where a relative path may start, in the order of the search."""
        return [self.base_dir]

    def find(self, option: str, path: str) -> str:
        found = self.locate(path)
        if found is None:
            raise InputError(f"{option}: there is no file {path!r}.")
        return found

    def is_vaulted(self, path: str) -> bool:
        """Whether `read` decrypts it."""
        return False

    def read(self, path: str) -> bytes:
        return read_bytes(path)

    def render(self, path: str, syntax: Mapping[str, Any]) -> str:
        """`path` has been located. `syntax` holds settings of Jinja's, such as its delimiters."""
        raise NotImplementedError("Only the controller has a task's variables.")

    def text(self, path: str) -> str:
        return decode(self.read(path), path)


class BodyFile(TypedDict):
    source: str
    text: str


def read_body(params: Mapping[str, Any], files: Files) -> BodyFile | None:
    """The text behind a `body` that is a path."""
    body = params.get("body")
    if not isinstance(body, str) or "\n" in body.strip() or body.lstrip().startswith(("{", "[")):
        return None
    if ": " in body and files.locate(body) is None:
        return None  # One line of YAML.
    path = files.find("body", body)
    return {"source": path, "text": files.text(path)}
