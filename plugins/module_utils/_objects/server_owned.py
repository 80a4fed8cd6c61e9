# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the server and its controllers write into objects and namespaces, as opposed to what people ask for."""

from __future__ import annotations

from collections.abc import Collection

from .annotations import OPERATOR_ANNOTATIONS
from .fields import Object, dig

# Metadata that moves without a change of content.
BOOKKEEPING = ("resourceVersion", "generation", "managedFields", "selfLink")
# A dry run makes these up, and they say nothing of what a task does.
LEFT_OUT_OF_DIFFS = (*BOOKKEEPING, "uid", "creationTimestamp")
SERVER_SET = (*LEFT_OUT_OF_DIFFS, "deletionTimestamp", "deletionGracePeriodSeconds")
# What ties an object to its past and to others.
KEPT_METADATA = ("uid", "creationTimestamp", "generateName", "finalizers", "ownerReferences")
# What admission and the scheduler fill in.
POD_FIELDS = (
    "ephemeralContainers",
    "imagePullSecrets",
    "nodeName",
    "overhead",
    "preemptionPolicy",
    "priority",
    "priorityClassName",
    "serviceAccountName",
)
# From here on, an entry may be a prefix.
ANNOTATIONS = (
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
    "batch.kubernetes.io/",
    "csi.volume.kubernetes.io/",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "endpoints.kubernetes.io/",
    "kubernetes.io/limit-ranger",
    "kubernetes.io/service-account.uid",
    "node.alpha.kubernetes.io/",
    OPERATOR_ANNOTATIONS,
    "pv.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/",
    "volumes.kubernetes.io/",
)
JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/")
LABELS = (
    *JOB_LABELS,
    "apps.kubernetes.io/pod-index",
    "beta.kubernetes.io/",
    "controller-revision-hash",
    "kubernetes.io/arch",
    "kubernetes.io/hostname",
    "kubernetes.io/legacy-token",
    "kubernetes.io/metadata.name",
    "kubernetes.io/os",
    "node.kubernetes.io/",
    "pod-template-generation",
    "pod-template-hash",
    "statefulset.kubernetes.io/",
    "topology.kubernetes.io/",
)
TOKEN_VOLUMES = ("kube-api-access-", "default-token-")
# What a controller puts into the Secret of a service account's token.
TOKEN_KEYS = ("token", "ca.crt", "namespace")

# What the cluster puts in every namespace, by kind and name.
NAMESPACE_DEFAULTS = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}


def is_cluster_made(obj: Object, namespaced_kinds: Collection[str]) -> bool:
    """Whether an object in a namespace stands there only because of the namespace or of another object in it."""
    metadata = obj["metadata"]
    is_token = dig(metadata, "annotations", "kubernetes.io/service-account.uid")
    is_owned = any(owner["kind"] in namespaced_kinds for owner in metadata.get("ownerReferences") or ())
    return bool(is_owned or is_token or (obj["kind"], metadata["name"]) in NAMESPACE_DEFAULTS)
