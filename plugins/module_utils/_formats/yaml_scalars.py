# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a YAML scalar means to kubectl, which follows neither YAML 1.1 nor 1.2 throughout."""

from __future__ import annotations

import base64
import math
import re
import struct
from typing import Any

from .values import INT64, Respelled, from_float

TAG_PREFIX = "tag:yaml.org,2002:"

_WORDS: dict[str, Any] = {
    spelling: value
    for value, words in (
        (True, "y yes true on"),
        (False, "n no false off"),
        (None, "~ null"),
    )
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_WORDS[""] = None
_WORDS.update({sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")})
_WORDS.update(dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan))

_NUMBER_STARTS = frozenset("+-.0123456789")
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0[oO]?([0-7]+)|(0|[1-9][0-9]{0,19}))")
_BASES = (16, 2, 8, 10)
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_STRAY_UNDERSCORE = re.compile(r"(?<![0-9])_|_(?![0-9])")
_TAGGED_TYPES = {"bool": (bool,), "null": (type(None),), "int": (int,), "float": (int, float)}


class ScalarError(ValueError):
    """A scalar that kubectl refuses. The parser adds where it is."""


def number(text: str) -> float | None:
    """The integer or float that a bare word spells, or None."""
    if text[:1] not in _NUMBER_STARTS or (text[0] == "." and _STRAY_UNDERSCORE.search(text)):
        return None
    digits = text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        group = match.lastindex or 0
        value = int(match[1] + match[group], _BASES[group - 2])
        if value in INT64:
            return value if str(value) == text else Respelled(value)
        if not match[1] and value < 2**64:
            return float(value)
    if _FLOAT.fullmatch(digits) and math.isfinite(real := float(digits)):
        return from_float(real)
    return None


def stays_text(text: str) -> bool:
    """Whether it is still read as text without quotes."""
    return isinstance(_resolve(text), str)


def value_of(text: str, tag: str | None, bare: bool) -> Any:
    value = _read(text, tag, bare)
    if isinstance(value, float) and not math.isfinite(value):
        raise ScalarError("JSON has no infinity or NaN; put the value in quotes if it is text")
    return value


def key_of(text: str, tag: str | None, bare: bool) -> str:
    key = _read(text, tag, bare)
    if isinstance(key, str):
        return key
    if key is None:
        raise ScalarError("a key may not be null; put it in quotes if it is text")
    if isinstance(key, bool):
        return str(key).lower()
    if isinstance(key, int) and _INTEGER.fullmatch(text.replace("_", "")):
        return str(key)
    return _float_key(math.copysign(key, -1 if text.startswith("-") else 1))


def _read(text: str, tag: str | None, bare: bool) -> Any:
    if tag is None:
        return _resolve(text) if bare else text
    name = tag[len(TAG_PREFIX) :] if tag.startswith(TAG_PREFIX) else ""
    if name == "binary":
        return _binary(text)
    if name not in _TAGGED_TYPES:
        return text
    value = _resolve(text)
    if not isinstance(value, _TAGGED_TYPES[name]) or isinstance(value, bool) != (name == "bool"):
        raise ScalarError(f"the value does not fit its tag !!{name}")
    return value


def _resolve(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    value = number(text) if text[0] in _NUMBER_STARTS else None
    return text if value is None else value


def _binary(text: str) -> str:
    try:
        return base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True).decode("utf-8")
    except ValueError:
        raise ScalarError("a !!binary value must be the base64 of UTF-8 text") from None


def _float_key(value: float) -> str:
    """The shortest spelling in single precision, with an exponent from a million up."""
    single = _single(value)
    if not math.isfinite(single):
        return str(single).replace("inf", ".inf").replace("nan", ".nan")
    decimals = next(count for count in range(9) if _single(float(f"{single:.{count}e}")) == single)
    scientific = f"{single:.{decimals}e}"
    exponent = int(scientific.partition("e")[2])
    return f"{float(scientific):.{max(decimals - exponent, 0)}f}" if -4 <= exponent < 6 else scientific


def _single(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)
