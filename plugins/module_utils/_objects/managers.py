# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The names of field managers: this collection's, and those of the tools by which people install things."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .fields import Object
from .managed_fields import owners_at, owners_of

# These names are stored in clusters: they never change. Each way of writing has its own, because an apply removes
# the fields of its manager that it does not repeat.
MANAGER = "kubeapi.ops"
PATCH_MANAGER = "kubeapi.ops-patch"
CONFIG_MANAGER = "kubeapi.ops-config"
UNDO_MANAGER = "kubeapi.ops-undo"
# For what the proxy of an operator has added to an object.
OPERATOR_MANAGER = "ansible-operator"

KUBECTL_APPLY = "kubectl-client-side-apply"
# The server's name for whoever wrote an object before it kept track.
UNTRACKED = "before-first-apply"
# What fills in and makes objects on behalf of the cluster. A manager is named after its program, and some distributions
# have one program for all, so no list is whole: `control_plane_of` also asks the object.
CONTROL_PLANE = frozenset(
    (
        "kube-apiserver",
        "kube-controller-manager",
        "kube-scheduler",
        "kubelet",
        "hyperkube",
        "k3s",
        "kubelite",
        "microshift",
    )
)
_BOUND = ("f:metadata", "f:annotations", "f:pv.kubernetes.io/bind-completed")
# The last two are the Python client, by its newer and its older name.
_INSTALLER = re.compile(r"(kubectl(-.+)?|oc|helm)(\.exe)?|OpenAPI-Generator|Swagger-Codegen", re.IGNORECASE)


def is_installer(manager: str) -> bool:
    return bool(_INSTALLER.fullmatch(manager))


def is_ours(manager: str) -> bool:
    return manager in (MANAGER, PATCH_MANAGER, CONFIG_MANAGER, UNDO_MANAGER)


def is_by_people(manager: str) -> bool:
    return is_installer(manager) or manager.startswith(MANAGER)


def control_plane_of(live: Object) -> frozenset[str]:
    """The names under which the cluster itself may have written to this object.

    Whoever bound a claim is among them. A tool that restores one may copy the mark of that, but sets no phase.
    """
    if live.get("kind") != "PersistentVolumeClaim":
        return CONTROL_PLANE
    owners = owners_of(live)
    marked, phased = ({one.manager for one in owners_at(owners, *path)} for path in (_BOUND, ("f:status", "f:phase")))
    return CONTROL_PLANE | {manager for manager in marked & phased if not is_by_people(manager)}


@dataclass(frozen=True)
class TakeOver:
    """The managers whose fields a task was told to make its own."""

    installers: bool = False
    names: frozenset[str] = frozenset()

    def covers(self, manager: str) -> bool:
        return manager in self.names or (self.installers and is_installer(manager))
