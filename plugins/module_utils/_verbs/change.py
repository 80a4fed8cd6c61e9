# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a verb did to one object, and what a task did to all. In check mode it is what they would do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from .._errors import KubeError
from .._objects.compare import same_content
from .._objects.fields import Object, dig
from .._objects.resource import CRD, ObjectKey
from .asked_version import AS_ASKED, AskedVersion
from .request import CollectionRequest, Request


class Action(Enum):
    CREATED = "created"
    CONFIGURED = "configured"
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    # Only a task on many objects has these.
    PRUNED = "pruned"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Change:
    request: Request
    action: Action
    # The object as it was and as it is: None where there is none, or where the caller may not read it.
    before: Object | None
    after: Object | None
    reply: Object
    # The version in which the task named the object, and in which its result shows it.
    version: AskedVersion = AS_ASKED
    # Why it has failed.
    error: KubeError | None = None
    # False where check mode had to work `after` out without the server.
    is_checked: bool = True
    # Whether the object is deleted and made again.
    is_recreation: bool = False

    @property
    def changed(self) -> bool:
        return self.error.changed if self.error else self.action not in (Action.UNCHANGED, Action.SKIPPED)

    @property
    def is_done(self) -> bool:
        return self.action not in (Action.FAILED, Action.SKIPPED)


@dataclass(frozen=True)
class LiveState:
    """What a read has shown of an object: None if it is absent."""

    live: Object | None
    # Whether it is known that applying the task's manifest would do nothing to it.
    is_settled: bool = False


@dataclass
class ChangeSet:
    """It is filled as the work goes, so that a failure still tells what was done. Iterating gives the objects."""

    # The objects that the task is about, which its result and its diff show.
    objects: dict[ObjectKey, Change] = field(default_factory=dict)
    # What it changes on the way, such as the record of a prune set or of a Helm release.
    side_effects: list[Change] = field(default_factory=list)
    # The commands and hooks that it starts, whose effects nobody can tell.
    runs: list[Change] = field(default_factory=list)
    # What `objects` had to be taken back with, after a failure.
    undone: list[Change] = field(default_factory=list)
    # Where it changes, or deletes, whatever a selector matches.
    selections: list[tuple[Action, CollectionRequest]] = field(default_factory=list)
    # The fields that get another value in each run, each with one such value.
    drawn: dict[ObjectKey, dict[tuple[str, ...], Any]] = field(default_factory=dict)
    # Each object as it was last seen, which may be after a wait. One that has not been read is missing.
    seen: dict[ObjectKey, LiveState] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Change]:
        return iter(list(self.objects.values()))  # Other threads may be adding some.

    @property
    def changed(self) -> bool:
        return any(change.changed for change in (*self, *self.side_effects, *self.runs))

    def add(self, change: Change) -> None:
        """A second change to an object joins the first, so that `before` stays what the task found."""
        earlier = self.objects.get(change.request.key)
        if earlier and earlier.changed and change.is_done:
            is_only_more = not change.changed or (earlier.before is None and change.after is not None)
            change = replace(change, action=earlier.action if is_only_more else change.action, before=earlier.before)
        self.put(change)

    def put(self, change: Change) -> None:
        """In the place of whatever was known of the object."""
        self.objects[change.request.key] = change
        if change.is_done or change.after:
            self.seen[change.request.key] = LiveState(change.after)

    def live(self, key: ObjectKey) -> Object | None:
        return self.seen[key].live if key in self.seen else None

    @property
    def definitions(self) -> list[Change]:
        """The CRDs that it has really written, and that serve something else than before."""
        crds = (one for one in self if one.request.resource.kind == CRD and one.changed and not one.request.dry_run)
        return [one for one in crds if one.after and dig(one.before, "spec") != one.after.get("spec")]


def unchanged(request: Request, live: Object) -> Change:
    return Change(request, Action.UNCHANGED, live, live, live)


def compared(request: Request, before: Object | None, after: Object) -> Change:
    action = (
        Action.CREATED if before is None else Action.UNCHANGED if same_content(before, after) else Action.CONFIGURED
    )
    return Change(request, action, before, after, after)
