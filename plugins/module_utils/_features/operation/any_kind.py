# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The task of `k8s_request`: the operation that a generated module would hold, put together at run time."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from urllib.parse import parse_qs, quote, unquote

from ..._client.api import discovery
from ..._client.net.api_errors import NotServed
from ..._conversion.lineages import stand_ins
from ..._errors import InputError, NotThere
from ..._formats.names import snake_case
from ..._objects.fields import dig
from ..._objects.groups import can_be_installed
from ..._objects.resource import Resource
from ..._task import options
from ..._task.files import BodyFile
from ..._task.named_resource import accept_missing, named_resource
from ..._task.options import Options
from ..._task.task import Task
from ..._verbs.request import DELETES, WRITES, CollectionRequest, Request, Verb
from .build import build_request, load_body
from .operation import FRAGMENT_TYPES, verb_options
from .perform import check_mode_result_of, fetch_path, perform

_CHOICE = ("labelSelector", "fieldSelector", "limit", "continue")
_QUERIES = {
    Verb.CREATE: (),
    Verb.REPLACE: (),
    Verb.PATCH: ("force", "labelSelector", "fieldSelector"),
    Verb.DELETE: (),
    Verb.DELETE_COLLECTION: _CHOICE,
    Verb.READ: (),
    Verb.LIST: (*_CHOICE, "resourceVersion", "watch", "timeoutSeconds"),
}
# The fields at the top of nearly all objects, so that a pasted manifest is a task.
_FIELDS = {
    **dict.fromkeys(("metadata", "spec", "status", "data", "binaryData", "stringData", "roleRef"), "dict"),
    **dict.fromkeys(("rules", "subjects", "webhooks"), "list[dict]"),
    "immutable": "bool",
    "type": "str",
}
_RARE_FIELDS = """
addressType aggregationRule allowVolumeExpansion allowedTopologies automountServiceAccountToken description endpoints
globalDefault handler imagePullSecrets mountOptions parameters ports preemptionPolicy provisioner reclaimPolicy secrets
subsets template value volumeBindingMode
"""
INSTEAD = dict.fromkeys(_RARE_FIELDS.split(), "put the manifest into body, or use the kind's own module")
_FRAGMENTS = {snake_case(field): field for field in _FIELDS}
_TARGET = ("verb", "kind", "api_version", "namespace")
# The verb that does the same with an option that this one lacks.
_OTHER_VERB = {
    **{(Verb.DELETE, name): Verb.DELETE_COLLECTION for name in options.SELECTORS},
    **{(Verb.READ, name): Verb.LIST for name in options.SELECTORS},
    (Verb.DELETE_COLLECTION, "name"): Verb.DELETE,
    (Verb.LIST, "name"): Verb.READ,
}

OPTIONS: Options = {
    "verb": {"type": "str", "choices": [*(verb.value for verb in Verb), "get"]},
    **{name: {"type": "str"} for name in ("kind", "subresource", "path", "name", "namespace")},
    **options.API_VERSION,
    **{
        name: {**FRAGMENT_TYPES[_FIELDS[field]], **({"aliases": [field]} if field != name else {})}
        for name, field in _FRAGMENTS.items()
    },
    **options.BODY,
    **options.IF_EXISTS,
    **options.PATCH_TYPE,
    **options.PRECONDITIONS,
    **options.MISSING_OK,
    **options.WAIT,
    **options.LIVE_WAIT,
    **options.CONVERT,
    **options.MANAGED_FIELDS,
    **options.query_options(*_QUERIES[Verb.LIST], "force", "fieldManager", "fieldValidation", "dryRun"),
    **options.query_options("gracePeriodSeconds", "propagationPolicy"),
}


def request_any(task: Task, file: BodyFile | None) -> None:
    params, verb = task.params, _verb(task)
    if params["path"]:
        if verb is not Verb.READ:
            raise InputError("path is only for reading: to write, name the kind, so that changed can be told.")
        _refuse_others(task, ("verb", "path"), None)
        _fetch(task, params["path"])
        return
    subresource = ("subresource",) if verb in (*WRITES, Verb.READ) else ()
    shared = (*verb_options(verb), *options.query_options(*_QUERIES[verb]))
    missing_ok = options.MISSING_OK if verb in DELETES else ()
    _refuse_others(task, (*_TARGET, *subresource, *_fragments(verb), *shared, *missing_ok), verb)
    body = load_body(task, file)
    try:
        resource = _resource(task, body)
    except discovery.UnknownKind as error:
        accept_missing(task, error)
        check_mode_result_of(task, verb, _request(task, _stand_in(task, body), body))
        return
    request = _request(task, resource, body)
    if _patches_many(task) and isinstance(request, Request):
        from .patch_selected import patch_selected

        patch_selected(task, request)
    else:
        perform(task, verb, request)


def check_mode_result(task: Task, file: BodyFile | None) -> None:
    if task.params["path"]:
        task.result["result"] = {}
        return
    if _patches_many(task):
        task.result.update(changed=True, objects=[])
        return
    body = load_body(task, file)
    try:
        resource = _resource(task, body)
    except discovery.UnknownKind:
        resource = _stand_in(task, body)
    check_mode_result_of(task, _verb(task), _request(task, resource, body))


def _verb(task: Task) -> Verb:
    return Verb.READ if task.params["verb"] in (None, "get") else Verb(task.params["verb"])


def _patches_many(task: Task) -> bool:
    return _verb(task) is Verb.PATCH and bool(options.selectors(task.params))


def _fragments(verb: Verb) -> tuple[str, ...]:
    return tuple(_FRAGMENTS) if verb in WRITES else ("metadata",) if verb is Verb.DELETE else ()


def _request(task: Task, resource: Resource, body: object) -> Request | CollectionRequest:
    params, verb = task.params, _verb(task)
    if verb is Verb.DELETE_COLLECTION and params["namespace"] and not resource.namespaced:
        raise InputError(f"namespace does not narrow a collection delete of {resource.plural}, which are in none.")
    if _patches_many(task):
        if any((params["name"], dig(params["metadata"], "name"), dig(body, "metadata", "name"))):
            raise InputError("A patch takes a name or a selector, not both: leave out name and metadata.name.")
        params = {**params, **dict.fromkeys(options.SELECTORS), "name": "*"}  # Each object gets a copy of the request.
    return build_request(
        task,
        verb,
        resource,
        params,
        body=body,
        fragments={_FRAGMENTS[name]: params[name] for name in _fragments(verb) if params[name] is not None},
        all_namespaces=verb is Verb.LIST and not params["namespace"],
    )


def _refuse_others(task: Task, allowed: Collection[str], verb: Verb | None) -> None:
    """A name or a fragment on a collection delete would look like a filter and be none."""
    for name, option in OPTIONS.items():
        if name not in allowed and task.params[name] != option.get("default"):
            if verb is None:
                raise InputError(f"{name} does not go with path.")
            other = _OTHER_VERB.get((verb, name))
            advice = f": use verb {other.value}" if other else ""
            raise InputError(f"{name} does not go with verb {verb.value}{advice}.")


def _describes_it(task: Task, body: object) -> bool:
    """The body of a subresource or a delete may be of another kind, such as Scale."""
    others = (None, "DeleteOptions", "Scale", "Eviction", "TokenRequest")
    return _verb(task) is not Verb.DELETE_COLLECTION and dig(body, "kind") not in others


def _stand_in(task: Task, body: object) -> Resource:
    """What the task itself tells of a kind that the server does not know."""
    params = task.params
    stated = body if _describes_it(task, body) else None
    kind = dig(stated, "kind") or params["kind"]
    api_version = params["api_version"] or dig(body if dig(body, "kind") is None else stated, "apiVersion") or ""
    namespaced = any((params["namespace"], dig(params["metadata"], "namespace"), dig(body, "metadata", "namespace")))
    payload = ("autoscaling/v1", "Scale") if params["subresource"] == "scale" else None
    return Resource(api_version, kind, "", namespaced, params["subresource"] or "", payload)


def _resource(task: Task, body: object) -> Resource:
    params = task.params
    stated = body if _describes_it(task, body) else None
    kind, api_version = params["kind"] or dig(stated, "kind"), params["api_version"] or dig(stated, "apiVersion")
    if not isinstance(kind, str) or not isinstance(api_version, (str, type(None))):
        raise InputError("kind is required: set it, or give a body that has apiVersion and kind.")
    resource = named_resource(task, kind, api_version)
    if not params["subresource"]:
        return resource
    versions = (discovery.lookup(task.client, one.api_version, one.kind) for one in (resource, *stand_ins(resource)))
    served = next(filter(None, versions), resource)
    return replace(
        discovery.subresource_of(task.client, served, params["subresource"]), api_version=resource.api_version
    )


def _fetch(task: Task, target: str) -> None:
    path, dummy, query = target.partition("?")
    if not path.startswith("/") or path.startswith("//") or {".", ".."} & set(unquote(path).split("/")):
        raise InputError("path must start with one '/', and may not hold '.' or '..' as a part.")
    try:
        fetch_path(task, quote(path, safe="/%:"), parse_qs(query, keep_blank_values=True))
    except NotServed as error:
        if path.startswith("/apis/") and can_be_installed(path.split("/")[2]):
            raise NotThere(error.message, **error.fields) from None
        raise
