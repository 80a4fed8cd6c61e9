# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Brings the CRDs of a chart's crds/ folders up to date, which Helm never does."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from threading import Lock

from ...._client.api.endpoint import METADATA_ONLY, Endpoint
from ...._client.net.api_errors import Forbidden
from ...._errors import KubeError
from ...._formats.documents import load_objects
from ...._objects.compare import certainly_differs
from ...._objects.fields import Object, dig
from ...._objects.kinds import SECRETS
from ...._objects.resource import CRD
from ...._system.parallel import parallel_map
from ...._verbs.apply import ApplyOptions, apply_object, manifest_of
from ...._verbs.change import Change, LiveState, unchanged
from ...._waiting.definitions import await_discovery
from ...manifests.objects import ManifestObject
from ..context import ReleaseContext
from ..storage.records import History, Release
from .age import Sibling, describe_alike, is_newer
from .losses import harm_to_objects


def apply_crds(context: ReleaseContext, crds: Sequence[Object], chart_version: str, chart_name: str) -> list[Object]:
    """Those that now describe their objects otherwise."""
    client, members = context.client, context.inventory.members(crds)
    with context.manager(members) as manager:
        changes = manager.stage(members, _Replacer(context, chart_name, chart_version).apply)
        written = [change for change in changes if change.changed]
        manager.await_needed(written)
        await_discovery(client, [manager.changes.live(one.request.key) for one in manager.changes.definitions])
    if written:
        client.documents.clear()
    return [one.after for one in written if one.after and dig(one.before, "spec") != dig(one.after, "spec")]


def kinds_defined(objects: Iterable[Object]) -> set[tuple[str, str]]:
    """The group and the kind of each CRD among them."""
    specs = (obj.get("spec") for obj in objects if obj.get("kind") == CRD)
    return {(str(dig(spec, "group")), str(dig(spec, "names", "kind"))) for spec in specs}


class _Stays(Exception):
    def __init__(self, live: Object) -> None:
        super().__init__()
        self.live = live


class _Replacer:
    """Releases share CRDs, and the server prunes what a CRD no longer describes. So an older one must not come back."""

    def __init__(self, context: ReleaseContext, chart_name: str, chart_version: str) -> None:
        self._context, self._client, self._version, self._lock = context, context.client, chart_version, Lock()
        self._own = context.history.base
        self._name = chart_name

    def apply(self, member: ManifestObject, seen: LiveState | None) -> Change:
        request, judged = member.request, set()

        def guard(live: Object) -> None:
            """It is asked again whenever someone else has written meanwhile."""
            if live["kind"] == CRD and live["metadata"]["resourceVersion"] not in judged:
                judged.add(live["metadata"]["resourceVersion"])
                if not self._may_replace(request.subject, manifest_of(request), live):
                    raise _Stays(live)

        options = ApplyOptions(guard=guard)
        try:
            if seen and seen.live:  # An apply would also write only to own the fields.
                predicted = apply_object(self._client, replace(request, dry_run=True), seen, options)
                if request.dry_run or not predicted.changed:
                    return predicted if predicted.changed else unchanged(request, seen.live)
            return apply_object(self._client, request, seen, options)
        except _Stays as stays:
            return unchanged(request, stays.live)
        except Forbidden as error:
            raise error.advise("grant that right, or set skip_crds") from None

    def _may_replace(self, subject: str, wanted: Object, live: Object) -> bool:
        try:
            is_alike = describe_alike(wanted, live)
        except (AttributeError, TypeError):
            return True  # It is malformed, and the server will say where.
        if is_alike and not certainly_differs(wanted, live):
            return False
        why: str | None
        if other := self._context.inventory.other_release(live):
            why = f"it belongs to the release {other}"
        elif is_newer(wanted, live, self._version, lambda: self._siblings(live["metadata"]["name"])):
            why = harm_to_objects(self._client, wanted, live)
        elif is_alike:
            return False
        else:
            why = "the chart's differs, and may be an older one"
        if why:
            self._client.warn(f"{subject} stays as it is, because {why}. To replace it, use k8s_apply.")
        return not why

    def _siblings(self, crd: str) -> list[Sibling]:
        """One that has only other CRDs did not bring this one, and may be another chart of that name."""
        with self._lock:
            releases = self._releases
        return [Sibling(version, copies.get(crd)) for version, copies in releases if crd in copies or not copies]

    @cached_property
    def _releases(self) -> list[tuple[str, dict[str, Object]]]:
        """The version and the CRDs of each release of this chart that the caller may read."""
        client, history, secrets = self._client.quietly().optionally(), self._context.history, []
        with suppress(Forbidden):
            query = {"labelSelector": "owner=helm,name,status=deployed"}
            secrets = Endpoint(client, SECRETS).list(query, accept=METADATA_ONLY)[1]

        def read(place: tuple[str, str]) -> Release | None:
            with suppress(KubeError):
                release = History(client, *place).base
                return release if release and release.chart.get("name") == self._name else None
            return None

        places = {(one["metadata"]["namespace"], one["metadata"]["labels"]["name"]) for one in secrets}
        releases = [self._own, *parallel_map(read, sorted(places - {(history.namespace, history.name)}))]
        return [(str(one.chart.get("version")), _crds_of(one)) for one in releases if one]


def _crds_of(release: Release) -> dict[str, Object]:
    found = [obj for obj in release.rendering.objects if obj.get("kind") == CRD]
    for file in dig(release.record, "chart", "files") or ():
        if file["name"].startswith("crds/") and file["name"].endswith((".yaml", ".yml", ".json")):
            with suppress(KubeError, ValueError):
                found += load_objects(base64.b64decode(file.get("data") or "").decode(), file["name"])
    return {dig(obj, "metadata", "name"): obj for obj in found}
