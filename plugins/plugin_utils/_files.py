# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The controller's files, found and decrypted as `copy` and `template` do it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ansible.errors import AnsibleError, AnsibleFileNotFound
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted
from ansible.plugins.action import ActionBase

from ..module_utils._errors import InputError
from ..module_utils._formats.values import plain
from ..module_utils._task.files import Files
from ._internals.loaders import decrypt
from ._internals.templating import file_variables, render


class LoaderFiles(Files):
    """The files of any plugin: looked for along a search path, and decrypted."""

    def __init__(self, loader: DataLoader, search_path: Sequence[str], environ: Mapping[str, str]) -> None:
        super().__init__(os.path.abspath(loader.get_basedir()), environ)
        self._loader = loader
        self._search_path = list(search_path)

    def locate(self, path: str, folder: str = "files") -> str | None:
        try:
            return str(self._loader.path_dwim_relative_stack(self._search_path, folder, path))
        except (AnsibleFileNotFound, ValueError):
            return None

    def roots(self, folder: str = "files") -> list[str]:
        return [os.path.join(root, part) for root in (*self._search_path, self.base_dir) for part in (folder, "")]

    def is_vaulted(self, path: str) -> bool:
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return False
        with open(path, "rb") as file:
            return bool(is_encrypted(file.read(32)))

    def read(self, path: str) -> bytes:
        data = super().read(path)
        if not data.startswith(b"$ANSIBLE_VAULT;"):
            return data
        try:
            return decrypt(self._loader, data)
        except AnsibleError as error:
            raise InputError(f"{path} is vaulted, and cannot be decrypted: {error.message.rstrip('.')}.") from None


class ControllerFiles(LoaderFiles):
    """The files of a task, which may be templates too."""

    def __init__(self, action: ActionBase, task_vars: dict[str, Any], environ: Mapping[str, str]) -> None:
        super().__init__(action._loader, action._task.get_search_path(), environ)
        self._templar = action._templar
        self._task_vars = task_vars
        self.on_task_host = action._connection.transport == "local"

    def render(self, path: str, syntax: Mapping[str, Any]) -> str:
        variables = {**file_variables(path), **self._task_vars}
        search = [os.path.dirname(path), *self.roots("templates")]
        templar = self._templar.copy_with_new_env(searchpath=search, available_variables=variables)
        try:
            rendered = render(templar, self.text(path), syntax)
        except AnsibleError as error:
            raise InputError(f"template: {path} cannot be rendered: {error.message.rstrip('.')}.") from None
        value = plain(rendered, "template")  # libyaml refuses Ansible's own kinds of string.
        return value if isinstance(value, str) else json.dumps(value)
