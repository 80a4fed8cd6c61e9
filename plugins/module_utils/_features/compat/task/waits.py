# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options `wait_timeout` and `wait_condition`, for one object."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass

from ...._client.api.endpoint import Endpoint
from ...._objects.fields import Object
from ...._objects.readiness.pending import Pending, Rule
from ...._task.task import Task
from ...._waiting.goals import Goal, gone
from ...._waiting.wait import WaitFailed, wait
from ..ready_rules import ready_rule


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
    rule = rule or ready_rule(endpoint.resource.kind, task.params.get("wait_condition"))
    return _await(task, endpoint, obj, rule, absent=False) if rule(obj) else Waited(obj, 0)


def await_gone(task: Task, endpoint: Endpoint, obj: Object) -> Waited:
    return _await(task, endpoint, obj, gone(obj["metadata"].get("uid")), absent=True)


def await_match(task: Task, endpoint: Endpoint, name: str | None, selectors: Mapping[str, str]) -> list[Object]:
    """The first objects to match, or none if the time runs out."""
    namespace = endpoint.namespace if endpoint.resource.namespaced else None
    goal = Goal(endpoint.resource, namespace, name, lambda obj: None, selectors)
    try:
        return wait(task.client, [goal], max(task.params["wait_timeout"], 0), task.progress)
    except WaitFailed:
        return []


def _await(task: Task, endpoint: Endpoint, obj: Object, rule: Rule, absent: bool) -> Waited:
    last, start = obj, time.monotonic()

    def test(seen: Object) -> Pending | None:
        nonlocal last
        last = seen
        return rule(seen)

    goal = Goal(endpoint.resource, obj["metadata"].get("namespace"), obj["metadata"]["name"], test, absent=absent)
    try:
        wait(task.client, [goal], max(task.params["wait_timeout"], 0), task.progress)
    except WaitFailed as failure:
        return Waited(last, int(time.monotonic() - start), failure)
    return Waited({} if absent else last, int(time.monotonic() - start))
