# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A task that takes `label_selector` in place of `name`, and how its objects show in the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Callable

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.net.api_errors import NotFound, Unreachable
from .._client.net.client import Client
from .._errors import InputError, KubeError
from .._formats.wording import first_few
from .._objects.fields import Object
from .._objects.resource import Resource
from .._system.parallel import parallel_map
from .._verbs.asked_version import AS_ASKED, AskedVersion
from .._verbs.change import Action, Change
from .._verbs.request import CollectionRequest
from .options import SELECTORS, selectors
from .report import presented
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
    task.changes.selections.append((Action.CONFIGURED, selection))
    task.client.need("get patch", resource, namespace)
    changes, errors = _to_each(task.client, selection, verb)
    failures = [Change(selection.about(name), Action.FAILED, None, None, {}, error=why) for name, why in errors.items()]
    for change in sorted([*changes, *failures], key=lambda change: change.request.name):
        task.changes.add(replace(change, version=version))
        entry = {"name": change.request.name, "action": change.action.value}
        if change.error:
            task.result["objects"].append({**entry, "msg": change.error.message})
        else:
            shown = presented(task, version.restore(change.reply))
            task.result["objects"].append({**entry, "object": shown, **details(change)})
    if errors:
        messages = dict.fromkeys(error.message for error in errors.values())
        said = first_few(list(messages), _ERRORS_SHOWN, " ").rstrip(".")
        fields = next((error.fields for error in errors.values() if error.fields), {})
        raise KubeError(f"{len(errors)} of {len(errors) + len(changes)} {resource.plural} failed. {said}.", **fields)
    if not changes:
        task.warn(f"No {selection.subject} match {' and '.join(query.values())}.")
    return changes


def report_latest(task: Task, objects: Sequence[Object], version: AskedVersion = AS_ASKED) -> None:
    """Show the objects as a wait last saw them."""
    latest = {obj["metadata"]["name"]: obj for obj in objects}
    for entry in task.result["objects"]:
        if entry["name"] in latest:
            entry["object"] = presented(task, version.restore(latest[entry["name"]]))


def _to_each(
    client: Client, selection: CollectionRequest, verb: Callable[[Object], Change]
) -> tuple[list[Change], dict[str, KubeError]]:
    """The changes, and the errors by name. One object's failure does not keep the others from their turn."""
    endpoint = Endpoint(client, selection.resource.parent, selection.namespace)
    errors: dict[str, KubeError] = {}
    outages: list[Unreachable] = []

    def matching() -> list[Object]:
        return [item["metadata"] for item in endpoint.list(selection.query, accept=METADATA_ONLY)[1]]

    def attempt(metadata: Object) -> Change | None:
        name = metadata["name"]
        if outages:  # Each would take as long to find that out.
            errors[name] = KubeError(f"{selection.resource.describe(selection.namespace, name)} was not tried.")
            return None
        try:
            return verb(metadata)
        except KubeError as error:
            errors[name] = error
            if isinstance(error, Unreachable):
                outages.append(error)
            return None

    changes = [change for change in parallel_map(attempt, matching()) if change]
    # One that has gone since the list is no failure. But a 404 can be about another object, such as a binding's role.
    gone = {name for name, error in errors.items() if isinstance(error, NotFound)}
    if gone:
        try:
            gone -= {metadata["name"] for metadata in matching()}
        except KubeError:  # The changes must still be told.
            gone.clear()
    return changes, {name: errors[name] for name in sorted(errors.keys() - gone)}
