# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds any of many secret values in a text, in a time that does not grow with their number."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

MASK = "********"
# The length of the pieces by which a value is looked up. No value that is masked within words is shorter.
_PIECE = 8
# Searching for so many one by one is quicker than one look at each character, and most texts hold none.
_FEW = 200
_COMMON = re.compile(r".{0,7}|[a-z-]{0,15}", re.DOTALL)
_WORD_START = re.compile(r"(?<![\w./-])\S")
_WORD_END = re.compile(r"(?![\w/-]|\.\w)")
_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def is_common(text: str) -> bool:
    """Such a value is masked only where it stands alone: "1" would garble numbers, and "postgres" names."""
    return bool(_COMMON.fullmatch(text))


class KnownValues:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values: set[str] = set()
        self._words: set[str] = set()
        self._word_lengths: set[int] = set()
        self._texts: set[str] = set()
        self._lengths_by_head: dict[str, set[int]] = {}
        self._tails: set[str] = set()
        self.add(values)

    def add(self, values: Iterable[str]) -> None:
        new = set(values) - self._values
        self._values |= new
        for text in {spelling.strip() for value in new for spelling in _spellings(value)} - {""}:
            if is_common(text):
                self._words.add(text)
                self._word_lengths.add(len(text))
            else:
                self._texts.add(text)
                self._lengths_by_head.setdefault(text[:_PIECE], set()).add(len(text))
                self._tails.add(text[-_PIECE:])

    def mask(self, text: str) -> str:
        """Values that overlap become one mask, so that no part of either is left."""
        pieces, shown_from = [], 0
        for start, end in sorted([*self._words_in(text), *self._texts_in(text)]):
            if start >= shown_from:
                pieces += [text[shown_from:start], MASK]
            shown_from = max(shown_from, end)
        return "".join(pieces) + text[shown_from:]

    def _words_in(self, text: str) -> Iterator[tuple[int, int]]:
        if len(self._words) <= _FEW and not any(word in text for word in self._words):
            return
        for match in _WORD_START.finditer(text):
            start = match.start()
            for end in (start + length for length in self._word_lengths):
                if end <= len(text) and text[start:end] in self._words and _WORD_END.match(text, end):
                    yield start, end

    def _texts_in(self, text: str) -> Iterator[tuple[int, int]]:
        if len(self._tails) <= _FEW and not any(tail in text for tail in self._tails):
            return
        for start in range(len(text) - _PIECE + 1):
            for length in self._lengths_by_head.get(text[start : start + _PIECE], ()):
                end = start + length
                if text[end - _PIECE : end] in self._tails and text[start:end] in self._texts:
                    yield start, end


def _spellings(value: str) -> Iterator[str]:
    """The forms in which a message may hold a value: encoded or decoded, quoted, or with its spaces tidied."""
    forms = [value, base64.b64encode(value.encode(errors="replace")).decode()]
    with suppress(ValueError):
        forms.append(base64.b64decode(value, validate=True).decode())
    for form in forms:
        quoted = json.dumps(form, ensure_ascii=False)[1:-1]
        spellings = {form, json.dumps(form)[1:-1], quoted, quoted.translate(_GO_ESCAPES)}
        for spelling in spellings:
            yield from (spelling, " ".join(spelling.split()))
