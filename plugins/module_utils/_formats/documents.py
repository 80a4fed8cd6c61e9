# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Manifests and other YAML or JSON texts, read as kubectl reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._errors import InputError
from .json_reader import read_json
from .limits import MAX_BYTES, TOO_LARGE
from .syntax import LimitError, ParseError
from .yaml_reader import read_yaml

_MAY_BE_JSON = re.compile(r'\s*[{\["]')


def load_all(text: str, source: str) -> list[Any]:
    """The documents of a YAML stream or of JSON, less the empty ones."""
    return read_documents(admit(text, source), source, lone_keys=True)


def load_objects(text: str, source: str) -> list[dict[str, Any]]:
    """The objects of a manifest, with each `List` replaced by its items."""
    return [
        found
        for index, document in enumerate(load_all(text, source), 1)
        for found in flatten(document, f"{source}: document {index}")
    ]


def flatten(document: Any, source: str) -> Iterator[dict[str, Any]]:
    """The object itself, or the items of a `List` kind."""
    if not isinstance(document, dict):
        found = "a list" if isinstance(document, list) else "a single value"
        raise InputError(f"{source} must be a mapping with apiVersion and kind, not {found}.")
    kind, items = document.get("kind"), document.get("items")
    is_list = isinstance(kind, str) and kind.endswith("List") and (kind == "List" or "items" in document)
    if not is_list:
        yield document
        return
    if not isinstance(items, (list, type(None))):
        raise InputError(f"{source}: items must be a list.")
    # The server leaves the type out of the items of a built-in list.
    implied = {"apiVersion": document.get("apiVersion"), "kind": str(kind).removesuffix("List")}
    implied = implied if all(implied.values()) else {}
    for index, item in enumerate(items or (), 1):
        yield from flatten({**implied, **item} if isinstance(item, dict) else item, f"{source}, item {index}")


def admit(text: str, source: str) -> str:
    """The text without a byte order mark, if it is within the limit."""
    if len(text) > MAX_BYTES or (not text.isascii() and len(text.encode("utf-8", "replace")) > MAX_BYTES):
        raise InputError(f"{source} {TOO_LARGE}.")
    return text.removeprefix("\ufeff")


def read_documents(text: str, source: str, *, lone_keys: bool) -> list[Any]:
    errors = []
    if _MAY_BE_JSON.match(text):
        try:
            return read_json(text, source)
        except ParseError as error:
            errors.append(error)
    try:
        return [document for document in read_yaml(text, source, lone_keys=lone_keys) if document is not None]
    except LimitError:
        raise
    except ParseError as error:
        errors.append(error)
    # The notation that read further is the one that was meant.
    raise max(errors, key=lambda error: error.place) from None
