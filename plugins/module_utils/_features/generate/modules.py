# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A module, and how the facts of an operation become the value that it holds."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..._objects.groups import api_group, is_built_in_group
from ..._objects.resource import Resource
from ..operation.operation import Operation
from .facts import OperationFacts

PREFIX = "swagger_k8s_"
# The names that Kubernetes allows. Nothing else gets into a path or a sentence.
LABEL = r"[a-z][-a-z0-9]{0,62}"
KIND = r"[A-Za-z][-A-Za-z0-9]{0,62}"
GROUP = r"[a-z0-9][-a-z0-9.]{0,252}"

_API_VERSION = rf"(?:{GROUP}/)?{LABEL}"
_PATH = re.compile(
    rf"/apis?/(?P<api_version>(?<=/api/)v1|(?<=/apis/){GROUP}/{LABEL})"
    rf"(?P<namespace>/namespaces/\{{namespace\}})?/(?P<plural>{LABEL})(?P<name>/\{{name\}}(/(?P<subresource>{KIND}))?)?"
)
_FIXED_PATH = re.compile(r"(/\.?[A-Za-z0-9][-\w.]*)+/?", re.ASCII)
# By method, and by whether the path names one object.
_VERBS = {
    ("POST", False): "create",
    ("POST", True): "create",
    ("PUT", True): "replace",
    ("PATCH", True): "patch",
    ("DELETE", True): "delete",
    ("DELETE", False): "delete_collection",
    ("GET", True): "read",
    ("GET", False): "list",
}


@dataclass(frozen=True)
class GeneratedModule:
    name: str
    operation: Operation
    method: str
    path: str

    @property
    def api_group(self) -> str | None:
        return group_of(self.path)

    @property
    def built_in_kind(self) -> str:
        """The kind of its body, unless that is a custom one: those may be called Binding or Eviction too."""
        if self.operation.resource is None:
            return ""
        api_version, kind = self.operation.resource.type_fields.values()
        return kind if is_built_in_group(api_group(api_version)) else ""


def group_of(path: str) -> str | None:
    """Empty for the core group, and None for what is about the whole server."""
    root, group = [*path.split("/"), "", ""][1:3]
    return "" if root == "api" else group if root == "apis" and group else None


class Resources:
    """What one operation does not tell: the kind that a subresource belongs to, and whether a kind has namespaces."""

    def __init__(self, operations: Iterable[OperationFacts]) -> None:
        self._kinds: dict[tuple[str, str], str] = {}
        self._namespaced: set[tuple[str, str]] = set()
        for facts in operations:
            if path := _PATH.fullmatch(facts.path):
                key = path["api_version"], path["plural"]
                if facts.kind and not path["subresource"]:
                    self._kinds[key] = facts.kind
                if path["namespace"]:
                    self._namespaced.add(key)

    def operation(self, facts: OperationFacts) -> Operation | None:
        """Still without a query and fragments. None if no module can do it."""
        path = _PATH.fullmatch(facts.path)
        if not (path and facts.kind):
            is_fixed = facts.method == "GET" and _FIXED_PATH.fullmatch(facts.path)
            return Operation(verb="get", path=facts.path) if is_fixed else None
        key, verb = (path["api_version"], path["plural"]), _VERBS.get((facts.method, bool(path["name"])))
        # The group extensions had the scale of the core group's ReplicationController, without the kind itself.
        owner = self._kinds.get(key) or self._kinds.get(("v1", key[1]))
        kind = owner if owner and path["subresource"] else facts.kind
        names = (KIND, kind), (KIND, facts.kind), (_API_VERSION, facts.api_version)
        if verb is None or not all(re.fullmatch(pattern, name) for pattern, name in names):
            return None
        all_namespaces = verb == "list" and not path["namespace"] and key in self._namespaced
        resource = Resource(key[0], kind, key[1], all_namespaces or bool(path["namespace"]), path["subresource"] or "")
        if (facts.api_version, facts.kind) != (resource.api_version, resource.kind):
            resource = replace(resource, payload=(facts.api_version, facts.kind))
        return Operation(verb=verb, resource=resource, all_namespaces=all_namespaces)
