# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells whether an object is still as a plan found it, or already as the plan leaves it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from .._formats.wording import first_few
from .._objects.fields import Object, controller_of, is_terminating
from .._objects.leaves import ORDER, LeafPath, is_alike, leaves, show_leaf, writers_of_leaf
from .._objects.managed_fields import entries as managed_fields
from .._objects.managers import CONTROL_PLANE, is_ours
from .._objects.server_owned import NAMESPACE_DEFAULTS
from .entry import CHANGE, CREATE, DELETE, HIDDEN, LATER_DELETE, LATER_WRITE, RANDOM, RECREATE, PlanEntry, PlannedField
from .recorder import stamps_of

_FIELDS_SHOWN = 5


def fits(path: LeafPath, planned: Any, value: Any) -> bool:
    return value is not None if planned in (HIDDEN, RANDOM) else is_alike(path, planned, value)


def why_stale(
    entries: Sequence[PlanEntry], live: Object | None, only: Collection[LeafPath] | None = None
) -> str | None:
    """`entries` are all that the plan has of the object. With `only`, no other fields count."""
    actions, subject = {entry.action for entry in entries}, entries[0].subject
    uids = {entry.uid for entry in entries if entry.uid}
    if live is None or is_terminating(live):
        is_missed = uids and live is None and actions.isdisjoint((DELETE, RECREATE))
        return f"{subject} has been deleted" if is_missed else None
    is_shared = not actions.isdisjoint((LATER_WRITE, LATER_DELETE))
    is_old = live["metadata"]["uid"] in uids
    if DELETE in actions and uids and not is_old and CREATE not in actions:
        return None if is_shared or controller_of(live) else f"{subject} has been made anew by {_last_writer(live)}"
    if {DELETE, CREATE} <= actions and uids:  # It is either the old one or the new.
        entries = [entry for entry in entries if bool(entry.uid) == is_old]
    # What the plan is to create must not be there in any other form.
    must_be_whole = not is_shared and only is None and (live["kind"], entries[0].name) not in NAMESPACE_DEFAULTS
    now, results = leaves(live), _results(entries)
    managers = {manager for entry in entries for manager in entry.managers}
    has_our_fields = any(one.get("manager") in managers for one in managed_fields(live))

    def is_as_planned(entry: PlanEntry, field: PlannedField) -> bool:
        path, value = field.path, now.get(field.path)
        writers = set() if value is None else _writers(live, path)
        is_by_us = any(is_ours(writer) or writer in managers for writer in writers)
        if HIDDEN in (field.before, field.after) and value is not None:
            is_unedited = set(stamps_of(live, path)) <= set(field.stamps)
            return is_by_us or (field.before is not None and is_unedited)
        if any(_is_stored_as(path, result, value) for result in results[path]):
            return True
        if entry.action == DELETE and (value is None or (writers and writers <= CONTROL_PLANE)):
            return True
        if entry.action == CREATE and must_be_whole:  # If we have made it, others may have filled it in since.
            return has_our_fields and value is not None and not (is_by_us and field.after)
        return is_alike(path, field.before, value)

    edited = {
        field.path: None
        for entry in entries
        if entry.action == CREATE or (entry.uid and entry.action in (CHANGE, RECREATE, DELETE))
        for field in entry.fields
        if _counts(field) and (only is None or field.path in only) and not is_as_planned(entry, field)
    }
    if DELETE in actions and is_old and only is None and not controller_of(live):  # That would go with it.
        added = (path for path in now if path[0] != "metadata" and path not in results)
        edited.update({path: None for path in added if _writers(live, path) - CONTROL_PLANE})
    if not edited:
        return None
    if not uids and only is None:
        return f"{subject} has been made by {_last_writer(live)}, and differs in {_names(list(edited))}"
    by_writer: dict[str, list[LeafPath]] = {}
    for path in edited:
        by_writer.setdefault(_last_writer(live, path), []).append(path)
    return f"in {subject}, " + " and ".join(f"{who} changed {_names(paths)}" for who, paths in by_writer.items())


def _writers(live: Object, path: LeafPath) -> set[str]:
    return {str(one.get("manager")) for one in writers_of_leaf(live, path)}


def _counts(field: PlannedField) -> bool:
    is_kept = field.before == field.after and field.after != HIDDEN
    return not (is_kept or field.after == RANDOM or field.path[0] == "status" or field.path[-1] == ORDER)


def _results(entries: Sequence[PlanEntry]) -> dict[LeafPath, list[Any]]:
    results: dict[LeafPath, list[Any]] = {}
    for entry in entries:
        for field in entry.fields:
            results.setdefault(field.path, []).extend([] if entry.action == DELETE else [field.after])
    return results


def _is_stored_as(path: LeafPath, asked: Any, value: Any) -> bool:
    """The server leaves out zeros and fills empty mappings, and admission moves images to mirrors."""
    if path[-1] == "image" and isinstance(asked, str) and isinstance(value, str):
        return value.endswith(asked) or value.startswith(f"{asked}@")
    return is_alike(path, asked, value) or (value is None and not asked)


def _last_writer(live: Object, path: LeafPath | None = None) -> str:
    """A field that is gone has no owner, so the latest to write the object is the best guess."""
    writers = (path and writers_of_leaf(live, path)) or [
        one for one in managed_fields(live) if one.get("subresource") != "status"
    ]
    last = max(reversed(writers), key=lambda one: one.get("time") or "", default=None)
    return f'"{last.get("manager")}"' + (f" at {last['time']}" if last.get("time") else "") if last else "someone"


def _names(paths: Sequence[LeafPath]) -> str:
    return first_few([show_leaf(path) for path in paths], _FIELDS_SHOWN, ", ")
