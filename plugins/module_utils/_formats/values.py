# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Plain JSON values: making them from what Ansible hands over, and writing them for the server."""

from __future__ import annotations

import datetime
import json
import math
import re
from collections.abc import Mapping, Set, ValuesView
from typing import Any

from .._errors import InputError
from .limits import MAX_DEPTH, TOO_DEEP

INT64 = range(-(2**63), 2**63)
SURROGATE = re.compile("[\ud800-\udfff]")

# The server reads an apply's body as YAML, which refuses or alters these unless they are escaped.
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SHOWN_STEPS = 12


class Respelled(int):
    """An integer that was not written in plain decimal (0644, 1e3, 1.0), so `str()` would not give its text back."""

    __slots__ = ()


def from_float(number: float) -> float:
    """kubectl sends a whole float as an integer, with the digits of its shortest spelling."""
    if not number.is_integer() or abs(number) >= INT64.stop:
        return number
    digits, exponent = f"{number!r}e0".split("e")[:2]
    whole, fraction = f"{digits}.".split(".")[:2]
    return Respelled(int(whole + fraction) * 10 ** int(exponent) // 10 ** len(fraction))


def plain(value: object, source: str) -> Any:
    """A copy made of exact builtin types (and `Respelled`) that JSON can hold."""
    try:
        return _plain(value, 0)
    except _Refused as refused:
        steps = refused.steps[::-1]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps[:_SHOWN_STEPS])
        path = path.removeprefix(".") + ("..." if len(steps) > _SHOWN_STEPS else "")
        raise InputError(f"{source}: {path or 'the value'} {refused}.") from None


def encode(value: Any) -> bytes:
    """Compact JSON that means the same when it is read as YAML."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    text = _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode("utf-8", "backslashreplace")


class _Refused(Exception):
    """Gathers its field path on the way up, so that good input never pays for one."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.steps: list[str | int] = []


def _plain(value: object, depth: int) -> Any:
    if isinstance(value, str):
        return _text(value)
    if value is None or isinstance(value, (bool, Respelled)):
        return value
    if isinstance(value, (int, float)):
        return _number(value)
    # Not any Sequence: a vault string is one before ansible-core 2.19.
    if not isinstance(value, (dict, list, tuple, Mapping, range, Set, ValuesView)):
        return _text(_spell(value))
    if depth >= MAX_DEPTH:
        raise _Refused(TOO_DEEP)
    if isinstance(value, Mapping):
        return {(name := _key(key)): _member(name, item, depth) for key, item in value.items()}
    return [_member(index, item, depth) for index, item in enumerate(value)]


def _member(step: str | int, value: object, depth: int) -> Any:
    try:
        return _plain(value, depth + 1)
    except _Refused as refused:
        refused.steps.append(step)
        raise


def _text(value: str) -> str:
    # str() gives some of Ansible's subclasses back as they are.
    text = "".join((value,))
    if not text.isascii() and SURROGATE.search(text):
        raise _Refused("is not valid Unicode text")
    return text


def _number(value: float) -> float:
    try:
        finite = math.isfinite(value)
    except OverflowError:
        finite = False
    if not finite:
        raise _Refused("is not a finite number: put it in quotes if it is text")
    return int(value) if isinstance(value, int) else from_float(float(value))


def _key(key: object) -> str:
    if isinstance(key, str):
        return _text(key)
    if isinstance(key, int):
        return json.dumps(key if isinstance(key, bool) else _number(key))
    if key is None or isinstance(key, (float, tuple)):
        raise _Refused("has a key that was not read as text: put it in quotes")
    return _text(_spell(key))


def _spell(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, (bytes, bytearray)):
        try:
            return bytes(value).decode("utf-8")
        except UnicodeDecodeError:
            raise _Refused("holds bytes that are not UTF-8 text: encode them with b64encode") from None
    return str(value)
