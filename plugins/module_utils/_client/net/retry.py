# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Bounded waiting between attempts."""

from __future__ import annotations

import random

from ..._deadline import current

_LONGEST_RETRY_AFTER = 30.0


class Backoff:
    """Pauses that double, with jitter so that many forks do not come back at once."""

    def __init__(self, retries: int, first: float = 0.1, longest: float = 5.0) -> None:
        self._left = retries
        self._delay = first
        self._longest = longest

    def pause(self, retry_after: float | None = None) -> bool:
        """Wait for the next attempt. False when none is left, or no time for it."""
        if self._left <= 0:
            return False
        self._left -= 1
        seconds = min(retry_after or 0, _LONGEST_RETRY_AFTER) + self._delay * random.uniform(0.5, 1.5)
        self._delay = min(self._delay * 2, self._longest)
        return current().sleep(seconds)


def conflict_backoff() -> Backoff:
    """Each round of a race has a winner, so the retries here must cover many writers, whatever `retries` says."""
    return Backoff(60, first=0.01, longest=0.5)
