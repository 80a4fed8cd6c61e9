# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells whether a change is one that a plan has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._formats.wording import first_few
from .._objects.defaults import is_default
from .._objects.json_patch import pointer_keys
from .._objects.leaves import LeafChange, LeafPath, Leaves, is_alike, leaves, shape_of, show_leaf, writers_of_leaf
from .._objects.secret_data import folded
from .._verbs.change import Change
from .entry import CHANGE, CREATE, DELETE, LATER_DELETE, LATER_WRITE, RANDOM, RECREATE, RUN, PlanEntry, PlannedField
from .recorder import asked_for
from .staleness import fits

_FIELDS_SHOWN = 5


def unplanned_deletion(entries: Sequence[PlanEntry]) -> str | None:
    """A Job that the plan starts may be run again, and so deleted."""
    is_planned = any(
        one.action in (DELETE, RECREATE, LATER_DELETE) or (one.action, *one.key[:2]) == (CREATE, "batch", "Job")
        for one in entries
    )
    return None if is_planned else "the plan does not delete it"


def unplanned_creation(entries: Sequence[PlanEntry], change: Change) -> str | None:
    if entries and change.request.resource.is_project:
        return None
    asked = leaves(asked_for(change))
    fitting = (
        one for one in entries if one.action in (CREATE, RECREATE, RUN) or (one.action == CHANGE and not one.uid)
    )
    differences = min((_differences(entry, asked) for entry in fitting), key=len, default=None)
    return "the plan does not create it" if differences is None else _otherwise(differences)


def unplanned_fields(entries: Sequence[PlanEntry], change: Change, fields: Sequence[LeafChange]) -> str | None:
    """What the server adds by itself need not be planned: defaults, and the addresses that it draws."""
    writing = [entry for entry in entries if entry.action in (CREATE, CHANGE, RECREATE)]
    if not writing:
        return "the plan does not change it"
    planned: dict[LeafPath, list[tuple[PlanEntry, PlannedField]]] = {}
    for entry in writing:
        for field in entry.fields:
            planned.setdefault(field.path, []).append((entry, field))
    may_go_back = any(entry.action == LATER_WRITE for entry in entries)
    was_unseen = any(entry.action == CHANGE and not entry.uid for entry in writing)
    is_unchecked = any(not entry.checked for entry in writing)
    asked = _Asked(change.request.body)

    def is_planned(one: LeafChange) -> bool:
        path, value, known = one.path, one.after, planned.get(one.path, ())
        if any(
            fits(path, field.after, value) or (may_go_back and fits(path, field.before, value)) for e, field in known
        ):
            return True
        if value is None:
            # Only the server knows which zeros it leaves out, and which defaults go with a change.
            is_zero = any(not field.after and not entry.checked for entry, field in known)
            is_the_servers = is_default(path[-1], one.before) or not writers_of_leaf(change.before or {}, path)
            return is_zero or (is_unchecked and is_the_servers) or was_unseen or (may_go_back and not writing[0].uid)
        return (one.before is None or bool(known)) and not asked.has(path, value)

    return _otherwise([one.path for one in fields if not is_planned(one)])


class _Asked:
    """What a request's body gives. An item of a patch may have another place than in the object."""

    def __init__(self, body: Any) -> None:
        self._leaves = leaves(folded(body), with_status=True)
        self._by_shape: dict[LeafPath, list[Any]] = {}
        self._below = [tuple(pointer_keys(step["path"])) for step in body] if isinstance(body, list) else []
        for path, value in self._leaves.items():
            self._by_shape.setdefault(shape_of(path), []).append(value)
        for keys, step in zip(self._below, body if self._below else ()):
            start = tuple(key for key in keys if not key.isdecimal() and key != "-")
            for path, value in leaves({"value": step.get("value")}).items():
                self._by_shape.setdefault((*start, *shape_of(path[1:])), []).append(value)
        self._copies = isinstance(body, list) and any("from" in step for step in body)

    def has(self, path: LeafPath, value: Any) -> bool:
        is_elsewhere = any(is_alike(path, one, value) for one in self._by_shape.get(shape_of(path), ()))
        return self._copies or path in self._leaves or is_elsewhere


def _differences(entry: PlanEntry, asked: Leaves) -> list[LeafPath]:
    planned = {field.path: field.after for field in entry.fields}
    return [
        path
        for path in {**planned, **asked}
        if planned.get(path) != RANDOM and not fits(path, planned.get(path), asked.get(path))
    ]


def _otherwise(paths: Sequence[LeafPath]) -> str | None:
    names = first_few([show_leaf(path) for path in paths], _FIELDS_SHOWN, ", ")
    return f"the plan has no such change to {names}" if paths else None
