"""Writes YAML as ansible-lint likes it, and Python as ruff formats it."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import yaml

WIDTH = 120


def to_yaml(value: Any) -> str:
    """PyYAML's own output takes ten times as long, and does not indent lists."""
    return "".join(f"{line}\n" for line in _block(value, ""))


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


def _block(value: Any, margin: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _entry(f"{margin}{key}:", each, margin + "  ")
        return
    for each in value:
        if isinstance(each, dict):
            first, *rest = _block(each, margin + "  ")
            yield from (f"{margin}- {first.lstrip()}", *rest)
        else:
            yield from _entry(f"{margin}-", each, margin + "  ")


def _entry(lead: str, value: Any, margin: str) -> Iterator[str]:
    if not (value and isinstance(value, dict | list)):
        yield from _fold(f"{lead} {_scalar(value)}", margin)
    elif isinstance(value, list) and all(isinstance(each, str) and re.fullmatch(r"[\w./]*", each) for each in value):
        yield f"{lead} [{', '.join(map(_scalar, value))}]"
    else:
        yield lead
        yield from _block(value, margin)


@cache
def _fold(line: str, margin: str) -> list[str]:
    return textwrap.wrap(line, WIDTH, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False)


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) and _needs_no_quotes(value) else json.dumps(value)


@cache
def _needs_no_quotes(text: str) -> bool:
    try:
        return bool(yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)) == text)
    except yaml.YAMLError:
        return False
