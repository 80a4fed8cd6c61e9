# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks a task's objects and finds the resource of each, before anything is written."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..._client.api import discovery
from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._conversion.lineages import old_resource, stand_ins
from ..._errors import InputError, KubeError
from ..._formats.values import Respelled
from ..._objects.annotations import RELEASE_NAMESPACE, hook_events
from ..._objects.compare import equal
from ..._objects.fields import Object, dig, with_metadata, without_metadata
from ..._objects.groups import api_group, can_be_installed
from ..._objects.kinds import CRDS
from ..._objects.resource import CRD, ObjectKey, Resource, segment, version_path
from ..._objects.secret_data import folded
from ..._system.parallel import parallel_map
from ..._verbs.asked_version import AS_ASKED, AskedVersion
from ..._verbs.change import Action, Change
from ..._verbs.request import Request, Verb
from ..._verbs.successor import served_successor, upgraded, with_forerunner
from .settings import RequestOptions

_OTHER_HOOKS = ("pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success", "test-failure")
_RBAC = "rbac.authorization.k8s.io"
# By the kind of a subject: how the name begins under which RBAC knows one service account, or all of a namespace.
_ACCOUNTS = {"User": ["system", "serviceaccount"], "Group": ["system", "serviceaccounts"]}
WAVE = "kubeapi.ops/wave"
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")


class ComingKind(discovery.UnknownKind):
    """In check mode, an entry that this one needs would have added its CRD."""


@dataclass(frozen=True)
class Document:
    source: str
    body: Object


@dataclass(frozen=True)
class ManifestObject:
    """One object of the task."""

    request: Request
    version: AskedVersion = AS_ASKED
    # The name of the CRD in the same task that defines its kind.
    definition: str | None = None
    # Why it cannot be reached: its API does not answer, or the server has no such kind.
    problem: KubeError | None = None
    wave: int = 0

    @property
    def key(self) -> ObjectKey:
        return self.request.key

    @property
    def skipped(self) -> Change:
        return Change(self.request, Action.SKIPPED, None, None, {}, self.version)

    @property
    def is_other_hook(self) -> bool:
        """Whether it is a Helm hook that has no place in an install or an upgrade."""
        events = hook_events(self.request.body)
        return bool(events) and all(event in _OTHER_HOOKS for event in events)


@dataclass(frozen=True)
class _Kind:
    resource: Resource
    asked: Resource | None = None
    definition: str | None = None
    # Unless that definition tells, it is looked up only for a kind whose manifests have a status.
    has_status: bool = False
    problem: KubeError | None = None


def manifest_objects(client: Client, documents: Sequence[Document], options: RequestOptions) -> list[ManifestObject]:
    documents = [_checked(client, document, options) for document in documents]
    parallel_map(lambda name: _prefetch(client, *name), sorted(dict(map(_type_of, documents)).items()))
    defined = dict(pair for item in documents if _is_definition(item.body) for pair in _defined_by(item.body))
    kinds: dict[tuple[str, str], _Kind] = {}
    for document in documents:
        if (name := _type_of(document)) not in kinds:
            kinds[name] = defined.get(name) or _kind(client, document, options, may_come=options.dry_run)
    for name in dict.fromkeys(_type_of(item) for item in documents if "status" in item.body):
        kinds[name] = replace(kinds[name], has_status=_has_status(client, kinds[name]))
    if options.override_namespace:
        documents = _moved(documents, [kinds[_type_of(item)].resource for item in documents], options.namespace)
    found: dict[ObjectKey, tuple[Document, ManifestObject]] = {}
    for document in documents:
        member = _member(client, document, kinds[_type_of(document)], options)
        first, earlier = found.setdefault(member.key, (document, member))
        if earlier is not member and not equal(earlier.request.body, member.request.body):
            raise InputError(f"{member.request.subject} is given twice, in {first.source} and in {document.source}.")
    moves = [f"{name[1]} from {name[0]} to {kind.resource.api_version}" for name, kind in kinds.items() if kind.asked]
    if moves:
        client.warn(f"The server does not serve some versions, so they were converted: move {', '.join(moves)}.")
    return [member for document, member in found.values()]


def _type_of(document: Document) -> tuple[str, str]:
    return document.body["apiVersion"], document.body["kind"]


def _moved(documents: Sequence[Document], resources: Sequence[Resource], namespace: str) -> list[Document]:
    pairs = list(zip(documents, resources))
    old = {item.body["metadata"].get("namespace") for item, resource in pairs if resource.namespaced}
    return [Document(item.source, relocated(item.body, resource, old, namespace)) for item, resource in pairs]


def _checked(client: Client, document: Document, options: RequestOptions) -> Document:
    body = document.body
    try:
        for field in ("apiVersion", "kind"):
            if not isinstance(body.get(field), str) or not body[field]:
                raise InputError(f"{field} is missing.")
        version_path(body["apiVersion"])
        if body["kind"] == "Kustomization" and body["apiVersion"].startswith("kustomize.config.k8s.io/"):
            raise InputError("this is a Kustomization: give its folder in the option kustomize.")
        if dig(body, "metadata", "name") is None:
            _kind(client, document, options, may_come=False)  # A file that is no manifest at all lacks a name too.
            raise InputError(f"metadata.name is missing from a {body['kind']}; an apply cannot use generateName.")
        segment("metadata.name", body["metadata"]["name"])
        if body["metadata"].get("namespace") not in (None, ""):
            segment("metadata.namespace", body["metadata"]["namespace"])
        for field in ("labels", "annotations"):
            if not isinstance(body["metadata"].get(field) or {}, dict):
                raise InputError(f"metadata.{field} must be a dict.")
        return Document(document.source, folded(body))
    except discovery.UnknownKind:
        raise
    except InputError as error:
        raise InputError(f"{document.source}: {error}") from None


def _prefetch(client: Client, api_version: str, kind: str) -> None:
    with suppress(KubeError):  # It is met again, and reported, with the first object of that version.
        discovery.lookup(client, api_version, kind)


def _is_definition(body: Object) -> bool:
    return bool(body["kind"] == CRD and body["apiVersion"].startswith(f"{CRDS.group}/"))


def _defined_by(definition: Object) -> Iterator[tuple[tuple[str, str], _Kind]]:
    """The kinds of a CRD, in its v1 or v1beta1 form. A malformed one defines none, and the server will say why."""
    spec = definition.get("spec")
    group, kind, plural = dig(spec, "group"), dig(spec, "names", "kind"), dig(spec, "names", "plural")
    if not all(isinstance(value, str) for value in (group, kind, plural)):
        return
    versions: Any = dig(spec, "versions") or [{"name": dig(spec, "version")}]
    for version in versions if isinstance(versions, list) else ():
        resource = Resource(f"{group}/{dig(version, 'name')}", kind, plural, dig(spec, "scope") != "Cluster")
        has_status = any(dig(holder, "subresources", "status") is not None for holder in (spec, version))
        yield (resource.api_version, kind), _Kind(resource, None, definition["metadata"]["name"], has_status)


def _kind(client: Client, document: Document, options: RequestOptions, *, may_come: bool) -> _Kind:
    """With `may_come`, a kind that an earlier task's CRD could have added is no error."""
    absent = options.absent
    api_version, kind = document.body["apiVersion"], document.body["kind"]
    unknown = Resource(api_version, kind, "", namespaced=True)
    try:
        resource, asked = discovery.lookup(client, api_version, kind), None
    except ApiError as error:
        if error.status_code < 500:
            raise
        return _Kind(unknown, problem=error)
    if resource is None:
        asked = old_resource(api_version, kind) or with_forerunner(client, api_version, kind)
        if asked and (stand_ins(asked) or not absent):
            resource = served_successor(client, asked, f"apply {document.source}", convert=options.convert)
    coming = dict(pair for crd in options.coming for pair in _defined_by(crd)) if resource is None else {}
    if foreseen := coming.get((api_version, kind)):
        return _Kind(foreseen.resource, has_status=foreseen.has_status, problem=ComingKind(f"{kind} is yet to come."))
    if resource is None:
        others = discovery.versions_of(client, kind)
        same_group = [other for other in others if api_group(other) == unknown.group]
        advice = f"it has {kind} in {', '.join(others)}" if others else "check the spelling, or add its CRD"
        missing = discovery.UnknownKind(f"{document.source}: the server has no {kind} in {api_version}; {advice}.")
        if absent and not same_group:  # In another version of its group, the object may well be there.
            return _Kind(unknown, problem=missing)
        if may_come and not absent and can_be_installed(unknown.group):
            return _Kind(unknown, problem=missing)
        raise missing
    return _Kind(resource, asked)


def _has_status(client: Client, kind: _Kind) -> bool:
    if kind.definition or kind.problem:
        return kind.has_status
    return discovery.lookup(client, kind.resource.api_version, kind.resource.kind, "status") is not None


def _member(client: Client, document: Document, kind: _Kind, options: RequestOptions) -> ManifestObject:
    body, resource, absent = without_metadata(document.body, ("namespace",)), kind.resource, options.absent
    namespace = (document.body["metadata"].get("namespace") or options.namespace) if resource.namespaced else None
    request = Request(kind.asked or resource, namespace, body["metadata"]["name"], None, options.query, options.dry_run)
    if kind.has_status and "status" in body:
        if body["status"] and "." in resource.group and body["kind"] != CRD and not absent:
            client.warn(f"An apply does not write the status of {request.subject}: use kubeapi.ops.k8s_request for it.")
        body = {key: value for key, value in body.items() if key != "status"}
    request = replace(request, body=body)
    try:
        wave = wave_of(body, request.subject) if options.waves else 0
        if kind.asked:
            request = replace(request, resource=resource) if absent else upgraded(Verb.REPLACE, request, resource)
    except InputError as error:
        raise InputError(f"{document.source}: {error}") from None
    return ManifestObject(replace(request, asked=None), AskedVersion(kind.asked), kind.definition, kind.problem, wave)


def relocated(body: Object, resource: Resource, old: Collection[str], new: str) -> Object:
    """Moves a manifest into another namespace, along with the rights that it gives to service accounts.

    `old` holds the namespaces that the task's objects name.
    """
    if resource.is_namespace and body["metadata"]["name"] in old:  # Or deleting a copy would delete the original.
        return with_metadata(body, name=new)
    if resource.group == _RBAC and isinstance(body.get("subjects"), list):
        subjects = [_subject(subject, old, new) for subject in body["subjects"]]
        if not resource.namespaced and subjects != body["subjects"]:
            # Under the same name, it would take the rights from the old namespace, or from another copy.
            body = with_metadata(body, name=f"{body['metadata']['name']}:{new}")
        body = {**body, "subjects": subjects}
    if resource.namespaced and str(dig(body, "metadata", "annotations", RELEASE_NAMESPACE)) in old:
        body = with_metadata(body, annotations={**body["metadata"]["annotations"], RELEASE_NAMESPACE: new})
    return with_metadata(body, namespace=new)


def _subject(subject: Any, old: Collection[str], new: str) -> Any:
    """A malformed one is for the server to refuse."""
    if not isinstance(subject, dict):
        return subject
    kind, parts = str(subject.get("kind")), str(subject.get("name")).split(":")
    if kind == "ServiceAccount" and str(subject.get("namespace")) in old:
        return {**subject, "namespace": new}
    if len(parts) > 2 and parts[:2] == _ACCOUNTS.get(kind) and parts[2] in old:
        return {**subject, "name": ":".join([*parts[:2], new, *parts[3:]])}
    return subject


def wave_of(obj: Object, subject: str) -> int:
    """By this annotation a manifest says what must be ready before it."""
    value = dig(obj, "metadata", "annotations", WAVE)
    if value is None:
        return 0
    if isinstance(value, Respelled) or not _INTEGER.fullmatch(str(value).strip()):  # YAML reads 010 as 8.
        raise InputError(f'the annotation {WAVE} of {subject} must be an integer in quotes, such as "-1" or "2".')
    return int(value)
