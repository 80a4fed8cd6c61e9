# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""An object as its innermost fields, by paths that stay the same when a list gains or loses an item."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._formats.quantity import parse_quantity
from .annotations import LAST_APPLIED
from .compare import equal
from .fields import Object, dig
from .managed_fields import Fields, entries
from .server_owned import SERVER_SET

# Such as ("spec", "containers", "[name=web]", "image").
LeafPath = tuple[str, ...]
Leaves = dict[LeafPath, Any]
# Stands below a list whose items have changed places.
ORDER = "[order]"

_ITEM_KEYS = ("mountPath", "devicePath", "containerPort", "port", "name", "type", "key")
_NO_CONTENT = {
    ("apiVersion",),
    ("kind",),
    *(("metadata", name) for name in (*SERVER_SET, "name", "namespace", "generateName")),
    ("metadata", "annotations", LAST_APPLIED),
}
_AMOUNTS = ("limits", "requests", "hard", "capacity", "overhead", "emptyDir", "max", "min", "default", "defaultRequest")


class LeafChange(NamedTuple):
    """None stands for a field that is not there."""

    path: LeafPath
    before: Any
    after: Any


def leaves(obj: Any, *, with_status: bool = False) -> Leaves:
    """A list of plain values is one leaf, and so is an empty mapping."""
    return {path: value for path, value in _content(obj, with_status) if path[-1] != ORDER}


def changed_leaves(before: Object, after: Object, *, with_status: bool = False) -> list[LeafChange]:
    old, new = dict(_content(before, with_status)), dict(_content(after, with_status))
    found = [LeafChange(path, old.get(path), new.get(path)) for path in {**new, **old}]
    found = [one for one in found if not equal(one.before, one.after)]
    filled = {one.path[:length] for one in found for length in range(1, len(one.path))}

    def counts(one: LeafChange) -> bool:
        if one.path[-1] == ORDER:
            common = {*(one.before or ())} & {*(one.after or ())}
            return [key for key in one.before or () if key in common] != [k for k in one.after or () if k in common]
        return one.path not in filled or bool(one.before or one.after)  # Else it only was, or becomes, empty.

    return list(filter(counts, found))


def is_alike(path: LeafPath, one: Any, other: Any) -> bool:
    """Whether they are the same but for a spelling that the server, or the conversion of types, would change."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(is_alike(path, *pair) for pair in zip(one, other))
    if one is None or other is None or isinstance(one, (dict, list)) or isinstance(other, (dict, list)):
        return equal(one, other)
    texts = [value if isinstance(value, str) else json.dumps(value) for value in (one, other)]
    if texts[0] != texts[1] and len(path) > 1 and path[-2] in _AMOUNTS:
        return parse_quantity(texts[0]) is not None and parse_quantity(texts[0]) == parse_quantity(texts[1])
    return texts[0] == texts[1]


def shape_of(path: LeafPath) -> LeafPath:
    """The same for that field of every item."""
    return tuple(step for step in path if not step.startswith("["))


def show_leaf(path: LeafPath) -> str:
    return "".join(step if step.startswith("[") else f".{step}" for step in path).removeprefix(".")


def writers_of_leaf(obj: Object, path: LeafPath) -> list[Object]:
    """The entries of managedFields that own it."""
    return [entry for entry in entries(obj) if _owns(entry.get("fieldsV1") or {}, obj, path)]


def _owns(fields: Fields, value: Any, path: LeafPath) -> bool:
    for step in path:
        if isinstance(value, list):
            value = dict(_items(value)).get(step)
            keys = (key for key in fields if key.startswith("k:"))
            below = next((fields[key] for key in keys if json.loads(key[2:]).items() <= (value or {}).items()), None)
        else:
            value, below = dig(value, step), fields.get(f"f:{step}")
            if step == "data" and "f:stringData" in fields:
                below = {**(below or {}), **fields["f:stringData"]}
        if not below:
            return below is not None
        fields = below
    return True


def _content(obj: Any, with_status: bool) -> Iterator[tuple[LeafPath, Any]]:
    if dig(obj, "kind") == "Scale":  # It leaves out a zero.
        obj = {**obj, "spec": {"replicas": 0, **(obj.get("spec") or {})}}
    for path, value in _walk(obj, ()) if isinstance(obj, dict) and obj else ():
        is_empty_metadata = path[0] == "metadata" and value in ({}, [])
        # A uid that a task has from a dry run is made up.
        if not (path in _NO_CONTENT or is_empty_metadata or path[-1] == "uid" or (path[0] == "status") > with_status):
            yield path, value


def _walk(value: Any, path: LeafPath) -> Iterator[tuple[LeafPath, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            if not str(key).startswith("$") and (*path, key) != ("metadata", "managedFields"):
                yield from _walk(item, (*path, str(key)))
    elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        items = dict(_items(value))
        yield (*path, ORDER), list(items)
        for key, item in items.items():
            yield from _walk(item, (*path, key))
    elif value is not None:
        yield path, value


def _items(items: list[Any]) -> Iterator[tuple[str, Any]]:
    """One without a key goes by its place among its like, and so does the second with the same key."""
    seen = Counter[str]()
    for item in items:
        name = next((key for key in _ITEM_KEYS if isinstance(dig(item, key), (str, int))), None)
        key = f"{name}={item[name]}" if name else ""
        yield f"[{key}{f',{seen[key]}' if seen[key] else ''}]" if key else f"[{seen[key]}]", item
        seen[key] += 1
