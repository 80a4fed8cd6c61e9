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
from .failures import MESSAGE, NODE_EXCEPTION, PHRASE, failing, with_status, worded
from .found_objects import find_node

# By the option that allows a drain despite them: what kubernetes.core calls the pods.
_GUARDS = {
    "force": "Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or StatefulSet "
    "(use option force set to yes)",
    "delete_emptydir_data": "Pods with local storage",
    "ignore_daemonsets": "DaemonSet-managed Pods (use option ignore_daemonset set to yes)",
}
_OVER_BUDGET = "Cannot evict pod as it would violate the pod's disruption budget."


def drain(task: Task) -> None:
    name, state, options = task.params["name"], task.params["state"], task.params["delete_options"]
    if find_node(task) is None:
        raise KubeError(f"Node {name} not found.")
    if state == "drain":
        _check_guards(_pods(task), options)
    request = Request(NODES, None, name, query=WRITE_QUERY, dry_run=task.check_mode)
    with failing("Failed to patch node due to", task, NODE_EXCEPTION):
        change = cordon(task.client, request, state != "uncordon")
    said = f"node {name} {'' if change.changed else 'already '}marked {'' if state == 'uncordon' else 'un'}schedulable."
    task.changes.add(change)
    if state == "drain":
        pods = _pods(task)  # Pods could still arrive until the cordon.
        _check_guards(pods, options)
        if mirrors := ",".join(pod_name(pod) for pod in pods if _guard_of(pod) == "mirror"):
            task.warn(f"cannot delete mirror Pods using API server: {mirrors}.")
        evictor = Evictor(task.client, options["terminate_grace_period"], options["disable_eviction"], task.check_mode)
        going = [pod for pod in pods if _guard_of(pod) not in ("mirror", "ignore_daemonsets")]
        with draining(evictor, name, task.changes):
            if going:
                _evict(task, evictor, going, options)
                done = " Would have deleted {} Pod(s) from node if not in check mode."
                said += (done if task.check_mode else " {} Pod(s) deleted from node.").format(len(going))
    task.result["result"] = said


def _pods(task: Task) -> list[Object]:
    selector = ",".join(task.params["pod_selectors"] or ()) or None
    query = {"fieldSelector": f"spec.nodeName={task.params['name']}", "labelSelector": selector}
    with with_status(), failing(f"Failed to list pod from node {task.params['name']} due to", task, PHRASE):
        return Endpoint(task.client, PODS).list(query)[1]


def _guard_of(pod: Object) -> str | None:
    owners = [owner["kind"] for owner in pod["metadata"].get("ownerReferences", ())]
    if dig(pod, "metadata", "annotations", "kubernetes.io/config.mirror") is not None:
        return "mirror"  # The kubelet runs it from a file.
    if pod_has_ended(pod):
        return None
    if "DaemonSet" in owners:
        return "ignore_daemonsets"
    if any("emptyDir" in volume for volume in pod["spec"].get("volumes", ())):
        return "delete_emptydir_data"  # Unlike kubectl, it then asks for no `force`.
    return None if owners else "force"


def _check_guards(pods: list[Object], options: Mapping[str, Any]) -> None:
    guarded = {option: ",".join(pod_name(pod) for pod in pods if _guard_of(pod) == option) for option in _GUARDS}
    if refused := {option: names for option, names in guarded.items() if names and not options[option]}:
        ours = " ".join(f"To go on despite {names}, set delete_options.{option}." for option, names in refused.items())
        theirs = " ".join(f"cannot delete {_GUARDS[option]}: {names}." for option, names in refused.items())
        raise worded(KubeError(ours), f"Pod deletion errors: {theirs}")


def _evict(task: Task, evictor: Evictor, pods: list[Object], options: Mapping[str, Any]) -> None:
    try:
        refused = evictor.clear(pods, lambda: pods, WaitTimeout(0), task.progress, wait=False)
    except KubeError as error:
        name = next((name for name in map(pod_name, pods) if f" {name}: " in error.message), pod_name(pods[0]))
        with failing(f"Failed to delete pod {name} due to", task, MESSAGE):
            raise
    finally:
        for change in evictor.changes.values():
            task.changes.add(change)
        task.result["changed"] |= any(map(is_terminating, pods))
    if refused:
        ours = " ".join(f"Pod {name} cannot be evicted now: {why}." for name, why in refused.items())
        if not task.check_mode or task.is_planning:
            name, why = next(iter(refused.items()))
            theirs = f"Failed to delete pod {name} due to: {_OVER_BUDGET if 'disruption budget' in why else why}"
            raise worded(KubeError(ours), theirs)
        task.warn(ours)  # The check mode of kubernetes.core asks no budget.
        task.result["changed"] = True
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
