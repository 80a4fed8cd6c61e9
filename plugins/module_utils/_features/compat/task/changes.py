# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The changes of a task, and the result key `diff`: only the fields that differ, with Secrets masked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...._objects.fields import Object
from ...._objects.masking import masked
from ...._objects.resource import Resource
from ...._task.report import report_predicted
from ...._task.task import Task
from ...._verbs.change import Action, Change
from ...._verbs.request import Request
from ..changed_parts import changed_parts
from ..hidden_fields import hidden
from .kinds import supposed_resource


def note_change(
    task: Task, resource: Resource, before: Object | None, after: Object | None, changed: bool, body: Any = None
) -> Change:
    """kubernetes.core has its own rule for `changed`. `body` is what the task has asked for."""
    metadata = (after or before or {}).get("metadata") or {}
    namespace = metadata.get("namespace") if resource.namespaced else None
    request = Request(resource, namespace, metadata.get("name") or "", body, dry_run=task.check_mode)
    action = Action.CREATED if before is None else Action.DELETED if after is None else Action.CONFIGURED
    is_checked = after is None or "uid" in metadata
    change = Change(request, action if changed else Action.UNCHANGED, before, after, after or {}, is_checked=is_checked)
    task.changes.add(change)
    return change


def suppose_change(task: Task, subresource: str = "", body: Object | None = None) -> None:
    """For a plan: the object that the options name is not there yet, and the task would change it."""
    params = task.params
    resource = replace(supposed_resource(task.client, params["kind"], params["api_version"]), subresource=subresource)
    namespace = (params["namespace"] or None) if resource.namespaced else None
    task.client.need("get", resource.parent, namespace, params["name"])
    if params["name"]:
        report_predicted(task, Request(resource, namespace, params["name"], body, dry_run=True))


def shown_diff(change: Change, hidden_fields: Sequence[str] | None) -> dict[str, Object]:
    if not change.changed:
        return {}
    before, after = change.before or {}, change.reply
    shown = before and masked(before, after, "old value"), masked(after, before, "new value")
    old, new = changed_parts(*(hidden(obj, hidden_fields) for obj in shown))
    return {"before": old, "after": new} if old or new else {}
