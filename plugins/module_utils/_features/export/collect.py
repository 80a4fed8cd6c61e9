# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the objects of a namespace as manifests."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto

from ..._client.api import discovery
from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import ApiError, Forbidden
from ..._client.net.client import Client
from ..._errors import InputError, KubeError
from ..._objects.fields import Object, is_terminating
from ..._objects.kinds import NAMESPACES, well_known
from ..._objects.portable import as_manifest
from ..._objects.resource import ObjectKey, Resource
from ..._objects.secret_data import is_secret
from ..._system.parallel import parallel_map
from .origin import belongs_in_export, is_event, is_from_a_claim_template, may_be_from_a_claim_template

_STATEFUL_SETS = well_known("StatefulSet")


class StaleReason(Enum):
    """Why an object that an earlier export had is not in this one."""

    DELETED = auto()
    # It is there, but no export takes it any more, as with a Job that has ended.
    LEFT_OUT = auto()
    # Its kind was not read, a selector passed it over, or it is newer than this export.
    UNSELECTED = auto()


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
        answers = parallel_map(self._attempt, resources)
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

    def fates(self, keys: Collection[ObjectKey]) -> dict[ObjectKey, StaleReason]:
        """Their kinds are read again, and whole: a later export than this one may have written their files."""
        fates = dict.fromkeys(keys, StaleReason.UNSELECTED)
        for resource in self._listed:
            if asked := [key for key in keys if key[:2] == (resource.group, resource.kind)]:
                there = [live for live in self._read(resource, {}) if not is_terminating(live)]
                found = {live["metadata"]["name"]: StaleReason.LEFT_OUT for live in there}
                found.update({live["metadata"]["name"]: StaleReason.UNSELECTED for live in self._taken(there)})
                fates.update({key: found.get(key.name, StaleReason.DELETED) for key in asked})
        return fates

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
            return self._taken(self._read(resource, self.selection.selectors))
        except ApiError as error:
            concerns_all_kinds = error.status_code in (400, 401)  # A bad selector, or bad credentials.
            if concerns_all_kinds or self.selection.kinds is not None:
                raise
            return error

    def _read(self, resource: Resource, selectors: Mapping[str, str]) -> list[Object]:
        """Of what no export takes, such as the many pods of a workload, only a stub without a kind is kept."""

        def kept(live: Object) -> Object:
            if belongs_in_export(resource, live):
                return live
            return {"metadata": {name: live["metadata"].get(name) for name in ("name", "deletionTimestamp")}}

        return Endpoint(self.client.quietly(), resource, self.selection.namespace).list(selectors, keep=kept)[1]

    def _taken(self, read: list[Object]) -> list[Object]:
        objects = [live for live in read if "kind" in live]
        if any(map(may_be_from_a_claim_template, objects)):
            with suppress(Forbidden):
                sets = Endpoint(self.client.quietly(), _STATEFUL_SETS, self.selection.namespace).list()[1]
                return [live for live in objects if not is_from_a_claim_template(live, sets)]
        return objects
