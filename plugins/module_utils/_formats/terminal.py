# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Other people's text, made fit for a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence

# Colours and cursor movements, and commands such as those that set a title or the clipboard.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_GAP, _NARROWEST = 3, 6


def printable(text: str) -> str:
    """One line, without anything that a terminal would act on."""
    if not text.isprintable():
        text = "".join(one if one.isprintable() else " " for one in _ESCAPE_SEQUENCE.sub("", text))
    return text.rstrip()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def in_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """With the spacing of `kubectl get`."""
    widths = [max(max(map(len, column)) + _GAP, _NARROWEST) for column in zip(*rows)]
    return ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]
