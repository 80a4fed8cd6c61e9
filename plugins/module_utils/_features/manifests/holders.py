# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds what would go with a pruned Namespace or CRD, though the set never applied it or still holds it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..._client.api import discovery
from ..._client.api.endpoint import METADATA_ONLY, Endpoint
from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._objects.fields import Object, is_terminating
from ..._objects.resource import CRD, ObjectKey, Resource
from ..._objects.server_owned import is_cluster_made
from ..._system.parallel import parallel_map
from ..._waiting.definitions import served_by
from .objects import ManifestObject


def held_member(holder: Resource, name: str, members: Iterable[ManifestObject]) -> ManifestObject | None:
    """One of these objects that would go with a Namespace or CRD."""
    for member in members:
        resource = member.request.resource
        is_defined_by_it = holder.kind == CRD and name == f"{resource.plural}.{resource.group}"
        if is_defined_by_it or (holder.is_namespace and member.request.namespace == name):
            return member
    return None


def held_object(
    client: Client,
    resource: Resource,
    doomed: Object,
    staying: Iterable[ManifestObject],
    leaving: Collection[ObjectKey],
) -> str | None:
    """Words for one such object, if there is any. `leaving` holds the keys of those that go anyway."""
    if not resource.is_namespace and resource.kind != CRD:
        return None
    name = doomed["metadata"]["name"]
    if member := held_member(resource, name, staying):
        return member.request.subject
    try:
        endpoints = (
            _in_namespace(client.quietly(), name) if resource.is_namespace else _of_definition(client, doomed["spec"])
        )
        lists = parallel_map(lambda at: at.list(accept=METADATA_ONLY)[1], endpoints)
    except ApiError as error:
        return f"objects that could not be listed ({error.said})"
    if not endpoints:
        return "objects that could not be listed (it serves no version)"
    found = {
        at.resource.key(item["metadata"].get("namespace"), item["metadata"]["name"]): (at.resource, item)
        for at, items in zip(endpoints, lists)
        for item in items
    }
    kinds = {at.resource.kind for at in endpoints}
    for key, (kind, item) in found.items():
        # The Endpoints of a Service go with it.
        is_derived = key.kind == "Endpoints" and any(key._replace(kind="Service") in keys for keys in (found, leaving))
        goes_unmissed = is_terminating(item) or (resource.is_namespace and (is_derived or is_cluster_made(item, kinds)))
        if key not in leaving and not goes_unmissed:
            return kind.describe(key.namespace, key.name)
    return None


def _of_definition(client: Client, spec: Object) -> list[Endpoint]:
    return [Endpoint(client, resource) for resource in served_by(spec)[:1]]


def _in_namespace(client: Client, name: str) -> list[Endpoint]:
    stored = discovery.deletable(client)
    return [Endpoint(client, resource, name) for resource in stored if resource.namespaced and resource.kind != "Event"]
