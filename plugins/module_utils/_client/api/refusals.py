# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the fields for which the server has refused an object, where its own words name a Go type or a pattern."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..._errors import KubeError
from ..._formats.wording import first_few
from ..._objects import mistakes
from ..._objects.fields import Path
from ..._objects.json_patch import pointer_keys
from ..._objects.mistakes import Mistake
from ..._objects.resource import Resource
from ..net.api_errors import ApiError
from ..net.client import Client
from .schema import Schema, schema_of

# What the server, or helm, says of an object that it cannot decode.
UNDECODED = re.compile(
    r"cannot be handled as|cannot unmarshal|failed to create typed patch|unknown field|quantities must match"
    r"|unable to parse quantity|illegal base64|parsing time|error validating data|unrecognized type|ReadString:"
    r"|patch: Invalid value|expected a (map|slice)"
)
_UNKNOWN = re.compile("not declared in schema|unknown field")
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "object": (dict,),
    "array": (list,),
}
_NOT_A_CHOICE = re.compile(r'Unsupported value: "(.*)": supported values: (".*")')
_QUOTED_CHOICE = re.compile(r'(\w[\w.\[\]]*): (Unsupported value: "[^"]*": supported values: "[^"]*"(?:, "[^"]*")*)')
_SHOWN = 8


def explain_refusal(client: Client, resource: Resource, body: Any, error: ApiError) -> None:
    """Only its message and the result's fields change. What the server said stays, for the code that goes by that."""
    if UNDECODED.search(error.said):
        found = mistakes_in(client, resource, body, error.said)
    else:
        found = list(filter(None, map(_of_cause, error.causes)))
        found = found if len(found) == len(error.causes) else []
    if found:
        name_mistakes(error, f"Cannot {error.doing}", found)


def name_mistakes(error: KubeError, lead: str, found: Sequence[Mistake]) -> None:
    said = first_few(list(map(str, found)), _SHOWN)
    error.message = f"{lead}: {said}{'' if said.endswith('?') else '.'}"
    causes = [{"field": one.field, "reason": one.reason, "message": str(one._replace(path=()))} for one in found]
    error.fields.update(reason="Invalid", causes=causes)


def mistakes_in(client: Client, resource: Resource, body: Any, said: str) -> list[Mistake]:
    """Unless the server names an unknown field, it may be one that drops them."""
    schema, found = schema_of(client.quietly(), resource), list[Mistake]()
    for step in body if isinstance(body, list) else [{"path": "", "value": body}]:
        path: Path = tuple(int(key) if key.isdecimal() else key for key in pointer_keys(step["path"]))
        node = schema
        for depth, key in enumerate(path):
            if node.fields is not None and str(key) not in node.fields:
                found.append(mistakes.unknown_field(path[: depth + 1], node.fields))
            node = node.child(str(key))
        found += _walk(step.get("value"), node, path)
    is_strict = _UNKNOWN.search(said) or any(one.reason != "FieldValueUnknown" for one in found)
    return found if is_strict else []


def _walk(value: Any, schema: Schema, path: Path) -> Iterator[Mistake]:
    types = _PYTHON_TYPES.get(schema.type)
    if value is None:
        return
    if schema.node.get("format") in ("quantity", "int-or-string"):
        if isinstance(value, (dict, list, bool)):
            yield mistakes.wrong_type(path, value, ("string", "integer"))
        elif schema.node["format"] == "quantity" and not mistakes.is_quantity(value):
            yield mistakes.wrong_quantity(path, value)
    elif types and (not isinstance(value, types) or (isinstance(value, bool) and schema.type != "boolean")):
        yield mistakes.wrong_type(path, value, [schema.type])
    elif wrong := mistakes.wrong_format(path, value, str(schema.node.get("format"))):
        yield wrong
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, schema.child(""), (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if schema.fields is None or key in schema.fields:
                yield from _walk(item, schema.child(key), (*path, key))
            elif not key.startswith("$"):  # That is a directive of a strategic patch.
                yield mistakes.unknown_field((*path, key), schema.fields)


def wrong_choices(said: str) -> list[Mistake]:
    """In a text that quotes the server's causes."""
    causes = ({"field": field, "message": message} for field, message in _QUOTED_CHOICE.findall(said))
    return list(filter(None, map(_of_cause, causes)))


def _of_cause(cause: dict[str, Any]) -> Mistake | None:
    path, message = (str(cause.get("field")),), str(cause.get("message"))
    if found := _NOT_A_CHOICE.fullmatch(message):
        return mistakes.wrong_choice(path, found[1], re.findall(r'"([^"]*)"', found[2]))
    if mistakes.is_pattern_of_quantities(message):
        return mistakes.wrong_quantity(path, message.partition('"')[2].partition('"')[0])
    return None
