# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The result key `diff`: only the fields that differ, with Secrets masked."""

from __future__ import annotations

from collections.abc import Sequence

from ...._objects.fields import Object
from ...._objects.masking import masked
from ..changed_parts import changed_parts
from ..hidden_fields import hidden


def shown_diff(before: Object, after: Object, hidden_fields: Sequence[str] | None) -> dict[str, Object]:
    shown = before and masked(before, after, "old value"), masked(after, before, "new value")
    old, new = changed_parts(*(hidden(obj, hidden_fields) for obj in shown))
    return {"before": old, "after": new} if old or new else {}
