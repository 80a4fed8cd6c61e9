# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Sorts objects into waves, and those of a wave into stages. Those of one stage do not depend on each other."""

from __future__ import annotations

from collections.abc import Sequence

from ..._objects.readiness.status import is_built_in
from ..._objects.resource import CRD
from .objects import ManifestObject

_STAGES = (
    ("Namespace", CRD),
    # Admission looks these up when it judges other objects. A token Secret without its account is deleted.
    (
        "ClusterRole",
        "IngressClass",
        "LimitRange",
        "PersistentVolume",
        "PodSecurityPolicy",
        "PriorityClass",
        "ResourceQuota",
        "Role",
        "RuntimeClass",
        "ServiceAccount",
        "StorageClass",
    ),
    # What a pod needs at its start.
    ("ClusterRoleBinding", "ConfigMap", "NetworkPolicy", "PersistentVolumeClaim", "RoleBinding", "Secret", "Service"),
    ("*built-in",),
    # After their operator, so that in reverse they go while it can still release their finalizers.
    ("*custom",),
    # These take over requests, which fail until their backend runs.
    (
        "APIService",
        "MutatingAdmissionPolicy",
        "MutatingAdmissionPolicyBinding",
        "MutatingWebhookConfiguration",
        "ValidatingAdmissionPolicy",
        "ValidatingAdmissionPolicyBinding",
        "ValidatingWebhookConfiguration",
    ),
)
_RANKS = {kind: rank for rank, kinds in enumerate(_STAGES) for kind in kinds}


def waves(members: Sequence[ManifestObject]) -> list[list[ManifestObject]]:
    """At least one. Namespaces and CRDs lead the first, whichever they name."""
    numbers = sorted({member.wave for member in members if not comes_first(member)}) or [0]
    found: dict[int, list[ManifestObject]] = {number: [] for number in numbers}
    for member in members:
        found[numbers[0] if comes_first(member) else member.wave].append(member)
    return list(found.values())


def comes_first(member: ManifestObject) -> bool:
    return _rank(member) == 0


def stages(members: Sequence[ManifestObject]) -> list[list[ManifestObject]]:
    ranked: dict[int, list[ManifestObject]] = {}
    for member in members:
        ranked.setdefault(_rank(member), []).append(member)
    return [ranked[rank] for rank in sorted(ranked)]


def is_custom(member: ManifestObject) -> bool:
    if member.request.resource.is_namespace:
        return False
    return bool(member.definition) or not is_built_in(member.request.resource)


def _rank(member: ManifestObject) -> int:
    if member.request.resource.is_namespace:
        return _RANKS["Namespace"]
    return _RANKS["*custom"] if is_custom(member) else _RANKS.get(member.request.resource.kind, _RANKS["*built-in"])
