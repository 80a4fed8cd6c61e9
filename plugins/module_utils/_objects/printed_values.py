# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds secret values in what a program has printed, where they seldom stand whole."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote

from .known_values import KnownValues

# The password in a URL, and in a line of a settings file.
_CREDENTIALS = (
    re.compile(r"://[^\s:/@]*:([^\s/@]+)@"),
    re.compile(
        r"""(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key|auth)["']?[ \t]*[:=][ \t]*["']?([^\s"',;&]{6,})""", re.I
    ),
)
# A line that is a bracket or a rule tells nothing.
_TELLING = re.compile(r"(?=.{4}).*\w")
_LONGEST_IN_URL = 256
# The kubelet cuts a log or a termination message inside a line only at greater lengths.
_SHORTEST_CUT_TEXT = 1000
_SHORTEST_REMNANT = 3
# What is left of a character that was cut in two.
_BROKEN = "\ufffd"


class PrintedValues(KnownValues):
    """Also knows each line of a value, a password inside one, and what a cut leaves of one at either end of a text."""

    def __init__(self, values: Iterable[str]) -> None:
        self._parts = {part.strip() for value in values for part in _parts(value)}
        super().__init__(self._parts)

    def _texts_in(self, text: str) -> Iterator[tuple[int, int]]:
        yield from super()._texts_in(text)
        if len(text) < _SHORTEST_CUT_TEXT:
            return
        if head := _remnant(text, self._parts):
            yield 0, head
        if tail := _remnant(text[::-1], (part[::-1] for part in self._parts)):
            yield len(text) - tail, len(text)


def _parts(value: str) -> Iterator[str]:
    forms = [value]
    with suppress(ValueError):  # A log is decoded in the same way.
        forms.append(base64.b64decode(value, validate=True).decode(errors="replace"))
    for form in forms:
        yield form
        yield from filter(_TELLING.match, map(str.strip, form.split("\n")))
        for credential in (found for pattern in _CREDENTIALS for found in pattern.findall(form)):
            yield from (credential, unquote(credential))
        if len(form) <= _LONGEST_IN_URL:
            yield from (encode(form.strip(), safe="", errors="replace") for encode in (quote, quote_plus))


def _remnant(text: str, values: Iterable[str]) -> int:
    """How much of the text's beginning is the end of a value. A text that lies inside one counts whole."""
    whole = text.lstrip(_BROKEN)
    probe, longest = whole[:_SHORTEST_REMNANT], 0
    for value in values:
        start = value.find(probe)
        while start >= 0 and not whole.startswith(value[start : start + len(whole)]):
            start = value.find(probe, start + 1)
        if start >= 0:
            longest = max(longest, min(len(value) - start, len(whole)))
    return longest and longest + len(text) - len(whole)
