# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A task that takes `label_selector` in place of `name`, and how its objects show in the result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from .._errors import InputError, KubeError
from .._formats.wording import first_few
from .._objects.fields import Object
from .._objects.resource import Resource
from .._verbs.asked_version import AS_ASKED, AskedVersion
from .._verbs.change import Action, Change
from .._verbs.request import CollectionRequest
from .._verbs.selected import to_each
from .options import SELECTORS, selectors
from .report import presented, report_diff
from .task import Task

NAME_OR_SELECTOR = {"required_one_of": [("name", "label_selector")], "mutually_exclusive": [("name", "label_selector")]}
_ERRORS_SHOWN = 5


def change_selected(
    task: Task,
    resource: Resource,
    namespace: str | None,
    verb: Callable[[Object], Change],
    version: AskedVersion = AS_ASKED,
    details: Callable[[Change], dict[str, Any]] = lambda change: {},
) -> list[Change]:
    """The verb gets the metadata of each object. `details` adds to an object's entry in the result."""
    if task.params["namespace"] and not resource.namespaced:
        raise InputError(f"namespace does not narrow a choice of {resource.plural}, which are in none.")
    query = selectors({**dict.fromkeys(SELECTORS), **task.params})
    selection = CollectionRequest(resource, namespace, query=query)
    task.result["objects"] = []
    outcomes = to_each(task.client, selection, verb)
    changes, errors = outcomes.changes, outcomes.errors
    entries = [
        {
            "name": change.request.name,
            "action": change.action.value,
            "object": presented(task, version.restore(change.reply)),
            **details(change),
        }
        for change in changes
    ]
    entries += [{"name": name, "action": Action.FAILED.value, "msg": error.message} for name, error in errors.items()]
    task.result["objects"] = sorted(entries, key=lambda entry: entry["name"])
    task.result["changed"] = any(each.changed for each in changes) or any(each.changed for each in errors.values())
    report_diff(task, changes, version)
    if errors:
        messages = dict.fromkeys(error.message for error in errors.values())
        said = first_few(list(messages), _ERRORS_SHOWN, " ").rstrip(".")
        fields = next((error.fields for error in errors.values() if error.fields), {})
        raise KubeError(f"{len(errors)} of {len(entries)} {resource.plural} failed. {said}.", **fields)
    if not changes:
        task.warn(f"No {selection.subject} match {' and '.join(query.values())}.")
    return changes


def report_latest(task: Task, objects: Sequence[Object], version: AskedVersion = AS_ASKED) -> None:
    """Show the objects as a wait last saw them."""
    latest = {obj["metadata"]["name"]: obj for obj in objects}
    for entry in task.result["objects"]:
        if entry["name"] in latest:
            entry["object"] = presented(task, version.restore(latest[entry["name"]]))
