# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the two collections of an overlay tell Ansible. Overlays outlive a release, so every target here must stay."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

Runtime = dict[str, Any]

# What the overlay tells ansible-galaxy. From its version 2 on, community.kubernetes holds only redirects.
VERSION, COMMUNITY_VERSION = "6.2.0", "2.0.1"
# As in the real collection. More members would get defaults that they never had.
_GROUPS = {
    "k8s": ("k8s", "k8s_cp", "k8s_drain", "k8s_exec", "k8s_info", "k8s_log", "k8s_scale", "k8s_service"),
    "helm": ("helm", "helm_info", "helm_repository"),
}
_MODULES = (*_GROUPS["k8s"], "k8s_cluster_info", "k8s_json_patch", "k8s_rollback", "k8s_taint")
_HELM = (*_GROUPS["helm"], "helm_plugin", "helm_plugin_info", "helm_pull", "helm_registry_auth", "helm_template")
_MODULE_TARGETS = {**{name: name for name in _MODULES}, "k8s_facts": "k8s_info"}
_TARGETS = {
    "modules": _MODULE_TARGETS,
    # If an action of the real collection resolved, its name would hide the task from its `module_defaults`.
    "action": _MODULE_TARGETS,
    "lookup": {"k8s": "k8s", "kustomize": "kustomize"},
    "filter": {"k8s_config_resource_name": "k8s_config_resource_name"},
    "connection": {"kubectl": "kubectl"},
}


def core_runtime(real: Mapping[str, Any]) -> Runtime:
    """The runtime.yml of the real kubernetes.core, which is empty without one, with our redirects laid over it."""
    routing, groups = dict(real.get("plugin_routing") or {}), dict(real.get("action_groups") or {})
    for kind, targets in _TARGETS.items():
        ours = {name: {"redirect": f"kubeapi.ops.compat_{target}"} for name, target in targets.items()}
        routing[kind] = {**(routing.get(kind) or {}), **ours}
    for group, members in _GROUPS.items():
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
    groups = {group: [{"metadata": {"extend_group": [f"kubernetes.core.{group}"]}}] for group in _GROUPS}
    return {"action_groups": groups, "plugin_routing": routing}
