# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How the objects of a k8s_apply show in its result."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ...._client.api import discovery
from ...._errors import InputError
from ...._objects.field_path import Key
from ...._objects.resource import ObjectKey, Resource
from ...._task.report import diffs_of, presented
from ...._task.task import Task
from ...._verbs.change import Action, Change
from ...._verbs.request import Request
from ..settings import IgnoredField, Settings

_PARTS = (Key("spec"), Key("data"))


def report_objects(task: Task, left: Mapping[ObjectKey, str] | None = None) -> None:
    """`left` says why a rollback has left an object as it is."""
    outcomes: dict[ObjectKey, dict[str, Any]] = {one.request.key: {"rolled_back": True} for one in task.changes.undone}
    outcomes.update({key: {"rolled_back": False, "msg": f"It stays, as {why}."} for key, why in (left or {}).items()})
    task.result["objects"] = [{**outcomes.get(one.request.key, {}), **_entry(task, one)} for one in task.changes]
    if task.diff_mode:
        task.result["diff"] = diffs_of(task, task.changes)


def warn_about_idle_options(task: Task, settings: Settings, requests: Collection[Request], has_waves: bool) -> None:
    """No errors, since one value may serve many tasks through `module_defaults`."""
    settings.ready_when.warn_if_idle({request.resource for request in requests}, settings.wait or has_waves, task.warn)
    resources = {request.resource for request in requests}
    for kind in {field.kind for field in settings.ignored if field.kind}:
        if not any(resource.is_called(kind) for resource in resources):
            _check_idle_kind(task, kind, resources)
    named = sorted({request.namespace for request in requests if request.namespace})
    if task.params["namespace"] and named and settings.namespace not in named:
        task.warn(
            f"namespace is {settings.namespace}, but every object names its own ({', '.join(named)}), which wins: "
            "remove metadata.namespace from the objects that are to go there, or set override_namespace."
        )


def warn_about_idle_paths(task: Task, ignored: Collection[IgnoredField]) -> None:
    """A misspelt path would let the field be reset in silence."""
    staying = [change.request for change in task.changes if change.action not in (Action.DELETED, Action.PRUNED)]
    for field in ignored:
        concerned = filter(field.concerns, staying)
        objects = [obj for one in concerned for obj in (one.body, task.changes.live(one.key)) if obj]
        # One list may serve tasks whose objects have no such part at all.
        is_for_others = field.path.steps[0] in _PARTS and all(field.path.steps[0](obj) == [None] for obj in objects)
        if objects and not is_for_others and not any(map(field.path.find, objects)):
            task.warn(f"ignore_fields names {field.path.text}, and none of the objects has such a field.")


def _check_idle_kind(task: Task, kind: str, resources: Collection[Resource]) -> None:
    try:
        meant = discovery.find_kind(task.client, kind)
    except discovery.UnknownKind as error:
        task.warn(f"An entry of ignore_fields does nothing. {error}")
        return
    if any((resource.group, resource.kind) == (meant.group, meant.kind) for resource in resources):
        raise InputError(f"ignore_fields takes a kind or its plural: write {meant.kind} for {kind}.")


def identity_of(request: Request) -> dict[str, Any]:
    resource = request.resource
    return {
        "api_version": resource.api_version,
        "kind": resource.kind,
        "namespace": request.namespace,
        "name": request.name,
    }


def _entry(task: Task, change: Change) -> dict[str, Any]:
    request, version = change.request, change.version
    entry = {
        **identity_of(request),
        "api_version": (version.asked or request.resource).api_version,
        "action": change.action.value,
        **({"msg": change.error.message} if change.error else {}),
    }
    if task.params["return_objects"]:
        live = task.changes.live(request.key)
        return {**entry, "object": live and presented(task, version.restore(live))}
    return entry
