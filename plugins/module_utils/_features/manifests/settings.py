# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What holds for all the objects of one task."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..._objects.field_path import FieldPath
from ..._objects.managers import TakeOver
from ..._objects.ownership import OwnershipPolicy
from ..._objects.resource import Resource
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


@dataclass(frozen=True)
class Settings:
    # For the objects that name none, and for the record of the prune set.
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

    @property
    def for_requests(self) -> RequestOptions:
        query = {"fieldManager": self.field_manager, "force": self.force_conflicts}
        return RequestOptions(
            self.namespace, self.dry_run, query, self.absent, self.convert, True, self.override_namespace
        )

    def policy_for(self, request: Request) -> OwnershipPolicy:
        return OwnershipPolicy(self.take_over, [field.path for field in self.ignored if field.concerns(request)])

    def may_recreate(self, resource: Resource) -> bool:
        return self.recreate and (self.recreate_kinds is None or any(map(resource.is_called, self.recreate_kinds)))
