# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which pods a workload has made, and which of them from its present template."""

from __future__ import annotations

from typing import Any

from .fields import Object, controller_of, dig, with_metadata
from .groups import api_group, is_built_in_group
from .readiness.conditions import stale

WORKLOADS = ("DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet")
_HASH = "pod-template-hash"


def built_in_kind(obj: Object) -> str:
    """Empty for a custom resource, whose kind may be named like any. It also takes a reference to an owner."""
    return str(obj["kind"]) if is_built_in_group(api_group(obj["apiVersion"])) else ""


def belongs(pod: Object, workload: Object) -> bool:
    """A selector may match the pods of a canary or a Job too."""
    if workload["kind"] == "Deployment":
        return deployment_of(pod) == str(workload["metadata"]["name"])
    return workload["kind"] not in WORKLOADS or controller_of(pod).get("uid") == workload["metadata"]["uid"]


def deployment_of(pod: Object) -> str | None:
    """Its name, which that of the ReplicaSet begins with. So nobody needs the right to read ReplicaSets for this."""
    name, dummy, end = str(controller_of(pod).get("name")).rpartition("-")
    return name if end == dig(pod, "metadata", "labels", _HASH) else None


def is_of_template(pod: Object, maker: Object) -> bool:
    """`maker` is its controller. In doubt it is not."""
    labels, kind = pod["metadata"].get("labels") or {}, maker["kind"]
    if stale(maker) or controller_of(pod).get("uid") != maker["metadata"]["uid"]:
        return False
    if kind == "StatefulSet":
        return bool(labels.get("controller-revision-hash", "") == dig(maker, "status", "updateRevision"))
    if kind == "DaemonSet":
        generation = dig(maker, "metadata", "annotations", "deprecated.daemonset.template.generation")
        return bool(labels.get("pod-template-generation", "") == generation)
    return True


def template_of(replica_set: Object) -> Object:
    """As its Deployment had it, for comparing."""
    template = replica_set["spec"]["template"]
    labels = {key: value for key, value in (dig(template, "metadata", "labels") or {}).items() if key != _HASH}
    found: Object = comparable(with_metadata(template, labels=labels))
    return found


def comparable(value: Any) -> Any:
    """A ControllerRevision is never respelt, and older servers wrote `creationTimestamp: null` in nested metadata."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {key: comparable(item) for key, item in value.items() if item is not None and key != "$patch"}
    return {key: item for key, item in fields.items() if (key, item) != ("metadata", {})}
