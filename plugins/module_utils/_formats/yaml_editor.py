# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Changes some values of a YAML or JSON text, and leaves the rest of it as it is, comments included."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._errors import InputError
from .._libraries import yaml
from .documents import load_all
from .yaml_writer import write_yaml

# From where to where the text is replaced, and by what.
_Splice = tuple[int, int, str]
_LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"(?:^|\s)#")


class _TooIntricate(Exception):
    """An anchor, say, ties the value to others."""


def edited(text: str, source: str, new: dict[str, Any]) -> str:
    """The text with `new` as its first document. New items of a list must be its first."""
    old, *others = load_all(text, source) or [None]
    line_end = next(iter(_LINE_END.findall(text)), "\n")
    with suppress(_TooIntricate, InputError, yaml.YAMLError):
        result = _edited(_LINE_END.sub("\n", text), old, new).replace("\n", line_end)
        if load_all(result, source) == [new, *others]:
            return result
    raise InputError(
        f"{source} cannot be changed without losing a part of it, as where the change would go it has an anchor, "
        "or a comment within brackets: write that part plainly, or choose another file."
    )


def _edited(text: str, old: Any, new: Any) -> str:
    if old is None:
        return text + ("\n" if text and not text.endswith("\n") else "") + write_yaml(new)
    with suppress(ValueError):
        json.loads(text)
        return json.dumps(new, indent=2, ensure_ascii=False) + "\n"
    root = next(node for node in yaml.compose_all(text, yaml.SafeLoader) if isinstance(node, yaml.MappingNode))
    splices = _in_mapping(text, root, old, new) if _is_block(root) else [_replaced(text, root, new)]
    for start, end, replacement in sorted(splices, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def _in_mapping(text: str, node: Any, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Splice]:
    first, pairs = node.value[0][0].start_mark, {key.value: (key, value) for key, value in node.value}
    if added := {name: value for name, value in new.items() if name not in old}:
        yield first.index, first.index, _block(added, first.column).lstrip() + " " * first.column
    for name in (name for name in old if name not in new or old[name] != new[name]):
        if name not in pairs:
            raise _TooIntricate
        key, value = pairs[name]
        if name not in new:
            yield key.start_mark.index, _replaced(text, value, None)[1], ""
        elif _is_block(value) and isinstance(old[name], dict) and isinstance(new[name], dict):
            yield from _in_mapping(text, value, old[name], new[name])
        elif _is_block(value) and isinstance(old[name], list) and isinstance(new[name], list):
            yield from _in_list(text, key, value, old[name], new[name])
        elif old[name] and isinstance(new[name], (dict, list)):
            yield _replaced(text, value, new[name])
        else:
            written = _block({name: new[name]}, key.start_mark.column).strip()
            yield key.start_mark.index, _replaced(text, value, None)[1], written


def _in_list(text: str, key: Any, node: Any, old: list[Any], new: list[Any]) -> Iterator[_Splice]:
    count = len(new) - len(old)
    if count > 0:
        # Right below the key, since a comment above the first item is about that item.
        start = text.find("\n", key.end_mark.index) + 1
        dash = re.compile(r"^( *)-\s", re.MULTILINE).search(text, start)
        yield start, start, _block(new[:count], len(dash[1]) if dash else 0)
    for item, before, after in zip(node.value, old, new[count:]):
        if before != after:
            is_nested = _is_block(item) and isinstance(before, dict) and isinstance(after, dict)
            yield from _in_mapping(text, item, before, after) if is_nested else [_replaced(text, item, after)]


def _replaced(text: str, node: Any, value: Any) -> _Splice:
    """A block has no end of its own: it takes in the comments that follow it."""
    start, end = node.start_mark.index, node.end_mark.index
    if _is_block(node) or (not isinstance(node, yaml.ScalarNode) and _COMMENT.search(text[start:end])):
        raise _TooIntricate
    return start, end, json.dumps(value, ensure_ascii=False)


def _is_block(node: Any) -> bool:
    return not isinstance(node, yaml.ScalarNode) and not node.flow_style


def _block(value: Any, column: int) -> str:
    return "".join(" " * column + line for line in write_yaml(value).splitlines(keepends=True))
