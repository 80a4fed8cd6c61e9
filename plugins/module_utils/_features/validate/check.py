# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Has jsonschema check one object, and puts what it finds into our words."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ..._objects import mistakes
from ..._objects.fields import Object, Path
from ..._objects.groups import api_group, can_be_installed
from ..._objects.mistakes import Mistake
from .crds import UNCHECKED, CustomKinds
from .libraries import jsonschema
from .releases import KubernetesRelease, Node

_LIMITS = {
    "maximum": "must be at most {}",
    "minimum": "must be at least {}",
    "multipleOf": "must be a multiple of {}",
    "maxLength": "must have at most {} characters",
    "minLength": "must have at least {} characters",
    "maxItems": "must have at most {} items",
    "minItems": "must have at least {} items",
    "maxProperties": "must have at most {} keys",
    "minProperties": "must have at least {} keys",
    "uniqueItems": "must not have an item twice",
}
# The server passes over what these would refuse in a status.
_NOT_FOR_A_STATUS = ("FieldValueRequired", "FieldValueNotSupported")
_NEED_NO_NAME = ("LimitRange", "Review")


class Verdict(NamedTuple):
    mistakes: list[Mistake]
    # What could not be checked.
    unchecked: str = ""
    # The kind that may have been meant, for one that has no schema.
    near: str | None = None


def check(obj: Object, release: KubernetesRelease, custom: CustomKinds) -> Verdict:
    if lacking := [(name,) for name in ("apiVersion", "kind") if not obj.get(name) or not isinstance(obj[name], str)]:
        known = {"apiVersion", "kind", *(key for key in obj if mistakes.nearest(key, ("apiVersion", "kind")) is None)}
        misspelt = [mistakes.unknown_field((key,), ("apiVersion", "kind")) for key in obj if key not in known]
        wrong = [mistakes.wrong_type(path, obj[path[0]], ["string"]) for path in lacking if obj.get(path[0])]
        return Verdict(misspelt or wrong or list(map(mistakes.missing_field, lacking)))
    api_version, kind, near = obj["apiVersion"], obj["kind"], None
    if schema := release.schema(api_version, kind):
        found = _against(obj, schema).mistakes
        return Verdict(
            [
                *_unnamed(obj),
                *(one for one in found if "status" not in one.path[:-1] or one.reason not in _NOT_FOR_A_STATUS),
            ]
        )
    if custom.defines(api_version, kind):
        if unserved := custom.why_unserved(api_version, kind):
            return Verdict([unserved])
        prepared, schema = custom.prepared(obj)
        why = "its CRD has no schema"
    elif not can_be_installed(api_group(api_version)):
        return Verdict([release.why_unknown(api_version, kind)])
    else:
        prepared, why = obj, "no CRD was given for it"
        near = custom.near(api_version, kind) or release.near(api_version, kind)
    verdict = _against(prepared, schema or {"properties": {"metadata": release.metadata}})
    return Verdict([*_unnamed(obj), *verdict.mistakes], verdict.unchecked if schema else why, near)


def _unnamed(obj: Object) -> list[Mistake]:
    metadata = obj.get("metadata") or {}
    is_named = not isinstance(metadata, dict) or metadata.get("name") or metadata.get("generateName")
    return [] if is_named or obj["kind"].endswith(_NEED_NO_NAME) else [mistakes.missing_field(("metadata", "name"))]


def _against(obj: Object, schema: Node) -> Verdict:
    validator, formats = _validator()
    errors = list(validator(schema, format_checker=formats).iter_errors(obj))
    found = (mistake for error in errors if error.validator != UNCHECKED for mistake in _in_words(error))
    # Of one field, the first is enough: a wrong type is no choice either.
    by_path = {
        mistake.path: mistake for mistake in sorted(found, key=lambda one: one.reason == "FieldValueTypeInvalid")
    }
    skipped = sorted({what for error in errors if error.validator == UNCHECKED for what in error.validator_value})
    return Verdict(list(by_path.values()), f"{' and '.join(skipped)} of its CRD" if skipped else "")


@cache
def _validator() -> tuple[Any, Any]:
    """OpenAPI's schemas are closest to the fourth draft."""
    formats = jsonschema.FormatChecker(())
    formats.checks("quantity")(mistakes.is_quantity)
    for name in ("byte", "date-time", "int32"):
        formats.checks(name)(lambda value, name=name: not mistakes.wrong_format((), value, name))

    def note_rules(validator: Any, what: list[str], instance: Any, schema: Node) -> Iterator[Any]:
        yield jsonschema.ValidationError("It has rules that are not checked.")

    return jsonschema.validators.extend(jsonschema.Draft4Validator, {UNCHECKED: note_rules}), formats


def _in_words(error: Any) -> Iterator[Mistake]:
    path: Path = tuple(error.absolute_path)
    keyword, limit, value, schema = error.validator, error.validator_value, error.instance, error.schema
    if keyword == "additionalProperties":
        known = schema.get("properties", {})
        yield from (
            _misplaced((*path, key), schema) or mistakes.unknown_field((*path, key), known)
            for key in value
            if key not in known
        )
    elif keyword == "required":
        # One that is misspelt has been named already.
        meant = {mistakes.nearest(key, limit) for key in value if key not in schema.get("properties", value)}
        is_closed = schema.get("additionalProperties") is False
        yield from (
            mistakes.missing_field((*path, key))
            for key in limit
            if key not in value and not (is_closed and key in meant)
        )
    elif keyword == "type":
        is_left_out = value is None and isinstance(path[-1], str)
        yield (
            mistakes.missing_field(path)
            if is_left_out
            else mistakes.wrong_type(path, value, [limit] if isinstance(limit, str) else limit)
        )
    elif keyword == "enum":
        yield mistakes.wrong_choice(path, value, schema.get("x-choices", limit))
    elif keyword == "format" or (keyword == "pattern" and mistakes.is_pattern_of_quantities(limit)):
        yield mistakes.wrong_format(path, value, limit) or mistakes.wrong_quantity(path, value)
    elif keyword == "pattern":
        yield Mistake(path, f"must match {schema['title']}", "change its value")
    elif keyword in _LIMITS:
        is_exclusive = schema.get(f"exclusive{keyword.title()}")
        yield Mistake(
            path, _LIMITS[keyword].format(limit) + f", and not {limit} itself" * bool(is_exclusive), "change its value"
        )
    else:
        fields = sorted(
            {name for one in (limit if isinstance(limit, list) else [limit]) for name in one.get("required", ())}
        )
        how = {"anyOf": "at least one", "oneOf": "exactly one"}.get(keyword, "none")
        advice = f"check which of {', '.join(fields)} it has" if fields else "compare it with the CRD"
        yield Mistake(path, f"must fit {how} of the forms that its schema lists", advice)


def _misplaced(path: Path, schema: Node) -> Mistake | None:
    """One that belongs a level further down."""
    known = schema.get("properties", {})
    homes = [name for name, child in known.items() if path[-1] in child.get("items", child).get("properties", ())]
    if not homes or mistakes.nearest(path[-1], known):
        return None
    return mistakes.unknown_field(path, ())._replace(suggestion=f"move it under {' or '.join(homes[:3])}")
