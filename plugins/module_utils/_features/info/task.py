# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of k8s_info into reads, and those into its result."""

from __future__ import annotations

from functools import partial

from ..._client.api.discovery import UnknownKind, in_category
from ..._client.api.endpoint import Endpoint
from ..._errors import InputError
from ..._objects.events import in_order_of_time, is_event
from ..._objects.fields import Object
from ..._objects.resource import Resource
from ..._system.parallel import parallel_map
from ..._task.named_resource import accept_missing, served_resource
from ..._task.options import selectors
from ..._task.report import presented
from ..._task.task import Task
from ..._verbs.asked_version import AS_ASKED, AskedVersion
from ..._verbs.read import find_objects, find_rows
from .lines import table_lines


def read_info(task: Task) -> None:
    kinds = _kinds(task)
    if task.params["output"] == "objects":
        found = parallel_map(lambda kind: _objects(task, *kind), list(kinds.items()))
        task.result["resources"] = [obj for objects in found for obj in objects]
    else:
        tables = parallel_map(partial(_lines, task, with_kind=len(kinds) > 1), list(kinds))
        task.result["table"] = [line for lines in filter(None, tables) for line in ("", *lines)][1:]


def find_nothing(task: Task) -> None:
    task.result["resources" if task.params["output"] == "objects" else "table"] = []


def _kinds(task: Task) -> dict[Resource, AskedVersion]:
    names = [name.strip() for name in task.params["kind"]]
    if not names or not all(names):
        raise InputError("kind must name one kind or more, such as pods or deploy,svc.")
    kinds: dict[Resource, AskedVersion] = {}
    for name in names:
        try:
            kinds.setdefault(*served_resource(task, name))
        except UnknownKind as error:
            members = [] if task.params["api_version"] else in_category(task.client, name)
            kinds.update(dict.fromkeys(members, AS_ASKED))
            if not members:
                accept_missing(task, error)
    return kinds


def _objects(task: Task, resource: Resource, version: AskedVersion) -> list[Object]:
    params = task.params

    def shown(obj: Object) -> Object:
        return presented(task, version.restore(obj), reveal=not params["metadata_only"])

    endpoint = Endpoint(task.client, resource, params["namespace"])
    found = find_objects(endpoint, params["name"], selectors(params), params["metadata_only"], shown)
    return sorted(found, key=in_order_of_time) if is_event(resource.type_fields) else found


def _lines(task: Task, resource: Resource, *, with_kind: bool) -> list[str]:
    params = task.params
    table = find_rows(Endpoint(task.client, resource, params["namespace"]), params["name"], selectors(params))
    with_namespace = resource.namespaced and not params["namespace"]
    return table_lines(
        table, resource, wide=params["output"] == "wide", with_namespace=with_namespace, with_kind=with_kind
    )
