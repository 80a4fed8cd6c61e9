# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""When a pod is ready, and what keeps it from that."""

from __future__ import annotations

from collections.abc import Collection

from ..fields import Object, dig
from .conditions import describe, explain, has
from .not_ready import NotReady, first

_STATUS_FIELDS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}


def container_names(pod: Object) -> list[str]:
    return [container["name"] for field in _STATUS_FIELDS for container in dig(pod, "spec", field) or []]


def status_of(pod: Object, name: str) -> Object:
    statuses = (status for field in _STATUS_FIELDS.values() for status in dig(pod, "status", field) or [])
    return next((status for status in statuses if status["name"] == name), {})


def state_of(pod: Object, name: str) -> Object:
    return status_of(pod, name).get("state") or {}


def last_end(pod: Object, name: str) -> Object:
    """How the container's run before its last restart ended. Empty if there was none."""
    return dig(status_of(pod, name), "lastState", "terminated") or {}


def has_log(pod: Object, name: str, *, previous: bool = False) -> bool:
    return bool(last_end(pod, name)) or (not previous and _has_started(pod, name))


def pod_has_ended(pod: Object) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def pod_readiness(pod: Object) -> NotReady | None:
    phase = dig(pod, "status", "phase")
    if phase == "Succeeded" or (phase != "Failed" and has(pod, "Ready")):
        return None
    return NotReady("; ".join(pod_troubles(pod)), final=phase == "Failed")


def await_containers(pod: Object, names: Collection[str]) -> NotReady | None:
    for name in names:
        if not _has_started(pod, name):
            why = "the pod has ended" if pod_has_ended(pod) else explain(state_of(pod, name).get("waiting"))
            return NotReady(f"container {name} has not started" + (f" ({why})" if why else ""), pod_has_ended(pod))
    return None


def await_resize(pod: Object) -> NotReady | None:
    found = (has(pod, kind) for kind in ("PodResizePending", "PodResizeInProgress"))
    return first(NotReady(describe(item)) for item in found if item)


def pod_troubles(pod: Object) -> list[str]:
    containers = [one for field in ("initContainers", "containers") for one in dig(pod, "spec", field) or []]
    troubles = [f"container {one['name']}: {why}" for one in containers if (why := container_trouble(pod, one))]
    # Those that wait their turn tell nothing beside the one that they wait for.
    troubles = [one for one in troubles if not one.endswith("PodInitializing")] or troubles[:1]
    unscheduled = has(pod, "PodScheduled", "False")
    if unscheduled:
        troubles.append(explain(unscheduled))
    why = explain(pod.get("status"))  # The kubelet has refused or evicted it.
    return [why] if why else troubles or [f"phase {dig(pod, 'status', 'phase')}"]


def container_trouble(pod: Object, container: Object) -> str:
    """`container` is its entry in the spec. Empty if all is well, or nothing is known."""
    status, last = status_of(pod, container["name"]), last_end(pod, container["name"])
    waiting, ended = dig(status, "state", "waiting"), dig(status, "state", "terminated")

    def end(state: Object) -> str:
        # With this policy the message is the end of the log, which does not belong in ours.
        is_log = container.get("terminationMessagePolicy") == "FallbackToLogsOnError"
        return f"{state.get('reason') if is_log else explain(state)}, exit code {state.get('exitCode')}"

    if ended:
        return end(ended) if ended.get("exitCode") else ""
    if waiting:
        is_between_runs = last and waiting.get("reason") == "CrashLoopBackOff"
        return f"CrashLoopBackOff after {end(last)}" if is_between_runs else explain(waiting)
    if not dig(status, "state") or status.get("ready"):
        return ""
    return f"restarted after {end(last)}, and not ready" if last else "running, but not ready"


def _has_started(pod: Object, name: str) -> bool:
    return any(key in state_of(pod, name) for key in ("running", "terminated"))
