# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the objects that name a ConfigMap or Secret."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ..._client.api import discovery
from ..._client.api.endpoint import Endpoint
from ..._client.api.schema import schema_of
from ..._client.net.api_errors import ApiError, Forbidden, NotServed
from ..._client.net.client import Client
from ..._objects.fields import Object, is_terminating
from ..._objects.groups import api_group, is_built_in_group
from ..._objects.references import referenced_names
from ..._objects.resource import Resource
from ..._system.parallel import parallel_map

# ReplicaSets and ControllerRevisions also hold the templates that an undo would restore.
_WORKLOADS = (
    *(("apps", kind) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ControllerRevision")),
    *(("batch", kind) for kind in ("CronJob", "Job")),
    *(("", kind) for kind in ("ReplicationController", "PodTemplate", "Pod")),
)
_OF_SECRETS = (
    ("", "ServiceAccount"),
    ("networking.k8s.io", "Ingress"),
    ("", "PersistentVolume"),
    ("storage.k8s.io", "StorageClass"),
)
_BUILT_IN = {"ConfigMap": _WORKLOADS, "Secret": (*_WORKLOADS, *_OF_SECRETS)}
# A field that refers to one has such a word in its name.
_WORDS = {"ConfigMap": ("configmap",), "Secret": ("secret", "credential")}


class User(NamedTuple):
    resource: Resource
    name: str
    uid: str
    # The ConfigMaps or Secrets that it names.
    names: list[str]
    # Whether it is being deleted, or will be by the garbage collector.
    is_leaving: bool


@dataclass(frozen=True)
class ReferenceSearch:
    client: Client
    kind: str
    namespace: str
    names: Collection[str]
    # A name with a hash is in no text by chance, so any mention of it counts.
    hashed: bool

    def users(self) -> list[User]:
        """It fails if a kind that may hold one cannot be listed."""
        built_in, custom = self.kinds()
        found = [*parallel_map(self._uses, built_in), *parallel_map(self._custom_uses, custom)]
        leaving = _leaving([one for uses in found for one in uses])
        return [
            User(resource, one["name"], one["uid"], one["names"], one["uid"] in leaving)
            for resource, uses in zip((*built_in, *custom), found)
            for one in uses
            if one["names"]
        ]

    def kinds(self) -> tuple[list[Resource], list[Resource]]:
        """The built-in and the custom ones that are searched."""
        offers = discovery.deletable(self.client, despite_metrics=True)
        stored = {(resource.group, resource.kind): resource for resource in offers}
        built_in = [stored[key] for key in _BUILT_IN[self.kind] if key in stored]
        return built_in, [resource for resource in stored.values() if not is_built_in_group(resource.group)]

    def _uses(self, resource: Resource) -> list[Object]:
        def use(user: Object) -> Object:
            metadata = user["metadata"]
            return {
                "name": metadata["name"],
                "uid": metadata.get("uid"),
                "owners": metadata.get("ownerReferences") or [],
                "is_terminating": is_terminating(user),
                "names": self._named_by(resource, user),
            }

        try:
            return Endpoint(self.client.quietly().optionally(), resource, self.namespace).list(keep=use)[1]
        except Forbidden:
            if resource.namespaced:
                raise
        # Whoever has one namespace can never get that right, and must still be able to delete what is theirs.
        if is_built_in_group(resource.group) or self._may_refer(schema_of(self.client, resource).node):
            self.client.warn(
                f"This user may not list {resource.plural}, so none was searched for a {self.kind} in use."
            )
        return []

    def _custom_uses(self, resource: Resource) -> list[Object]:
        try:
            return discovery.despite_startup(self.client, resource, partial(self._uses, resource))
        except NotServed:  # Its CRD has just been deleted.
            return []
        except ApiError:
            if self._may_refer(schema_of(self.client, resource).node):
                raise
            return []

    def _named_by(self, resource: Resource, user: Object) -> list[str]:
        content = {**user, "metadata": user["metadata"].get("annotations"), "status": None}
        if self.hashed:
            text = json.dumps(content)
            return [name for name in self.names if name in text]
        found = {name for word in _WORDS[self.kind] for name in referenced_names(content, word)}
        if not is_built_in_group(resource.group):
            found.update(self._selected(content))
        elif not resource.namespaced and not self._is_about_our_namespace(content):
            return []
        return [name for name in self.names if name in found or f"{self.namespace}/{name}" in found]

    def _selected(self, value: Any) -> Iterator[str]:
        """Custom kinds also refer by {kind, name} and by {name, key}, in fields of any name."""
        if isinstance(value, dict):
            refers = str(value["kind"]).lower() == self.kind.lower() if "kind" in value else "key" in value
            if refers and isinstance(value.get("name"), str):
                yield value["name"]
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from self._selected(item)

    def _is_about_our_namespace(self, content: Object) -> bool:
        """A StorageClass may say ${pvc.namespace}."""
        namespaces = list(referenced_names(content, "namespace"))
        return not namespaces or any(one == self.namespace or "$" in one for one in namespaces)

    def _may_refer(self, schema: Object) -> bool:
        """Whether the schema has room for a reference. Drivers take theirs in `parameters`."""
        if not schema.get("type") or schema.get("x-kubernetes-preserve-unknown-fields"):
            return not schema.get("x-kubernetes-int-or-string")
        fields = {key: node for key, node in schema.get("properties", {}).items() if key not in ("metadata", "status")}
        inner = [node for node in (schema.get("items"), schema.get("additionalProperties")) if isinstance(node, dict)]
        return (
            any(word in key.lower() for key in fields for word in (*_WORDS[self.kind], "parameters"))
            or ("name" in fields and ("kind" in fields or "key" in fields))
            or any(map(self._may_refer, (*fields.values(), *inner)))
        )


def _leaving(objects: Sequence[Object]) -> set[str]:
    """The uids of those that are terminating, or whose owners are all workloads that are gone or leaving."""
    staying = {one["uid"]: one["owners"] for one in objects if not one["is_terminating"]}

    def is_gone(owner: Object) -> bool:
        return (api_group(owner["apiVersion"]), owner["kind"]) in _WORKLOADS and owner["uid"] not in staying

    while orphans := [uid for uid, owners in staying.items() if owners and all(map(is_gone, owners))]:
        for uid in orphans:
            del staying[uid]
    return {one["uid"] for one in objects} - staying.keys()
