# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a task's change set into the entries of a plan."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .._client.net.client import Client
from .._objects.fields import Object, controller_of, dig
from .._objects.known_values import MASK
from .._objects.leaves import LeafChange, LeafPath, changed_leaves, leaves, writers_of_leaf
from .._objects.secret_data import folded
from .._verbs.change import Action, Change, ChangeSet
from .entry import (
    CHANGE,
    CREATE,
    DELETE,
    LATER_DELETE,
    LATER_WRITE,
    RANDOM,
    RECORD,
    RECREATE,
    RUN,
    PlanEntry,
    PlannedField,
)
from .values import is_public, may_be_secret

_NAME = ("metadata", "name")
_CLOCKS = ("kubectl.kubernetes.io/restartedAt", "lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime")


@dataclass(frozen=True)
class Recorder:
    client: Client
    changes: ChangeSet
    # A summary needs only what happens to which object.
    with_fields: bool
    # For a task with no_log.
    hides_all: bool

    def entries(self) -> Iterator[PlanEntry]:
        changes = self.changes
        left_out = {one.request.key for one in (*changes.side_effects, *changes.undone)}
        for change in changes:
            action = _action_of(change)
            if action and change.request.key not in left_out:
                yield self._entry(action, change)
        for change in changes.side_effects:
            yield replace(_bare(RECORD, change), is_idle=not change.changed)
        for change in changes.runs:
            yield self._entry(RUN, change)
        for what, where in changes.selections:
            yield _bare(
                LATER_DELETE if what is Action.DELETED else LATER_WRITE, Change(where.about(""), what, None, None, {})
            )

    def _entry(self, action: str, change: Change) -> PlanEntry:
        entry, request = _bare(action, change), change.request
        if not self.with_fields or action in (LATER_WRITE, LATER_DELETE):
            return entry
        drawn, asked = self.changes.drawn.get(request.key, {}), asked_for(change, is_run=action == RUN)
        if _NAME in drawn:
            common = os.path.commonprefix([request.name, drawn[_NAME]])
            entry.name, entry.is_prefix = common[: common.rfind("-") + 1], True
        elif dig(asked, "metadata", "generateName") and not dig(asked, *_NAME) and action in (CREATE, RUN):
            entry.name, entry.is_prefix = asked["metadata"]["generateName"][:58], True
        entry.uid = dig(change.before, "metadata", "uid")
        entry.managers = [request.query.get("fieldManager") or self.client.connection.user_agent.partition("/")[0]]
        entry.checked = change.is_checked and request.key not in self.client.unchecked
        entry.refusal = str(change.error.fields.get("reason") or "Failed") if change.error else None
        found = _fields_of(action, change, asked)
        known = {one.path for one in found}
        found += [LeafChange(path, None, None) for path in drawn if path not in known and path != _NAME]
        masked = self.client.secrets.mask([[one.before, one.after] for one in found])
        entry.fields = list(map(partial(self._field, change, drawn), found, masked))
        return entry

    def _field(self, change: Change, drawn: dict[LeafPath, Any], one: LeafChange, masked: list[Any]) -> PlannedField:
        path, values = one.path, [value for value in one[1:] if value is not None]
        if path in drawn or path[-1] in _CLOCKS:
            return PlannedField(path, None if one.before is None else RANDOM, RANDOM)
        is_known_secret = MASK in repr(masked) and not all(is_public(path, value) for value in values)
        kind = change.request.resource.kind
        # For every field, since it may turn out to hold the secret of another task.
        stamps = () if one.before is None else stamps_of(change.before or {}, path)
        field = PlannedField(*one, stamps)
        is_secret = self.hides_all or is_known_secret or any(may_be_secret(kind, path, value) for value in values)
        return field.hidden() if is_secret else field


def asked_for(change: Change, *, is_run: bool = False) -> Object:
    """A new object is planned as the task gives it: a dry run would add addresses and names that are drawn."""
    body = change.request.body
    return folded(body if isinstance(body, dict) and not is_run else change.after or {})


def has_status(change: Change) -> bool:
    """Whether the task itself writes that."""
    request = change.request
    steps = request.body if isinstance(request.body, list) else ()
    is_in_body = dig(request.body, "status") or any(str(dig(one, "path")).startswith("/status") for one in steps)
    return request.resource.subresource in ("status", "approval") or bool(is_in_body)


def stamps_of(obj: Object, path: LeafPath) -> tuple[str, ...]:
    return tuple(sorted(f"{one.get('manager')} {one.get('time')}" for one in writers_of_leaf(obj, path)))


def _bare(action: str, change: Change) -> PlanEntry:
    request, resource = change.request, change.request.resource
    subresource = "" if action == DELETE else resource.subresource
    return PlanEntry(
        action, resource.api_version, resource.kind, resource.plural, request.namespace, request.name, subresource
    )


def _action_of(change: Change) -> str | None:
    if change.action is Action.UNCHANGED:
        if change.after is None:
            return LATER_DELETE
        return LATER_WRITE if change.request.body is not None else None
    if change.action in (Action.DELETED, Action.PRUNED):
        return DELETE
    if change.after is None:
        return RUN if change.is_done else None
    if change.action is Action.SKIPPED:
        return None
    return RECREATE if change.is_recreation else CHANGE if change.before else CREATE


def _fields_of(action: str, change: Change, asked: Object) -> list[LeafChange]:
    before = change.before or {}
    if action == CHANGE:
        return changed_leaves(before, change.after or {}, with_status=has_status(change))
    if action == DELETE:
        content = {} if controller_of(before) else leaves(before)
        return [LeafChange(path, value, None) for path, value in content.items() if path[0] != "metadata"]
    old = leaves(before) if action == RECREATE else {}
    return [LeafChange(path, old.get(path), value) for path, value in leaves(asked).items()]
