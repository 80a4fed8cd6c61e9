# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The facts of each operation, read from an OpenAPI document of version 2 or 3."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._formats.names import snake_case
from ..._objects.fields import dig
from .schemas import Field, follow, mapping, sequence

TYPE_KEY = "x-kubernetes-group-version-kind"
WRITE_METHODS = ("POST", "PUT", "PATCH")

_METHODS = ("GET", *WRITE_METHODS, "DELETE")


@dataclass(frozen=True)
class OperationFacts:
    """One operation. `api_version`, `kind`, `fields` and `schema` are those of the object it sends or returns."""

    operation: str
    method: str
    path: str
    api_version: str
    kind: str
    query: tuple[str, ...]
    fields: dict[str, str]
    schema: Field = field(default_factory=Field, compare=False, repr=False)


def extract(document: dict[str, Any]) -> Iterator[OperationFacts]:
    """The document's operations, less the streaming ones."""
    nodes = mapping(document.get("definitions") or dig(document, "components", "schemas")).values()
    schemas = {_type_of(name): Field(node, document) for node in nodes for name in sequence(dig(node, TYPE_KEY))}
    for path, item in mapping(document.get("paths")).items():
        for method in _METHODS:
            operation = mapping(dig(item, method.lower()))
            name = operation.get("operationId")
            if not isinstance(name, str) or name.startswith(("watch", "connect")):
                continue
            given = (*sequence(item.get("parameters")), *sequence(operation.get("parameters")))
            parameters = [follow(document, parameter) for parameter in given]
            api_version, kind = _type_of(_scale_of(document, path, operation) or operation.get(TYPE_KEY))
            schema = schemas.get((api_version, kind), Field())
            fields = schema.properties if method in WRITE_METHODS else {}
            yield OperationFacts(
                operation=identifier(name),
                method=method,
                path=path,
                api_version=api_version,
                kind=kind,
                query=tuple(sorted({str(each.get("name")) for each in parameters if each.get("in") == "query"})),
                fields={name: each.option_type for name, each in fields.items()},
                schema=schema,
            )


def identifier(name: str) -> str:
    """Any name in small letters, digits and underscores."""
    return re.sub(r"[^a-z0-9]+", "_", snake_case(name))


def _scale_of(document: dict[str, Any], path: str, operation: Mapping[str, Any]) -> Any:
    """The scale operations of a CRD name its own kind. Only their replies tell that they deal in a Scale."""
    if not path.endswith("/{name}/scale"):
        return None
    reply = dig(operation, "responses", "200", "content", "application/json", "schema")
    return dig(follow(document, reply), TYPE_KEY, 0)


def _type_of(name: Any) -> tuple[str, str]:
    group, version, kind = (str(dig(name, key) or "") for key in ("group", "version", "kind"))
    return "/".join(filter(None, (group, version))), kind
