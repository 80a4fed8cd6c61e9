# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Brings each definition to the task's `state`, one by one, and reports as the module `k8s` does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...._client.api.discovery import UnknownKind
from ...._client.api.endpoint import Endpoint
from ...._client.net.api_errors import ApiError, FieldConflict, Forbidden, NoNamespace, admission_misses_an_object
from ...._errors import InputError, KubeError
from ...._objects.fields import Object, dig, with_metadata
from ...._task.report import report_predicted
from ...._task.task import Task
from ...._verbs.change import Action, Change
from ...._verbs.request import CollectionRequest, Request
from ..changed_parts import is_changed
from ..hashed_names import HASHED_KINDS, hashed_name
from ..hidden_fields import hidden
from ..plain_writes import Writer
from .changes import note_change, shown_diff
from .failures import failing, worded
from .kinds import find_resource, supposed_resource
from .waits import Waited, await_gone, await_ready

Result = dict[str, Any]

_RETRIEVING = "Failed to retrieve requested object"
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(]*\))")
_TERM = re.compile(r"(!?)\s*([\w./-]+)(?:\s*(==|=|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([^()]*)\))?")


def reconcile(task: Task, definitions: Sequence[Object]) -> None:
    """The result's shape follows the number of objects."""
    results, errors = [], []
    for definition in definitions:
        try:
            with _own_warnings(task) as warnings:
                result = _attempt(task, definition)
        except ApiError as error:
            if not task.is_planning:
                raise
            errors.append(error)
            continue
        if result:
            results.append({**result, "warnings": task.mask(warnings)} if warnings else result)
    if errors:
        raise errors[0]
    task.result.update(results[0] if len(results) == 1 else {"result": {"results": results}})


@contextmanager
def _own_warnings(task: Task) -> Iterator[list[str]]:
    """The warnings of one object, which the task gives as well."""
    earlier, task.warnings = task.warnings, []
    try:
        yield task.warnings
    finally:
        task.warnings = list(dict.fromkeys([*earlier, *task.warnings]))


def everything(task: Task) -> list[Object]:
    """A definition for each object that `delete_all` means."""
    params = task.params
    if not params["kind"]:
        raise InputError("'kind' option is required to specify the resource type.")
    resource = find_resource(task.client, params["kind"], params["api_version"])
    if resource.namespaced and not params["namespace"]:
        task.warn(f"delete_all deletes no {resource.plural} without a namespace.")
        return []
    with failing(_RETRIEVING, task):
        found = _selected(Endpoint(task.client, resource, params["namespace"] or None), params["label_selectors"])
    fields = ("name", "namespace")
    return [{**resource.type_fields, "metadata": {key: obj["metadata"].get(key) for key in fields}} for obj in found]


def _attempt(task: Task, definition: Object) -> Result | None:
    """None for a list without items."""
    result: Result = {"changed": False, "result": {}}
    try:
        writer = _writer(task, definition)
        if writer is None:
            return None
        _validate(task, writer)
        (_remove if task.params["state"] == "absent" else _write)(task, writer, definition, result)
    except KubeError as error:
        error.changed = error.changed or result["changed"]
        if not task.params.get("continue_on_error") or isinstance(error, _Invalid):
            raise
        result = {"changed": error.changed, "result": {}, "error": {**error.fields, **task.mask(error.texts)}}
    task.result["changed"] |= result["changed"]
    return result


def _writer(task: Task, definition: Object) -> Writer | None:
    kind, api_version = definition["kind"], definition["apiVersion"]
    try:
        resource = (supposed_resource if task.is_planning else find_resource)(task.client, kind, api_version)
    except UnknownKind:
        if not kind.endswith("List"):
            raise
        find_resource(task.client, kind.removesuffix("List"), api_version)
        return None
    definition = {**definition, **resource.type_fields}
    metadata = definition["metadata"]
    field = "name" if metadata.get("name") else "generateName"
    if task.params.get("append_hash") and resource.kind in HASHED_KINDS and metadata.get(field):
        definition = with_metadata(definition, **{field: hashed_name(definition, field)})
    return Writer(Endpoint(task.client, resource, metadata.get("namespace") or None), definition, task.check_mode)


class _Invalid(KubeError):
    """`continue_on_error` has no say over `validate`."""


def _validate(task: Task, writer: Writer) -> None:
    wanted = task.params.get("validate")
    if wanted and writer.endpoint.resource.plural and (problem := writer.schema_problem(wanted["strict"])):
        message = f"{writer.definition['kind']} {writer.name}: resource definition validation error: {problem}."
        if wanted["fail_on_error"]:
            raise _Invalid(message)
        task.warn(message)


def _live(task: Task, writer: Writer) -> Object | None:
    endpoint = writer.endpoint
    if writer.name is None or not endpoint.resource.plural or (endpoint.resource.namespaced and not endpoint.namespace):
        return None
    with failing(_RETRIEVING, task):
        try:
            return endpoint.find(writer.name)
        except ApiError as error:
            if error.status_code not in (404, 405):  # Reviews can only be created.
                raise
    return None


def _selected(endpoint: Endpoint, selectors: Sequence[str] | None) -> list[Object]:
    text = ",".join(selectors or ())
    if selectors and not text.replace(",", "").strip():
        raise InputError("label_selectors is blank, which would match every object: give it a value or leave it out.")
    return endpoint.list({"labelSelector": text or None})[1] if endpoint.resource.plural else []


def _write(task: Task, writer: Writer, given: Object, result: Result) -> None:
    params, metadata = task.params, given["metadata"]
    if params.get("label_selectors") and not matches(writer.definition, params["label_selectors"]):
        subject = f"kind={given['kind']},name={metadata.get('name')},namespace={metadata.get('namespace')}"
        result["msg"] = f"resource '{subject}' filtered by label_selectors."
        return
    try:
        before = _live(task, writer)
    except Forbidden:  # OpenShift answers so for a Project that does not exist.
        if not writer.endpoint.resource.is_project or params["state"] != "present":
            raise
        with failing("Failed to create object", task):
            result.update(result=writer.request_project(), changed=True, method="create")
        note_change(task, writer.endpoint.resource, None, result["result"], True)
        return
    resource, namespace = writer.endpoint.resource, writer.endpoint.namespace
    verbs = "patch" if params["state"] == "patched" else "create update" if params["force"] else "create patch"
    task.client.need(f"get {verbs}", resource, namespace, writer.name)
    if before is None and params["state"] == "patched":
        if task.is_planning and writer.name:
            request = Request(resource, namespace if resource.namespaced else None, writer.name, writer.definition)
            report_predicted(task, request)
        task.warn(
            f"resource 'kind={given['kind']},name={writer.name}' was not found but will not be created "
            "as 'state' parameter has been set to 'patched'"
        )
        return
    result["method"], after = (_planned if task.is_planning else _written)(task, writer, before)
    result["changed"] = before is None or is_changed(before, after, "status" in writer.definition)
    change = note_change(task, writer.endpoint.resource, before, after, result["changed"], writer.definition)
    waited = await_ready(task, writer.endpoint, after) if params.get("wait") and not task.check_mode else None
    result["result"] = hidden(waited.obj if waited else after, params.get("hidden_fields"))
    if task.diff_mode and result["method"] != "create":
        result["diff"] = shown_diff(change, params.get("hidden_fields"))
    if waited:
        _report_wait(writer, given, [waited], result)


def _planned(task: Task, writer: Writer, live: Object | None) -> tuple[str, Object]:
    """kubernetes.core's check mode fails on whatever an earlier task would have made, and a plan must not."""
    if not writer.endpoint.resource.plural:
        return "create", writer.definition
    try:
        return _written(task, writer, live)
    except FieldConflict as error:
        after = writer.apply_on_server(task.params["server_side_apply"]["field_manager"], True)
        change = note_change(task, writer.endpoint.resource, live, after, True, writer.definition)
        task.changes.put(replace(change, action=Action.FAILED, error=error))
        raise
    except (NoNamespace, Forbidden) as error:
        if live or (isinstance(error, Forbidden) and not admission_misses_an_object(error)):
            raise
    return "create", writer.definition


def _written(task: Task, writer: Writer, live: Object | None) -> tuple[str, Object]:
    params = task.params
    if params["apply"]:
        with failing("Failed to apply object", task):
            if writer.name is None:
                raise InputError("name is required to apply {apiVersion}.{kind}".format_map(writer.definition))
            if on_server := params.get("server_side_apply"):
                return "apply", writer.apply_on_server(on_server["field_manager"], on_server["force_conflicts"])
            return "apply", writer.apply(live)
    if live is None:
        with failing("Failed to create object", task):
            return "create", writer.create()
    if params["force"]:
        with failing("Failed to replace object", task):
            return "replace", writer.overwrite()
    with failing("Failed to patch object", task):
        return "update", writer.update(live, params["merge_type"])


def _remove(task: Task, writer: Writer, given: Object, result: Result) -> None:
    params = task.params
    by_labels = writer.name is None and params.get("label_selectors")
    with failing(_RETRIEVING, task):
        found = _selected(writer.endpoint, by_labels) if by_labels else list(filter(None, [_live(task, writer)]))
    resource, namespace = writer.endpoint.resource, writer.endpoint.namespace
    task.client.need("get delete", resource, namespace, writer.name)
    if by_labels:
        task.changes.selections.append((Action.DELETED, CollectionRequest(resource, namespace)))
    elif writer.name and not found:
        request = Request(resource, namespace if resource.namespaced else None, writer.name)
        task.changes.add(Change(request, Action.UNCHANGED, None, None, {}))
    options = _without_nulls(params.get("delete_options") or {})
    answers = []
    with failing("Failed to delete object", task):
        for obj in found:
            answers.append(hidden(writer.delete(obj, options), params.get("hidden_fields")))
            result["changed"] = note_change(task, writer.endpoint.resource, obj, None, True).changed
    result.update(method="delete", result=answers if by_labels and answers else answers[0] if answers else {})
    if params.get("wait") and not task.check_mode:
        waits = []
        for obj in found:
            waits.append(await_gone(task, writer.endpoint, obj))
            if waits[-1].failure:
                break
        _report_wait(writer, given, waits, result)


def _without_nulls(options: Mapping[str, Any]) -> dict[str, Any]:
    pruned = {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in options.items()}
    return {key: value for key, value in pruned.items() if value not in (None, {})}


def _report_wait(writer: Writer, given: Object, waits: Sequence[Waited], result: Result) -> None:
    result["duration"] = sum(waited.duration for waited in waits)
    if waits and (failure := waits[-1].failure):
        error = KubeError(failure.message, changed=result["changed"])
        error.fields = dict(result)
        name = given["metadata"].get("name")
        raise worded(error, f'"{writer.endpoint.resource.kind}" "{name}": Timed out waiting on resource')


def matches(definition: Object, selectors: Sequence[str]) -> bool:
    """Whether label selectors match a definition, which no server has seen.

    As in kubernetes.core, a definition without labels matches nothing, not even a negation.
    """
    labels = dig(definition, "metadata", "labels")
    terms = [term.strip() for selector in selectors for term in _COMMA_OUTSIDE_BRACKETS.split(selector)]
    return isinstance(labels, dict) and all(_fits(labels, term) for term in terms if term)


def _fits(labels: Object, term: str) -> bool:
    parts = _TERM.fullmatch(term)
    if parts is None:
        raise InputError(f"label_selectors: {term!r} is no selector, such as app=web, tier in (a, b) or !canary.")
    negation, key, sign, value, word, values = parts.groups()
    if not (sign or word):
        return (key in labels) != bool(negation)
    is_among = labels.get(key) in ([value] if sign else [one.strip() for one in values.split(",")])
    return is_among != ((sign or word) in ("!=", "notin"))
