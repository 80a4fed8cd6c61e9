# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes and removes the overlay that sends the tasks of kubernetes.core to this collection."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...._errors import KubeError
from ...._libraries import yaml
from .folder import MANIFEST, MARKER, PLUGINS, RUNTIME, Content, OverlayFolder
from .routing import COMMUNITY_VERSION, VERSION, Runtime, community_runtime, core_runtime

CORE, COMMUNITY = "kubernetes.core", "community.kubernetes"


@dataclass(frozen=True)
class Edit:
    path: Path
    before: str | Path | None
    after: str | Path | None


class Overlay:
    def __init__(self, dest: Path, check_mode: bool) -> None:
        self._check_mode = check_mode
        self._core, self._community = (OverlayFolder(folder_of(name, dest)) for name in (CORE, COMMUNITY))
        self.edits: list[Edit] = []
        self.warnings: list[str] = []

    def make(self, real: Path | None) -> None:
        if self._core.is_taken:
            raise KubeError(
                f"{self._core.path} holds a real {CORE}, or something else that this module did not make: "
                "choose another dest, or move it to another folder of Ansible's collections path."
            )
        self._refuse_foreign_files()
        runtime, version = _described(real) if real else ({}, VERSION)
        link = {PLUGINS: real / PLUGINS} if real else {}
        wanted: dict[OverlayFolder, Content] = {
            self._core: {**_files(self._core, version, core_runtime(runtime)), **link}
        }
        if self._community.is_taken:
            self.warnings.append(f"{self._community.path} is left as it is, and decides what {COMMUNITY} means.")
        else:
            wanted[self._community] = _files(self._community, COMMUNITY_VERSION, community_runtime())
        for folder, content in wanted.items():
            self._change(folder, content)

    def remove(self) -> None:
        self._refuse_foreign_files()
        for folder in (self._community, self._core):
            if folder.is_ours:
                self._change(folder, {})
            elif (folder.path / MARKER).is_file():
                self.warnings.append(f"{folder.path} is your own link to an overlay, and is left as it is.")

    def _refuse_foreign_files(self) -> None:
        self._core.content()
        self._community.content()

    def _change(self, folder: OverlayFolder, wanted: Content) -> None:
        before = folder.content()
        try:
            if not self._check_mode and wanted:
                folder.write(wanted)
            elif not self._check_mode:
                folder.remove()
        finally:
            after = wanted if self._check_mode else folder.content()
            names = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
            self.edits += [Edit(folder.path / name, before.get(name), after.get(name)) for name in names]


def folder_of(collection: str, root: Path) -> Path:
    return root.joinpath("ansible_collections", *collection.split("."))


def real_collection(roots: Iterable[Path]) -> Path | None:
    """The kubernetes.core that Ansible would use if there were no overlay."""
    folders = (folder_of(CORE, root) for root in roots)
    return next((path for path in folders if (path / PLUGINS).is_dir() and not (path / MARKER).exists()), None)


def _described(real: Path) -> tuple[Runtime, str]:
    """Its runtime.yml, and its version. A checkout has no manifest."""
    return _mapping(real / RUNTIME), _mapping(real / MANIFEST).get("collection_info", {}).get("version") or VERSION


def _mapping(path: Path) -> dict[str, Any]:
    try:
        value = yaml.safe_load(path.read_bytes()) if path.exists() else None
    except yaml.YAMLError:
        value = False
    if value is not None and not isinstance(value, dict):
        raise KubeError(f"{path} is damaged: install {CORE} again.")
    return value or {}


def _files(folder: OverlayFolder, version: str, runtime: Runtime) -> Content:
    """Without a manifest, ansible-galaxy could install nothing that depends on the collection."""
    namespace, name = folder.path.parts[-2:]
    about = {"namespace": namespace, "name": name, "version": version, "dependencies": {}}
    return {
        MARKER: folder.marker(),
        MANIFEST: json.dumps({"format": 1, "collection_info": about}, indent=2) + "\n",
        RUNTIME: "---\n# Made by kubeapi.ops.compat_overlay, which also removes it.\n" + yaml.safe_dump(runtime),
    }
