# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How the values of Secrets go into requests, and stay out of results and diffs."""

from __future__ import annotations

import base64
from typing import Any

from .._client.endpoint import Object
from .._client.secrets import MASK
from .._errors import InputError
from .content import dig

# Client-side `kubectl apply` and others keep a copy of the whole manifest in an annotation.
_COPIES = ("last-applied", "original", "/applied")


def is_secret(obj: Any) -> bool:
    return isinstance(obj, dict) and obj.get("kind") == "Secret" and obj.get("apiVersion") == "v1"


def folded(obj: Object) -> Object:
    """A Secret with its stringData in data, as the server stores it. Only then can it be compared, or lose a key.

    Its values are checked here, because the server would quote them. A number is not turned into text: YAML may
    have respelt it (0123 is 83), and nobody sees a masked value.
    """
    if not is_secret(obj):
        return obj
    for field in ("data", "stringData"):
        values = obj.get(field)
        if values is not None and not isinstance(values, dict):
            raise InputError(f"{field} of {_name(obj)} must be a dict.")
        for key, value in (values or {}).items():
            if value is not None and not isinstance(value, str):
                raise InputError(f"{field}.{key} of {_name(obj)} must be a string: put the value in quotes.")
    data = {key: _canonical(obj, key, value) for key, value in (obj.get("data") or {}).items()}
    for key, text in (obj.get("stringData") or {}).items():
        data[key] = None if text is None else base64.b64encode(text.encode()).decode()
    return {**{key: value for key, value in obj.items() if key != "stringData"}, **({"data": data} if data else {})}


def masked(obj: Object, other: Object | None = None, mark: str = "") -> Object:
    """An object without secret values. Those that differ in `other` get the `mark`, so that a diff names their keys."""
    if obj.get("kind") == "TokenReview" and dig(obj, "spec", "token"):
        return {**obj, "spec": {**obj["spec"], "token": MASK}}
    if not is_secret(obj):
        return obj

    def hidden(*path: str) -> str:
        differs = other is not None and dig(other, *path) not in (None, dig(obj, *path))
        return f"{MASK} ({mark})" if differs else MASK

    copy = {**obj, **{field: {key: hidden(field, key) for key in obj[field]} for field in _value_fields(obj)}}
    annotations = dig(obj, "metadata", "annotations")
    if annotations:
        shown = {
            key: hidden("metadata", "annotations", key) if any(word in key for word in _COPIES) else value
            for key, value in annotations.items()
        }
        copy["metadata"] = {**obj["metadata"], "annotations": shown}
    return copy


def _value_fields(obj: Object) -> list[str]:
    return [field for field in ("data", "stringData") if obj.get(field)]


def _canonical(obj: Object, key: str, value: str | None) -> str | None:
    if value is None or key.startswith("$"):  # A patch's removal or directive.
        return value
    try:
        return base64.b64encode(base64.b64decode(value.replace("\n", "").replace("\r", ""), validate=True)).decode()
    except ValueError:
        raise InputError(f"data.{key} of {_name(obj)} is not base64: encode it, or put it in stringData.") from None


def _name(obj: Object) -> str:
    name = dig(obj, "metadata", "name")
    return f"Secret {name}" if name else "the Secret"
