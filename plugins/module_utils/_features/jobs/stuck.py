# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a Job that could not begin from one that is at work."""

from __future__ import annotations

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._client.net.refusals import Forbidden
from ..._objects.fields import Object, dig
from ..._objects.readiness.conditions import has
from ..._objects.readiness.pods import container_names, has_log, state_of
from ..._objects.resource import PODS
from ..._objects.selectors import pod_selector
from ..._waiting.ready import EVENTS

# Kubernetes tries these again for ever, and counts none as a failure.
_CANNOT_START = (
    "CreateContainerConfigError",
    "ErrImageNeverPull",
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
)


def is_stuck(client: Client, job: Object) -> bool:
    """None of its containers has ever run, and something keeps them from it. In doubt it is not stuck."""
    if dig(job, "status", "succeeded") or dig(job, "status", "failed"):
        return False
    namespace, uid = job["metadata"]["namespace"], job["metadata"]["uid"]
    try:
        if pods := Endpoint(client, PODS, namespace).list({"labelSelector": pod_selector(job)})[1]:
            return all(map(_cannot_start, pods))
        refusals = {"fieldSelector": f"reason=FailedCreate,involvedObject.uid={uid}"}
        return bool(Endpoint(client, EVENTS, namespace).list(refusals)[1])
    except Forbidden:
        return False


def _cannot_start(pod: Object) -> bool:
    names = container_names(pod)
    if any(has_log(pod, name) for name in names):
        return False
    reasons = (dig(state_of(pod, name), "waiting", "reason") for name in names)
    return bool(has(pod, "PodScheduled", "False")) or any(reason in _CANNOT_START for reason in reasons)
