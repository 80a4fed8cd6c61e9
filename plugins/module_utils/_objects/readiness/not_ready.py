# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The verdict on an object. None stands for ready."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Callable, Optional

from ..fields import Object


@dataclass(frozen=True)
class NotReady:
    """Why an object does not count as ready."""

    reason: str
    # Waiting longer cannot help.
    final: bool = False
    # Nothing shows whether it is ready or not.
    unknown: bool = False
    # The verdict rests on other objects too, so it can change while this one does not.
    indirect: bool = False


Rule = Callable[[Object], Optional[NotReady]]


def first(verdicts: Iterable[NotReady | None]) -> NotReady | None:
    return next(filter(None, verdicts), None)
