# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects of a release, as its manifest and as the cluster have them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..._client.api.discovery import UnknownKind
from ..._client.net.client import Client
from ..._errors import InputError
from ..._objects.annotations import RELEASE_NAME, RELEASE_NAMESPACE
from ..._objects.fields import Object, dig, with_metadata
from ..._objects.managed_fields import owners_of
from ..._objects.resource import ObjectKey
from ..._verbs.change import LiveState
from ..._verbs.live import fetch_live
from ..manifests.objects import Document, ManifestObject, manifest_objects
from ..manifests.settings import RequestOptions
from .settings import ReleaseSettings
from .storage.records import HELM_MANAGER
from .storage.rendering import key_of

# Helm 3 lets the server drop the fields that it does not know.
_QUERY = {"fieldManager": HELM_MANAGER, "force": True, "fieldValidation": "Ignore"}


class Inventory:
    def __init__(self, client: Client, settings: ReleaseSettings) -> None:
        self._client, self._settings = client.quietly(), settings
        # The objects that could be read, as they were last seen.
        self.seen: dict[ObjectKey, LiveState] = {}
        # As they were before helm first ran.
        self.at_start: dict[ObjectKey, LiveState] = {}

    def members(self, objects: Sequence[Object], *, is_stored: bool = False) -> list[ManifestObject]:
        """Of a stored manifest, what cannot be an object is left out: it must not block the upgrade that mends it."""
        latest = {key_of(obj, self._settings.namespace): obj for obj in objects}
        documents = [Document(f"The chart's {key.kind} {key.name}", obj) for key, obj in latest.items()]
        try:
            # As in check mode, a kind without its CRD is then a member's problem, and no error.
            options = RequestOptions(self._settings.namespace, True, _QUERY, coming=self._settings.neighbours.crds)
            found = manifest_objects(self._client, documents, options)
        except InputError:
            if not is_stored:
                raise
            if len(latest) == 1:
                return []
            return [member for obj in latest.values() for member in self.members([obj], is_stored=True)]
        return [replace(one, request=replace(one.request, dry_run=self._settings.dry_run)) for one in found]

    def marked(self, member: ManifestObject) -> ManifestObject:
        body = marked(member.request.body, self._settings.name, self._settings.namespace)
        return replace(member, request=replace(member.request, body=body))

    def look(self, members: Iterable[ManifestObject]) -> None:
        """At those that have not been seen yet."""
        unseen = {member.key: member for member in members if member.key not in self.seen}
        self.seen.update({key: LiveState(None) for key, one in unseen.items() if isinstance(one.problem, UnknownKind)})
        self.seen.update(fetch_live(self._client, [one.request for one in unseen.values() if not one.problem]))

    def look_again(self, members: Sequence[ManifestObject]) -> None:
        """After helm has run. What was not looked for before has a name that was drawn, and so was not there."""
        self.at_start = {**{member.key: LiveState(None) for member in members}, **self.seen, **self.at_start}
        self.seen = {}
        self.look(members)

    def live(self, key: ObjectKey) -> Object | None:
        seen = self.seen.get(key) or self.seen.get(key._replace(namespace=None))
        return seen.live if seen else None

    def is_ours(self, live: Object) -> bool:
        return release_of(live) == f"{self._settings.namespace}/{self._settings.name}"

    def other_release(self, live: Object | None) -> str | None:
        return release_of(live) if live and not self.is_ours(live) else None

    def has_left(self, live: Object) -> bool:
        """Whether another release or tool has taken it over, so that it is not this release's to delete."""
        if release_of(live):
            return not self.is_ours(live)
        return not any(owner.manager == HELM_MANAGER for owner in owners_of(live))


def marked(obj: Object, release: str, namespace: str) -> Object:
    """With the marks that helm adds when it writes. The stored manifest lacks them."""
    labels = {**(dig(obj, "metadata", "labels") or {}), "app.kubernetes.io/managed-by": "Helm"}
    annotations = {**(dig(obj, "metadata", "annotations") or {}), RELEASE_NAME: release, RELEASE_NAMESPACE: namespace}
    return with_metadata(obj, labels=labels, annotations=annotations)


def release_of(live: Object) -> str | None:
    annotations = dig(live, "metadata", "annotations") or {}
    name = annotations.get(RELEASE_NAME)
    return f"{annotations.get(RELEASE_NAMESPACE)}/{name}" if name else None
