# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Scale: sets the replicas of any kind that has a scale subresource."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..._client.net.api_errors import Forbidden
from ..._client.net.client import Client
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.kinds import PODS
from ..._objects.readiness.not_ready import NotReady
from ..._objects.readiness.status import is_built_in
from ..._system.parallel import parallel_map
from ..._verbs.change import Change
from ..._verbs.patch import patch
from ..._verbs.request import Request
from ..._waiting.progress import WaitOptions
from ..._waiting.ready import ready
from ..._waiting.targets import WaitTarget
from ..._waiting.timeout import WaitTimeout
from ..._waiting.wait import wait


def replicas_of(scale: Object | None, part: str = "spec") -> int:
    """A Scale leaves out a zero."""
    return int(dig(scale, part, "replicas") or 0)


def scale(client: Client, request: Request, replicas: int) -> Change:
    return patch(client, replace(request, body={"spec": {"replicas": replicas}}, patch_type="merge"))


def wait_until_scaled(client: Client, changes: Sequence[Change], seconds: float, options: WaitOptions) -> list[Object]:
    """Each Scale, once all the workloads are ready and the pods that they shed are gone."""
    timeout = WaitTimeout(seconds)
    wait(client, [_scaled(client, change) for change in changes], timeout, options)
    with suppress(Forbidden):
        wait(client, [target for target in map(_shed, changes) if target], timeout, options)

    def read(change: Change) -> Object:
        return timeout.retry(client, lambda: change.request.endpoint(client).get(change.request.name))

    with timeout.deadline():
        return parallel_map(read, changes)


def _scaled(client: Client, change: Change) -> WaitTarget:
    request = change.request
    workload, wanted = request.resource.parent, replicas_of(change.after)
    is_ready = ready(client, workload)

    def counted(obj: Object) -> NotReady | None:
        """Only its Scale tells where a custom resource keeps the count."""
        count = replicas_of(request.endpoint(client).get(request.name), "status")
        return is_ready(obj) if count == wanted else NotReady(f"it has {count} replicas, not {wanted}")

    test = is_ready if is_built_in(workload) else counted
    return WaitTarget(
        workload, request.namespace, request.name, test, existed=True, changed=change.changed, needs_pods=True
    )


def _shed(change: Change) -> WaitTarget | None:
    """A workload stops counting a pod that is still shutting down."""
    selector = dig(change.after, "status", "selector")
    if isinstance(selector, str) and selector and replicas_of(change.after) < max(replicas_of(change.before), 1):
        return WaitTarget(PODS, change.request.namespace, None, _not_leaving, {"labelSelector": selector}, absent=True)
    return None


def _not_leaving(pod: Object) -> NotReady | None:
    return NotReady("it is still shutting down") if is_terminating(pod) else None
