# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What holds for all the objects of one task."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Callable

from ..._objects.field_path import FieldPath
from ..._objects.fields import Object, dig
from ..._objects.managers import TakeOver
from ..._objects.ownership import OwnershipPolicy
from ..._objects.resource import CRD, ObjectKey, Resource
from ..._verbs.change import Change
from ..._verbs.request import Request
from ..._waiting.conditions import ReadyWhen


@dataclass(frozen=True)
class IgnoredField:
    path: FieldPath
    kind: str | None = None
    name: str | None = None

    def concerns(self, request: Request) -> bool:
        return self.name in (None, request.name) and (self.kind is None or request.resource.is_called(self.kind))


@dataclass(frozen=True)
class Neighbours:
    """What the other entries of a stack mean for one of them."""

    # In check mode, what those that it needs would have written by now.
    earlier: Sequence[Change] = ()
    # The other entry that holds an object now, which must then not be deleted.
    holder_of: Callable[[ObjectKey, Object], str | None] = lambda key, live: None
    # Whether an object may leave its prune set for this entry's.
    may_take: Callable[[ObjectKey, Object], bool] = lambda key, live: False
    # In check mode, what those before it would have deleted by now.
    gone: Collection[ObjectKey] = ()
    # Where the record of its prune set is, if not in its own namespace.
    home: str | None = None

    @property
    def crds(self) -> list[Object]:
        """Those that would describe their objects otherwise than now."""
        crds = (one for one in self.earlier if one.request.resource.kind == CRD)
        return [one.after for one in crds if one.after and dig(one.before, "spec") != one.after.get("spec")]

    @property
    def namespaces(self) -> set[str]:
        return {one.request.name for one in self.earlier if one.request.resource.is_namespace}


ALONE = Neighbours()


@dataclass(frozen=True)
class RequestOptions:
    """How a manifest becomes a request."""

    # For the objects that name none.
    namespace: str
    dry_run: bool
    query: Mapping[str, Any]
    absent: bool = False
    convert: bool = True
    # Whether the annotation of waves counts.
    waves: bool = False
    # Whether `namespace` is also for the objects that name another.
    override_namespace: bool = False
    # The CRDs that check mode knows to come.
    coming: Sequence[Object] = ()


@dataclass(frozen=True)
class Settings:
    # For the objects that name none, and mostly for the record of the prune set.
    namespace: str
    absent: bool
    dry_run: bool
    take_over: TakeOver
    ignored: tuple[IgnoredField, ...]
    convert: bool
    create_namespace: bool
    field_manager: str
    force_conflicts: bool
    recreate: bool
    # None stands for all kinds.
    recreate_kinds: list[str] | None
    # The name of the prune set.
    prune: str | None
    wait: bool
    wait_timeout: float
    ready_when: ReadyWhen
    override_namespace: bool
    allow_data_loss: bool
    preflight: bool
    rollback_on_failure: bool
    # Whether it is for a plan, which shows the objects after one that fails too.
    is_planning: bool
    neighbours: Neighbours = ALONE

    @property
    def set_namespace(self) -> str:
        return self.neighbours.home or self.namespace

    @property
    def for_requests(self) -> RequestOptions:
        query = {"fieldManager": self.field_manager, "force": self.force_conflicts}
        return RequestOptions(
            self.namespace,
            self.dry_run,
            query,
            self.absent,
            self.convert,
            True,
            self.override_namespace,
            self.neighbours.crds,
        )

    def policy_for(self, request: Request) -> OwnershipPolicy:
        return OwnershipPolicy(self.take_over, [field.path for field in self.ignored if field.concerns(request)])

    def may_recreate(self, resource: Resource) -> bool:
        return self.recreate and (self.recreate_kinds is None or any(map(resource.is_called, self.recreate_kinds)))
