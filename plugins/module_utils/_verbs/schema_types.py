# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Converts scalars to a schema's types where nothing is lost, and refuses the rest by their path."""

from __future__ import annotations

import re
from typing import Any, Callable

from .._client.api.refusals import mistakes_in, name_mistakes
from .._client.api.schema import Schema, schema_of
from .._client.net.client import Client
from .._errors import InputError
from .._formats.values import Respelled
from .._objects.fields import Path
from .._objects.json_patch import pointer_keys
from .._objects.mistakes import Mistake, wrong_type
from .request import AnyRequest

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})\.[0-9]{1,15}")


def coerced(client: Client, request: AnyRequest, body: Any) -> Any:
    schema = schema_of(client, request.resource)
    problems: list[Mistake] = []
    if isinstance(body, list):
        body = [_coerced_step(step, schema, problems) for step in body]
    else:
        body = coerce(body, schema, (), problems)
    if problems:
        error = InputError("")
        named = {one.path for one in problems}
        others = [one for one in mistakes_in(client, request.resource, body, "") if one.path not in named]
        name_mistakes(error, f"Cannot write {request.subject}", [*problems, *others])
        raise error
    return body


def coerce(value: Any, schema: Schema, path: Path, problems: list[Mistake]) -> Any:
    if isinstance(value, dict) and schema.type == "object":
        return {key: coerce(item, schema.child(key), (*path, key), problems) for key, item in value.items()}
    if isinstance(value, list) and schema.type == "array":
        return [coerce(item, schema.child(""), (*path, index), problems) for index, item in enumerate(value)]
    if value is None or isinstance(value, (dict, list)) or schema.type not in _CONVERTERS:
        return value
    converted = _CONVERTERS[schema.type](value)
    if converted is None:
        problems.append(wrong_type(path, value, [schema.type]))
        return value
    return converted


def _coerced_step(step: dict[str, Any], schema: Schema, problems: list[Mistake]) -> dict[str, Any]:
    if "value" not in step:
        return step
    path = tuple(pointer_keys(step["path"]))
    for key in path:
        schema = schema.child(key)
    return {**step, "value": coerce(step["value"], schema, path, problems)}


def _string(value: Any) -> str | None:
    """1.10, 0644 and `no` cannot be told from 1.1, 420 and `false` any more."""
    return None if isinstance(value, (bool, float, Respelled)) else str(value)


def _integer(value: Any) -> int | None:
    if isinstance(value, str):
        return int(value) if _INTEGER.fullmatch(value) else None
    return None if isinstance(value, bool) or value != int(value) else int(value)


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value) else _integer(value)
    return None if isinstance(value, bool) else value


def _boolean(value: Any) -> bool | None:
    return value if isinstance(value, bool) else _BOOLEANS.get(str(value).lower())


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "string": _string,
    "integer": _integer,
    "number": _number,
    "boolean": _boolean,
}
