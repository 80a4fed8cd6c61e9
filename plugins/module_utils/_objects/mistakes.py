# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Words for what a schema refuses in an object. They quote no value, which may be a secret."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, NamedTuple

from .._formats.wording import first_few
from .fields import Path, show_path

_TYPES = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "object": "a mapping",
    "array": "a list",
}
# As the server reads one. It takes a suffix without a number for 0.
_QUANTITY = re.compile(r"[-+]?[0-9]*\.?[0-9]*([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?")
_MEANT = re.compile(r"([0-9.]+) *(?:([kmgtpe])(i?)b?|(cpus?|cores?))", re.IGNORECASE)
_BASE64 = re.compile(r"([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d([.,]\d+)?([Zz]|[-+]\d\d:\d\d)")
_NAMES_SHOWN = 12


class Mistake(NamedTuple):
    path: Path
    # It completes a sentence that begins with the field.
    message: str
    suggestion: str = ""
    # As the server has them in the causes of a Status.
    reason: str = "FieldValueInvalid"

    @property
    def field(self) -> str:
        return show_path(self.path)

    def __str__(self) -> str:
        return ": ".join(filter(None, (f"{self.field} {self.message}".lstrip(), self.suggestion)))


def nearest(word: object, names: Collection[str]) -> str | None:
    # Of two that differ only in case, the one that begins as the word does.
    by_spelling = {name.lower(): name for name in sorted(names, key=lambda name: name[:1] == str(word)[:1])}
    spelling = re.sub("[-_ ]", "", str(word).lower())
    found = get_close_matches(spelling, by_spelling, n=1, cutoff=0.7) if len(spelling) < 100 else ()
    return by_spelling[found[0]] if found else None


def unknown_field(path: Path, known: Collection[str]) -> Mistake:
    near = nearest(path[-1], known)
    others = f"the fields there are {first_few(sorted(known), _NAMES_SHOWN, ', ')}" if known else "remove it"
    return Mistake(path, "is unknown", f"did you mean {near}?" if near else others, "FieldValueUnknown")


def missing_field(path: Path) -> Mistake:
    return Mistake(path, "is required", f"add {path[-1]}", "FieldValueRequired")


def wrong_type(path: Path, value: Any, types: Collection[str]) -> Mistake:
    wanted = " or ".join(_TYPES[one] for one in types if one in _TYPES)
    if value is None:
        advice = "give it a value, or remove it"
    elif isinstance(value, (dict, list)) or {"object", "array"} & set(types):
        advice = "begin each item with a dash" if "array" in types else "check its indentation"
    elif "string" in types:
        advice = "put it in quotes, since YAML does not keep how it was written"
    else:
        is_quoted = isinstance(value, str) and re.fullmatch(r"-?[0-9.]+|true|false", value)
        advice = "take its quotes away" if is_quoted else f"give {wanted}"
    return Mistake(path, f"must be {wanted}", advice, "FieldValueTypeInvalid")


def wrong_choice(path: Path, value: Any, choices: Collection[Any]) -> Mistake:
    words = [str(one) for one in choices if one not in (None, "")]
    near = nearest(value, words)
    message = f"must be one of {first_few(words, 2 * _NAMES_SHOWN, ', ')}"
    return Mistake(path, message, f"did you mean {near}?" if near else "choose one of them", "FieldValueNotSupported")


def is_quantity(value: Any) -> bool:
    return not isinstance(value, str) or bool(value.strip() and _QUANTITY.fullmatch(value.strip()))


def is_pattern_of_quantities(pattern: str) -> bool:
    """By which a CRD describes one."""
    return "[KMGTPE]i" in pattern


def wrong_quantity(path: Path, value: Any) -> Mistake:
    advice = "write a number with a suffix such as m, k, M, G, Ki, Mi or Gi"
    if found := _MEANT.fullmatch(str(value).strip()):
        number, unit = found[1], (found[2] or "").upper()
        spellings = [f"{unit}i"] if found[3] else [unit.replace("K", "k"), f"{unit}i"] if unit else [""]
        advice = f"did you mean {' or '.join(number + one for one in spellings)}?"
    return Mistake(path, "must be a quantity such as 500m or 1Gi", advice)


def wrong_format(path: Path, value: Any, name: str) -> Mistake | None:
    """For the formats that the server needs in order to decode an object."""
    if name == "byte" and isinstance(value, str) and not _BASE64.fullmatch(re.sub("[\r\n]", "", value)):
        return Mistake(path, "must be in base64", "encode it with the filter b64encode, or in a Secret use stringData")
    if name == "date-time" and isinstance(value, str) and not _TIME.fullmatch(value):
        return Mistake(path, "must be a time", "write it as 2030-01-31T12:00:00Z")
    if name == "int32" and isinstance(value, int) and not -(2**31) <= value < 2**31:
        return Mistake(path, "must be an integer of 32 bits", f"give at most {2**31 - 1}")
    return None
