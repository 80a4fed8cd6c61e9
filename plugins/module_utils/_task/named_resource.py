# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The resource that a task names by `kind` and `api_version`."""

from __future__ import annotations

from .._client.api import discovery
from .._conversion.lineages import new_resource, old_resource, stand_ins
from .._objects.resource import Resource
from .._verbs.asked_version import AS_ASKED, AskedVersion
from .._verbs.successor import served_successor, with_forerunner
from .task import Task


def named_resource(task: Task, kind: str, api_version: str | None) -> Resource:
    """It may be of a removed version, which the verbs convert."""
    try:
        return discovery.find_kind(task.client, kind, api_version)
    except discovery.UnknownKind:
        removed = old_resource(api_version or "", kind) or with_forerunner(task.client, api_version or "", kind)
        if removed is None:
            raise
        if task.params.get("missing_ok") and not any(discovery.serves(task.client, one) for one in stand_ins(removed)):
            raise
        return removed


def accept_missing(task: Task, error: discovery.UnknownKind) -> None:
    """With `missing_ok`, a kind that the server lacks is one without objects. Otherwise the error stands."""
    if not (task.params["missing_ok"] and error.is_absent):
        raise error
    if error.is_doubtful:
        task.warn(error.message)


def served_resource(task: Task, kind: str) -> tuple[Resource, AskedVersion]:
    """The task's resource, or its successor and the way back."""
    resource = named_resource(task, kind, task.params["api_version"])
    is_convertible = any(known(resource.api_version, resource.kind) for known in (old_resource, new_resource))
    if not is_convertible or discovery.serves(task.client, resource):
        return resource, AS_ASKED
    successor = served_successor(task.client, resource, f"read {resource.plural}", convert=task.params["convert"])
    task.warn(f"The server does not serve {resource.kind} in {resource.api_version}: move to {successor.api_version}.")
    return successor, AskedVersion(resource)
