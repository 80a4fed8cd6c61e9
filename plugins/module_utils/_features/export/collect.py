# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the objects of a namespace as manifests."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ..._client.api import discovery
from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._client.net.parallel import each
from ..._client.net.refusals import ApiError, Forbidden
from ..._errors import InputError, KubeError
from ..._objects.fields import Object, is_terminating
from ..._objects.portable import as_manifest
from ..._objects.resource import NAMESPACES, ObjectKey, Resource
from ..._objects.secret_data import is_secret
from .origin import belongs_in_export, is_event


@dataclass(frozen=True)
class Selection:
    namespace: str
    # None stands for all.
    kinds: Sequence[str] | None
    excluded: Sequence[str]
    selectors: Mapping[str, str]
    secrets: bool


@dataclass
class Export:
    client: Client
    selection: Selection
    manifests: dict[ObjectKey, Object] = field(default_factory=dict)
    # Why a kind, or an API version with unknown kinds, could not be read.
    unread: dict[str, str] = field(default_factory=dict)
    _listed: list[Resource] = field(default_factory=list)

    def collect(self) -> None:
        self._check_namespace()
        resources = self._resources()
        answers = each(self._attempt, resources)
        found: dict[str, tuple[ObjectKey, Object]] = {}
        for resource, answer in zip(resources, answers):
            if isinstance(answer, ApiError):
                self.unread[f"{resource.kind}.{resource.group}".rstrip(".")] = answer.reason
                continue
            self._listed.append(resource)
            for live in answer:  # Some objects are served by two API groups.
                key = resource.key(self.selection.namespace, live["metadata"]["name"])
                found.setdefault(live["metadata"].get("uid") or str(key), (key, as_manifest(live)))
        if not self._listed:
            raise next((one for one in answers if isinstance(one, ApiError)), InputError("No kind is left to export."))
        self.manifests = dict(sorted(found.values(), key=lambda pair: pair[0]))

    def gone(self, keys: Collection[ObjectKey]) -> set[ObjectKey]:
        """Those of the objects outside this export that no export would have any more, whatever it selects."""
        kinds = {key[:2] for key in keys}
        listed = [resource for resource in self._listed if (resource.group, resource.kind) in kinds]
        gone = {key for key in keys if any(key[:2] == (resource.group, resource.kind) for resource in listed)}
        for resource in listed if self.selection.selectors else ():
            gone -= {
                resource.key(self.selection.namespace, live["metadata"]["name"]) for live in self._list(resource, {})
            }
        return gone

    def _check_namespace(self) -> None:
        """Lists in a namespace that is not there are empty, which would pass for a backup."""
        with suppress(Forbidden):
            if is_terminating(Endpoint(self.client, NAMESPACES).get(self.selection.namespace)):
                raise KubeError(f"Cannot export the namespace {self.selection.namespace}: it is being deleted.")

    def _resources(self) -> list[Resource]:
        wanted = self._all_kinds() if self.selection.kinds is None else self._named_kinds(self.selection.kinds)
        excluded = {(one.group, one.kind) for one in self._find("exclude_kinds", self.selection.excluded)}
        return [resource for resource in wanted if (resource.group, resource.kind) not in excluded]

    def _find(self, option: str, names: Sequence[str]) -> list[Resource]:
        if not all(name.strip() for name in names):
            raise InputError(f"{option} must hold no empty name.")
        return list(dict.fromkeys(discovery.find_kind(self.client, name.strip()) for name in names))

    def _all_kinds(self) -> list[Resource]:
        offers, broken = discovery.served(self.client)
        self.unread.update(dict.fromkeys(broken, "ServiceUnavailable"))
        found: dict[tuple[str, str], Resource] = {}
        for offer in offers:
            if {"list", "create"} <= set(offer.verbs) and not self._objection(offer.resource):
                found.setdefault((offer.resource.group, offer.resource.kind), offer.resource)
        return list(found.values())

    def _named_kinds(self, names: Sequence[str]) -> list[Resource]:
        if not names:
            raise InputError("kinds must name at least one kind: leave it out for all kinds.")
        resources = self._find("kinds", names)
        for resource in resources:
            if objection := self._objection(resource):
                raise InputError(f"kinds names {resource.kind}, {objection}.")
        return resources

    def _objection(self, resource: Resource) -> str | None:
        if not resource.namespaced:
            return "whose objects are in no namespace: read them with kubeapi.ops.k8s_info"
        if is_event(resource):
            return "whose objects only report what happened: read them with kubeapi.ops.k8s_info"
        return "so set secrets: true" if is_secret(resource.type_fields) and not self.selection.secrets else None

    def _attempt(self, resource: Resource) -> list[Object] | ApiError:
        try:
            return self._list(resource, self.selection.selectors)
        except ApiError as error:
            concerns_all_kinds = error.status_code in (400, 401)  # A bad selector, or bad credentials.
            if concerns_all_kinds or self.selection.kinds is not None:
                raise
            return error

    def _list(self, resource: Resource, selectors: Mapping[str, str]) -> list[Object]:
        endpoint = Endpoint(self.client.quietly(), resource, self.selection.namespace)
        items = endpoint.list(selectors, keep=lambda live: live if belongs_in_export(resource, live) else {})[1]
        return list(filter(None, items))
