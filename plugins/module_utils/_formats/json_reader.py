# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""JSON, with numbers as kubectl sends them."""

from __future__ import annotations

import json
import re
from typing import Any

from .._errors import InputError
from .limits import (
    MAX_DEPTH,
    MAX_OBJECT_VALUES,
    MAX_OBJECTS,
    TOO_DEEP,
    TOO_DENSE,
    TOO_MANY,
    TOO_MANY_OBJECTS,
    is_too_dense,
)
from .syntax import ParseError
from .values import SURROGATE, plain
from .yaml_scalars import number

_SPACE = re.compile(r"[ \t\r\n]*")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_CHUNK = 256 * 1024


def read_json(text: str, source: str) -> list[Any]:
    """One value, or several objects one after another."""
    _refuse_dense(text, source)
    try:
        return _JsonReader(text, source).documents()
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        problem = f"invalid JSON: {problem[0].lower()}{problem[1:]}"
        raise ParseError(source, (error.lineno, error.colno), problem) from None
    except RecursionError:
        raise InputError(f"{source} {TOO_DEEP}.") from None


def _refuse_dense(text: str, source: str) -> None:
    """The decoder reports no list or string as it builds them, so values are counted first, by their punctuation."""
    text = text.replace("\\\\", "__").replace('\\"', "__")
    values = quotes = 0
    for start in range(0, len(text), _CHUNK):
        pieces = text[start : start + _CHUNK].split('"')
        outside = '"'.join(pieces[quotes % 2 :: 2])
        quotes += len(pieces) - 1
        values += sum(map(outside.count, ",]}")) - outside.count("[]") - outside.count("{}")
        if is_too_dense(values, min(start + _CHUNK, len(text))):
            raise InputError(f"{source} {TOO_DENSE}.")


class _JsonReader:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.in_object = 0
        self.objects = 0
        # `plain` names the field of a value that cannot be sent, but its copy doubles the time and the memory.
        self.is_suspect = bool(ESCAPED_SURROGATE.search(text) or (not text.isascii() and SURROGATE.search(text)))

    def documents(self) -> list[Any]:
        decoder = json.JSONDecoder(
            object_hook=self.mapping, parse_int=self.number, parse_float=self.number, parse_constant=str
        )
        found: list[Any] = []
        offset = _skip_space(self.text, 0)
        while not found or offset < len(self.text):
            if found and self.text[offset] != "{":
                raise json.JSONDecodeError("Unexpected text after the value", self.text, offset)
            self.in_object = 0
            value, offset = decoder.raw_decode(self.text, offset)
            found.append(value)
            if len(found) > MAX_OBJECTS:
                raise InputError(f"{self.source} {TOO_MANY_OBJECTS}.")
            offset = _skip_space(self.text, offset)
        if self.is_suspect or _is_too_deep(found):
            for value in found:
                plain(value, self.source)
        return found

    def mapping(self, mapping: dict[str, Any]) -> dict[str, Any]:
        self.count(len(mapping) + 1)
        if "metadata" in mapping:  # An item of a List may have ended.
            self.in_object = 0
            self.objects += 1
            if self.objects > MAX_OBJECTS:
                raise InputError(f"{self.source} {TOO_MANY_OBJECTS}.")
        return mapping

    def number(self, text: str) -> float:
        self.count(1)
        if len(text) < 19 and text.isdigit():
            return int(text)
        value = number(text)
        self.is_suspect |= value is None
        return float(text) if value is None else value

    def count(self, values: int) -> None:
        self.in_object += values
        if self.in_object > MAX_OBJECT_VALUES:
            raise InputError(f"{self.source}: {TOO_MANY}.")


def _is_too_deep(documents: list[Any]) -> bool:
    level: list[Any] = [documents]
    for _depth in range(MAX_DEPTH + 1):
        members = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for values in members for inner in values if isinstance(inner, (dict, list))]
        if not level:
            return False
    return True


def _skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset
