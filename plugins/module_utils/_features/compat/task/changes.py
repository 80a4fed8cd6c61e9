# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The changes of a task, and the result key `diff`: only the fields that differ, with Secrets masked."""

from __future__ import annotations

from collections.abc import Sequence

from ...._objects.fields import Object
from ...._objects.masking import masked
from ...._objects.resource import Resource
from ...._task.task import Task
from ...._verbs.change import Action, Change
from ...._verbs.request import Request
from ..changed_parts import changed_parts
from ..hidden_fields import hidden


def note_change(task: Task, resource: Resource, before: Object | None, after: Object | None, changed: bool) -> Change:
    """kubernetes.core has its own rule for `changed`."""
    metadata = (after or before or {}).get("metadata") or {}
    request = Request(resource, metadata.get("namespace"), metadata.get("name") or "", dry_run=task.check_mode)
    action = Action.CREATED if before is None else Action.DELETED if after is None else Action.CONFIGURED
    change = Change(request, action if changed else Action.UNCHANGED, before, after, after or {})
    task.changes.add(change)
    return change


def shown_diff(change: Change, hidden_fields: Sequence[str] | None) -> dict[str, Object]:
    if not change.changed:
        return {}
    before, after = change.before or {}, change.reply
    shown = before and masked(before, after, "old value"), masked(after, before, "new value")
    old, new = changed_parts(*(hidden(obj, hidden_fields) for obj in shown))
    return {"before": old, "after": new} if old or new else {}
