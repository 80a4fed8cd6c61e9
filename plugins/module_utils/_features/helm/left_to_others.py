# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The fields that neither a mend nor an upgrade resets: an autoscaler's, an injector's, and those ignored."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._client.net.refusals import Forbidden
from ..._objects.compare import equal
from ..._objects.field_path import FieldPath, Key, field_path
from ..._objects.fields import Object, dig
from ..._objects.ignored_fields import with_ignored, with_injected, without_injected
from ..._objects.managed_fields import Owners, as_stored, members, owners_at, owners_of
from ..._objects.managers import is_installer, is_ours
from ..._objects.merge import departures, without
from ..._objects.resource import ObjectKey, Resource
from ..._objects.secret_data import folded, is_secret
from ..._verbs.request import Request
from ..manifests.members import Member
from .inventory import Inventory
from .records import HELM_MANAGER, History
from .rendering import events_of, key_of
from .settings import ReleaseSettings

_AUTOSCALERS = Resource("autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", namespaced=True)
_REPLICAS = field_path("spec.replicas")
# KEDA scales to and from zero by itself.
_SCALES_ALONE = re.compile("keda|autoscal", re.IGNORECASE)
_CERTIFICATES = ("f:caBundle", "f:ca.crt", "f:tls.crt", "f:tls.key")


class LeftToOthers:
    def __init__(self, client: Client, inventory: Inventory, history: History, settings: ReleaseSettings) -> None:
        self._client, self._inventory, self._history, self._settings = client, inventory, history, settings
        self._autoscalers_in = cache(self._list_autoscalers)

    def in_mend(self, request: Request, live: Object) -> Object:
        """The manifest without them, but for those that the release still owns."""
        owners = owners_of(live)
        helm = [owner for owner in owners if owner.manager == HELM_MANAGER]
        body = without_injected(request.body, live, owners, helm)
        for path in self._paths(request, request.body, live, None):
            body = with_ignored(body, live, owners, helm, path)
        if injectors := _injectors(owners):  # They may also switch on the webhook that they have given a certificate.
            theirs = [one.path for one in departures(live, body, owners) if injectors & set(one.managers)]
            body = without(body, live, owners, theirs)
        return body

    def in_upgrade(self, objects: Sequence[Object], known: Sequence[Member]) -> list[Object]:
        """With the values that they have now. Helm 3 would remove a field that only left the manifest."""
        keys = [key_of(obj, self._settings.namespace) for obj in objects]
        requests = {member.key: member.request for member in known}
        stored = self._history.base.rendering.objects if self._history.base else ()
        counted = {key_of(obj, self._settings.namespace) for obj in stored if dig(obj, "spec", "replicas") is not None}

        def kept(key: ObjectKey, obj: Object) -> Object:
            request, live = requests.get(key) or requests.get(key._replace(namespace=None)), self._inventory.live(key)
            if request is None or live is None or events_of(obj):
                return obj
            owners, given = as_stored(live, owners_of(live)), folded(obj)
            helm = [owner for owner in owners if owner.manager == HELM_MANAGER]
            body = with_injected(given, live, owners, helm, _injectors(owners))
            for path in self._paths(request, given, live, keys):
                body = with_ignored(body, live, owners, owners, path)
            # Replicas that leave the manifest would fall back to one.
            if key in counted and dig(given, "spec", "replicas") is None and self._is_autoscaled(request, live, keys):
                body = {**body, "spec": {**(body.get("spec") or {}), "replicas": dig(live, "spec", "replicas")}}
            return obj if equal(body, given) else body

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
            return "kube-controller-manager" in managers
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
