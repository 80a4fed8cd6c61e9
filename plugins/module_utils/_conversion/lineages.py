# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which API versions Kubernetes removed, when, and what follows each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from .._objects.resource import Resource


@dataclass(frozen=True)
class ApiRemoval:
    """The release that stopped serving a version, and what takes the place of a kind that ended with it."""

    release: str
    replacement: str = ""


class Lineage(NamedTuple):
    """Kinds that went through the same versions."""

    plurals: dict[str, str]
    namespaced: bool
    # Each removed version with the release that removed it, oldest first.
    removed: dict[str, str]
    # Empty for kinds that ended.
    current: str

    def after(self, api_version: str) -> tuple[str, ...]:
        """The versions that a removed one converts to, newest first."""
        versions = list(self.removed)
        later = [v for v in versions[versions.index(api_version) + 1 :] if v in _STEPPING_STONES]
        return tuple(version for version in (self.current, *reversed(later)) if version)


def _lineage(plurals: dict[str, str], namespaced: bool, group: str, current: str, **removed: str) -> Lineage:
    """`extensions` stands for extensions/v1beta1; the other keywords are versions of the group."""
    versions = {_EXTENSIONS if name == "extensions" else f"{group}/{name}": gone for name, gone in removed.items()}
    return Lineage(plurals, namespaced, versions, current and f"{group}/{current}")


_EXTENSIONS = "extensions/v1beta1"
_NAMESPACED, _CLUSTER = True, False
_ADMISSION, _AUTHENTICATION = "admissionregistration.k8s.io", "authentication.k8s.io"
_AUTHORIZATION, _FLOWCONTROL = "authorization.k8s.io", "flowcontrol.apiserver.k8s.io"
_NETWORKING, _RBAC, _STORAGE = "networking.k8s.io", "rbac.authorization.k8s.io", "storage.k8s.io"

# Removed versions that were, for some releases, the newest way to reach their kind.
_STEPPING_STONES = frozenset(
    (
        f"{_ADMISSION}/v1beta1",
        f"{_AUTHENTICATION}/v1beta1",
        "autoscaling/v2beta2",
        "batch/v1beta1",
        "discovery.k8s.io/v1beta1",
        f"{_FLOWCONTROL}/v1beta1",
        f"{_FLOWCONTROL}/v1beta2",
        f"{_FLOWCONTROL}/v1beta3",
        f"{_NETWORKING}/v1beta1",
        "node.k8s.io/v1beta1",
        "policy/v1beta1",
        f"{_STORAGE}/v1beta1",
    )
)

# fmt: off
LINEAGES = (
    _lineage({"MutatingWebhookConfiguration": "mutatingwebhookconfigurations",
              "ValidatingWebhookConfiguration": "validatingwebhookconfigurations"},
             _CLUSTER, _ADMISSION, "v1", v1beta1="1.22"),
    _lineage({"ValidatingAdmissionPolicy": "validatingadmissionpolicies",
              "ValidatingAdmissionPolicyBinding": "validatingadmissionpolicybindings"},
             _CLUSTER, _ADMISSION, "v1", v1alpha1="1.32", v1beta1="1.34"),
    _lineage({"CustomResourceDefinition": "customresourcedefinitions"},
             _CLUSTER, "apiextensions.k8s.io", "v1", v1beta1="1.22"),
    _lineage({"APIService": "apiservices"}, _CLUSTER, "apiregistration.k8s.io", "v1", v1beta1="1.22"),
    _lineage({"Deployment": "deployments"},
             _NAMESPACED, "apps", "v1", extensions="1.16", v1beta1="1.16", v1beta2="1.16"),
    _lineage({"DaemonSet": "daemonsets", "ReplicaSet": "replicasets"},
             _NAMESPACED, "apps", "v1", extensions="1.16", v1beta2="1.16"),
    _lineage({"StatefulSet": "statefulsets", "ControllerRevision": "controllerrevisions"},
             _NAMESPACED, "apps", "v1", v1beta1="1.16", v1beta2="1.16"),
    _lineage({"AuditSink": "auditsinks"}, _CLUSTER, "auditregistration.k8s.io", "", v1alpha1="1.19"),
    _lineage({"TokenReview": "tokenreviews"}, _CLUSTER, _AUTHENTICATION, "v1", v1beta1="1.22"),
    _lineage({"SelfSubjectReview": "selfsubjectreviews"},
             _CLUSTER, _AUTHENTICATION, "v1", v1alpha1="1.32", v1beta1="1.33"),
    _lineage({"SubjectAccessReview": "subjectaccessreviews", "SelfSubjectAccessReview": "selfsubjectaccessreviews",
              "SelfSubjectRulesReview": "selfsubjectrulesreviews"},
             _CLUSTER, _AUTHORIZATION, "v1", v1beta1="1.22"),
    _lineage({"LocalSubjectAccessReview": "localsubjectaccessreviews"},
             _NAMESPACED, _AUTHORIZATION, "v1", v1beta1="1.22"),
    _lineage({"HorizontalPodAutoscaler": "horizontalpodautoscalers"},
             _NAMESPACED, "autoscaling", "v2", v2beta1="1.25", v2beta2="1.26"),
    _lineage({"CronJob": "cronjobs"}, _NAMESPACED, "batch", "v1", v2alpha1="1.21", v1beta1="1.25"),
    _lineage({"CertificateSigningRequest": "certificatesigningrequests"},
             _CLUSTER, "certificates.k8s.io", "v1", v1beta1="1.22"),
    _lineage({"Lease": "leases"}, _NAMESPACED, "coordination.k8s.io", "v1", v1beta1="1.22"),
    _lineage({"EndpointSlice": "endpointslices"},
             _NAMESPACED, "discovery.k8s.io", "v1", v1alpha1="1.21", v1beta1="1.25"),
    _lineage({"Event": "events"}, _NAMESPACED, "events.k8s.io", "v1", v1beta1="1.25"),
    _lineage({"FlowSchema": "flowschemas", "PriorityLevelConfiguration": "prioritylevelconfigurations"},
             _CLUSTER, _FLOWCONTROL, "v1", v1alpha1="1.21", v1beta1="1.26", v1beta2="1.29", v1beta3="1.32"),
    _lineage({"Ingress": "ingresses"}, _NAMESPACED, _NETWORKING, "v1", extensions="1.22", v1beta1="1.22"),
    _lineage({"IngressClass": "ingressclasses"}, _CLUSTER, _NETWORKING, "v1", v1beta1="1.22"),
    _lineage({"IPAddress": "ipaddresses", "ServiceCIDR": "servicecidrs"},
             _CLUSTER, _NETWORKING, "v1", v1alpha1="1.31", v1beta1="1.37"),
    _lineage({"NetworkPolicy": "networkpolicies"}, _NAMESPACED, _NETWORKING, "v1", extensions="1.16"),
    _lineage({"RuntimeClass": "runtimeclasses"}, _CLUSTER, "node.k8s.io", "v1", v1alpha1="1.24", v1beta1="1.25"),
    _lineage({"PodDisruptionBudget": "poddisruptionbudgets"}, _NAMESPACED, "policy", "v1", v1beta1="1.25"),
    _lineage({"PodSecurityPolicy": "podsecuritypolicies"}, _CLUSTER, "policy", "", extensions="1.16", v1beta1="1.25"),
    _lineage({"ClusterRole": "clusterroles", "ClusterRoleBinding": "clusterrolebindings"},
             _CLUSTER, _RBAC, "v1", v1alpha1="1.23", v1beta1="1.22"),
    _lineage({"Role": "roles", "RoleBinding": "rolebindings"},
             _NAMESPACED, _RBAC, "v1", v1alpha1="1.23", v1beta1="1.22"),
    _lineage({"PriorityClass": "priorityclasses"},
             _CLUSTER, "scheduling.k8s.io", "v1", v1alpha1="1.23", v1beta1="1.22"),
    _lineage({"PodPreset": "podpresets"}, _NAMESPACED, "settings.k8s.io", "", v1alpha1="1.20"),
    _lineage({"CSIDriver": "csidrivers", "CSINode": "csinodes", "StorageClass": "storageclasses"},
             _CLUSTER, _STORAGE, "v1", v1beta1="1.22"),
    _lineage({"CSIStorageCapacity": "csistoragecapacities"},
             _NAMESPACED, _STORAGE, "v1", v1alpha1="1.24", v1beta1="1.27"),
    _lineage({"VolumeAttachment": "volumeattachments"}, _CLUSTER, _STORAGE, "v1", v1alpha1="1.23", v1beta1="1.22"),
    _lineage({"VolumeAttributesClass": "volumeattributesclasses"},
             _CLUSTER, _STORAGE, "v1", v1alpha1="1.35", v1beta1="1.37"),
    # The extensions group showed only the scale of a ReplicationController.
    Lineage({"ReplicationController": "replicationcontrollers"}, _NAMESPACED, {_EXTENSIONS: "1.16"}, "v1"),
)
# fmt: on

_CERTIFICATES, _EARLY = "certificates.k8s.io", ("v1beta1", "v1alpha1")
# Kinds that have been stable only since 1.36 or 1.37, and the versions in which an older server may have them.
FORERUNNERS = {
    Resource(f"{_ADMISSION}/v1", "MutatingAdmissionPolicy", "mutatingadmissionpolicies", _CLUSTER): _EARLY,
    Resource(f"{_ADMISSION}/v1", "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", _CLUSTER): _EARLY,
    Resource(f"{_CERTIFICATES}/v1", "ClusterTrustBundle", "clustertrustbundles", _CLUSTER): _EARLY,
    Resource(f"{_CERTIFICATES}/v1", "PodCertificateRequest", "podcertificaterequests", _NAMESPACED): _EARLY,
    Resource("resource.k8s.io/v1", "DeviceTaintRule", "devicetaintrules", _CLUSTER): ("v1beta2", "v1alpha3"),
    Resource("storagemigration.k8s.io/v1", "StorageVersionMigration", "storageversionmigrations", _CLUSTER): _EARLY,
}

# Bodies of subresources: the release that removed each, and the version that follows it, if any.
PAYLOADS = {
    (_EXTENSIONS, "Scale"): ("1.16", "autoscaling/v1"),
    ("apps/v1beta1", "Scale"): ("1.16", "autoscaling/v1"),
    ("apps/v1beta2", "Scale"): ("1.16", "autoscaling/v1"),
    ("policy/v1beta1", "Eviction"): ("1.25", "policy/v1"),
    (_EXTENSIONS, "DeploymentRollback"): ("1.16", ""),
    ("apps/v1beta1", "DeploymentRollback"): ("1.16", ""),
}

_POD_SECURITY = "Pod Security Admission (the pod-security.kubernetes.io labels of a namespace)"
_REPLACEMENTS = {
    ("auditregistration.k8s.io/v1alpha1", "AuditSink"): "the API server's audit webhook (--audit-webhook-config-file)",
    (_EXTENSIONS, "DeploymentRollback"): "the module kubeapi.ops.k8s_rollout",
    ("apps/v1beta1", "DeploymentRollback"): "the module kubeapi.ops.k8s_rollout",
    (_EXTENSIONS, "PodSecurityPolicy"): f"policy/v1beta1 until 1.25, and since then {_POD_SECURITY}",
    ("policy/v1beta1", "PodSecurityPolicy"): _POD_SECURITY,
    ("settings.k8s.io/v1alpha1", "PodPreset"): "a mutating admission webhook, or the same values in the pod template",
}


def successors(resource: Resource) -> tuple[Resource, ...]:
    """The resources that can stand in for one of a removed version, newest first."""
    if resource.subresource == "rollback":
        return ()
    payload = resource.payload
    if payload in PAYLOADS:
        payload = (PAYLOADS[payload][1], payload[1])
    for lineage in LINEAGES:
        for kind, plural in lineage.plurals.items():
            if plural == resource.plural and resource.api_version in lineage.removed:
                versions = lineage.after(resource.api_version)
                return tuple(replace(resource, api_version=version, kind=kind, payload=payload) for version in versions)
    return (replace(resource, payload=payload),) if payload != resource.payload else ()


def forerunners(resource: Resource) -> tuple[Resource, ...]:
    """Newest first."""
    versions = FORERUNNERS.get(resource.parent, ())
    return tuple(replace(resource, api_version=f"{resource.group}/{version}") for version in versions)


def stand_ins(resource: Resource) -> tuple[Resource, ...]:
    """For a server that does not serve it."""
    return successors(resource) or forerunners(resource)


def new_resource(api_version: str, kind: str) -> Resource | None:
    """The resource of a version that the server may not have yet."""
    return next((one for one in FORERUNNERS if (one.api_version, one.kind) == (api_version, kind)), None)


def other_versions(api_version: str, kind: str) -> tuple[str, ...]:
    """All that a body converts to."""
    new = new_resource(api_version, kind)
    return tuple(one.api_version for one in forerunners(new)) if new else later_versions(api_version, kind)


def old_resource(api_version: str, kind: str) -> Resource | None:
    """The resource of a removed version, which discovery can no longer tell."""
    lineage = _find(api_version, kind)
    return Resource(api_version, kind, lineage.plurals[kind], lineage.namespaced) if lineage else None


def removal(api_version: str, kind: str) -> ApiRemoval | None:
    """How a kind in a version ended, or None if it has not."""
    key = (api_version, kind)
    lineage = _find(api_version, kind)
    if lineage:
        return ApiRemoval(lineage.removed[api_version], _REPLACEMENTS.get(key, ""))
    return ApiRemoval(PAYLOADS[key][0], _REPLACEMENTS.get(key, "")) if key in PAYLOADS else None


def later_versions(api_version: str, kind: str) -> tuple[str, ...]:
    """The versions that a body of a removed version converts to, newest first."""
    lineage = _find(api_version, kind)
    if lineage:
        return lineage.after(api_version)
    successor = PAYLOADS.get((api_version, kind), ("", ""))[1]
    return (successor,) if successor else ()


def _find(api_version: str, kind: str) -> Lineage | None:
    return next((each for each in LINEAGES if kind in each.plurals and api_version in each.removed), None)
