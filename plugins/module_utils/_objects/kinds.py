# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds that Kubernetes itself serves in a stable version. It never removes one, so they need no discovery."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .resource import CRD, Resource

# The oldest release that is supported, as its minor version.
OLDEST = 17
# By API version and the first release that serves them. Each is a kind, its short names, and its subresources.
_NAMESPACED = {
    ("v1", OLDEST): "Binding, ConfigMap cm, Endpoints ep, Event ev, LimitRange limits, PodTemplate, Secret, "
    "PersistentVolumeClaim pvc /status, Pod po /binding /log /status, ReplicationController rc /scale /status, "
    "ResourceQuota quota /status, Service svc /status, ServiceAccount sa",
    ("v1", 22): "Pod /eviction, ServiceAccount /token",
    ("v1", 25): "Pod /ephemeralcontainers",
    ("v1", 33): "Pod /resize",
    ("apps/v1", OLDEST): "ControllerRevision, DaemonSet ds /status, Deployment deploy /scale /status, "
    "ReplicaSet rs /scale /status, StatefulSet sts /scale /status",
    ("authorization.k8s.io/v1", OLDEST): "LocalSubjectAccessReview",
    ("autoscaling/v2", 23): "HorizontalPodAutoscaler hpa /status",
    ("autoscaling/v1", OLDEST): "HorizontalPodAutoscaler hpa /status",
    ("batch/v1", OLDEST): "Job /status",
    ("batch/v1", 21): "CronJob cj /status",
    ("coordination.k8s.io/v1", OLDEST): "Lease",
    ("discovery.k8s.io/v1", 21): "EndpointSlice",
    ("events.k8s.io/v1", 19): "Event ev",
    ("networking.k8s.io/v1", OLDEST): "NetworkPolicy netpol",
    ("networking.k8s.io/v1", 19): "Ingress ing /status",
    ("policy/v1", 21): "PodDisruptionBudget pdb /status",
    ("rbac.authorization.k8s.io/v1", OLDEST): "Role, RoleBinding",
    ("resource.k8s.io/v1", 34): "ResourceClaim /status, ResourceClaimTemplate",
    ("storage.k8s.io/v1", 24): "CSIStorageCapacity",
}
_CLUSTER_WIDE = {
    ("v1", OLDEST): "Namespace ns /finalize /status, Node no /status, PersistentVolume pv /status",
    ("admissionregistration.k8s.io/v1", OLDEST): "MutatingWebhookConfiguration, ValidatingWebhookConfiguration",
    ("admissionregistration.k8s.io/v1", 30): "ValidatingAdmissionPolicy /status, ValidatingAdmissionPolicyBinding",
    ("apiextensions.k8s.io/v1", OLDEST): f"{CRD} crd crds /status",
    ("apiregistration.k8s.io/v1", OLDEST): "APIService /status",
    ("authentication.k8s.io/v1", OLDEST): "TokenReview",
    ("authentication.k8s.io/v1", 28): "SelfSubjectReview",
    ("authorization.k8s.io/v1", OLDEST): "SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview",
    ("certificates.k8s.io/v1", 19): "CertificateSigningRequest csr /approval /status",
    ("flowcontrol.apiserver.k8s.io/v1", 29): "FlowSchema /status, PriorityLevelConfiguration /status",
    ("networking.k8s.io/v1", 19): "IngressClass",
    ("networking.k8s.io/v1", 33): "IPAddress ip, ServiceCIDR /status",
    ("node.k8s.io/v1", 20): "RuntimeClass",
    ("rbac.authorization.k8s.io/v1", OLDEST): "ClusterRole, ClusterRoleBinding",
    ("resource.k8s.io/v1", 34): "DeviceClass, ResourceSlice",
    ("scheduling.k8s.io/v1", OLDEST): "PriorityClass pc",
    ("storage.k8s.io/v1", OLDEST): "CSINode, StorageClass sc, VolumeAttachment /status",
    ("storage.k8s.io/v1", 18): "CSIDriver",
    ("storage.k8s.io/v1", 34): "VolumeAttributesClass vac",
}
_PAYLOADS = {
    "binding": ("v1", "Binding"),
    "eviction": ("policy/v1", "Eviction"),
    "scale": ("autoscaling/v1", "Scale"),
    "token": ("authentication.k8s.io/v1", "TokenRequest"),
}


class WellKnown(NamedTuple):
    resource: Resource
    since: int
    short_names: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, str]:
        return self.resource.kind.lower(), self.resource.plural


def _entries() -> Iterator[WellKnown]:
    for table in (_NAMESPACED, _CLUSTER_WIDE):
        for (api_version, since), kinds in table.items():
            for kind, *words in map(str.split, kinds.split(",")):
                resource = Resource(api_version, kind, plural_of(kind.lower()), table is _NAMESPACED)
                yield WellKnown(resource, since, tuple(word for word in words if word[0] != "/"))
                for name in (word[1:] for word in words if word[0] == "/"):
                    yield WellKnown(replace(resource, subresource=name, payload=_PAYLOADS.get(name)), since)


def plural_of(word: str) -> str:
    if word.endswith("s"):
        return f"{word}es" if word.endswith("ss") else word
    return f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"


# By API version, kind and subresource. Of a kind's versions, the one that servers prefer comes first.
WELL_KNOWN: dict[tuple[str, str, str], WellKnown] = {}
for _one in _entries():
    WELL_KNOWN.setdefault((_one.resource.api_version, _one.resource.kind, _one.resource.subresource), _one)


def well_known(kind: str, subresource: str = "") -> Resource:
    """In its preferred version."""
    return next(one.resource for key, one in WELL_KNOWN.items() if key[1:] == (kind, subresource))


CLAIMS, CONFIG_MAPS, CRDS = map(well_known, ("PersistentVolumeClaim", "ConfigMap", CRD))
EVENTS, NAMESPACES, NODES, PODS, SECRETS = map(well_known, ("Event", "Namespace", "Node", "Pod", "Secret"))
