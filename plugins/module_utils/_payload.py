# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Imports the files of a shipped module: from any thread, and with half of the compiling that slows its start."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from threading import RLock
from types import ModuleType
from zipimport import zipimporter

_LOADER = getattr(__spec__, "loader", None)
# While one thread looks for zlib, zipimport tells any other that there is none.
_UNPACKING = RLock()


class _PayloadImporter(zipimporter):
    """Python's own compiles a file to tell its name, and then again to run it. Ansible's payload holds only sources."""

    def __init__(self, path: str) -> None:
        if not (isinstance(_LOADER, zipimporter) and path.startswith(_LOADER.archive)):
            raise ImportError
        super().__init__(path)

    def get_filename(self, fullname: str) -> str:
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else f"{stem}.py"

    def create_module(self, spec: ModuleSpec) -> None:
        """Without this and `exec_module`, Python 3.9 hands a module that is half run to a second thread."""

    def exec_module(self, module: ModuleType) -> None:
        with _UNPACKING:
            code = self.get_code(module.__name__)
        exec(code, vars(module))


def take_over_imports() -> None:
    if isinstance(_LOADER, zipimporter):
        # A detached process would wait for a thread that it does not have.
        os.register_at_fork(
            before=_UNPACKING.acquire, after_in_parent=_UNPACKING.release, after_in_child=_UNPACKING.release
        )
        sys.path_hooks.insert(0, _PayloadImporter)
        for path in [path for path in sys.path_importer_cache if path.startswith(_LOADER.archive)]:
            del sys.path_importer_cache[path]
