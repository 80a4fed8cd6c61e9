# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Does one verb of the API, and puts what came of it in the task's result.

A shipped module compiles each file that it imports, on every run. So each verb is imported where it is used.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..._client.net.api_errors import Forbidden, NotServed
from ..._client.net.client import Client
from ..._task.report import presented, report_change, wait_for_changes
from ..._task.task import Task
from ..._verbs.asked_version import AS_ASKED, AskedVersion
from ..._verbs.change import Action, Change
from ..._verbs.coercion import coercing
from ..._verbs.request import CollectionRequest, Request, Verb


def perform(task: Task, verb: Verb, request: Request | CollectionRequest) -> None:
    """A version that is served costs no request more: discovery is asked only after a refusal."""
    try:
        _do(task, verb, request, AS_ASKED)
        return
    except (NotServed, Forbidden) as error:
        refusal = error
    from ..._verbs.successor import after_refusal

    converted = after_refusal(task.client, verb, request, refusal, convert=task.params["convert"])
    _do(task, verb, converted, AskedVersion(request.resource))


def check_mode_result_of(task: Task, verb: Verb, request: Request | CollectionRequest) -> None:
    """The result of a verb whose object, or whose kind, is not there."""
    from ..._task.report import report_predicted
    from ..._verbs.create import generated_name
    from ..._verbs.prediction import outline, predicted

    subresource = request.resource.subresource
    if verb is Verb.CREATE and not subresource:
        if isinstance(request, CollectionRequest):
            request = request.about(generated_name(request))
        report_change(task, predicted(request, outline(request)))
    elif isinstance(request, CollectionRequest):
        task.result.update(result={}, resources=[])
        if request.query.get("watch"):
            task.result["events"] = []
        elif verb is Verb.LIST and "limit" in request.query:
            task.result["continue"] = None
    elif verb is Verb.DELETE or subresource == "log":
        task.result["result"] = "" if subresource == "log" else {}
    else:
        report_predicted(task, request, changed=verb is not Verb.READ)
        if subresource == "token":
            task.result["result"]["status"] = {"token": ""}


def fetch_path(task: Task, path: str, query: dict[str, Any] | None = None) -> None:
    reply = task.client.get(path, doing=f"get {path}", query=query, accept="application/json, */*")
    task.result["result"] = reply.value


def _do(task: Task, verb: Verb, request: Request | CollectionRequest, version: AskedVersion) -> None:
    if verb is Verb.CREATE:
        _create(task, request, version)
    elif isinstance(request, CollectionRequest):
        (_list if verb is Verb.LIST else _delete_collection)(task, request, version)
    elif verb is Verb.READ:
        _read(task, request, version)
    else:
        _report_write(task, _change(task.client, verb, request), version)


def _create(task: Task, request: Request | CollectionRequest, version: AskedVersion) -> None:
    from ..._verbs.create import create, create_with_generated_name

    if request.resource.is_review:
        from ..._verbs.posts import review

        task.result["result"] = presented(task, version.restore(coercing(task.client, request, review)))
    elif isinstance(request, Request):
        _report_write(task, coercing(task.client, request, create), version)
    else:
        _report_write(task, coercing(task.client, request, create_with_generated_name), version)


def _change(client: Client, verb: Verb, request: Request) -> Change:
    if verb is Verb.REPLACE:
        from ..._verbs.replace import replace_object

        return coercing(client, request, replace_object)
    if verb is Verb.PATCH:
        from ..._verbs.patch import patch

        return coercing(client, request, patch)
    from ..._verbs.delete import delete

    return delete(client, request)


def _report_write(task: Task, change: Change, version: AskedVersion) -> None:
    report_change(task, change, version)
    if task.params.get("wait") and not change.request.dry_run:
        latest = wait_for_changes(task, [change])
        if latest and change.after is not None and change.request.resource.payload is None:
            task.result["result"] = presented(task, version.restore(latest[0]))


def _delete_collection(task: Task, request: CollectionRequest, version: AskedVersion) -> None:
    from ..._verbs.delete import PartlyDeleted, delete_collection

    task.changes.selections.append((Action.DELETED, request))
    try:
        reply, changes = delete_collection(task.client, request)
    except PartlyDeleted as error:
        _note(task, error.changes, version)
        raise
    deleted = [change for change in changes if change.changed]
    _note(task, deleted, version)
    task.result.update(
        result=version.restore_list(reply),
        resources=[presented(task, version.restore(change.reply)) for change in deleted],
    )
    if task.params.get("wait") and not request.dry_run:
        wait_for_changes(task, changes)


def _note(task: Task, changes: list[Change], version: AskedVersion) -> None:
    for change in changes:
        task.changes.add(replace(change, version=version))


def _read(task: Task, request: Request, version: AskedVersion) -> None:
    from ..._verbs.read import read

    reply = read(task.client, request)
    task.result["result"] = reply if isinstance(reply, str) else presented(task, version.restore(reply), reveal=True)


def _list(task: Task, request: CollectionRequest, version: AskedVersion) -> None:
    from ..._verbs.read import list_objects, watch_events

    def shown(item: dict[str, Any]) -> dict[str, Any]:
        return presented(task, version.restore(item), reveal=True)

    query = dict(request.query)
    if query.pop("watch", False):
        reply, events = watch_events(task.client, replace(request, query=query))
        task.result["events"] = [{"type": kind, "object": shown(item)} for kind, item in events]
        resources = [event["object"] for event in task.result["events"] if event["type"] != "BOOKMARK"]
    else:
        reply, resources = list_objects(task.client, replace(request, query=query), shown)
        if "limit" in query:
            task.result["continue"] = reply.get("metadata", {}).get("continue") or None
    task.result.update(result=version.restore_list(reply), resources=resources)
