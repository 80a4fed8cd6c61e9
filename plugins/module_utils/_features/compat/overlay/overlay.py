# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes and removes the overlay that sends the tasks of kubernetes.core to this collection."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...._errors import KubeError
from ...._libraries import yaml
from ...._system.files import FileEdit
from .folder import MANIFEST, MARKER, PLUGINS, RUNTIME, Content, OverlayFolder

CORE, COMMUNITY = "kubernetes.core", "community.kubernetes"
Runtime = dict[str, Any]

# What the overlay tells ansible-galaxy. From its version 2 on, community.kubernetes holds only redirects.
VERSION, COMMUNITY_VERSION = "6.6.0", "2.0.1"
# What every release of the real collection has in them.
GROUPS = {
    "k8s": ("k8s", "k8s_cp", "k8s_drain", "k8s_exec", "k8s_info", "k8s_log", "k8s_scale", "k8s_service"),
    "helm": ("helm", "helm_info", "helm_repository"),
}
# These joined the group `k8s` in 6.3 and 6.6. Our action gives them those of its defaults that they take. That works
# under every overlay, and for a playbook whose group sets an option that one of them lacks.
LATE_MEMBERS = ("k8s_cluster_info", "k8s_json_patch", "k8s_rollback", "k8s_taint")
_MODULES = (*GROUPS["k8s"], *LATE_MEMBERS)
_HELM = (*GROUPS["helm"], "helm_plugin", "helm_plugin_info", "helm_pull", "helm_registry_auth", "helm_template")
_MODULE_TARGETS = {**{name: name for name in _MODULES}, "k8s_facts": "k8s_info"}
# Overlays outlive a release, so every target here must stay.
_TARGETS = {
    "modules": _MODULE_TARGETS,
    # If an action of the real collection resolved, its name would hide the task from its `module_defaults`.
    "action": _MODULE_TARGETS,
    "lookup": {"k8s": "k8s", "kustomize": "kustomize"},
    "filter": {"k8s_config_resource_name": "k8s_config_resource_name"},
    "connection": {"kubectl": "kubectl"},
}


class Overlay:
    def __init__(self, dest: Path, check_mode: bool) -> None:
        self._check_mode = check_mode
        self._core, self._community = (OverlayFolder(folder_of(name, dest)) for name in (CORE, COMMUNITY))
        self.edits: list[FileEdit[str | Path]] = []
        self.warnings: list[str] = []

    def make(self, real: Path | None) -> None:
        if self._core.is_taken:
            raise KubeError(
                f"{self._core.path} holds a real {CORE}, or something else that this module did not make: "
                "choose another dest, or move it to another folder of Ansible's collections path."
            )
        self._refuse_foreign_files()
        runtime, version = (_mapping(real / RUNTIME), claimed_version(real)) if real else ({}, VERSION)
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
            self.edits += [FileEdit(str(folder.path / name), before.get(name), after.get(name)) for name in names]


def folder_of(collection: str, root: Path) -> Path:
    return root.joinpath("ansible_collections", *collection.split("."))


def real_collection(roots: Iterable[Path]) -> Path | None:
    """The kubernetes.core that Ansible would use if there were no overlay."""
    folders = (folder_of(CORE, root) for root in roots)
    return next((path for path in folders if (path / PLUGINS).is_dir() and not (path / MARKER).exists()), None)


def claimed_version(collection: Path) -> str:
    """Of an overlay or a real kubernetes.core. A checkout has no manifest."""
    return str(_mapping(collection / MANIFEST).get("collection_info", {}).get("version") or VERSION)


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


def core_runtime(real: Mapping[str, Any]) -> Runtime:
    """The runtime.yml of the real kubernetes.core, which is empty without one, with our redirects laid over it."""
    routing, groups = dict(real.get("plugin_routing") or {}), dict(real.get("action_groups") or {})
    for kind, targets in _TARGETS.items():
        ours = {name: {"redirect": f"kubeapi.ops.compat_{target}"} for name, target in targets.items()}
        routing[kind] = {**(routing.get(kind) or {}), **ours}
    for group, members in GROUPS.items():
        theirs = groups.get(group) or []
        groups[group] = [*theirs, *(name for name in members if name not in theirs)]
    return {**real, "action_groups": groups, "plugin_routing": routing}


def community_runtime() -> Runtime:
    """community.kubernetes is the earlier name of kubernetes.core."""

    def redirects(names: Iterable[str]) -> dict[str, Any]:
        return {name: {"redirect": f"kubernetes.core.{name}"} for name in names}

    routing = {kind: redirects(targets) for kind, targets in _TARGETS.items()}
    for kind in ("modules", "action"):
        routing[kind].update(redirects(_HELM))
    groups = {group: [{"metadata": {"extend_group": [f"kubernetes.core.{group}"]}}] for group in GROUPS}
    return {"action_groups": groups, "plugin_routing": routing}
