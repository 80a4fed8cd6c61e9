# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The fields that neither a mend nor an upgrade resets: a controller's, a rotated secret, and those ignored."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from ...._client.api.endpoint import Endpoint
from ...._client.net.api_errors import Forbidden
from ...._client.net.client import Client
from ...._errors import InputError
from ...._objects.annotations import hook_events
from ...._objects.compare import equal
from ...._objects.field_path import FieldPath, Key, field_path
from ...._objects.fields import Object, dig
from ...._objects.ignored_fields import with_ignored, with_injected, without_injected
from ...._objects.managed_fields import KeyPath, Owners, as_stored, members, owners_at, owners_of
from ...._objects.managers import CONTROL_PLANE, is_installer, is_ours
from ...._objects.merge import field_diffs, without
from ...._objects.pairing import ABSENT
from ...._objects.resource import ObjectKey, Resource
from ...._objects.secret_data import folded, is_secret
from ...._verbs.request import Request
from ...manifests.objects import ManifestObject
from ..inventory import Inventory
from ..settings import ReleaseSettings
from ..storage.records import HELM_MANAGER, History, Release
from ..storage.rendering import key_of
from .blocking_fields import with_fields

_AUTOSCALERS = Resource("autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", namespaced=True)
_REPLICAS = field_path("spec.replicas")
# KEDA scales to and from zero by itself.
_SCALES_ALONE = re.compile("keda|autoscal", re.IGNORECASE)
_VALUES = ("data", "stringData")
_CERTIFICATES = ("f:caBundle", "f:ca.crt", "f:tls.crt", "f:tls.key")


class IgnoreRules:
    def __init__(self, client: Client, inventory: Inventory, history: History, settings: ReleaseSettings) -> None:
        self._client, self._inventory, self._history, self._settings = client, inventory, history, settings
        self._autoscalers_in = cache(self._list_autoscalers)
        # The fields that the coming upgrade has to remove by name.
        self.obstacles: dict[ObjectKey, list[KeyPath]] = {}
        # For each Secret that helm is given with rotated values: those, and the Secret as the chart has it.
        self._rotated: dict[ObjectKey, tuple[Object, Object]] = {}

    def in_correction(self, request: Request, live: Object) -> Object:
        """The manifest without them, but for those that the release still owns."""
        owners = owners_of(live)
        helm = [owner for owner in owners if owner.manager == HELM_MANAGER]
        body = without_injected(request.body, live, owners, helm)
        for path in self._paths(request, request.body, live, None):
            body = with_ignored(body, live, owners, helm, path)
        if injectors := _injectors(owners):  # They may also switch on the webhook that they have given a certificate.
            theirs = [one.path for one in field_diffs(live, body, owners) if injectors & set(one.managers)]
            body = without(body, live, owners, theirs)
        return body

    def rotated(self, request: Request, body: Object, live: Object) -> list[str]:
        """The keys of a Secret to which another manager has given a value that would be lost."""
        if self._settings.allow_data_loss or not is_secret(live):
            return []
        now = data_of(live)
        changed = [key for key, value in data_of(body).items() if now.get(key) and now[key] != value]
        owners = as_stored(live, owners_of(live))
        theirs = [key for key in changed if writers_of(live, key) or not owners_at(owners, "f:data", f"f:{key}")]
        return sorted(set(theirs) - self.ignored_keys(request, live)) if theirs else []

    def rotated_before_upgrade(self, request: Request, live: Object, body: Object | None = None) -> list[str]:
        """Where the chart's own value changes, the chart wins."""
        body, base = body or request.body, self._history.base
        keys = self.rotated(request, body, live)
        stored = self.stored_data(base, request) if keys and base else {}
        return [key for key in keys if stored.get(key) == data_of(body)[key]]

    def stored_data(self, release: Release, request: Request) -> Object:
        found = (obj for obj in release.rendering.objects if key_of(obj, self._settings.namespace) == request.key)
        return {key: value for obj in found for key, value in data_of(obj).items()}

    def ignored_keys(self, request: Request, live: Object) -> set[str]:
        """Those of a Secret that are left to others without a word."""
        owners, body = as_stored(live, owners_of(live)), {**live, "data": {}}
        for path in self._paths(request, folded(request.body), live, None):
            body = with_ignored(body, live, owners, owners, path)
        return set(data_of(body))

    def with_theirs(self, request: Request, body: Object, live: Object) -> Object:
        """The manifest with what the task was told to ignore, as it is now."""
        owners = as_stored(live, owners_of(live))
        for field in self._settings.ignored:
            body = with_ignored(body, live, owners, owners, field.path) if field.concerns(request) else body
        return body

    def forget_stand_ins(self) -> None:
        self.obstacles, self._rotated = {}, {}

    @property
    def has_stand_ins(self) -> bool:
        return bool(self._rotated or self.obstacles)

    def as_rendered(self, objects: Sequence[Object]) -> list[Object]:
        """Without the rotated values and the nulls that helm was given. Later tasks must find the chart's own."""

        def own(obj: Object) -> Object:
            key = key_of(obj, self._settings.namespace)
            values, rendered = self._rotated.get(key, ({}, {}))
            if values and values.items() <= data_of(obj).items():
                rest = {name: value for name, value in obj.items() if name not in _VALUES}
                return {**rest, **{name: rendered[name] for name in _VALUES if name in rendered}}
            return self._with_obstacles(key, obj, ABSENT)

        return list(map(own, objects))

    def _with_obstacles(self, key: ObjectKey, obj: Object, value: object) -> Object:
        paths = self.obstacles.get(key) or self.obstacles.get(key._replace(namespace=None)) or ()
        return with_fields(obj, owners_of(self._inventory.live(key) or {}), paths, value) if paths else obj

    def in_upgrade(self, objects: Sequence[Object], known: Sequence[ManifestObject]) -> list[Object]:
        """With the values that they have now. Helm 3 would remove a field that only left the manifest."""
        keys = [key_of(obj, self._settings.namespace) for obj in objects]
        requests = {member.key: member.request for member in known}
        stored = self._history.base.rendering.objects if self._history.base else ()
        counted = {key_of(obj, self._settings.namespace) for obj in stored if dig(obj, "spec", "replicas") is not None}

        def kept(key: ObjectKey, obj: Object) -> Object:
            request, live = requests.get(key) or requests.get(key._replace(namespace=None)), self._inventory.live(key)
            if request is None or live is None or hook_events(obj):
                return obj
            owners, given = as_stored(live, owners_of(live)), folded(obj)
            helm = [owner for owner in owners if owner.manager == HELM_MANAGER]
            body = with_injected(given, live, owners, helm, _injectors(owners))
            for path in self._paths(request, given, live, keys):
                body = with_ignored(body, live, owners, owners, path)
            # Replicas that leave the manifest would fall back to one.
            if key in counted and dig(given, "spec", "replicas") is None and self._is_autoscaled(request, live, keys):
                body = {**body, "spec": {**(body.get("spec") or {}), "replicas": dig(live, "spec", "replicas")}}
            obj = obj if equal(body, given) else body
            if values := {name: live["data"][name] for name in self.rotated_before_upgrade(request, live, obj)}:
                self._rotated[key] = values, obj
                obj = {**body, "data": {**body["data"], **values}}
            return self._with_obstacles(key, obj, None)

        return list(map(kept, keys, objects))

    def _paths(
        self, request: Request, body: Object, live: Object, staying: Sequence[ObjectKey] | None
    ) -> list[FieldPath]:
        paths = [field.path for field in self._settings.ignored if field.concerns(request)]
        if dig(body, "spec", "replicas") not in (None, dig(live, "spec", "replicas")):
            paths += [_REPLICAS] if self._is_autoscaled(request, live, staying) else []
        if is_secret(body):  # An empty key holds the place of what an operator fills in.
            owners = owners_of(live)
            empty = [key for key, value in (body.get("data") or {}).items() if not value]
            filled = [key for key in empty if _controllers(owners_at(owners, "f:data", f"f:{key}"))]
            paths += [FieldPath(key, (Key("data"), Key(key))) for key in filled]
        return paths

    def _is_autoscaled(self, request: Request, live: Object, staying: Sequence[ObjectKey] | None) -> bool:
        """The field's owner alone cannot tell: it stays when the autoscaler goes, and dashboards scale too."""
        managers = _controllers(owners_at(owners_of(live), "f:spec", "f:replicas"))
        if any(map(_SCALES_ALONE.search, managers)):
            return True
        autoscalers = self._autoscalers_in(request.namespace) if request.namespace else []
        if autoscalers is None:
            return not CONTROL_PLANE.isdisjoint(managers)
        return any(
            (dig(one, "spec", "scaleTargetRef", "kind"), dig(one, "spec", "scaleTargetRef", "name"))
            == (request.resource.kind, request.name)
            and (staying is None or not self._inventory.is_ours(one) or key_of(one, "") in staying)
            for one in autoscalers
        )

    def _list_autoscalers(self, namespace: str) -> list[Object] | None:
        try:
            return Endpoint(self._client, _AUTOSCALERS, namespace).list()[1]
        except Forbidden:
            return None


def data_of(secret: Object) -> Object:
    with suppress(InputError):  # A revision may have failed for just that.
        return {key: value for key, value in (folded(secret).get("data") or {}).items() if value is not None}
    return {}


def writers_of(secret: Object, key: str) -> set[str]:
    """Other than Helm."""
    owners = owners_at(as_stored(secret, owners_of(secret)), "f:data", f"f:{key}")
    return {owner.manager for owner in owners} - {HELM_MANAGER}


def warning_about(request: Request, rotated: Sequence[str]) -> str:
    return (
        f"{request.subject} keeps what someone else has put in {', '.join(rotated)}. "
        "Set allow_data_loss to put the chart's value back, or name the key in ignore_fields."
    )


def _controllers(owners: Owners) -> set[str]:
    return {owner.manager for owner in owners if not is_installer(owner.manager) and not is_ours(owner.manager)}


def _injectors(owners: Owners) -> set[str]:
    return _controllers(
        {
            owner: fields
            for owner, fields in owners.items()
            if any(path[-1] in _CERTIFICATES for path in members(fields) if path)
        }
    )
