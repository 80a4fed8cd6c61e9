# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells what the stored objects would suffer from a chart's CRD: a dropped field, or a refused value."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator, Sized
from typing import Any, Callable

from ...._client.api.endpoint import Endpoint
from ...._client.net.api_errors import ApiError
from ...._client.net.client import Client
from ...._formats.values import encode
from ...._objects.fields import Object, dig
from ...._objects.resource import Resource

OPEN = "x-kubernetes-preserve-unknown-fields"
_RULES = "x-kubernetes-validations"
_ANYTHING = {OPEN: True, "nullable": True}
_ALWAYS_KEPT = ("apiVersion", "kind", "metadata")
_TYPES = {"object": (dict,), "array": (list,), "string": (str,), "boolean": (bool,), "integer": (int,)}
# A CEL rule that holds wherever a field is absent, as is usual for the rules of a new field.
_IF_PRESENT = re.compile(r"\s*(?:!has\(self\.(\w+)\)\s*\|\|[^?]*|has\(self\.(\w+)\)\s*\?[^?]*:\s*true\s*)")


def harm_to_objects(client: Client, wanted: Object, live: Object) -> str | None:
    """The first harm that is found. What cannot be judged here, such as a new CEL rule, counts as one."""
    spec, old, new = live["spec"], schemas_of(live), schemas_of(wanted)
    stored = dig(live, "status", "storedVersions") or ()
    if dropped := [version for version in stored if version not in new]:
        return f"the chart's lacks the version {dropped[0]}, in which objects may be stored"
    if (dig(wanted, "spec", "scope"), dig(wanted, "spec", "names", "kind")) != (spec["scope"], spec["names"]["kind"]):
        return "the chart's has another scope or kind"
    served = versions_of(live, "served")
    # Which version to read, and the one whose new schema those objects will meet.
    checks = [(one, one) for one in old if one in new and (one in served or one in stored)]
    if dig(wanted, "spec", "conversion", "strategy") != "Webhook":  # The objects then change versions as they are.
        checks += [(one, storage) for one in stored for storage in versions_of(wanted, "storage") if one != storage]
    for source, target in checks:
        if old.get(source) == new[target] or not served:
            continue
        version = source if source in served else served[0]
        resource = Resource(f"{spec['group']}/{version}", spec["names"]["kind"], spec["names"]["plural"])
        try:
            objects = Endpoint(client.quietly(), resource).list()[1]
        except ApiError as error:
            return f"its objects cannot be read to see whether the chart's suits them ({error.said})"
        for obj in objects:
            for harm in harms(obj, old.get(source, _ANYTHING), new[target]):
                subject = resource.describe(obj["metadata"].get("namespace"), obj["metadata"]["name"])
                return f"with the chart's, {subject} {harm}"
    return None


def versions_of(definition: Object, flag: str) -> list[str]:
    return [str(one.get("name")) for one in dig(definition, "spec", "versions") or () if dig(one, flag)]


def schemas_of(definition: Object) -> dict[str, Object]:
    def schema(version: Object) -> Object:
        given = dig(version.get("schema") or dig(definition, "spec", "validation"), "openAPIV3Schema") or _ANYTHING
        return {**given, OPEN: True} if dig(definition, "spec", "preserveUnknownFields") else given

    return {str(one.get("name")): schema(one) for one in dig(definition, "spec", "versions") or ()}


def harms(value: Any, old: Object, new: Object, path: tuple[str, ...] = ()) -> Iterator[str]:
    if old == new:
        return
    where = ".".join(path) or "its top level"
    if value is None:
        yield from [f"would lose {where}"] if old.get("nullable") and not new.get("nullable") else []
        return
    for keyword, allows in CONSTRAINTS.items():
        is_new = new.get(keyword) is not None and new[keyword] != old.get(keyword)
        if is_new and not allows(value, new[keyword], new):
            yield f"would not meet the {keyword} of {where}"
    known = [one.get("rule") for one in old.get(_RULES) or ()]
    if any(one.get("rule") not in known and _may_refuse(one, value) for one in new.get(_RULES) or ()):
        yield f"may not meet a new rule for {where}"
    if isinstance(value, list):
        for item in value:
            yield from harms(item, old.get("items") or _ANYTHING, new.get("items") or _ANYTHING, path)
    for name, item in value.items() if isinstance(value, dict) else ():
        inner = _schema_of(name, new)
        if inner is None and name in _ALWAYS_KEPT and (not path or new.get("x-kubernetes-embedded-resource")):
            continue
        if inner is None:
            yield f"would lose {'.'.join((*path, name))}"
        elif path or name != "metadata":
            yield from harms(item, _schema_of(name, old) or _ANYTHING, inner, (*path, name))


def _schema_of(name: str, parent: Object) -> Object | None:
    """None for a field that the server drops."""
    for schema in (dig(parent, "properties", name), parent.get("additionalProperties")):
        if isinstance(schema, dict):
            return schema
    return _ANYTHING if parent.get(OPEN) or parent.get("additionalProperties") else None


def _may_refuse(rule: Object, value: Any) -> bool:
    text = str(rule.get("rule"))
    if "oldSelf" in text and not rule.get("optionalOldSelf"):  # It judges a change, and no stored value.
        return False
    guard = _IF_PRESENT.fullmatch(text)
    return not (guard and isinstance(value, dict) and (guard[1] or guard[2]) not in value)


def _is_of_type(value: Any, name: str, dummy: Object) -> bool:
    return type(value) in _TYPES.get(name, (int, float))


def _has_required(value: Any, names: list[str], schema: Object) -> bool:
    missing = [name for name in names if name not in value] if isinstance(value, dict) else []
    return all(dig(schema, "properties", name, "default") is not None for name in missing)


def _matches(value: Any, pattern: str, dummy: Object) -> bool:
    try:
        return not isinstance(value, str) or bool(re.search(pattern, value, re.ASCII))
    except re.error:  # Go knows classes that Python lacks.
        return False


def _has_format(value: Any, name: str, dummy: Object) -> bool:
    return not isinstance(value, str) and (name != "int32" or not isinstance(value, int) or abs(value) < 2**31)


def _is_in_range(value: Any, dummy: Any, schema: Object) -> bool:
    if type(value) not in (int, float):
        return True
    low, high = schema.get("minimum", float("-inf")), schema.get("maximum", float("inf"))
    is_excluded = (schema.get("exclusiveMinimum") and value == low) or (
        schema.get("exclusiveMaximum") and value == high
    )
    return bool(low <= value <= high) and not is_excluded


def _has_unique_items(value: Any, dummy: Any, schema: Object) -> bool:
    if not isinstance(value, list) or schema.get("x-kubernetes-list-type") == "atomic":
        return True
    keys = schema.get("x-kubernetes-list-map-keys")
    return len({encode([dig(item, key) for key in keys] if keys else item) for item in value}) == len(value)


def _size(kind: type[Sized], holds: Callable[[int, int], bool]) -> Callable[[Any, Any, Object], bool]:
    return lambda value, limit, schema: not isinstance(value, kind) or holds(len(value), limit)


def _fits(value: Any, schema: Object) -> bool:
    """For the schemas in anyOf and its like, which only validate."""
    inner = (schema.get("properties") or {}).items() if isinstance(value, dict) else ()
    items = value if isinstance(value, list) and "items" in schema else ()
    return (
        all(allows(value, schema[keyword], schema) for keyword, allows in CONSTRAINTS.items() if keyword in schema)
        and all(_fits(value[name], one) for name, one in inner if name in value)
        and all(_fits(item, schema["items"]) for item in items)
    )


# Each takes a value, what the schema has under the keyword, and the schema.
CONSTRAINTS: dict[str, Callable[[Any, Any, Object], bool]] = {
    "type": _is_of_type,
    "x-kubernetes-int-or-string": lambda value, is_set, schema: not is_set or type(value) in (int, str),
    "enum": lambda value, choices, schema: value in choices,
    "required": _has_required,
    "pattern": _matches,
    "format": _has_format,
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_in_range),
    "multipleOf": lambda value, factor, schema: type(value) not in (int, float) or not factor or not value % factor,
    "minLength": _size(str, operator.ge),
    "maxLength": _size(str, operator.le),
    "minItems": _size(list, operator.ge),
    "maxItems": _size(list, operator.le),
    "minProperties": _size(dict, operator.ge),
    "maxProperties": _size(dict, operator.le),
    **dict.fromkeys(("x-kubernetes-list-type", "x-kubernetes-list-map-keys"), _has_unique_items),
    "allOf": lambda value, parts, schema: all(_fits(value, one) for one in parts),
    "anyOf": lambda value, parts, schema: any(_fits(value, one) for one in parts),
    "oneOf": lambda value, parts, schema: sum(_fits(value, one) for one in parts) == 1,
    "not": lambda value, part, schema: not _fits(value, part),
}
