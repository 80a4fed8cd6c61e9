# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds what in a cluster still uses the API versions that a release has removed.

The server gives an object in any version. So only its writers' records, and Helm's, tell in which it is written.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._client.api import discovery
from ..._client.api.endpoint import METADATA_ONLY, Endpoint
from ..._client.net.api_errors import ApiError, Forbidden
from ..._client.net.client import Client
from ..._errors import InputError
from ..._objects.annotations import LAST_APPLIED
from ..._objects.fields import Object, dig
from ..._objects.groups import api_group, is_built_in_group
from ..._objects.kinds import NAMESPACES
from ..._objects.mistakes import Mistake
from ..._objects.resource import Resource
from ..._system.parallel import parallel_map
from ..helm.storage.records import UNINSTALLED, histories
from .releases import KubernetesRelease

# The server's own writers, which are upgraded with it.
_OF_THE_SERVER = (
    "api-priority-and-fairness-config-",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
)


class Use(NamedTuple):
    subject: str
    mistake: Mistake
    # One of these says who uses it.
    release: str | None = None
    writer: str | None = None


class Uses:
    def __init__(self, client: Client, release: KubernetesRelease, namespace: str | None) -> None:
        self._client, self._release, self._namespace = client.quietly(), release, namespace
        # Each thing that could not be read, and why.
        self.unread: dict[str, str] = {}

    def __iter__(self) -> Iterator[Use]:
        if self._namespace:  # One that is misspelt would seem to hold nothing wrong.
            with suppress(Forbidden):
                Endpoint(self._client, NAMESPACES).get(self._namespace)
        yield from self._by_releases()
        for found in parallel_map(self._by_writers, self._kinds()):
            yield from found

    def _by_releases(self) -> Iterator[Use]:
        client = self._client.quietly()
        client.warn = lambda said: self.unread.update({said.rstrip("."): "it is damaged"})
        try:
            found = histories(client, self._namespace, None)
        except ApiError as error:
            self.unread["Helm releases"] = error.said
            return
        for latest in (revisions[-1] for revisions in found if revisions[-1].status != UNINSTALLED):
            name = f"{latest.record.get('namespace')}/{latest.record['name']}"
            try:
                objects = (*latest.rendering.objects, *latest.rendering.hooks)
            except InputError as error:
                self.unread[f"The release {name}"] = error.message
                continue
            for obj in objects:
                if removed := self._release.removed(str(obj.get("apiVersion")), str(obj.get("kind"))):
                    yield Use(f"{obj['kind']} {dig(obj, 'metadata', 'name')}", removed, release=name)

    def _kinds(self) -> list[Resource]:
        """The core group has never lost a version, and Events are gone in an hour."""
        offers, broken = discovery.served(self._client)
        self.unread.update({one: "it did not answer" for one in broken if is_built_in_group(api_group(one))})
        kinds: dict[str, Resource] = {}
        for offer in sorted(offers, key=lambda offer: offer.resource.group == "extensions"):
            resource = offer.resource
            is_in_reach = resource.namespaced or not self._namespace
            if resource.group and is_built_in_group(resource.group) and "list" in offer.verbs and is_in_reach:
                kinds.setdefault(resource.kind, resource)
        return [resource for kind, resource in kinds.items() if kind != "Event"]

    def _by_writers(self, resource: Resource) -> list[Use]:
        try:
            objects = Endpoint(self._client, resource, self._namespace).list(accept=METADATA_ONLY)[1]
        except ApiError as error:
            self.unread[f"{resource.plural}.{resource.group}"] = error.said
            return []
        return [
            Use(resource.describe(obj["metadata"].get("namespace"), obj["metadata"]["name"]), removed, writer=writer)
            for obj in objects
            for writer, version in _last_versions(obj).items()
            if (removed := self._release.removed(version, resource.kind))
        ]


def _last_versions(obj: Object) -> dict[str, str]:
    """By writer. The record of an earlier version stays after a writer has moved on."""
    entries = sorted(obj["metadata"].get("managedFields") or (), key=lambda entry: entry.get("time") or "")
    versions = {str(one.get("manager")): str(one.get("apiVersion")) for one in entries}
    if not any(writer.startswith("kubectl") for writer in versions):
        with suppress(KeyError, TypeError, ValueError):
            versions["kubectl"] = str(json.loads(obj["metadata"]["annotations"][LAST_APPLIED])["apiVersion"])
    return {writer: version for writer, version in versions.items() if not writer.startswith(_OF_THE_SERVER)}
