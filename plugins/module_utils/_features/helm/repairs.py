# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a revision needs done to its objects, before and after helm makes it, that helm does not do."""

from __future__ import annotations

from collections.abc import Sequence

from ..manifests.members import Member
from .drift import check_drift
from .records import Release
from .settings import DriftMode
from .workbench import Workbench


class Repairs:
    """For an install, an upgrade or a rollback. `members` are the objects that helm is given."""

    def __init__(self, bench: Workbench, members: Sequence[Member]) -> None:
        self._bench, self._members = bench, members

    def before(self) -> None:
        """Also in check mode, before the objects are tried."""

    def after(self, release: Release, members: Sequence[Member]) -> None:
        """Once helm has succeeded. `members` are the objects that it has stored."""
        bench = self._bench
        if bench.settings.drift is DriftMode.MEND:
            check_drift(bench, release, members)  # Helm 3 does not put a custom resource back.
            bench.account.drift = []
