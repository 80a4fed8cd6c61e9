# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""An object of the API, and the fields in it."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Union

Object = dict[str, Any]
Path = tuple[Union[str, int], ...]


def without_metadata(obj: Object, fields: Collection[str]) -> Object:
    metadata = obj.get("metadata")
    if not isinstance(metadata, dict):
        return obj
    return {**obj, "metadata": {key: value for key, value in metadata.items() if key not in fields}}


def with_metadata(obj: Object, **fields: Any) -> Object:
    known = {key: value for key, value in fields.items() if value is not None}
    return {**obj, "metadata": {**(obj.get("metadata") or {}), **known}}


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def controller_of(obj: Object) -> Object:
    """The reference to the owner that manages it. Empty if there is none."""
    return next((owner for owner in dig(obj, "metadata", "ownerReferences") or () if owner.get("controller")), {})


def version_of(obj: Object | None) -> str | None:
    return dig(obj, "metadata", "resourceVersion")  # type: ignore[no-any-return]


def is_terminating(obj: Object | None) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def last_write(obj: Object) -> str:
    """When it was last written by other than its status, to the second."""
    entries = (entry for entry in obj["metadata"].get("managedFields", ()) if entry.get("subresource") != "status")
    return max(
        str(stamp or "") for stamp in (obj["metadata"].get("creationTimestamp"), *(one.get("time") for one in entries))
    )


def show_path(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def clone(value: Any) -> Any:
    """Unlike deepcopy, this parts what YAML aliases share, so that an edit lands in one place only."""
    if isinstance(value, dict):
        return {key: clone(item) for key, item in value.items()}
    return [clone(item) for item in value] if isinstance(value, list) else value
