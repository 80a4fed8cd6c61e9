# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Readiness, with what only the cluster can add to an object's own word."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import cache

from .._client.api.endpoint import Endpoint
from .._client.api.schema import declares_status
from .._client.net.api_errors import Forbidden
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating
from .._objects.kinds import EVENTS, PODS, well_known
from .._objects.readiness.not_ready import NotReady, Rule
from .._objects.readiness.status import readiness
from .._objects.resource import Resource

_CLASSES = well_known("StorageClass")
_LATE = "WaitForFirstConsumer"
# How long one look at a namespace serves all its claims.
_FRESH_SECONDS = 1


def ready(client: Client, resource: Resource) -> Rule:
    if (resource.group, resource.kind) == ("", "PersistentVolumeClaim"):
        return _Claims(client).readiness
    can_report = cache(lambda: declares_status(client, resource))

    def test(obj: Object) -> NotReady | None:
        not_ready = readiness(obj)
        return None if not_ready and not_ready.unknown and not obj.get("status") and not can_report() else not_ready

    return test


class _Claims:
    """A claim whose class waits for a pod is as ready as it can be, until a pod uses it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._may_list_classes = True
        self._read: dict[object, tuple[float, list[Object]]] = {}

    def readiness(self, claim: Object) -> NotReady | None:
        not_ready = readiness(claim)
        may_idle = dig(claim, "spec", "storageClassName") and not dig(claim, "spec", "volumeName")
        if not not_ready or not may_idle or dig(claim, "status", "phase") != "Pending" or is_terminating(claim):
            return not_ready
        try:
            is_idle = self._binds_late(claim) and not self._is_used(claim)
        except KubeError:
            is_idle = False
        return None if is_idle else replace(not_ready, indirect=True)

    def _binds_late(self, claim: Object) -> bool:
        if self._may_list_classes:
            try:
                classes = {found["metadata"]["name"]: found for found in self._list(_CLASSES, None)}
                return bool(dig(classes, claim["spec"]["storageClassName"], "volumeBindingMode") == _LATE)
            except Forbidden:
                self._may_list_classes = False
        # With rights in one namespace, the controller's event tells.
        events = self._list(EVENTS, claim["metadata"]["namespace"], f"reason={_LATE}")
        return any(dig(event, "involvedObject", "uid") == claim["metadata"]["uid"] for event in events)

    def _is_used(self, claim: Object) -> bool:
        metadata = claim["metadata"]
        if dig(metadata, "annotations", "volume.kubernetes.io/selected-node"):
            return True
        owners = [owner["kind"] for owner in metadata.get("ownerReferences", ())]
        return "Pod" in owners or any(
            dig(volume, "persistentVolumeClaim", "claimName") == metadata["name"]
            for pod in self._list(PODS, metadata["namespace"], "status.phase=Pending")
            for volume in pod["spec"].get("volumes", ())
        )

    def _list(self, resource: Resource, namespace: str | None, selector: str | None = None) -> list[Object]:
        key = resource, namespace
        if key not in self._read or time.monotonic() - self._read[key][0] > _FRESH_SECONDS:
            found = Endpoint(self._client, resource, namespace).list({"fieldSelector": selector})[1]
            self._read[key] = time.monotonic(), found
        return self._read[key][1]
