# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a verb did."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .._objects.compare import same_content
from .._objects.fields import Object
from .request import Request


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

    @property
    def changed(self) -> bool:
        return self.action not in (Action.UNCHANGED, Action.SKIPPED)


def unchanged(request: Request, live: Object) -> Change:
    return Change(request, Action.UNCHANGED, live, live, live)


def compared(request: Request, before: Object | None, after: Object) -> Change:
    action = (
        Action.CREATED if before is None else Action.UNCHANGED if same_content(before, after) else Action.CONFIGURED
    )
    return Change(request, action, before, after, after)
