# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The controller's files, found and decrypted as `copy` and `template` do it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ansible import constants
from ansible import template as templating
from ansible.errors import AnsibleError, AnsibleFileNotFound
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted
from ansible.plugins.action import ActionBase

from ..module_utils._errors import InputError
from ..module_utils._formats.values import plain
from ..module_utils._task.files import AnsibleRun, Files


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
            return bytes(self._loader._vault.decrypt(data))
        except AnsibleError as error:
            raise InputError(f"{path} is vaulted, and cannot be decrypted: {error.message.rstrip('.')}.") from None


class ControllerFiles(LoaderFiles):
    """The files of a task, which may be templates too."""

    def __init__(self, action: ActionBase, task_vars: dict[str, Any], environ: Mapping[str, str]) -> None:
        super().__init__(action._loader, action._task.get_search_path(), environ)
        self._action = action
        self._task_vars = task_vars
        self.on_task_host = action._connection.transport == "local"

    def ansible_run(self, *, watched: bool) -> AnsibleRun:
        from ._hooks.ansible_run import pid_on_host, run_id

        watched = watched and not self._action._task.check_mode
        return {"id": run_id(), "pid": pid_on_host(self._action, self._task_vars) if watched else None}

    def shared_run(self) -> tuple[str, str, int] | None:
        from ._hooks.ansible_run import pid_on_host, run_id

        if self._action._task.async_val:  # It may outlast the run.
            return None
        return run_id(), str(constants.DEFAULT_LOCAL_TMP), pid_on_host(self._action, self._task_vars)

    def render(self, path: str, syntax: Mapping[str, Any]) -> str:
        variables = {**templating.generate_ansible_template_vars(path, path), **self._task_vars}
        search = [os.path.dirname(path), *self.roots("templates")]
        templar = self._action._templar.copy_with_new_env(searchpath=search, available_variables=variables)
        text, settings = self.text(path), {"escape_backslashes": False, "overrides": dict(syntax)}
        try:
            if hasattr(templating, "trust_as_template"):  # From ansible-core 2.19 on.
                rendered = templar.template(templating.trust_as_template(text), **settings)
            else:
                rendered = templar.do_template(text, convert_data=False, **settings)
        except AnsibleError as error:
            raise InputError(f"template: {path} cannot be rendered: {error.message.rstrip('.')}.") from None
        return rendered if isinstance(rendered, str) else json.dumps(plain(rendered, "template"))
