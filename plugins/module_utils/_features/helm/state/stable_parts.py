# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares a text by the parts that two renders of it have in common."""

from __future__ import annotations

import base64
import re
from difflib import SequenceMatcher
from os.path import commonprefix

_MONTHS_AND_DAYS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun"
_OF_A_TIME = rf"(?:[0-9]+Z?|(?:{_MONTHS_AND_DAYS})[a-z]*|[AP]M|UTC|[A-Z]{{2,3}}T|m=)"
# Two certificates, or two times, have parts in common that a third need not share. So each is one token.
_TOKEN = re.compile(
    r"-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----"
    r"|[A-Za-z0-9+/]{100,}=*"
    rf"|{_OF_A_TIME}(?:[-+/:.,_ T]{{1,2}}{_OF_A_TIME})+(?![A-Za-z0-9])"
    r"|[A-Za-z0-9]+|.",
    re.DOTALL,
)
_WORD = re.compile("[A-Za-z0-9]{1,99}")
# Two random texts may share less than this by chance.
_LEAST_STABLE = 4
_LETTERS = re.compile(f"[A-Za-z]{{{_LEAST_STABLE},}}|")


def has_stable_parts(text: str, one: str, other: str) -> bool:
    """Whether `text` differs from `one` only where `other` does."""
    plain, plain_one, plain_other = map(decoded, (text, one, other))
    if plain and plain_one and plain_other:
        return has_stable_parts(plain, plain_one, plain_other)
    return re.fullmatch(_pattern(_TOKEN.findall(one), _TOKEN.findall(other)), text) is not None


def decoded(text: str) -> str | None:
    """The text that this is the base64 of."""
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        return None


def _pattern(one: list[str], other: list[str]) -> str:
    pattern, done, other_done = "", 0, 0
    for start, other_start, size in SequenceMatcher(None, one, other).get_matching_blocks():
        end, other_end = start + size, other_start + size
        stable = "".join(one[start:end])
        is_at_an_edge = start == other_start == 0 or (end, other_end) == (len(one), len(other))
        if is_at_an_edge or len(stable) >= _LEAST_STABLE or "\n" in stable:
            pattern += _gap("".join(one[done:start]), "".join(other[other_done:other_start])) + re.escape(stable)
            done, other_done = end, other_end
    return pattern


def _gap(one: str, other: str) -> str:
    """What may stand where the renders differ. It is narrow, lest it swallow a setting that has left its side."""
    if one == other:
        return re.escape(one)
    if not (_WORD.fullmatch(one) and _WORD.fullmatch(other)):
        return "(?s:.*?)" if "\n" in one + other else ".*?"
    head, tail = _shared_letters(one, other), _shared_letters(one[::-1], other[::-1])[::-1]
    if len(head + tail) > min(len(one), len(other)):
        tail = ""
    return f"{head}(?:[A-Za-z0-9]*|.{{{len(one) - len(head + tail)}}}){tail}"


def _shared_letters(one: str, other: str) -> str:
    return str(_LETTERS.findall(commonprefix([one, other]))[0])
