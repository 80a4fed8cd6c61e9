# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The schemas of custom kinds, from their CRDs, as JSON Schema."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from typing import Any

from ..._objects.fields import Object, clone, dig
from ..._objects.groups import api_group, is_misspelling
from ..._objects.mistakes import Mistake, nearest
from ..._objects.readiness.conditions import dicts
from ..._objects.resource import CRD
from .releases import Node

# A keyword of our own, with what the schema asks there and jsonschema cannot tell.
UNCHECKED = "x-unchecked"
_NUMBERS = (
    "maximum",
    "minimum",
    *(f"{end}{what}" for end in ("max", "min") for what in ("Items", "Length", "Properties")),
)
_TYPES = ("array", "boolean", "integer", "number", "object", "string")
_MAY_BE_UNCHECKED = {"x-kubernetes-validations": "CEL rules", "pattern": "patterns", "multipleOf": "multiples"}
_TYPE_FIELDS = ("apiVersion", "kind")


class CustomKinds:
    def __init__(self, objects: Iterable[Object], metadata: Node) -> None:
        """Of two CRDs for one kind, the later counts."""
        self._metadata = metadata
        crds = (obj["spec"] for obj in objects if obj.get("kind") == CRD and isinstance(obj.get("spec"), dict))
        self._specs = {(str(spec.get("group")), str(dig(spec, "names", "kind"))): spec for spec in crds}
        self._schemas: dict[tuple[str, str], Node] = {}

    def defines(self, api_version: str, kind: str) -> bool:
        return (api_group(api_version), kind) in self._specs

    def near(self, api_version: str, kind: str) -> str | None:
        names = (name for group, name in self._specs if group == api_group(api_version))
        return next((name for name in names if is_misspelling(kind.lower(), [name.lower()])), None)

    def why_unserved(self, api_version: str, kind: str) -> Mistake | None:
        group, dummy, version = api_version.rpartition("/")
        served = [str(one.get("name")) for one in dicts(self._specs[group, kind].get("versions")) if one.get("served")]
        advice = f"use {group}/{nearest(version, served) or served[-1]}" if served else "let the CRD serve a version"
        return (
            None
            if version in served
            else Mistake(("apiVersion",), f"{api_version} is not served by the CRD of {kind}", advice)
        )

    def prepared(self, obj: Object) -> tuple[Object, Node | None]:
        """The object as the server would check it, and the schema for that."""
        group, dummy, name = obj["apiVersion"].rpartition("/")
        version = next(one for one in dicts(self._specs[group, obj["kind"]]["versions"]) if one.get("name") == name)
        stored = dig(version, "schema", "openAPIV3Schema")
        if not isinstance(stored, dict):
            return obj, None
        if (key := (obj["apiVersion"], obj["kind"])) not in self._schemas:
            schema = self._schemas[key] = self._converted({**stored, "x-kubernetes-embedded-resource": True})
            if dig(version, "subresources", "status") is not None:  # The server reads it, and then drops it.
                schema["properties"]["status"] = _only_names(schema["properties"].get("status", {}))
                schema["required"] = [one for one in schema.get("required", ()) if one != "status"]
        return _defaulted(obj, stored), self._schemas[key]

    def _converted(self, stored: Any, *, is_closed: bool = True) -> Node:
        """What has the wrong shape is left out: the CRD's own check tells of it."""
        if not isinstance(stored, dict):
            return {}
        keeps_unknown = stored.get("x-kubernetes-preserve-unknown-fields") or not is_closed
        node: Node = {key: stored[key] for key in _NUMBERS if isinstance(stored.get(key), (int, float))}
        node.update({key: stored[key] for key in ("exclusiveMaximum", "exclusiveMinimum") if stored.get(key) is True})
        types = ["integer", "string"] if stored.get("x-kubernetes-int-or-string") else [stored.get("type")]
        if all(one in _TYPES for one in types):
            node["type"] = types + ["null"] * bool(stored.get("nullable"))
        if isinstance(stored.get("enum"), list) and stored["enum"]:
            node["enum"] = stored["enum"] + [None] * bool(stored.get("nullable"))
        if isinstance(stored.get("required"), list):
            node["required"] = list(map(str, stored["required"]))
        if stored.get("x-kubernetes-embedded-resource"):
            node["required"] = sorted({*node.get("required", ()), *_TYPE_FIELDS})
        if stored.get("format") in ("byte", "date-time"):
            node["format"] = stored["format"]
        if pattern := _pattern(stored.get("pattern")):
            node.update(pattern=pattern, title=stored["pattern"])
        if isinstance(stored.get("multipleOf"), int) and stored["multipleOf"] > 0:
            node["multipleOf"] = stored["multipleOf"]
        if stored.get("x-kubernetes-list-type") == "set":
            node["uniqueItems"] = True
        if unchecked := [what for key, what in _MAY_BE_UNCHECKED.items() if stored.get(key) and key not in node]:
            node[UNCHECKED] = unchecked
        if "items" in stored:
            node["items"] = self._converted(stored["items"], is_closed=not keeps_unknown)
        for key in ("allOf", "anyOf", "oneOf"):
            if choices := [self._converted(one, is_closed=False) for one in dicts(stored.get(key))]:
                node[key] = choices
        if "not" in stored:
            node["not"] = self._converted(stored["not"], is_closed=False)
        return {**node, **self._fields(stored, is_closed=is_closed, keeps_unknown=bool(keeps_unknown))}

    def _fields(self, stored: Node, *, is_closed: bool, keeps_unknown: bool) -> Node:
        own = stored["properties"] if isinstance(stored.get("properties"), dict) else {}
        properties = {name: self._converted(child, is_closed=is_closed) for name, child in own.items()}
        if stored.get("x-kubernetes-embedded-resource"):
            limits = self._converted(own.get("metadata"), is_closed=False)
            properties = {
                **dict.fromkeys(_TYPE_FIELDS, {"type": "string"}),
                **properties,
                "metadata": {"allOf": [self._metadata, limits]},
            }
        others = stored.get("additionalProperties")
        if isinstance(others, dict):
            return {"properties": properties, "additionalProperties": self._converted(others, is_closed=is_closed)}
        return {"properties": properties, "additionalProperties": bool(others or keeps_unknown)}


def _pattern(text: Any) -> str | None:
    """None for one of Go's that Python would read otherwise, or not at all."""
    if not isinstance(text, str) or "[:" in text or "{," in text:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            return re.compile("(?a)" + re.sub(r"\\z|(?<!\\)\$(?=[|)]|$)", r"\\Z", text)).pattern
    except (re.error, Warning, OverflowError):
        return None


def _defaulted(value: Any, stored: Any) -> Any:
    """A null that is not allowed counts as left out."""
    if isinstance(value, list):
        return [_defaulted(item, dig(stored, "items")) for item in value]
    if not isinstance(value, dict) or not isinstance(stored, dict):
        return value
    known = stored["properties"] if isinstance(stored.get("properties"), dict) else {}
    fields = {name: clone(child["default"]) for name, child in known.items() if dig(child, "default") is not None}
    nodes = {name: known.get(name, stored.get("additionalProperties")) for name in (*fields, *value)}
    for name, item in value.items():
        if item is not None or not isinstance(nodes[name], dict) or dig(nodes[name], "nullable"):
            fields[name] = item
    return {name: _defaulted(item, nodes[name]) for name, item in fields.items()}


def _only_names(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    parts = {key: _only_names(node[key]) for key in ("items", "additionalProperties") if key in node}
    return {**parts, "properties": {name: _only_names(child) for name, child in node.get("properties", {}).items()}}
