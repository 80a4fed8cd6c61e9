# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A StatefulSet replaces no pod while one is not ready. So the pod of a failed revision would stay for good."""

from __future__ import annotations

from ...._client.api.endpoint import Endpoint
from ...._client.net.client import Client
from ...._deadline import current
from ...._objects.fields import Object, controller_of, dig
from ...._objects.readiness.judge import readiness
from ...._objects.resource import PODS
from ...._verbs.delete import delete
from ...._verbs.request import Request

_PAUSE = 0.2


def may_be_stuck(request: Request, live: Object | None) -> bool:
    is_rolling = dig(live, "spec", "updateStrategy", "type") == "RollingUpdate"
    has_unready_pods = (dig(live, "status", "readyReplicas") or 0) < (dig(live, "status", "replicas") or 0)
    return (request.key.group, request.key.kind) == ("apps", "StatefulSet") and is_rolling and has_unready_pods


def replace_stuck_pods(client: Client, request: Request, before: Object) -> None:
    """Waits until the controller has seen a change since `before`: until then it would make the same pod again."""
    while True:
        live = request.endpoint(client).get(request.name)
        if (
            before["metadata"]["generation"]
            < live["metadata"]["generation"]
            == dig(live, "status", "observedGeneration")
        ):
            break
        if not current().sleep(_PAUSE):
            return
    failed = dig(before, "status", "updateRevision")
    if failed in (None, dig(live, "status", "updateRevision")):
        return
    for pod in Endpoint(client, PODS, request.namespace).list({"labelSelector": f"controller-revision-hash={failed}"})[
        1
    ]:
        if dig(controller_of(pod), "uid") == live["metadata"]["uid"] and readiness(pod):
            delete(client, Request(PODS, request.namespace, pod["metadata"]["name"]), pod)
