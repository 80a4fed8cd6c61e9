# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What holds for one task on a release."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from ..._waiting.conditions import BY_THE_RULES, ReadyWhen
from ..manifests.settings import ALONE, IgnoredField, Neighbours

_HELM_TIMEOUT = 300


class DriftMode(Enum):
    MEND = "mend"
    REPORT = "report"
    IGNORE = "ignore"


@dataclass(frozen=True)
class ReleaseSettings:
    name: str
    namespace: str
    dry_run: bool
    wait: bool
    wait_timeout: float
    recover_after: float
    disable_hooks: bool
    history_max: int | None
    ready_when: ReadyWhen = field(default=BY_THE_RULES)
    ignored: tuple[IgnoredField, ...] = ()
    drift: DriftMode = DriftMode.MEND
    labels: Mapping[str, str] = field(default_factory=dict)
    allow_data_loss: bool = False
    create_namespace: bool = False
    keep_history: bool = False
    reuse_values: bool = False
    rollback_on_failure: bool = False
    skip_crds: bool = False
    take_ownership: bool = False
    is_planning: bool = False
    neighbours: Neighbours = ALONE
    # The labels that say which stack it belongs to.
    stack: Mapping[str, str] = field(default_factory=dict)

    @property
    def helm_timeout(self) -> float:
        """No time to wait asks for one look at the objects. Hooks cannot do with that."""
        return self.wait_timeout or _HELM_TIMEOUT
