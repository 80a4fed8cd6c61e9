# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Readiness, with what only the cluster can add to an object's own word."""

from __future__ import annotations

import re
import time
from dataclasses import replace
from functools import cached_property

from .._client.api.endpoint import Endpoint
from .._client.api.schema import declares_status, printed_paths
from .._client.api.table import AS_TABLE
from .._client.net.api_errors import Forbidden
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating
from .._objects.kinds import EVENTS, PODS, well_known
from .._objects.readiness.not_ready import NotReady, Rule
from .._objects.readiness.pauses import pause_of
from .._objects.readiness.status import readiness
from .._objects.resource import Resource

_CLASSES = well_known("StorageClass")
_LATE = "WaitForFirstConsumer"
# How long one look at a namespace serves all its objects.
_FRESH_SECONDS = 1
_PRINTS_STATUS = "its CRD prints a column from that"
_SOME_OBJECTS = {"includeObject": "Object", "limit": 100}


def ready(client: Client, resource: Resource) -> Rule:
    if (resource.group, resource.kind) == ("", "PersistentVolumeClaim"):
        return _Claims(client).readiness
    return _CustomKind(client, resource).readiness


class _CustomKind:
    """An object without a status may be of a kind that never has one, or one that its operator has not seen."""

    def __init__(self, client: Client, resource: Resource) -> None:
        self._client, self._resource = client, resource
        self._asked: dict[str | None, tuple[float, str]] = {}

    def readiness(self, obj: Object) -> NotReady | None:
        not_ready = readiness(obj)
        if not not_ready or not not_ready.unknown or obj.get("status"):
            return not_ready
        if not self._can_report:
            return None
        if pause_of(obj):
            return not_ready
        evidence = self._evidence(obj["metadata"].get("namespace"))
        if evidence:
            return NotReady(f"no operator has given it a status yet, though {evidence}")
        return replace(not_ready, indirect=True)

    @cached_property
    def _can_report(self) -> bool:
        return declares_status(self._client, self._resource)

    def _evidence(self, namespace: str | None) -> str:
        """That a status will come. One that is applied beside this object may get its status first."""
        if any(map(_is_in_status, printed_paths(self._client, self._resource))):
            return _PRINTS_STATUS
        for place in dict.fromkeys((None, namespace)):
            if place not in self._asked or time.monotonic() - self._asked[place][0] > _FRESH_SECONDS:
                self._asked[place] = time.monotonic(), self._ask(place)
            if evidence := self._asked[place][1]:
                return evidence
        return ""

    def _ask(self, namespace: str | None) -> str:
        """For a caller who may not read the CRD: a column that has no description names its path there."""
        endpoint = Endpoint(self._client.optionally(), self._resource, namespace)
        try:
            table = endpoint.send("GET", None, query=_SOME_OBJECTS, accept=AS_TABLE).value
        except KubeError:
            return ""
        described = (str(column.get("description")) for column in table.get("columnDefinitions") or ())
        if any(_is_in_status(text.partition("(in JSONPath format): ")[2]) for text in described):
            return _PRINTS_STATUS
        has_one = any(dig(row, "object", "status") for row in table.get("rows") or ())
        return "others of its kind have one" if has_one else ""


def _is_in_status(path: str) -> bool:
    return bool(re.match(r"\.status\b", path))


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
