# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds what stands in for a resource that the server does not serve, and restates a request for it."""

from __future__ import annotations

from dataclasses import replace

from .._client.api import discovery
from .._client.net.api_errors import ApiError, NotServed
from .._client.net.client import Client
from .._conversion.lineages import forerunners, new_resource, removal, stand_ins, successors
from .._errors import KubeError
from .._formats.names import snake_case
from .._objects.fields import Object
from .._objects.resource import Resource
from .request import WRITES, AnyRequest, Request, Verb
from .write_loop import read_for_patch


def after_refusal(client: Client, verb: Verb, request: AnyRequest, refusal: ApiError, *, convert: bool) -> AnyRequest:
    """The same request for the successor. If the version is served after all, the refusal stands."""
    resource = request.resource
    # 403 comes before 404, and a role names the API group: one for the successor does not cover the old group.
    may_be_gone = isinstance(refusal, NotServed) or removal(resource.api_version, resource.kind)
    if not may_be_gone or not _is_gone(client, resource):
        raise refusal
    doing = request.endpoint(client).doing(verb.word, request.name)
    successor = served_successor(client, resource, doing, convert=convert)
    advice = "" if forerunners(resource) else f": move to kubeapi.ops.{module_name(verb, successor, request)}"
    client.warn(
        f"The server does not serve {resource.kind} in {resource.api_version}, so {successor.api_version} was used "
        f"in its place{advice}."
    )
    return upgraded(verb, request, successor, _stored(client, verb, request, successor))


def with_forerunner(client: Client, api_version: str, kind: str) -> Resource | None:
    """The resource of a new version, if the server has it in one from before."""
    new = new_resource(api_version, kind)
    return new if new and any(discovery.serves(client, one) for one in forerunners(new)) else None


def served_successor(client: Client, resource: Resource, doing: str, *, convert: bool) -> Resource:
    """What stands in for a resource that the server lacks. If nothing does, the error says why."""

    def unserved(said: str) -> ApiError:
        return NotServed(doing, said, 404)

    kind = resource.type_fields["kind"]
    gone = removal(resource.api_version, kind) or removal(resource.api_version, resource.kind)
    successor = next((other for other in stand_ins(resource) if discovery.serves(client, other)), None)
    if successor and convert:
        return successor
    if successor:
        raise unserved(f"the server does not serve {resource.api_version}").advise(
            f"use {successor.api_version}, or leave convert on"
        )
    if gone and (gone.replacement or not successors(resource)):
        said = (
            f"the server does not serve {kind}, which Kubernetes removed from {resource.api_version} in {gone.release}"
        )
        raise unserved(said).advise(f"its place is taken by {gone.replacement}") if gone.replacement else unserved(said)
    if resource.subresource and discovery.serves(client, resource.parent):
        raise unserved(f"this server's {resource.kind} has no {resource.subresource} subresource")
    others = discovery.versions_of(client, resource.kind)
    has = f"it has {resource.kind} in {', '.join(others)}" if others else f"it has no {resource.kind} in any version"
    raise unserved(f"the server does not serve {resource.kind} in {resource.api_version}").advise(has)


def upgraded(verb: Verb, request: AnyRequest, successor: Resource, live: Object | None = None) -> AnyRequest:
    from .._conversion.convert import upgrade, upgrade_patch

    body, asked = request.body, None
    api_version = successor.type_fields["apiVersion"]
    if isinstance(request, Request) and _is_partial(verb, request):
        strategic = request.patch_type in (None, "strategic")
        body = upgrade_patch(body, request.resource, successor, strategic=strategic, live=live)
    elif verb in WRITES:
        asked = upgrade(body, api_version, defaults=False)
        body = asked if successor.subresource else upgrade(body, api_version)
    return replace(request, resource=successor, body=body, asked=asked)


def module_name(verb: Verb, resource: Resource, request: AnyRequest) -> str:
    """The generated module for an operation, by the way in which Kubernetes names its operations."""
    group = resource.group.removesuffix(".k8s.io").replace(".", "_") or "core"
    everywhere = resource.namespaced and request.namespace is None
    words = [
        "swagger_k8s",
        verb.word,
        group,
        resource.api_version.rpartition("/")[2],
        "collection" if verb is Verb.DELETE_COLLECTION else "",
        "namespaced" if resource.namespaced and not everywhere else "",
        snake_case(resource.kind),
        resource.subresource,
        "for_all_namespaces" if everywhere else "",
    ]
    return "_".join(filter(None, words))


def _is_partial(verb: Verb, request: Request) -> bool:
    return verb is Verb.PATCH and request.patch_type != "apply"


def _stored(client: Client, verb: Verb, request: AnyRequest, successor: Resource) -> Object | None:
    """The object that a patch is for, in the few cases where its conversion depends on that."""
    from .._conversion.convert import needs_live

    if (
        not isinstance(request, Request)
        or not _is_partial(verb, request)
        or not needs_live(request.body, request.resource)
    ):
        return None
    return read_for_patch(replace(request, resource=successor).endpoint(client), request.name)


def _is_gone(client: Client, resource: Resource) -> bool:
    """A 404 can also come from a proxy or a wrong path in kube_api, and then discovery shows no API at all."""
    try:
        return not discovery.serves(client, resource) and bool(discovery.resources_in(client, "v1"))
    except KubeError:
        return False
