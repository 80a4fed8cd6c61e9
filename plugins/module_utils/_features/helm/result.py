# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a task has done to a release. It is filled as the work goes, so that a failure still tells."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ..._objects.resource import ObjectKey
from ..._verbs.change import Change
from ..manifests.manager import Outcome
from .storage.records import Release


class HelmOperation(Enum):
    """By the names that hooks know."""

    INSTALL = "install"
    UPGRADE = "upgrade"
    ROLLBACK = "rollback"
    UNINSTALL = "delete"


@dataclass
class ReleaseResult:
    before: Release | None
    after: Release | None
    # What our helm did or tried last, if the release's records show it.
    operation: HelmOperation | None = None
    outcomes: dict[ObjectKey, Outcome] = field(default_factory=dict)
    # Each hook of the operation, beside that of the revision before.
    hooks: list[Change] = field(default_factory=list)
    # What a mend changed, or would change.
    drift: list[Change] = field(default_factory=list)
    has_recovered: bool = False
    has_relabelled: bool = False
    # Whether the operation, or else the mend, came to its end.
    is_complete: bool = False
    # The reason of the state that the task has acted on.
    because: str | None = None

    @property
    def changed(self) -> bool:
        has_written = self.operation or self.has_recovered or self.has_relabelled
        return bool(has_written) or any(one.changed for one in self.outcomes.values())
