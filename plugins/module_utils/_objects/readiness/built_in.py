# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""When an object of each built-in kind is ready, and when it never will be."""

from __future__ import annotations

from ..fields import Object, dig
from .conditions import await_condition, conditions, explain, has, number
from .not_ready import NotReady, Rule
from .pods import pod_readiness

# Kueue suspends such a Job itself, and lets it run when its turn comes.
_QUEUE = "kueue.x-k8s.io/queue-name"


def count(obj: Object, field: str) -> int:
    return number(dig(obj, "status", field)) or 0


def _replicas(obj: Object) -> int:
    """A manifest that no server has filled in may lack them."""
    wanted = number(dig(obj, "spec", "replicas"))
    return 1 if wanted is None else wanted


def too_few(obj: Object, wanted: int, **fields: str) -> NotReady | None:
    if not dig(obj, "status", "observedGeneration"):
        return NotReady("its controller has not seen it yet")
    failure = has(obj, "ReplicaFailure")
    for field, word in fields.items():
        if count(obj, field) < wanted:
            return NotReady(
                f"{count(obj, field)} of {wanted} pods are {word}" + (f" ({explain(failure)})" if failure else "")
            )
    return None


def _pods_are(number: int, noun: str = "pod") -> str:
    return f"1 {noun} is" if number == 1 else f"{number} {noun}s are"


def surplus(obj: Object, wanted: int) -> NotReady | None:
    extra = count(obj, "replicas") - wanted
    return NotReady(f"{_pods_are(extra, 'old pod')} still there") if extra > 0 else None


def _deployment(obj: Object) -> NotReady | None:
    progress = has(obj, "Progressing", "False")
    if progress.get("reason") == "ProgressDeadlineExceeded":
        return NotReady(explain(progress), final=True)
    wanted = _replicas(obj)
    not_ready = too_few(obj, wanted, updatedReplicas="updated", availableReplicas="available")
    if not not_ready and (not_ready := surplus(obj, wanted)) and count(obj, "unavailableReplicas"):
        not_ready = NotReady(f"{_pods_are(count(obj, 'unavailableReplicas'))} not available, so the old ones stay")
    return NotReady(f"{not_ready.reason}, and it is paused") if not_ready and dig(obj, "spec", "paused") else not_ready


def _replica_set(obj: Object) -> NotReady | None:
    wanted = _replicas(obj)
    return too_few(obj, wanted, availableReplicas="available") or surplus(obj, wanted)


def _stateful_set(obj: Object) -> NotReady | None:
    wanted = _replicas(obj)
    rolling = dig(obj, "spec", "updateStrategy", "type") == "RollingUpdate"
    partition = dig(obj, "spec", "updateStrategy", "rollingUpdate", "partition") or 0
    ready = "availableReplicas" if dig(obj, "spec", "minReadySeconds") else "readyReplicas"
    return (
        too_few(obj, wanted - partition if rolling else 0, updatedReplicas="updated")
        or too_few(obj, wanted, **{ready: "ready"})
        or surplus(obj, wanted)
    )


def _daemon_set(obj: Object) -> NotReady | None:
    wanted = count(obj, "desiredNumberScheduled")
    rolling = dig(obj, "spec", "updateStrategy", "type") == "RollingUpdate"
    updating = too_few(obj, wanted if rolling else 0, updatedNumberScheduled="updated")
    return updating or too_few(obj, wanted, numberAvailable="available")


def _job(obj: Object) -> NotReady | None:
    failed = has(obj, "Failed") or has(obj, "FailureTarget")
    if failed:
        return NotReady(explain(failed), final=True)
    if has(obj, "Complete"):
        return None
    if dig(obj, "spec", "suspend"):
        if dig(obj, "metadata", "labels", _QUEUE):
            return NotReady("it is suspended until its queue admits it")
        return NotReady("it is suspended, and its pods are still there") if count(obj, "active") else None
    return NotReady(f"it has not completed ({_pods_are(count(obj, 'active'))} active, {count(obj, 'failed')} failed)")


def _phase(ready: str, final: str = "") -> Rule:
    def rule(obj: Object) -> NotReady | None:
        phase = dig(obj, "status", "phase")
        return None if phase == ready else NotReady(f"its phase is {phase}", final=phase == final)

    return rule


def _service(obj: Object) -> NotReady | None:
    waits = dig(obj, "spec", "type") == "LoadBalancer" and not dig(obj, "status", "loadBalancer", "ingress")
    return NotReady("its load balancer has no address yet") if waits else None


def _definition(obj: Object) -> NotReady | None:
    refused = has(obj, "NamesAccepted", "False")
    return NotReady(explain(refused), final=True) if refused else await_condition(obj, "Established")


def without_rule(obj: Object) -> NotReady | None:
    """Most kinds are ready once they exist. A few, such as a StorageVersionMigration, sum up their state."""
    reported = {found.get("type") for found in conditions(obj)} if "." in obj["apiVersion"] else set()
    kind = next((kind for kind in ("Ready", "Available", "Succeeded", "Complete") if kind in reported), None)
    return await_condition(obj, kind) if kind else None


RULES: dict[tuple[str, str], Rule] = {
    ("", "Namespace"): _phase("Active"),
    ("", "Node"): lambda obj: await_condition(obj, "Ready"),
    ("", "PersistentVolumeClaim"): _phase("Bound", final="Lost"),
    ("", "Pod"): pod_readiness,
    ("", "ReplicationController"): _replica_set,
    ("", "Service"): _service,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _definition,
    ("apiregistration.k8s.io", "APIService"): lambda obj: await_condition(obj, "Available"),
    ("apps", "DaemonSet"): _daemon_set,
    ("apps", "Deployment"): _deployment,
    ("apps", "ReplicaSet"): _replica_set,
    ("apps", "StatefulSet"): _stateful_set,
    ("batch", "Job"): _job,
}
