# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets a task go by what earlier tasks of the run have discovered, without ever acting on an answer that is stale.

A resource from such an answer is only supposed. The task's first read of it mostly bears it out. Failing that, and
before any write, the server is asked. If it now says otherwise, the task has changed nothing, and begins again.
"""

from __future__ import annotations

import json
import os
import zlib
from contextlib import suppress
from dataclasses import astuple
from typing import TYPE_CHECKING, Any, Callable

from ..._errors import KubeError
from ..._objects.fields import dig
from ..._objects.groups import is_built_in_group
from ..._objects.resource import CRD, Resource
from ..._system.shared_memory import recall, remember
from ..settings.connection import RestConfig
from .api_errors import ApiError, NotFound

if TYPE_CHECKING:
    from .client import Reply

# Part of every key, so that a new value forgets all answers.
_EPOCH = b"discovery epoch"
_MISLED = "The server's kinds have changed since an earlier task discovered them."
_CHANGE_THE_API = (CRD, "APIService")


class Suppositions:
    def __init__(self, connection: RestConfig) -> None:
        self._connection = connection
        # Only for a task that can begin again, and so only until its first write.
        self.are_allowed = False
        self.has_misled = False
        self._recalled: dict[str, dict[str, Any] | None] = {}
        # How to ask the server about each, or None once it is borne out.
        self._checks: dict[Resource, Callable[[], bool] | None] = {}

    def share(self, path: str, document: dict[str, Any]) -> None:
        remember(self._key(path), zlib.compress(json.dumps(document).encode(), 1))

    def recalled(self, path: str) -> dict[str, Any] | None:
        if path not in self._recalled:
            packed = recall(self._key(path))
            self._recalled[path] = json.loads(zlib.decompress(packed)) if packed else None
        return self._recalled[path]

    def suppose(self, resource: Resource, holds: Callable[[], bool]) -> None:
        self._checks.setdefault(resource, holds)

    def settle(self) -> None:
        """Before anything is changed."""
        self.are_allowed = False
        for resource in list(self._checks):
            self._check(resource)
        if self.has_misled:
            raise KubeError(_MISLED)

    def read(self, resource: Resource, request: Callable[[], Reply]) -> Reply:
        try:
            reply = request()
        except ApiError as error:
            if isinstance(error, NotFound) and is_built_in_group(resource.group):  # It lacks only the object.
                self._bear_out(resource)
            self._check(resource)
            raise
        if self._checks.get(resource) and _bears_out(resource, reply.value):
            self._bear_out(resource)
        self._check(resource)
        return reply

    def write(self, resource: Resource, request: Callable[[], Reply]) -> Reply:
        self.settle()
        try:
            return request()
        finally:
            if resource.kind in _CHANGE_THE_API:
                remember(_EPOCH, os.urandom(8))

    def _bear_out(self, resource: Resource) -> None:
        """What a built-in kind has besides is fixed."""
        is_fixed = is_built_in_group(resource.group)
        for other in list(self._checks):
            if other == resource or (is_fixed and other.parent == resource.parent):
                self._checks[other] = None

    def _check(self, resource: Resource) -> None:
        holds = self._checks.get(resource)
        if holds is None:
            return
        with suppress(ApiError):  # An API that has broken since is met anew, and then holds up only its own objects.
            if holds():
                self._checks[resource] = None
                return
        self.has_misled = True
        raise KubeError(_MISLED)

    def _key(self, path: str) -> bytes:
        """It is only hashed, and never stored."""
        connection = self._connection
        parts = (connection.address, connection.proxy, connection.identity, connection.impersonation)
        return repr((path, recall(_EPOCH), [part and astuple(part) for part in parts])).encode()


def _bears_out(resource: Resource, answer: Any) -> bool:
    """A CRD may have been made anew, with another kind under the same plural, or with another scope."""
    if is_built_in_group(resource.group):
        return True
    kind, first = dig(answer, "kind"), dig(answer, "items", 0)
    if kind == f"{resource.kind}List":
        # Without a namespace, the server lists kinds of both scopes.
        return (
            resource.namespaced if first is None else bool(dig(first, "metadata", "namespace")) == resource.namespaced
        )
    return bool(kind == resource.kind)
