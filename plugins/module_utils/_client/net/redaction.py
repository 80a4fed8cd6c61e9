# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps credentials and the values of Secrets out of messages, even when the server quotes them back."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from ..._objects.known_values import KnownValues
from ..._objects.masking import secret_values


class Redactor:
    def __init__(self, credentials: Callable[[], Iterable[str]]) -> None:
        self._credentials = credentials
        self._unopened: list[Any] = []
        self._values: set[str] = set()
        self._known = KnownValues()
        self._quotes: dict[str, str] = {}
        self._lock = threading.Lock()

    def note(self, secret: Any) -> None:
        """Remember a Secret, a list of them, a patch for one or a plain value. It is opened only for a message."""
        self._unopened.append(secret)

    def note_quote(self, text: str, shown: str) -> None:
        """Remember what to show in place of another's words that a message may quote."""
        with self._lock:
            if shown != text:
                self._quotes[text] = shown

    def values(self) -> set[str]:
        with self._lock:
            self._values.update(self._credentials())
            while self._unopened:
                self._values.update(_values(self._unopened.pop()))
            return set(self._values)

    def mask(self, value: Any) -> Any:
        values = self.values()
        with self._lock:
            self._known.add(values)
            return self._masked(value)

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._masked(item) for item in value]
        if not isinstance(value, str):
            return value
        for text in sorted(self._quotes, key=len, reverse=True):  # One quote may hold another.
            value = value.replace(text, self._quotes[text])
        return self._known.mask(value)


def _values(noted: Any) -> Iterator[str]:
    if isinstance(noted, list):
        for item in noted:
            yield from _values(item)
    elif not isinstance(noted, dict):
        yield from secret_values(noted)
    elif "op" in noted and "path" in noted:  # A step of a JSON patch.
        yield from secret_values({"data": noted.get("value")})
    elif str(noted.get("kind")).endswith("List"):
        yield from _values(noted.get("items"))
    elif noted.get("kind") != "Status":
        yield from secret_values(noted)
