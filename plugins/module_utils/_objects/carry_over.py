# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Carries what the cluster owns in a live object over into its replacement, unless the task sets it."""

from __future__ import annotations

from itertools import product
from typing import Any, Callable

from . import server_owned
from .fields import Object, clone, dig
from .readiness.conditions import dicts
from .workloads import built_in_kind


def carried_over(asked: Object, live: Object) -> Object:
    body: Object = clone(asked)
    _keep(body, live, (), "status")
    _keep(body, live, ("metadata",), *server_owned.KEPT_METADATA)
    _keep_entries(body, live, ("metadata", "annotations"), server_owned.ANNOTATIONS)
    _keep_entries(body, live, ("metadata", "labels"), server_owned.LABELS)
    if built_in_kind(live) in _BY_KIND:
        _BY_KIND[live["kind"]](body, live)
    return body


def with_condition_times(asked: Object, live: Object) -> Object:
    """The server stamps a signing request's condition that has no times, which would make each repeat a change."""

    def stamped(condition: Any) -> Any:
        for old in dig(live, "status", "conditions") or []:
            if old["type"] == dig(condition, "type") and old.get("status", "True") == condition.get("status", "True"):
                return {**{key: value for key, value in old.items() if key.endswith("Time")}, **condition}
        return condition

    conditions = dig(asked, "status", "conditions")
    if live.get("kind") != "CertificateSigningRequest" or not isinstance(conditions, list):
        return asked
    return {**asked, "status": {**asked["status"], "conditions": [*map(stamped, conditions)]}}


def _keep(body: Object, live: Object, path: tuple[str, ...], *fields: str) -> None:
    for field in fields:
        value = dig(live, *path, field)
        if value is None or dig(body, *path, field) is not None:
            continue
        holder: Any = body
        for step in path:
            if isinstance(holder, dict) and holder.get(step) is None:
                holder[step] = {}
            holder = dig(holder, step)
        if isinstance(holder, dict):  # Anything else is for the server to refuse.
            holder[field] = value


def _keep_entries(body: Object, live: Object, path: tuple[str, ...], prefixes: tuple[str, ...]) -> None:
    _keep(body, live, path, *(key for key in dig(live, *path) or {} if key.startswith(prefixes)))


def _keep_items(holder: Any, live: Any, field: str, key: str, prefixes: tuple[str, ...]) -> None:
    """Keep the items of a list whose `key` shows that the cluster added them."""
    if not isinstance(holder, dict) or not isinstance(holder.get(field) or [], list):
        return
    given = holder.get(field) or []
    taken = [dig(item, key) for item in given]
    added = [
        item for item in dig(live, field) or [] if item.get(key, "").startswith(prefixes) and item[key] not in taken
    ]
    if added:
        holder[field] = given + added


def _pairs(body: Object, live: Object, field: str, key: Callable[[Object], Any]) -> list[tuple[Object, Object]]:
    """The items of a list in spec that both objects have."""
    items = dig(body, "spec", field)
    given = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return [(item, old) for item in given for old in dig(live, "spec", field) or [] if key(item) == key(old)]


def _service(body: Object, live: Object) -> None:
    kind = dig(body, "spec", "type") or "ClusterIP"
    if kind != "ExternalName":
        _keep(body, live, ("spec",), "clusterIP")
        if dig(body, "spec", "clusterIP") == dig(live, "spec", "clusterIP") and not dig(body, "spec", "ipFamilyPolicy"):
            _keep(body, live, ("spec",), "clusterIPs", "ipFamilies", "ipFamilyPolicy")
    if kind in ("NodePort", "LoadBalancer"):
        for port, old in _pairs(body, live, "ports", lambda port: (port.get("port"), port.get("protocol") or "TCP")):
            _keep(port, old, (), "nodePort")
    if kind == "LoadBalancer" and dig(body, "spec", "externalTrafficPolicy") == "Local":
        _keep(body, live, ("spec",), "healthCheckNodePort")


def _job(body: Object, live: Object) -> None:
    _keep(body, live, ("spec",), "selector")
    _keep_entries(body, live, ("spec", "template", "metadata", "labels"), server_owned.JOB_LABELS)


def _workload(body: Object, live: Object) -> None:
    """An autoscaler may own the count. And dropping the mark of a restart would be another restart."""
    _keep(body, live, ("spec",), "replicas")
    _keep(body, live, ("spec", "template", "metadata", "annotations"), "kubectl.kubernetes.io/restartedAt")


def _pod(body: Object, live: Object) -> None:
    _keep(body, live, ("spec",), *server_owned.POD_FIELDS)
    _keep_items(body.get("spec"), live["spec"], "tolerations", "key", ("node.kubernetes.io/",))
    _keep_items(body.get("spec"), live["spec"], "volumes", "name", server_owned.TOKEN_VOLUMES)
    for field in ("containers", "initContainers"):
        for container, old in _pairs(body, live, field, lambda container: container.get("name")):
            _keep(container, old, (), "resources", "imagePullPolicy")
            _keep_items(container, old, "volumeMounts", "name", server_owned.TOKEN_VOLUMES)


def _node(body: Object, live: Object) -> None:
    body["spec"] = body.get("spec") or {}
    _keep(body, live, ("spec",), "podCIDR", "podCIDRs", "providerID")
    _keep_items(body["spec"], live.get("spec"), "taints", "key", ("node.kubernetes.io/", "node.cloudprovider."))


def _secret(body: Object, live: Object) -> None:
    if live.get("type") == "kubernetes.io/service-account-token":
        _keep(body, live, ("data",), *server_owned.TOKEN_KEYS)


def _cluster_role(body: Object, live: Object) -> None:
    if body.get("aggregationRule") and not body.get("rules"):
        body["rules"] = live.get("rules")


def _keep_time_added(taint: Any, old: Any) -> None:
    """The server would stamp a device's taint anew, and the time for which pods tolerate it would start again."""
    if all((dig(taint, field) or "") == (dig(old, field) or "") for field in ("key", "value", "effect")):
        _keep(taint, old, (), "timeAdded")


def _resource_slice(body: Object, live: Object) -> None:
    for device, old in _pairs(body, live, "devices", lambda device: device.get("name")):
        for taint, old_taint in product(dicts(device.get("taints")), dicts(old.get("taints"))):
            _keep_time_added(taint, old_taint)


def _device_taint_rule(body: Object, live: Object) -> None:
    _keep_time_added(dig(body, "spec", "taint"), dig(live, "spec", "taint"))


def _fields(path: tuple[str, ...], *fields: str) -> Callable[[Object, Object], None]:
    return lambda body, live: _keep(body, live, path, *fields)


_BY_KIND: dict[str, Callable[[Object, Object], None]] = {
    "ClusterRole": _cluster_role,
    "DaemonSet": _workload,
    "Deployment": _workload,
    "DeviceTaintRule": _device_taint_rule,
    "Job": _job,
    "Namespace": _fields(("spec",), "finalizers"),
    "Node": _node,
    "PersistentVolume": _fields(("spec",), "claimRef"),
    "PersistentVolumeClaim": _fields(("spec",), "volumeName", "storageClassName"),
    "Pod": _pod,
    "ReplicaSet": _workload,
    "ReplicationController": _workload,
    "ResourceSlice": _resource_slice,
    "Secret": _secret,
    "Service": _service,
    "ServiceAccount": _fields((), "secrets"),
    "StatefulSet": _workload,
}
