# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Edits of what earlier revisions have stored. helm goes by that, and by nothing else, to tell what to delete."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

from ...._client.api import discovery
from ...._errors import KubeError
from ...._formats.values import encode
from ...._objects.fields import Object, dig, with_metadata
from ...._objects.groups import api_group
from ...._objects.resource import ObjectKey
from ..context import ReleaseContext
from .records import Release
from .rendering import edited, key_of


def servable(context: ReleaseContext, objects: Sequence[Object]) -> list[Object | None]:
    """Each in a version that the server has, or None if it has no such kind any more."""
    return [obj if _is_served(context, obj) else _converted(context, obj) for obj in objects]


def make_servable(context: ReleaseContext, releases: Sequence[Release]) -> None:
    """helm neither upgrades nor removes a release whose stored manifest names something that the server lacks."""

    def mended(manifest: str) -> str:
        return edited(manifest, lambda objects: servable(context, objects))

    for release in {one.revision: context.history.get(one.revision) for one in releases}.values():
        if not all(_is_served(context, obj) for obj in (*release.rendering.objects, *release.rendering.hooks)):
            hooks = [{**hook, "manifest": mended(hook["manifest"])} for hook in release.record.get("hooks") or ()]
            hooks = [hook for hook in hooks if hook["manifest"]]
            context.history.rewrite(release, manifest=mended(release.manifest), hooks=hooks)


def strike(context: ReleaseContext, releases: Sequence[Release], keys: Collection[ObjectKey]) -> None:
    def unless_struck(obj: Object) -> Object | None:
        key = key_of(obj, context.settings.namespace)
        return None if key in keys or key._replace(namespace=None) in keys else obj

    for release in (context.history.get(one.revision) for one in releases if keys):
        if not all(map(unless_struck, release.rendering.objects)):
            manifest = edited(release.manifest, lambda objects: list(map(unless_struck, objects)))
            context.history.rewrite(release, manifest=manifest)


def append(context: ReleaseContext, release: Release, objects: Sequence[Object]) -> None:
    if objects:
        added = "".join(f"\n---\n{encode(obj).decode()}\n" for obj in objects)
        stored = context.history.get(release.revision)
        context.history.rewrite(stored, manifest=stored.manifest + added)


@contextmanager
def put_back(context: ReleaseContext, releases: Sequence[Release]) -> Iterator[None]:
    """For edits that only the helm inside the block is to see. A later rollback needs the manifests whole."""
    history = context.history
    manifests = {one.revision: history.get(one.revision).manifest for one in releases}
    try:
        yield
    finally:
        with suppress(KubeError):
            if manifests:
                history.refresh()
            for release in map(history.get, manifests.keys() & history.revisions):
                if release.manifest != manifests[release.revision]:
                    history.rewrite(release, manifest=manifests[release.revision])


def _is_served(context: ReleaseContext, obj: Object) -> bool:
    """In doubt it is: an API that does not answer may well come back."""
    with suppress(KubeError):
        return discovery.lookup(context.client, str(obj.get("apiVersion")), str(obj.get("kind"))) is not None
    return True


def _converted(context: ReleaseContext, obj: Object) -> Object | None:
    for member in context.inventory.members([obj], is_stored=True):
        if not member.problem:
            namespace = dig(obj, "metadata", "namespace")
            return with_metadata(member.request.body, namespace=namespace) if namespace else dict(member.request.body)
    group = key_of(obj, "").group
    versions = (one for one in discovery.versions_of(context.client, str(obj.get("kind"))) if api_group(one) == group)
    return next(({**obj, "apiVersion": version} for version in versions), None)
