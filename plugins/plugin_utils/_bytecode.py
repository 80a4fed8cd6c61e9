# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Has Python keep our bytecode, as it does for any library. Ansible's importer compiles each file anew in every run."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

from ._inspection import is_a_run

_PLUGINS = __name__.rpartition(".plugin_utils.")[0]
_PACKAGES = tuple(f"{_PLUGINS}.{name}." for name in ("module_utils", "modules", "plugin_utils"))


class _SourceFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """Packages are left to Ansible."""
        for folder in path if path and name.startswith(_PACKAGES) else ():
            if os.path.isfile(file := os.path.join(folder, f"{name.rpartition('.')[2]}.py")):
                return spec_from_file_location(name, file)
        return None


if is_a_run():  # A linter is to write no file.
    sys.meta_path.insert(0, _SourceFinder())
