# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Spares a shipped module half of its compiling, which is most of what it costs to start."""

from __future__ import annotations

import os
import sys
from zipimport import zipimporter

_LOADER = getattr(__spec__, "loader", None)


class _PayloadImporter(zipimporter):
    """Python's own compiles a file to tell its name, and then again to run it. Ansible's payload holds only sources."""

    def __init__(self, path: str) -> None:
        if not (isinstance(_LOADER, zipimporter) and path.startswith(_LOADER.archive)):
            raise ImportError
        super().__init__(path)

    def get_filename(self, fullname: str) -> str:
        stem = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else f"{stem}.py"


def compile_once() -> None:
    if isinstance(_LOADER, zipimporter):
        sys.path_hooks.insert(0, _PayloadImporter)
        for path in [path for path in sys.path_importer_cache if path.startswith(_LOADER.archive)]:
            del sys.path_importer_cache[path]
