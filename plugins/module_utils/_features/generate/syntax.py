# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes YAML as ansible-lint likes it, and Python as ruff formats it.

Whatever the text, the YAML is printable ASCII without three quotes in a row, so it cannot end the string that holds it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..._libraries import yaml

WIDTH = 120

_PLAIN = re.compile(r"[\w/.$][ -~]*(?<![ :])", re.ASCII)
_WORD = re.compile(r"[\w./]*", re.ASCII)
# A line break would swallow the second of two spaces.
_ESCAPED = re.compile(r'[^ -~]|["\\]|(?<= ) ')


def to_yaml(value: Any) -> str:
    """PyYAML's own output takes ten times as long, and does not indent lists."""
    lines: list[str] = []
    _block(value, "", lines)
    return "\n".join(lines) + "\n"


def literal(value: Any, indent: int, taken: int) -> str:
    """A string, boolean, tuple or dictionary as Python, in a line of which `taken` columns are used."""
    if isinstance(value, dict):
        return enclose(
            "{", [f"{json.dumps(key)}: {json.dumps(each)}" for key, each in value.items()], "}", indent, taken
        )
    if isinstance(value, tuple):
        return enclose("(", [json.dumps(each) for each in value], ",)" if len(value) == 1 else ")", indent, taken)
    return json.dumps(value) if isinstance(value, str) else repr(value)


def enclose(opening: str, items: Sequence[str], closing: str, indent: int, taken: int) -> str:
    """On one line if that fits, and otherwise one item a line."""
    line = opening + ", ".join(items) + closing
    if taken + len(line) <= WIDTH:
        return line
    margin = " " * indent
    return "\n".join([opening, *(f"{margin}    {item}," for item in items), margin + closing[-1]])


def _block(value: Any, margin: str, lines: list[str]) -> None:
    inner = margin + "  "
    if isinstance(value, dict):
        for key, each in value.items():
            _entry(f"{margin}{_text(key)}:", each, inner, lines)
        return
    for each in value:
        if each and isinstance(each, dict):
            first = len(lines)
            _block(each, inner, lines)
            lines[first] = f"{margin}- {lines[first].lstrip()}"
        else:
            _entry(f"{margin}-", each, inner, lines)


def _entry(lead: str, value: Any, margin: str, lines: list[str]) -> None:
    if not (value and isinstance(value, (dict, list))):
        lines.extend(_fold(lead, _scalar(value), margin))
    elif _are_words(value) and len(line := f"{lead} [{', '.join(map(_text, value))}]") <= WIDTH:
        lines.append(line)
    else:
        lines.append(lead)
        _block(value, margin, lines)


def _are_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) and _WORD.fullmatch(each) for each in value)


def _fold(lead: str, text: str, margin: str) -> Iterator[str]:
    line, start = f"{lead} {text}", len(lead)
    while len(line) > WIDTH:
        cut = line.rfind(" ", start, WIDTH + 1)
        if cut < 0 and (cut := line.find(" ", start)) < 0:
            break
        yield line[:cut]
        line, start = margin + line[cut + 1 :], len(margin)
    yield line


def _scalar(value: Any) -> str:
    if isinstance(value, str):
        return _text(value)
    # Without a point, YAML 1.1 reads 1e-07 as text.
    return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    if _PLAIN.fullmatch(text) and not (": " in text or " #" in text or "  " in text or '"""' in text):
        resolver: Any = yaml.resolver.Resolver()
        if resolver.resolve(yaml.ScalarNode, text, (True, False)) == resolver.DEFAULT_SCALAR_TAG:
            return text
    return f'"{_ESCAPED.sub(_escape, text)}"'


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\{match[0]}" if match[0] in '"\\' else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
