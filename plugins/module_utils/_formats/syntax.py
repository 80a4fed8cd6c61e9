# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Errors that point into a text and never quote it, because it may be a secret."""

from __future__ import annotations

from .._errors import InputError


class ParseError(InputError):
    """The text is refused at a line and column, both counted from 1."""

    def __init__(self, source: str, place: tuple[int, int], problem: str) -> None:
        super().__init__(f"{source}, line {place[0]}, column {place[1]}: {problem}.")
        self.place = place


class LimitError(ParseError):
    """The text is over a limit, so reading it in another notation is pointless."""


def locate(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
