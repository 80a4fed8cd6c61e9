# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Pods and nodes as the variables of inventory hosts. A pod's spec stays out: its environment may hold secrets."""

from __future__ import annotations

from collections.abc import Sequence

from .._client.api.endpoint import Endpoint
from .._client.net.client import Client
from .._objects.annotations import LAST_APPLIED
from .._objects.fields import Object, controller_of, dig
from .._objects.kinds import NODES, PODS
from .._objects.readiness.conditions import condition

_ROLE = "node-role.kubernetes.io/"


def pod_hosts(client: Client, namespaces: Sequence[str], selector: str | None, running_only: bool) -> dict[str, Object]:
    query = {"labelSelector": selector, "fieldSelector": "status.phase=Running" if running_only else None}
    scopes: Sequence[str | None] = namespaces
    return {
        f"{pod['kubeapi_pod']}.{pod['kubeapi_namespace']}": pod
        for namespace in scopes or [None]
        for pod in Endpoint(client, PODS, namespace).list(query, keep=_pod)[1]
        if not (running_only and pod["kubeapi_terminating"])
    }


def node_hosts(client: Client, selector: str | None) -> dict[str, Object]:
    nodes = Endpoint(client, NODES).list({"labelSelector": selector}, keep=_node)[1]
    return {node["kubeapi_node"]: node for node in nodes}


def _pod(pod: Object) -> Object:
    metadata, containers = pod["metadata"], pod["spec"]["containers"]
    owner = controller_of(pod)
    return {
        **_common(pod),
        "kubeapi_namespace": metadata["namespace"],
        "kubeapi_pod": metadata["name"],
        "kubeapi_images": {container["name"]: container.get("image") for container in containers},
        "kubeapi_node": pod["spec"].get("nodeName"),
        "kubeapi_pod_ip": dig(pod, "status", "podIP"),
        "kubeapi_phase": dig(pod, "status", "phase"),
        "kubeapi_terminating": "deletionTimestamp" in metadata,
        "kubeapi_owner": {"kind": owner["kind"], "name": owner["name"]} if owner else None,
    }


def _node(node: Object) -> Object:
    # Of several addresses of one type, the first is the node's main one.
    addresses = {item["type"]: item["address"] for item in reversed(dig(node, "status", "addresses") or [])}
    common = _common(node)
    return {
        **common,
        "ansible_host": addresses.get("ExternalIP") or addresses.get("InternalIP") or node["metadata"]["name"],
        "kubeapi_node": node["metadata"]["name"],
        "kubeapi_addresses": addresses,
        "kubeapi_roles": [key.removeprefix(_ROLE) for key in common["kubeapi_labels"] if key.startswith(_ROLE)],
        "kubeapi_taints": dig(node, "spec", "taints") or [],
        "kubeapi_unschedulable": bool(dig(node, "spec", "unschedulable")),
        "kubeapi_node_info": dig(node, "status", "nodeInfo") or {},
        "kubeapi_allocatable": dig(node, "status", "allocatable") or {},
    }


def _common(obj: Object) -> Object:
    annotations = obj["metadata"].get("annotations") or {}
    return {
        "kubeapi_kind": obj["kind"],
        "kubeapi_labels": obj["metadata"].get("labels") or {},
        "kubeapi_annotations": {key: value for key, value in annotations.items() if key != LAST_APPLIED},
        "kubeapi_ready": condition(obj, "Ready").get("status") == "True",
    }
