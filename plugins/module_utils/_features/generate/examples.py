# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a module's example from the required fields of its kind's schema."""

from __future__ import annotations

import math
import re
from typing import Any

from ..._formats.names import snake_case
from ..._objects.fields import Object, dig
from .modules import GeneratedModule
from .schemas import STANDARD_FIELDS, Field, sequence
from .wording import summary

NAMESPACE = "shop"
LABELS = {"team": "shop"}
LABEL_SELECTOR = ",".join(f"{key}={value}" for key, value in LABELS.items())

_NAME = "example"
_CHANGE = {"annotations": {"example.org/owner": "alice"}}
_MOST_VALUES = 200
_DEEPEST = 12
_LONGEST = 100
_SMALLEST_STEP = 1e-9
# An example is pasted into playbooks, so it may hold no template. Nor may it look like code to Ansible's tools.
_HARMLESS = re.compile(rf"(?!.*(\{{[{{%#]|<<|\(|#jinja2|__ansible))[ -~]{{0,{_LONGEST}}}")
_FORMATS = {
    "byte": "ZXhhbXBsZQ==",
    "cidr": "192.0.2.0/24",
    "date": "2025-01-06",
    "date-time": "2025-01-06T09:00:00Z",
    "datetime": "2025-01-06T09:00:00Z",
    "duration": "1h",
    "email": "alice@example.org",
    "hostname": "example.org",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "mac": "00:00:5e:00:53:01",
    "uri": "https://example.org/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(collection: str, module: GeneratedModule, schema: Field) -> Object:
    operation, resource = module.operation, module.operation.resource
    arguments: Object = {}
    if resource:
        if resource.namespaced and not operation.all_namespaces:
            arguments["namespace"] = NAMESPACE
        if "{name}" in module.path:
            arguments["name"] = _NAME
        if operation.verb in ("list", "delete_collection"):
            arguments["label_selector"] = LABEL_SELECTOR
    for field, value in _body(module, schema).items():
        if field in operation.fragments and value != "":
            arguments[operation.renamed.get(field) or snake_case(field)] = value
        else:
            arguments.setdefault("body", {})[field] = value
    task = {"name": summary(module, _NAME), f"{collection}.{module.name}": arguments}
    return {**task, "register": "reply"} if module.method == "GET" else task


def _body(module: GeneratedModule, schema: Field) -> Object:
    verb, resource = module.operation.verb, module.operation.resource
    if resource is None or not module.operation.fragments:
        return {}
    if module.built_in_kind == "Scale":
        return {"spec": {"replicas": 2}}
    if resource.subresource == "status":
        return {"status": _Sampler().status(schema)}
    if verb == "patch":
        return {"metadata": _CHANGE}
    fields = _Sampler().whole(schema)
    if resource.subresource:
        return fields
    metadata = {"name": _NAME, "labels": LABELS} if verb == "create" else {"labels": LABELS, **_CHANGE}
    return {"metadata": metadata, **fields}


class _Sampler:
    """Keeps to types, choices, formats, bounds and lengths. Patterns and CEL rules are code, and are not run."""

    def __init__(self) -> None:
        self._left = _MOST_VALUES

    def whole(self, schema: Field) -> Object:
        """Many schemas do not require the spec that they cannot do without."""
        names = {*_needed(schema), *(["spec"] if "spec" in schema.properties else [])} - {*STANDARD_FIELDS}
        return self._fields(schema, sorted(names), 0, 0)

    def status(self, schema: Field) -> Object:
        """With at least one field, or the example would do nothing."""
        status = schema.properties.get("status")
        if status is None or not (status.properties or status.required):
            return {"phase": "Ready"} if (status or schema).keeps_unknown else {}
        simplest = sorted(status.properties, key=lambda name: status.properties[name].type in ("dict", "list"))
        return self._fields(status, _needed(status) or simplest[:1], 0, 0)

    def _value(self, field: Field, depth: int, index: int) -> Any:
        """`index` keeps the items of a list apart."""
        self._left -= 1
        # Not `example`: the server does not publish it, and files must give the same modules.
        given = [field.node.get("default"), *field.choices]
        if usable := [value for value in given if field.takes(value) and _is_harmless(value)]:
            return list(dict.fromkeys(usable))[index % len(set(usable))]
        if field.type == "list":
            count = max(_count(field, "minItems"), 0 if field.number("maxItems") == 0 else 1)
            return [self._value(field.item, depth + 1, each) for each in range(count) if self._has_room(depth)]
        if field.type == "dict":
            fields = self._fields(field, _needed(field), depth, index)
            whole = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": _NAME}}
            return {**fields, **whole} if field.is_whole_object else fields
        if field.type in ("int", "float") or field.node.get("x-kubernetes-int-or-string"):
            return _number(field, index)
        return True if field.type == "bool" else _text(field, index)

    def _fields(self, field: Field, names: list[str], depth: int, index: int) -> Object:
        return {
            name: self._value(field.properties.get(name, field.item), depth + 1, index)
            for name in names
            if _is_harmless(name) and self._has_room(depth)
        }

    def _has_room(self, depth: int) -> bool:
        return self._left > 0 and depth < _DEEPEST


def _needed(field: Field) -> list[str]:
    """The required fields, those of the first alternative, and as many more as there must be."""
    parts = [*sequence(field.node.get("allOf")), dig(field.node, "oneOf", 0), dig(field.node, "anyOf", 0)]
    names = {*field.required, *(name for part in parts for name in field.child(part).required)}
    least = _count(field, "minProperties")
    spare = [name for name in field.properties or (f"key{n}" for n in range(least)) if name not in names]
    return sorted([*names, *spare[: max(least - len(names), 0)]])


def _number(field: Field, index: int) -> float:
    low, high = field.number("minimum"), field.number("maximum")
    step = max(field.number("multipleOf") or 1, _SMALLEST_STEP)

    def fits(value: float) -> bool:
        above = low is None or value > low or (value == low and not field.node.get("exclusiveMinimum"))
        return above and (high is None or value < high or (value == high and not field.node.get("exclusiveMaximum")))

    near = [1 + index]
    near += [] if low is None else [math.ceil(low / step) + index + more for more in (0, 1)]
    near += [] if high is None else [math.floor(high / step) - index - less for less in (0, 1)]
    between = ((low or 0) + (high or 0)) / 2
    value = next((count * step for count in near if fits(count * step)), between)
    return int(value) if value == int(value) else value


def _text(field: Field, index: int) -> str:
    if field.text("format") in _FORMATS:
        return _FORMATS[field.text("format")]
    suffix = str(index + 1) if index else ""
    longest = _LONGEST if field.number("maxLength") is None else _count(field, "maxLength")
    return (_NAME.ljust(_count(field, "minLength"), "x")[: max(longest - len(suffix), 0)] + suffix)[:longest]


def _count(field: Field, key: str) -> int:
    return int(min(max(field.number(key) or 0, 0), _LONGEST))


def _is_harmless(value: Any) -> bool:
    return not isinstance(value, str) or bool(_HARMLESS.fullmatch(value))
