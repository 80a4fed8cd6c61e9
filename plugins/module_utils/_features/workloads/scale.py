# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Scale: sets the replicas of any kind that has a scale subresource."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..._client.net.client import Client
from ..._client.net.refusals import Forbidden
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.readiness.judge import is_built_in
from ..._objects.readiness.pending import Pending
from ..._objects.resource import PODS
from ..._system.parallel import each
from ..._verbs.change import Change
from ..._verbs.patch import patch
from ..._verbs.request import Request
from ..._waiting.allowance import Allowance
from ..._waiting.goals import Goal
from ..._waiting.progress import Report
from ..._waiting.ready import ready
from ..._waiting.wait import wait


def replicas_of(scale: Object | None, part: str = "spec") -> int:
    """A Scale leaves out a zero."""
    return int(dig(scale, part, "replicas") or 0)


def scale(client: Client, request: Request, replicas: int) -> Change:
    return patch(client, replace(request, body={"spec": {"replicas": replicas}}, patch_type="merge"))


def wait_until_scaled(
    client: Client, changes: Sequence[Change], timeout: float, report: Report, log_lines: int
) -> list[Object]:
    """Each Scale, once all the workloads are ready and the pods that they shed are gone."""
    allowance = Allowance(timeout)
    wait(client, [_scaled(client, change) for change in changes], allowance, report, log_lines)
    with suppress(Forbidden):
        wait(client, [goal for goal in map(_shed, changes) if goal], allowance, report, log_lines)

    def read(change: Change) -> Object:
        return allowance.persist(client, lambda: change.request.endpoint(client).get(change.request.name))

    with allowance.deadline():
        return each(read, changes)


def _scaled(client: Client, change: Change) -> Goal:
    request = change.request
    workload, wanted = request.resource.parent, replicas_of(change.after)
    is_ready = ready(client, workload)

    def counted(obj: Object) -> Pending | None:
        """Only its Scale tells where a custom resource keeps the count."""
        count = replicas_of(request.endpoint(client).get(request.name), "status")
        return is_ready(obj) if count == wanted else Pending(f"it has {count} replicas, not {wanted}")

    test = is_ready if is_built_in(workload) else counted
    return Goal(workload, request.namespace, request.name, test, existed=True, changed=change.changed)


def _shed(change: Change) -> Goal | None:
    """A workload stops counting a pod that is still shutting down."""
    selector = dig(change.after, "status", "selector")
    if isinstance(selector, str) and selector and replicas_of(change.after) < max(replicas_of(change.before), 1):
        return Goal(PODS, change.request.namespace, None, _not_leaving, {"labelSelector": selector}, absent=True)
    return None


def _not_leaving(pod: Object) -> Pending | None:
    return Pending("it is still shutting down") if is_terminating(pod) else None
