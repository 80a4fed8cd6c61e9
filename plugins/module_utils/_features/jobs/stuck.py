# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a Job that will not end by itself from one that is at work."""

from __future__ import annotations

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Forbidden
from ..._client.net.client import Client
from ..._objects.fields import Object, dig
from ..._objects.kinds import EVENTS, PODS
from ..._objects.readiness.conditions import has, number
from ..._objects.readiness.pods import container_names, has_log, state_of
from ..._objects.readiness.status import has_ended
from ..._objects.selectors import pod_selector
from ..._waiting.early_failure import CANNOT_PULL, missing_volume

# Kubernetes tries these again for ever, and counts none as a failure.
_CANNOT_START = ("CreateContainerConfigError", *CANNOT_PULL)
_QUEUE = "kueue.x-k8s.io/queue-name"


def is_paused(job: Object) -> bool:
    """Either way it is to have no pods. A definition may have its values as text."""
    return str(job["spec"].get("suspend")).lower() == "true" or number(job["spec"].get("parallelism")) == 0


def is_queued(job: Object) -> bool:
    """Kueue has suspended it, and resumes it when its turn comes."""
    return bool(job["spec"].get("suspend") and dig(job, "metadata", "labels", _QUEUE))


def has_begun(job: Object) -> bool:
    """A parallelism of 0 does not keep a Job from getting its start time."""
    return _has_ended_pods(job) or bool(job["spec"].get("suspend") and dig(job, "status", "startTime"))


def awaits_first_start(job: Object) -> bool:
    return is_paused(job) and not is_queued(job) and not has_begun(job) and not has_ended(job)


def is_stuck(client: Client, job: Object) -> bool:
    """It is paused, or something has always kept its main containers from running. In doubt it is not stuck."""
    if is_paused(job):
        return not dig(job, "status", "active") and not (is_queued(job) and has_begun(job))
    if _has_ended_pods(job):
        return False
    try:
        if pods := Endpoint(client, PODS, job["metadata"]["namespace"]).list({"labelSelector": pod_selector(job)})[1]:
            return all(_cannot_start(client, pod) for pod in pods)
        return bool(_events(client, job, "FailedCreate"))
    except Forbidden:
        return False


def steps(pod: Object) -> list[str]:
    """The containers whose exit codes count, in their order. A sidecar is killed at the end."""
    spec = pod["spec"]
    before = [one for one in spec.get("initContainers", ()) if one.get("restartPolicy") != "Always"]
    return [container["name"] for container in (*before, *spec["containers"])]


def _has_ended_pods(job: Object) -> bool:
    return any(dig(job, "status", field) for field in ("succeeded", "failed", "uncountedTerminatedPods"))


def _cannot_start(client: Client, pod: Object) -> bool:
    names = container_names(pod)
    if any(has_log(pod, one["name"]) for one in pod["spec"]["containers"]):
        return False
    if any("running" in state_of(pod, name) for name in steps(pod)):
        return False
    reasons = (dig(state_of(pod, name), "waiting", "reason") for name in names)
    if has(pod, "PodScheduled", "False") or any(reason in _CANNOT_START for reason in reasons):
        return True
    return bool(missing_volume(pod, _events(client, pod, "FailedMount")))


def _events(client: Client, obj: Object, reason: str) -> list[Object]:
    query = {"fieldSelector": f"reason={reason},involvedObject.uid={obj['metadata']['uid']}"}
    return Endpoint(client, EVENTS, obj["metadata"]["namespace"]).list(query)[1]
