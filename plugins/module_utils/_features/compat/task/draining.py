# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A drain by the guards of kubernetes.core, which fails at a budget and only warns when its time is up."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from ...._client.api.endpoint import Endpoint
from ...._errors import KubeError
from ...._objects.fields import Object, dig, is_terminating
from ...._objects.kinds import NODES, PODS
from ...._objects.readiness.pods import pod_has_ended
from ...._task.task import Task
from ...._verbs.request import Request
from ...._waiting.timeout import WaitTimeout
from ...nodes.drain import cordon
from ...nodes.evictions import Evictor, draining, pod_name
from .dialect import WRITE_QUERY
from .failures import failing

# By the option that allows a drain despite them: what the pods are called, and what the drain then does.
_GUARDS = {
    "force": ("Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet", "Deleting"),
    "delete_emptydir_data": ("Pods with local storage", "Deleting"),
    "ignore_daemonsets": ("DaemonSet-managed Pods", "Ignoring"),
}


def drain(task: Task) -> None:
    name, state, options = task.params["name"], task.params["state"], task.params["delete_options"]
    with failing("Failed to retrieve node due to"):
        node = Endpoint(task.client, NODES).find(name)
    if node is None:
        raise KubeError(f"Node {name} not found.")
    if state == "drain":
        _check_guards(_pods(task), options)
    request = Request(NODES, None, name, query=WRITE_QUERY, dry_run=task.check_mode)
    with failing("Failed to patch node due to"):
        change = cordon(task.client, request, state != "uncordon")
    said = f"node {name} {'' if change.changed else 'already '}marked {'' if state == 'uncordon' else 'un'}schedulable."
    task.changes.add(change)
    if state == "drain":
        pods = _pods(task)  # Pods could still arrive until the cordon.
        for warning in _check_guards(pods, options):
            task.warn(warning)
        evictor = Evictor(task.client, options["terminate_grace_period"], options["disable_eviction"], task.check_mode)
        going = [pod for pod in pods if _guard_of(pod) != "ignore_daemonsets"]
        with draining(evictor, name, task.changes):
            if going:
                _evict(task, evictor, going, options)
                said += f" {len(going)} Pod(s) deleted from node."
    task.result["result"] = said


def _pods(task: Task) -> list[Object]:
    """Without those that the kubelet runs from files."""
    selector = ",".join(task.params["pod_selectors"] or ()) or None
    query = {"fieldSelector": f"spec.nodeName={task.params['name']}", "labelSelector": selector}
    with failing("Failed to list pod from node due to"):
        pods = Endpoint(task.client, PODS).list(query)[1]
    return [pod for pod in pods if dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror") is None]


def _guard_of(pod: Object) -> str | None:
    owners = [owner["kind"] for owner in pod["metadata"].get("ownerReferences", ())]
    if pod_has_ended(pod):
        return None
    if "DaemonSet" in owners:
        return "ignore_daemonsets"
    if any("emptyDir" in volume for volume in pod["spec"].get("volumes", ())):
        return "delete_emptydir_data"  # Unlike kubectl, it then asks for no `force`.
    return None if owners else "force"


def _check_guards(pods: list[Object], options: Mapping[str, Any]) -> list[str]:
    """Gives the warnings."""
    refusals, warnings = [], []
    for option, (called, doing) in _GUARDS.items():
        if names := ",".join(pod_name(pod) for pod in pods if _guard_of(pod) == option):
            if options[option]:
                warnings.append(f"{doing} {called}: {names}.")
            else:
                refusals.append(f"cannot delete {called} (set delete_options.{option} to go on): {names}.")
    if refusals:
        raise KubeError(f"Pod deletion errors: {' '.join(refusals)}")
    return warnings


def _evict(task: Task, evictor: Evictor, pods: list[Object], options: Mapping[str, Any]) -> None:
    try:
        with failing("Failed to delete pod"):
            refused = evictor.clear(pods, lambda: pods, WaitTimeout(0), task.progress, wait=False)
    finally:
        for change in evictor.changes.values():
            task.changes.add(change)
        task.result["changed"] |= any(map(is_terminating, pods))
    if refused:
        raise KubeError(" ".join(f"Failed to delete pod {name} due to: {why}." for name, why in refused.items()))
    if options["wait_timeout"] is None or task.check_mode:
        return
    uids = {pod["metadata"]["uid"] for pod in pods}

    def remaining() -> list[Object]:
        return [pod for pod in _pods(task) if pod["metadata"]["uid"] in uids]

    timeout = WaitTimeout(options["wait_timeout"] or math.inf)
    with timeout.deadline():
        late = evictor.clear(pods, remaining, timeout, task.progress, wait=True)
    if late:
        task.warn("timeout reached while pods were still running.")
