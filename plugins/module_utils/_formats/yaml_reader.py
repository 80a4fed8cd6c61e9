# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Values built straight from the YAML parser's events.

PyYAML's own composer recurses in C with no limit and shares aliased values; this one does neither.
"""

from __future__ import annotations

import re
import sys
from typing import Any

from .._errors import InputError, KubeError
from .._libraries import yaml
from .limits import (
    MAX_ALIASED_VALUES,
    MAX_BYTES,
    MAX_DEPTH,
    MAX_OBJECT_VALUES,
    MAX_OBJECTS,
    TOO_ALIASED,
    TOO_DEEP,
    TOO_DENSE,
    TOO_MANY,
    TOO_MANY_OBJECTS,
    is_too_dense,
)
from .syntax import LimitError, ParseError, locate
from .values import SURROGATE
from .yaml_scalars import TAG_PREFIX, ScalarError, key_of, value_of

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_MARK_AFTER_SEPARATOR = re.compile("^(---.*\n)\ufeff", re.MULTILINE)
# kubectl takes \' in double quotes and PyYAML does not, so a noncharacter stands in for that backslash while parsing.
_STAND_IN = "\ufdd0"
_STAND_IN_TAKEN = re.compile(r"\ufdd0|\\u(?:0000)?fdd0", re.IGNORECASE)
_OBJECT_STARTS = ("\n---", "\n- {", "\n- apiVersion:", "\n- kind:")
_UNFINISHED = object()
# Causes that are hard to see, looked for on the line of a syntax error and the two before it.
_HINTS = {
    r"^ *\t": "indent with spaces, not tabs",
    r":\xa0|^ *\xa0": "replace the no-break space with an ordinary one",
    r"^[ \t]*/[/*]": "only # starts a comment",
    r"^```": "remove the lines of the Markdown code fence",
}


def read_yaml(text: str, source: str, *, lone_keys: bool = True) -> list[Any]:
    """Every document of a stream. `lone_keys` allows `{key}` to mean `{key: null}`."""
    if yaml is None:
        raise KubeError(f"Reading {source} needs the Python library PyYAML: install it.")
    if forbidden := _FORBIDDEN.search(text):
        problem = "YAML allows no control characters or invalid Unicode"
        raise ParseError(source, locate(text, forbidden.start()), problem)
    if max(map(text.count, _OBJECT_STARTS)) > MAX_OBJECTS:  # Reading up to the limit would take many seconds.
        raise InputError(f"{source} {TOO_MANY_OBJECTS}.")
    # kubectl cuts the stream into lines, then documents: so the last line ends, and each document may have a BOM.
    if not text.endswith("\n"):
        text += "\n"
    if "\ufeff" in text:
        text = _MARK_AFTER_SEPARATOR.sub(r"\1", text)
    try:
        return _YamlReader(text, source, lone_keys).documents()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except (ValueError, OverflowError):
        raise InputError(f"{source} is not valid YAML: an escape in it stands for no Unicode character.") from None


def _syntax_error(error: Any, text: str, source: str) -> ParseError:
    if "nesting depth" in error.problem:
        # Newer C parsers have a higher limit of their own, which they can reach while looking ahead.
        return LimitError(source, _place(error.problem_mark), f"this {TOO_DEEP}")
    # The C parser's problems are fixed phrases. Those of the Python parser quote the text.
    problem = error.problem if hasattr(yaml, "CBaseLoader") else "unexpected text"
    if error.context and error.context_mark and error.context_mark.line != error.problem_mark.line:
        problem += f" {error.context} that starts on line {error.context_mark.line + 1}"
    line = error.problem_mark.line
    nearby = "\n".join(text.split("\n", line + 1)[max(line - 2, 0) : line + 1])
    hints = "".join(f"; {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, nearby, re.MULTILINE))
    return ParseError(source, _place(error.problem_mark), f"invalid YAML: {problem}{hints}")


def _place(mark: Any) -> tuple[int, int]:
    return mark.line + 1, mark.column + 1


class _YamlReader:
    def __init__(self, text: str, source: str, lone_keys: bool) -> None:
        self.stands_in = "\\'" in text and not _STAND_IN_TAKEN.search(text)
        if self.stands_in:
            text = "\\\\".join(part.replace("\\'", f"{_STAND_IN}'") for part in text.split("\\\\"))
        self.next_event = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event
        self.source = source
        self.lone_keys = lone_keys
        # A scalar is kept as its event, since it reads differently as a key and as a value.
        self.anchors: dict[str, Any] = {}
        self.values_left = MAX_ALIASED_VALUES
        self.characters_left = MAX_BYTES
        # Counted, so that an object that is far too large is refused before all of it has been built.
        self.in_object = 0
        self.values = 0
        self.objects = 0

    def documents(self) -> list[Any]:
        found = []
        while not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                self.anchors, self.in_object = {}, 0
                found.append(self.node(self.next_event(), 0))
                if len(found) > MAX_OBJECTS:
                    raise LimitError(self.source, _place(event.start_mark), f"this {TOO_MANY_OBJECTS}")
        return found

    def node(self, event: Any, depth: int) -> Any:
        self.in_object += 1
        if self.in_object > MAX_OBJECT_VALUES:
            raise LimitError(self.source, _place(event.start_mark), TOO_MANY)
        self.values += 1
        if is_too_dense(self.values, event.start_mark.index):
            raise LimitError(self.source, _place(event.start_mark), f"this {TOO_DENSE}")
        if isinstance(event, yaml.ScalarEvent):
            return self.scalar(event, value_of)
        if isinstance(event, yaml.AliasEvent):
            target = self.target(event)
            if isinstance(target, yaml.ScalarEvent):
                return self.scalar(target, value_of)
            return self.copy(target, depth, event)
        if depth >= MAX_DEPTH:
            raise LimitError(self.source, _place(event.start_mark), f"this {TOO_DEEP}")
        if event.anchor:
            self.anchors[event.anchor] = _UNFINISHED
        value = self.mapping(event, depth) if isinstance(event, yaml.MappingStartEvent) else self.sequence(depth)
        if event.anchor and self.anchors[event.anchor] is _UNFINISHED:
            self.anchors[event.anchor] = value
        return value

    def scalar(self, event: Any, read: Any) -> Any:
        if event.anchor:
            self.anchors[event.anchor] = event
        if event.style == '"' and SURROGATE.search(event.value):
            raise self.error(event, "an escape stands for no Unicode character")
        text = event.value.replace(_STAND_IN, "" if event.style == '"' else "\\") if self.stands_in else event.value
        try:
            return read(text, event.tag, not event.style)
        except ScalarError as error:
            raise self.error(event, str(error)) from None

    def sequence(self, depth: int) -> list[Any]:
        items = []
        while not isinstance(event := self.next_event(), yaml.SequenceEndEvent):
            items.append(self.node(event, depth + 1))
        return items

    def mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        needs_values = start.flow_style and not self.lone_keys
        while not isinstance(event := self.next_event(), yaml.MappingEndEvent):
            key_event = self.target(event) if isinstance(event, yaml.AliasEvent) else event
            if not isinstance(key_event, yaml.ScalarEvent):
                raise self.error(event, "a key must be text, not a list or a mapping; put {{ }} in quotes")
            key = self.scalar(key_event, key_of)
            self.in_object += 1
            value_event = self.next_event()
            value = self.node(value_event, depth + 1)
            if needs_values and value is None and value_event.start_mark.index == value_event.end_mark.index:
                raise self.error(event, "this key has no value; write `key: value` or `'key' => 'value'`")
            if key == "<<" and key_event is event and (event.implicit[0] or event.tag == TAG_PREFIX + "merge"):
                self.merge(mapping, value, value_event)
            else:
                mapping[sys.intern(key)] = value  # Most keys recur in every object.
        if depth <= 2 and "metadata" in mapping:  # An item of a List has ended.
            self.in_object = 0
            self.objects += 1
            if self.objects > MAX_OBJECTS:
                raise LimitError(self.source, _place(start.start_mark), f"this {TOO_MANY_OBJECTS}")
        return mapping

    def merge(self, mapping: dict[str, Any], value: Any, event: Any) -> None:
        """Unlike the YAML specification, kubectl lets a merge overwrite the keys written before it."""
        for merged in reversed(value) if isinstance(event, yaml.SequenceStartEvent) else [value]:
            if not isinstance(merged, dict):
                raise self.error(event, "the merge key << takes a mapping or a list of mappings")
            mapping.update(merged)

    def target(self, alias: Any) -> Any:
        target = self.anchors.get(alias.anchor)
        if target is None:
            raise self.error(alias, "this alias has no anchor; put a value that starts with * in quotes")
        if target is _UNFINISHED:
            raise self.error(alias, "this alias is inside its own anchor")
        if isinstance(target, yaml.ScalarEvent):
            self.spend(target.value, alias)
        return target

    def copy(self, value: Any, depth: int, alias: Any) -> Any:
        self.spend(value, alias)
        if not isinstance(value, (dict, list)):
            return value
        if depth >= MAX_DEPTH:
            raise LimitError(self.source, _place(alias.start_mark), f"this {TOO_DEEP}")
        if isinstance(value, list):
            return [self.copy(item, depth + 1, alias) for item in value]
        self.characters_left -= sum(map(len, value))
        return {key: self.copy(item, depth + 1, alias) for key, item in value.items()}

    def spend(self, value: Any, alias: Any) -> None:
        self.values_left -= 1
        if isinstance(value, str):
            self.characters_left -= len(value)
        if self.values_left < 0 or self.characters_left < 0:
            raise LimitError(self.source, _place(alias.start_mark), TOO_ALIASED)

    def error(self, event: Any, problem: str) -> ParseError:
        return ParseError(self.source, _place(event.start_mark), problem)
