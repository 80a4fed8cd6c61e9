# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The server's own schema of a kind."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..._objects.kinds import CRDS
from ..._objects.resource import Resource, version_path
from ..._objects.server_owned import SERVER_SET
from ..net.api_errors import ApiError
from ..net.client import Client
from .discovery import lookup

_TEXT = {"type": "string"}
# A CRD's schema leaves metadata out.
_METADATA = {
    "type": "object",
    "properties": {
        **{name: {"type": "object", "additionalProperties": _TEXT} for name in ("labels", "annotations")},
        **dict.fromkeys(
            (*SERVER_SET, "finalizers", "generateName", "managedFields", "name", "namespace", "ownerReferences"), {}
        ),
    },
}
_CONTENTS = ("properties", "additionalProperties", "x-kubernetes-preserve-unknown-fields")
# Old servers call these strings, though they take numbers too.
_FLEXIBLE = {"Quantity": {"format": "quantity"}, "IntOrString": {"format": "int-or-string"}}
# These hold anything, though a schema calls them objects.
_ANYTHING = ("RawExtension", "FieldsV1", "JSON")


@dataclass(frozen=True)
class Schema:
    """One node. An empty one allows anything."""

    node: dict[str, Any] = field(default_factory=dict)
    definitions: dict[str, Any] = field(default_factory=dict)

    @property
    def type(self) -> str:
        if self.node.get("format") in ("int-or-string", "byte") or self.node.get("x-kubernetes-int-or-string"):
            return ""
        return str(self.node.get("type") or ("object" if "properties" in self.node else ""))

    @property
    def fields(self) -> Collection[str] | None:
        """None if it takes others too."""
        is_open = any(map(self.node.get, (*_CONTENTS[1:], "x-kubernetes-embedded-resource")))
        return None if is_open else self.node.get("properties")

    def child(self, key: str) -> Schema:
        """The schema of a field, of a map's entry or of a list's item."""
        node = (
            self.node.get("items") or self.node.get("properties", {}).get(key) or self.node.get("additionalProperties")
        )
        if not isinstance(node, dict):
            return Schema()
        reference = node.get("$ref") or (node.get("allOf") or [{}])[0].get("$ref")
        if reference:
            name = reference.rpartition(".")[2]
            node = _FLEXIBLE.get(name) or (
                {} if name in _ANYTHING else self.definitions.get(reference.rpartition("/")[2], {})
            )
        return Schema(node, self.definitions)


def schema_of(client: Client, resource: Resource) -> Schema:
    """The schema, or an empty one if the server does not tell."""
    return _from_crd(client, resource) or _from_openapi(client, resource) or Schema()


def declares_status(client: Client, resource: Resource) -> bool:
    """Whether objects of a kind are meant to report anything. True if the server does not tell."""
    schema = schema_of(client, resource)
    if "status" in schema.node.get("properties", {}):
        status = schema.child("status")  # Scaffolding leaves an empty one, from which the server drops every field.
        return status.type != "object" or any(map(status.node.get, _CONTENTS))
    version = _crd_version(client, resource)
    if version is not None:
        return "status" in (version.get("subresources") or {})
    return not schema.node or lookup(client, resource.api_version, resource.kind, "status") is not None


def printed_paths(client: Client, resource: Resource) -> list[str]:
    """The fields that its CRD shows in tables."""
    columns = (_crd_version(client, resource) or {}).get("additionalPrinterColumns") or ()
    return [str(column.get("jsonPath")) for column in columns]


def _from_crd(client: Client, resource: Resource) -> Schema | None:
    """A new CRD takes a while to show in the OpenAPI documents."""
    version = _crd_version(client, resource)
    if version is None:
        return None
    node = (version.get("schema") or {}).get("openAPIV3Schema") or {}
    return Schema(
        {
            **node,
            "properties": {"apiVersion": _TEXT, "kind": _TEXT, **node.get("properties", {}), "metadata": _METADATA},
        }
    )


def _crd_version(client: Client, resource: Resource) -> dict[str, Any] | None:
    if "." not in resource.group or resource.payload:
        return None
    crd = _cached(client, CRDS.path(name=f"{resource.plural}.{resource.group}"))
    versions = crd.get("spec", {}).get("versions", [])
    return next((version for version in versions if resource.api_version.endswith(f"/{version['name']}")), None)


def _from_openapi(client: Client, resource: Resource) -> Schema | None:
    document = _cached(client, f"/openapi/v3{version_path(resource.api_version)}") or _cached(client, "/openapi/v2")
    definitions = document.get("definitions") or document.get("components", {}).get("schemas", {})
    group, dummy, version = resource.type_fields["apiVersion"].rpartition("/")
    wanted = {"group": group, "version": version, "kind": resource.type_fields["kind"]}
    for node in definitions.values():
        if wanted in node.get("x-kubernetes-group-version-kind", ()):
            return Schema(node, definitions)
    return None


def _cached(client: Client, path: str) -> dict[str, Any]:
    if path not in client.documents:
        try:
            client.documents[path] = client.get(path, doing="read the API's schema").value
        except ApiError:
            client.documents[path] = {}
    return dict(client.documents[path])
