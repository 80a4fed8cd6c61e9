# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options `wait_timeout` and `wait_condition`, for one object."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...._client.api.endpoint import Endpoint
from ...._objects.fields import Object, dig
from ...._objects.readiness.built_in import count, surplus, too_few
from ...._objects.readiness.conditions import describe, dicts, has, stale
from ...._objects.readiness.not_ready import NotReady, Rule
from ...._task.task import Task
from ...._waiting.targets import WaitTarget, gone
from ...._waiting.wait import WaitFailed, wait


@dataclass(frozen=True)
class Waited:
    # As it was last seen, or empty if it is not there.
    obj: Object
    # In whole seconds.
    duration: int
    # Set if the time ran out. Its message explains why.
    failure: WaitFailed | None = None


def await_ready(task: Task, endpoint: Endpoint, obj: Object, rule: Rule | None = None) -> Waited:
    """An object that is ready as it was given costs no request."""
    rule = rule or _ready_rule(task, endpoint.resource.kind)
    return _await(task, endpoint, obj, rule, absent=False) if rule(obj) else Waited(obj, 0)


def await_gone(task: Task, endpoint: Endpoint, obj: Object) -> Waited:
    return _await(task, endpoint, obj, gone(obj["metadata"].get("uid")), absent=True)


def await_match(task: Task, endpoint: Endpoint, name: str | None, selectors: Mapping[str, str]) -> list[Object]:
    """The first objects to match, or none if the time runs out."""
    namespace = endpoint.namespace if endpoint.resource.namespaced else None
    target = WaitTarget(endpoint.resource, namespace, name, lambda obj: None, selectors)
    try:
        return wait(task.client, [target], max(task.params["wait_timeout"], 0), task.wait_options)
    except WaitFailed:
        return []


def _await(task: Task, endpoint: Endpoint, obj: Object, rule: Rule, absent: bool) -> Waited:
    last, start = obj, time.monotonic()

    def test(seen: Object) -> NotReady | None:
        nonlocal last
        last = seen
        return rule(seen)

    target = WaitTarget(
        endpoint.resource, obj["metadata"].get("namespace"), obj["metadata"]["name"], test, absent=absent
    )
    try:
        wait(task.client, [target], max(task.params["wait_timeout"], 0), task.wait_options)
    except WaitFailed as failure:
        return Waited(last, int(time.monotonic() - start), failure)
    return Waited({} if absent else last, int(time.monotonic() - start))


def _ready_rule(task: Task, kind: str) -> Rule:
    """When kubernetes.core takes an object for ready. Only its time limit ends a wait, so no verdict is final."""
    condition = task.params.get("wait_condition")
    if condition and condition.get("type"):
        return partial(_has_condition, condition)
    if kind == "Job" and task.from_hook.get("waits_for_jobs"):
        return _job
    return _RULES.get(kind, lambda obj: None)


def _has_condition(wanted: Mapping[str, Any], obj: Object) -> NotReady | None:
    found = next((one for one in dicts(dig(obj, "status", "conditions")) if one.get("type") == wanted["type"]), None)
    if found is None:
        return NotReady(f"it has no condition {wanted['type']}")
    fits = str(found.get("status")) == wanted["status"] and wanted.get("reason") in (None, "", found.get("reason"))
    return None if fits else NotReady(describe(found))


def _deployment(obj: Object) -> NotReady | None:
    wanted = obj["spec"]["replicas"]
    to_update = 0 if obj["spec"].get("paused") else wanted
    counted = too_few(obj, to_update, updatedReplicas="updated") or too_few(obj, wanted, availableReplicas="available")
    return stale(obj) or counted or surplus(obj, wanted)


def _daemon_set(obj: Object) -> NotReady | None:
    wanted = count(obj, "desiredNumberScheduled")
    return stale(obj) or too_few(obj, wanted, updatedNumberScheduled="updated", numberReady="ready")


def _stateful_set(obj: Object) -> NotReady | None:
    wanted, strategy = obj["spec"]["replicas"], obj["spec"].get("updateStrategy")
    is_rolling = dig(strategy, "type") == "RollingUpdate"
    to_update = wanted - (dig(strategy, "rollingUpdate", "partition") or 0) if is_rolling else 0
    counted = too_few(obj, to_update, updatedReplicas="updated") or too_few(obj, wanted, readyReplicas="ready")
    return stale(obj) or counted or surplus(obj, wanted)


def _pod(obj: Object) -> NotReady | None:
    containers = dicts(dig(obj, "status", "containerStatuses"))
    if not containers:
        return NotReady("its containers have not started")
    late = [container["name"] for container in containers if not container.get("ready")]
    return NotReady(f"the containers {', '.join(late)} are not ready") if late else None


def _job(obj: Object) -> NotReady | None:
    return None if has(obj, "Complete") or has(obj, "Failed") else NotReady("it has neither completed nor failed")


def _cluster_operator(obj: Object) -> NotReady | None:
    wanted = {"Available": "True", "Degraded": "False", "Progressing": "False"}
    verdicts = (_has_condition({"type": kind, "status": status}, obj) for kind, status in wanted.items())
    return next(filter(None, verdicts), None)


_RULES: dict[str, Rule] = {
    "Deployment": _deployment,
    "DaemonSet": _daemon_set,
    "StatefulSet": _stateful_set,
    "Pod": _pod,
    "ClusterOperator": _cluster_operator,
}
