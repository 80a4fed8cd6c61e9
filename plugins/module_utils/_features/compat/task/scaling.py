# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Scales the objects that a task of kubernetes.core chooses, if they meet its preconditions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...._client.api import discovery
from ...._client.api.endpoint import Endpoint
from ...._errors import InputError, KubeError
from ...._objects.fields import Object, dig, version_of
from ...._task.task import Task
from ...._verbs.change import Action
from ...._verbs.patch import patch
from ...._verbs.request import CollectionRequest, Request
from ...workloads.scale import scale
from .changes import note_change, shown_diff, suppose_change
from .definitions import DefinitionSources, definitions
from .dialect import WRITE_QUERY
from .failures import failing, worded
from .kinds import find_resource
from .waits import await_ready


def scale_all(task: Task, sources: DefinitionSources) -> None:
    found = [one for definition in definitions(task, sources) for one in _chosen(task, definition)]
    if len(found) < 2:
        task.result.update(_blank(task), result={})
        for endpoint, obj in found:
            _scale(task, endpoint, obj, task.result)
        return
    results = task.result["results"] = []
    for endpoint, obj in found:
        result: Object = {"changed": False}
        results.append(result)
        try:
            _scale(task, endpoint, obj, result)
        except KubeError as error:
            if not task.params["continue_on_error"]:
                raise
            result["error"] = task.mask(error.texts["msg"])
            task.result.setdefault("errors", []).append({"error": result["error"], "failed": True})
            task.warn(error.message)
        finally:
            task.result["changed"] |= result["changed"]


def suppose_scaling(task: Task, sources: DefinitionSources) -> None:
    if task.params["kind"]:
        is_job = task.params["kind"] == "Job"
        suppose_change(
            task,
            "" if is_job else "scale",
            {"spec": {"parallelism" if is_job else "replicas": task.params["replicas"]}},
        )


def _blank(task: Task) -> Object:
    return {**({"diff": {}} if task.diff_mode else {}), **({"duration": 0} if task.params["wait"] else {})}


def _chosen(task: Task, definition: Object) -> Iterator[tuple[Endpoint, Object]]:
    resource, metadata = (
        find_resource(task.client, definition["kind"], definition["apiVersion"]),
        definition["metadata"],
    )
    endpoint = Endpoint(task.client, resource, metadata.get("namespace") or None)
    query = {"labelSelector": ",".join(task.params["label_selectors"] or ()) or None}
    scaled = resource if resource.kind == "Job" else replace(resource, subresource="scale")
    task.client.need("get patch", scaled, endpoint.namespace)
    if not metadata.get("name"):
        task.changes.selections.append((Action.CONFIGURED, CollectionRequest(resource, endpoint.namespace)))
    with failing("Failed to retrieve requested object", task):
        objects = [endpoint.get(metadata["name"])] if metadata.get("name") else endpoint.list(query)[1]
    return ((replace(endpoint, namespace=obj["metadata"].get("namespace")), obj) for obj in objects)


def _scale(task: Task, endpoint: Endpoint, before: Object, result: Object) -> None:
    params, metadata, is_job = task.params, before["metadata"], endpoint.resource.kind == "Job"
    field = "parallelism" if is_job else "replicas"
    count = dig(before, "spec", field)
    subject = f"object kind={before['kind']} name={metadata['name']} namespace={metadata.get('namespace')}."
    if count is None:
        raise KubeError(f"Failed to retrieve the available count for {subject}")
    if mismatch := _mismatch(params, before, count):
        result["warning"] = f"{mismatch} for {subject}"
        task.warn(result["warning"])
        return
    result.update(_blank(task), result=before)
    if count == params["replicas"]:
        note_change(task, endpoint.resource, before, before, False, {"spec": {field: count}})
        return
    if task.check_mode:
        after = {**before, "spec": {**before["spec"], field: params["replicas"]}}
    else:
        with failing("Scale request failed", task):
            after = _write(task, Request(endpoint.resource, endpoint.namespace, metadata["name"], query=WRITE_QUERY))
    change = note_change(task, endpoint.resource, before, after, True)
    result.update(changed=True, result=after)
    if is_job:
        result.pop("duration", None)
    if task.diff_mode:
        result["diff"] = shown_diff(change, None)
    if params["wait"] and not is_job and not task.check_mode:
        waited = await_ready(task, endpoint, after)
        result.update(result=waited.obj, duration=waited.duration)
        if waited.failure:
            waited.failure.fields = {}
            raise worded(waited.failure, "Resource scaling timed out")


def _mismatch(params: Mapping[str, Any], obj: Object, count: int) -> str | None:
    if params["resource_version"] not in (None, "", version_of(obj)):
        return f"expected resource version {params['resource_version']} does not match with actual {version_of(obj)}"
    if params["current_replicas"] not in (None, count):
        return f"current replicas {params['current_replicas']} does not match with actual {count}"
    return None


def _write(task: Task, request: Request) -> Object:
    client, replicas = task.client, task.params["replicas"]
    if request.resource.kind == "Job":
        return patch(client, replace(request, body={"spec": {"parallelism": replicas}})).reply
    try:
        resource = discovery.subresource_of(client, request.resource, "scale")
    except InputError as error:
        raise worded(error, f"Cannot perform scale on resource of kind {request.resource.kind}") from None
    scale(client, replace(request, resource=resource), replicas)
    return request.endpoint(client).get(request.name)
