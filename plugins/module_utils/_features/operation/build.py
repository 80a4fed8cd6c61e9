# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a task's options, body and fragments into one request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._formats.names import snake_case
from ..._formats.sops import refuse_encrypted
from ..._objects.resource import Resource, segment
from ..._task.arguments import parsed
from ..._task.files import BodyFile
from ..._task.options import QUERY
from ..._task.task import Task
from ..._verbs.request import DELETES, OLD_EVICTION, WRITES, CollectionRequest, Request, Verb

# With any body the server ignores these in the query, `dryRun` included. So they all go in the body.
_DELETE_OPTIONS = (
    "dryRun",
    "gracePeriodSeconds",
    "ignoreStoreReadErrorWithClusterBreakingPotential",
    "orphanDependents",
    "preconditions",
    "propagationPolicy",
)
_QUERY = {snake_case(name): name for name in QUERY if name not in (*_DELETE_OPTIONS, "pretty")}


def load_body(task: Task, file: BodyFile | None) -> Any:
    body = task.params.get("body")
    if file:
        from ..._formats.documents import load_all

        documents = load_all(file["text"], file["source"])
        if len(documents) != 1:
            raise InputError(
                f"body: {file['source']} holds {len(documents)} documents, and this module takes one; "
                "kubeapi.ops.k8s_apply takes any number."
            )
        body = documents[0]
    elif isinstance(body, str):
        body = parsed(body, "body")
    if body is not None and not isinstance(body, (dict, list)):
        raise InputError("body must be a dict, JSON or YAML text of one, or the path of such a file.")
    return body


def build_request(
    task: Task,
    verb: Verb,
    resource: Resource,
    params: Mapping[str, Any],
    *,
    body: Any,
    fragments: Mapping[str, Any],
    all_namespaces: bool = False,
) -> Request | CollectionRequest:
    if verb not in DELETES:
        refuse_encrypted({**resource.type_fields, "body": body, "fragments": dict(fragments)}, "The body", "body")
    if isinstance(body, list) and (verb is not Verb.PATCH or fragments):
        raise InputError("body is a list, which only a JSON patch can be, and then without fragments.")
    metadata: Mapping[str, Any] = {}
    dry_run = task.check_mode or bool(params.get("dry_run"))
    if verb in DELETES:
        metadata, body = _delete_input(verb, resource, params, body or {})
        dry_run = dry_run or bool(body.pop("dryRun", None))
    elif verb in WRITES and not isinstance(body, list):
        if verb is not Verb.CREATE and body is None and not fragments:
            raise InputError(
                f"There is nothing to {verb.word} with: give body, or fragments such as metadata and spec."
            )
        body = _typed(resource, body or {}, fragments)
        metadata = _metadata(body.get("metadata"))
        if resource.subresource == "eviction":
            dry_run = dry_run or bool(_dict("deleteOptions", body.get("deleteOptions")).get("dryRun"))

    name = _agreed("name", params, metadata)
    needs_name = verb not in (Verb.CREATE, Verb.LIST, Verb.DELETE_COLLECTION) or resource.subresource
    if name is None and needs_name:
        raise InputError("name is required" + (": set it, or metadata.name." if verb in WRITES else "."))
    namespace = None
    if resource.namespaced and not all_namespaces:
        namespace = _agreed("namespace", params, metadata) or _context_namespace(task, verb)
        if namespace is None:
            raise InputError(f"namespace is required for a {resource.kind}, and no kubeconfig context gives one.")
    query = {wire: params[option] for option, wire in _QUERY.items() if params.get(option) is not None}
    if name is None or verb in (Verb.LIST, Verb.DELETE_COLLECTION):
        return CollectionRequest(resource, namespace, body, query, dry_run)
    return Request(
        resource,
        namespace,
        name,
        body,
        query,
        dry_run,
        if_exists=params.get("if_exists") or "compare",
        patch_type=params.get("patch_type"),
    )


def _typed(resource: Resource, body: dict[str, Any], fragments: Mapping[str, Any]) -> dict[str, Any]:
    for field, expected in resource.type_fields.items():
        for given in (body.get(field), fragments.get(field)):
            if given not in (None, expected) and (resource.subresource, given) != ("eviction", OLD_EVICTION):
                raise InputError(f"{field} is {given!r}, but this operation takes {expected!r}.")
    for field in ("name", "namespace"):
        _agreed(field, _metadata(fragments.get("metadata")), _metadata(body.get("metadata")), "the body's ")
    return {**_merged(body, fragments), **resource.type_fields}


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_dicts = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both_dicts else value
    return merged


def _delete_input(
    verb: Verb, resource: Resource, params: Mapping[str, Any], body: dict[str, Any]
) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The metadata that names the object, and the DeleteOptions. `body` may be either."""
    metadata = params.get("metadata")
    metadata = _metadata(parsed(metadata, "metadata") if isinstance(metadata, str) else metadata)
    if verb is Verb.DELETE and body.get("kind") == resource.kind:
        metadata = _typed(resource, body, {"metadata": metadata})["metadata"]
        body = {}
    options = {key: value for key, value in body.items() if key not in ("apiVersion", "kind")}
    unknown = sorted(set(options) - set(_DELETE_OPTIONS)) or (
        ["kind"] if body.get("kind", "DeleteOptions") != "DeleteOptions" else []
    )
    if unknown:
        raise InputError(f"body: {unknown[0]} is not part of DeleteOptions, which has {', '.join(_DELETE_OPTIONS)}.")
    for field in _DELETE_OPTIONS[1:]:
        value = params.get(snake_case(field))
        if value is not None and options.setdefault(field, value) != value:
            raise InputError(f"{snake_case(field)} and the body's {field} disagree: set only one of them.")
    if options.get("orphanDependents") is not None and options.get("propagationPolicy") is not None:
        raise InputError("orphan_dependents and propagation_policy exclude each other: set only propagation_policy.")
    for field in _dict("preconditions", options.get("preconditions")):
        if field not in ("uid", "resourceVersion"):
            raise InputError(f"preconditions takes uid and resourceVersion, not {field}.")
    return metadata, options


def _context_namespace(task: Task, verb: Verb) -> str | None:
    """A pod's namespace is too weak a hint of where to delete."""
    connection, deletes = task.client.connection, verb in (Verb.DELETE, Verb.DELETE_COLLECTION)
    return None if deletes and connection.borrows_namespace else connection.namespace


def _agreed(field: str, options: Mapping[str, Any], metadata: Mapping[str, Any], whose: str = "") -> str | None:
    given, stated = options.get(field), metadata.get(field)
    if given is not None and stated is not None and given != stated:
        raise InputError(f"{field} is {given!r} but {whose}metadata.{field} is {stated!r}: make them agree.")
    return stated if given is None else given


def _metadata(value: Any) -> dict[str, Any]:
    metadata = dict(_dict("metadata", value))
    for field in ("name", "namespace"):
        if type(metadata.get(field)) is int:  # pylint: disable=unidiomatic-typecheck
            metadata[field] = str(metadata[field])
        if metadata.get(field) is not None:
            segment(f"metadata.{field}", metadata[field])
    return metadata


def _dict(name: str, value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise InputError(f"{name} must be a dict.")
    return value or {}
