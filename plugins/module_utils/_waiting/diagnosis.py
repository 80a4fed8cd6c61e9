# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks for what holds an object back: its pods' troubles, and recent warning events."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Callable, NamedTuple

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.net.client import Client
from .._client.net.gate import JSON
from .._errors import KubeError
from .._objects.fields import Object, dig
from .._objects.kinds import EVENTS, PODS, well_known
from .._objects.readiness.conditions import explain
from .._objects.readiness.pods import pod_troubles
from .._objects.readiness.status import is_built_in, readiness
from .._objects.resource import Resource
from .._objects.selectors import pod_selector
from .pod_report import pod_report, worst_first
from .pod_secrets import PodSecrets

# Owners come before what they own.
_WORKLOADS = tuple(
    map(well_known, ("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "ReplicationController"))
)
_SHOWN = 3


class Diagnosis(NamedTuple):
    # Sentences for the message.
    clues: list[str]
    pods: list[Object]


def diagnose(client: Client, objects: Sequence[tuple[Resource, Object]], log_lines: int) -> Diagnosis:
    """What the caller may not read is left out: the failure to report is another.

    From now on, the client's `secrets` mask the pods' Secrets in whatever quotes these objects.
    """
    clues, all_pods, quoted, listed = [], {}, [], cache(partial(_listed, client))
    for resource, obj in objects:
        pods = worst_first(_pods_of(resource, obj, listed))
        all_pods.update({pod["metadata"]["uid"]: pod for pod in pods})
        troubled = [pod for pod in pods if pod is not obj and readiness(pod)][:_SHOWN]
        clues += [f"Pod {pod['metadata']['name']}: {'; '.join(pod_troubles(pod))}" for pod in troubled]
        events = [event for subject in (obj, *troubled) for event in _warnings(client, subject)]
        events.sort(key=lambda event: str(event.get("lastTimestamp") or event.get("eventTime")), reverse=True)
        clues += [f"Warning for {dig(event, 'involvedObject', 'name')}: {explain(event)}" for event in events[:_SHOWN]]
        quoted += [obj, *troubled, *events[:_SHOWN]]
    pods = list(all_pods.values())
    secrets = PodSecrets(client, pods)
    secrets.note_quotes(quoted)
    return Diagnosis(client.secrets.mask(list(dict.fromkeys(clues))), pod_report(client, pods, log_lines, secrets))


def _pods_of(resource: Resource, obj: Object, listed: Callable[..., list[Object]]) -> list[Object]:
    namespace = obj["metadata"].get("namespace")
    if is_built_in(resource):
        if resource.kind == "Pod":
            return [obj]
        selector = pod_selector(obj) if any(resource.kind == workload.kind for workload in _WORKLOADS) else None
        return listed(PODS, namespace, labelSelector=selector) if selector else []
    if not namespace:
        return []
    # A custom resource's selector may mean anything. Its pods are those that it owns, itself or through workloads.
    owners = {obj["metadata"].get("uid")}
    for workload in _WORKLOADS:
        owners |= {found["metadata"]["uid"] for found in _owned(listed(workload, namespace, METADATA_ONLY), owners)}
    return _owned(listed(PODS, namespace), owners)


def _owned(objects: list[Object], owners: set[str]) -> list[Object]:
    return [obj for obj in objects if any(ref["uid"] in owners for ref in obj["metadata"].get("ownerReferences", ()))]


def _warnings(client: Client, obj: Object) -> list[Object]:
    selector = f"type=Warning,involvedObject.uid={obj['metadata'].get('uid')}"
    return _listed(client, EVENTS, obj["metadata"].get("namespace") or "default", fieldSelector=selector, limit=100)


def _listed(client: Client, resource: Resource, namespace: str, accept: str = JSON, **query: Any) -> list[Object]:
    try:
        return Endpoint(client, resource, namespace).list(query, accept=accept)[1]
    except KubeError:
        return []
