# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a schema that anyone may have written. Whatever has the wrong shape counts as absent."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..._objects.fields import dig

# The fields that every object has. The server words them itself, whatever a CRD says.
STANDARD_FIELDS = {"apiVersion": "str", "kind": "str", "metadata": "dict"}

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict", "array": "list"}
_VALUES: dict[str, tuple[type, ...]] = {
    "str": (str,),
    "int": (int,),
    "float": (int, float),
    "bool": (bool,),
    "raw": (str, int, float, bool),
}
_ELEMENTS = ("str", "int", "dict")
_LARGEST = 2**63


@dataclass(frozen=True)
class Field:
    node: Mapping[str, Any] = field(default_factory=dict)
    # The OpenAPI document that references point into.
    document: Mapping[str, Any] = field(default_factory=dict)
    # The references that led here. A schema may hold itself.
    within: tuple[str, ...] = ()

    @cached_property
    def type(self) -> str:
        """By Ansible's name for it."""
        if self.node.get("x-kubernetes-int-or-string") or self.text("format") == "int-or-string":
            return "raw"
        return _TYPES.get(self.text("type"), "dict" if "properties" in self.node else "raw")

    @property
    def option_type(self) -> str:
        """As `Operation.fragments` spells it."""
        if self.type != "list":
            return self.type
        return f"list[{self.item.type if self.item.type in _ELEMENTS else 'raw'}]"

    @cached_property
    def properties(self) -> dict[str, Field]:
        nodes = mapping(self.node.get("properties"))
        hidden = STANDARD_FIELDS if self.is_whole_object else ()
        return {name: self.child(nodes[name]) for name in sorted(nodes) if name not in hidden}

    @cached_property
    def item(self) -> Field:
        """The items of a list, or the values of a map."""
        return self.child(self.node.get("items") or self.node.get("additionalProperties"))

    @property
    def required(self) -> list[str]:
        return sorted({name for name in sequence(self.node.get("required")) if isinstance(name, str)})

    @property
    def choices(self) -> list[Any]:
        return [value for value in sequence(self.node.get("enum")) if self.takes(value)]

    @property
    def is_whole_object(self) -> bool:
        return self.node.get("x-kubernetes-embedded-resource") is True

    @property
    def keeps_unknown(self) -> bool:
        return self.node.get("x-kubernetes-preserve-unknown-fields") is True

    def takes(self, value: Any) -> bool:
        """Whether it is a single value of this field's type."""
        is_stray_boolean = isinstance(value, bool) and self.type in ("int", "float")
        return isinstance(value, _VALUES.get(self.type, ())) and not is_stray_boolean

    def text(self, key: str) -> str:
        value = self.node.get(key)
        return value if isinstance(value, str) else ""

    def number(self, key: str) -> float | None:
        value = self.node.get(key)
        is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
        return value if is_number and abs(value) <= _LARGEST else None  # type: ignore[arg-type]

    def child(self, node: Any) -> Field:
        node = mapping(node)
        reference = node.get("$ref") or dig(node, "allOf", 0, "$ref")
        if not isinstance(reference, str):
            return Field(node, self.document, self.within)
        target = follow(self.document, {"$ref": reference})
        if reference in self.within:
            target = {"type": target.get("type")}
        # The server gives every reference to a structure the default {}, which says nothing.
        own = {key: value for key, value in node.items() if (key, value) != ("default", {})}
        return Field({**target, **own}, self.document, (*self.within, reference))


def follow(document: Mapping[str, Any], node: Any) -> dict[str, Any]:
    reference = dig(node, "$ref")
    return mapping(dig(document, *reference.split("/")[1:]) if isinstance(reference, str) else node)


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
