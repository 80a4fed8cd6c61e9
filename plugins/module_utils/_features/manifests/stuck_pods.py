# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Frees a StatefulSet whose pod of a failed revision holds up every later one."""

from __future__ import annotations

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._deadline import polling
from ..._objects.fields import Object, controller_of, dig
from ..._objects.kinds import PODS
from ..._objects.readiness.status import readiness
from ..._verbs.change import Change
from ..._verbs.delete import delete
from ..._verbs.request import Request

_PAUSE = 0.2


def need_to_free(client: Client, request: Request) -> None:
    if request.key[:2] == ("apps", "StatefulSet"):
        client.need("get list delete", PODS, request.namespace)


def may_be_stuck(request: Request, live: Object | None) -> bool:
    """A StatefulSet replaces no pod while one is not ready. So the pod of a failed revision would stay for good."""
    is_rolling = dig(live, "spec", "updateStrategy", "type") == "RollingUpdate"
    has_unready_pods = (dig(live, "status", "readyReplicas") or 0) < (dig(live, "status", "replicas") or 0)
    return (request.key.group, request.key.kind) == ("apps", "StatefulSet") and is_rolling and has_unready_pods


def replace_stuck_pods(client: Client, request: Request, before: Object) -> list[Change]:
    """Waits until the controller has seen a change since `before`: until then it would make the same pod again."""
    for _turn in polling(_PAUSE):
        live = request.endpoint(client).get(request.name)
        generation = live["metadata"]["generation"]
        if before["metadata"]["generation"] < generation == dig(live, "status", "observedGeneration"):
            break
    else:
        return []
    failed = dig(before, "status", "updateRevision")
    if failed in (None, dig(live, "status", "updateRevision")):
        return []
    pods = Endpoint(client, PODS, request.namespace).list({"labelSelector": f"controller-revision-hash={failed}"})[1]
    stuck = (pod for pod in pods if dig(controller_of(pod), "uid") == live["metadata"]["uid"] and readiness(pod))
    return [delete(client, Request(PODS, request.namespace, pod["metadata"]["name"]), pod) for pod in stuck]
