# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a task has done to a release. It is filled as the work goes, so that a failure still tells."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ..._verbs.change import Change, ChangeSet
from .storage.records import Release


class HelmOperation(Enum):
    """By the names that hooks know."""

    INSTALL = "install"
    UPGRADE = "upgrade"
    ROLLBACK = "rollback"
    UNINSTALL = "delete"


@dataclass
class ReleaseResult:
    # Its runs are the hooks of the operation, each beside that of the revision before.
    changes: ChangeSet
    before: Release | None = None
    after: Release | None = None
    # What our helm did or tried last, if the release's records show it.
    operation: HelmOperation | None = None
    # What a mend changed, or would change.
    drift: list[Change] = field(default_factory=list)
    has_recovered: bool = False
    # Whether the operation, or else the mend, came to its end.
    is_complete: bool = False
    # The reason of the state that the task has acted on.
    because: str | None = None
