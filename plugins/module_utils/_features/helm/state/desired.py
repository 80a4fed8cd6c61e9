# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The revision that a task's chart and values would make on this cluster."""

from __future__ import annotations

import hashlib
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...._client.api import discovery
from ...._client.net.client import Client
from ...._deadline import current
from ...._errors import InputError
from ...._formats.values import encode
from ...._objects.compare import equal
from ...._objects.fields import Object, dig
from ...._objects.groups import is_built_in_group
from ...._waiting.definitions import served_by
from ...manifests.objects import ManifestObject
from ..cli.program import HelmError
from ..cli.renderer import Renderer
from ..context import ReleaseContext
from ..crds.apply import kinds_defined
from ..storage.records import Release
from ..storage.rendering import Rendering, rendering_of
from .comparison import as_other_helm, differences, is_by_other_helm, trimmed
from .own_lookups import without_own_objects, written_since
from .stable_parts import decoded
from .stored_chart import differs_from_stored, subchart_that_hashes

# On the Secret of a revision that we made. Helm copies no annotation to a later one. See docs/support.md.
CHART_DIGEST = "kubeapi.ops/chart-digest"
CLUSTER_DIGEST = "kubeapi.ops/cluster-digest"

_LOOKUP = re.compile(rb"\{\{(?:(?!\}\}).)*?\blookup\b", re.DOTALL)
# They are 26 hours apart, so one of them has another date than any other zone.
_FAR_ZONES = (("Etc/GMT-14", 14), ("Etc/GMT+12", -12))
# Two random values may agree by chance, so a difference has to show beside this many other renders.
_OTHER_RENDERS = 3
_HASH = re.compile(r"[0-9a-f]{32}|\$2[aby]\$")


class DesiredRelease:
    def __init__(self, context: ReleaseContext, renderer: Renderer) -> None:
        self._history, self._client, self._dry_run = context.history, context.client, context.settings.dry_run
        self._context = context
        self.renderer, self.capabilities = renderer, Capabilities(context.client, context.settings.neighbours.crds)
        # The CRDs that the task has written, or in check mode would have.
        self.new_crds: list[Object] = []
        # Someone else's object that the chart has looked up, and that is newer than the release.
        self._newer_object: str | None = None

    @property
    def doing(self) -> str:
        return f"{'upgrade' if self._history.current else 'install'} {self._history.subject}"

    def has_another_chart_than(self, release: Release) -> bool:
        """Of a release that others made, only the top chart is stored. A render has to show the rest."""
        chart = self.renderer.chart
        if CHART_DIGEST in release.annotations:
            return release.annotations[CHART_DIGEST] != chart.digest
        return differs_from_stored(chart, release)

    def difference_from(self, release: Release, members: Sequence[ManifestObject]) -> str | None:
        """Why an upgrade is due, for a deployed release of which `has_another_chart_than` knows nothing."""
        if (self.is_input_of(release) and self._sees_the_same_as(release)) or self._plainly_renders(release):
            return None
        try:
            preview = self.preview
        except HelmError as error:  # A chart may refuse every upgrade, or miss a Secret that the mend will bring back.
            with suppress(HelmError):
                as_install = self._release_of(self.renderer.on_cluster(self.doing, self._client))
                if not self._difference(release, as_install, members):
                    return None
            if not self.is_input_of(release) or self.renderer.post_render:
                raise
            self._client.warn(f"The chart and the values are the same, so the release is taken as current. {error}")
            return None
        return self._difference(release, preview, members)

    def _difference(self, release: Release, preview: Release, members: Sequence[ManifestObject]) -> str | None:
        if not equal(preview.values, release.values):
            return "the values differ"
        self._context.inventory.look(members)

        def kept(rendering: Rendering) -> Rendering:
            rendering = replace(rendering, objects=self._context.ignore_rules.in_upgrade(rendering.objects, members))
            return trimmed(rendering) if is_by_other_helm(release, self.renderer) else rendering

        stored, fresh, namespace = kept(release.rendering), kept(preview.rendering), self._history.namespace
        unequal = differences(stored, fresh, fresh, namespace)
        if not unequal:
            return None
        counting = None
        for other in self._other_renders(release, preview):
            found = differences(stored, fresh, kept(other), namespace)
            counting = [path for path in counting or found if path in found]
            if not counting:
                break
        if counting:
            return f"{counting[0][0]} renders otherwise"
        self._warn_of_hashes(release, [path[0] for path, value in unequal.items() if _is_hash(value)])
        return None

    def is_input_of(self, release: Release) -> bool:
        has_its_chart = release.annotations.get(CHART_DIGEST) == self.renderer.chart.digest
        return has_its_chart and equal(self.renderer.values.merged, release.values)

    def _sees_the_same_as(self, release: Release) -> bool:
        return not self._may_see_anything and release.annotations.get(CLUSTER_DIGEST) == self._cluster_digest(release)

    def _plainly_renders(self, release: Release) -> bool:
        """Whether a render without the cluster, which takes a tenth of a dry run's time, gives just what is stored."""
        if self._may_see_anything or not equal(self.renderer.values.merged, release.values):
            return False
        served, stored = self.capabilities.api_versions(self._text), release.rendering
        if any(obj.get("apiVersion") not in served for obj in stored.objects):
            return False  # Without a cluster, Helm tells a chart of every version that Kubernetes has had.
        try:
            fresh = rendering_of(self.renderer.offline(self.capabilities.kube_version, served, _flags_of(release)))
        except HelmError:
            return False
        return not differences(stored, fresh, fresh, self._history.namespace)

    def digests(self, *, is_post_rendered: bool) -> dict[str, str]:
        chart = {CHART_DIGEST: self.renderer.chart.digest}
        return chart if is_post_rendered else {**chart, CLUSTER_DIGEST: self._cluster_digest(self.preview)}

    @cached_property
    def preview(self) -> Release:
        """Helm has no dry run for a stuck release, nor if the stored or the new manifest has an unknown kind."""
        latest, flags = self._history.latest, ["--is-upgrade"] if self._history.current else []
        if self.capabilities.will_change_for(self._text):  # Only without a cluster can helm be told of them.
            return self._offline(flags)
        if not (self._dry_run and latest and latest.is_in_progress):
            try:
                return self.renderer.preview(self.doing, self._client)
            except HelmError as error:
                if not error.lacks_a_kind:
                    raise
        try:  # This does not read the stored manifest.
            return self._release_of(self.renderer.on_cluster(self.doing, self._client, flags))
        except HelmError as error:
            if not (self._dry_run and error.lacks_a_kind):  # In check mode its CRD may be still to come.
                raise
        return self._offline(flags)

    def _offline(self, flags: Sequence[str]) -> Release:
        served = [*self.capabilities.api_versions(self._text), *self._coming_api_versions()]
        return self._release_of(self.renderer.offline(self.capabilities.kube_version, served, flags))

    @cached_property
    def crds(self) -> list[Object]:
        """Those in crds/."""
        return self.renderer.crds(self.capabilities.kube_version) if self.renderer.chart.crd_files else []

    def another_render(self) -> Rendering:
        """Where it differs from the preview, the chart draws a value or tells the time."""
        is_timeless = not re.search(rb"\bnow\b", self._text)
        other = DesiredRelease(self._context, self.renderer if is_timeless else self._at_another_time(self.preview))
        other.new_crds = self.new_crds
        return other.preview.rendering

    def _at_another_time(self, preview: Release) -> Renderer:
        current().sleep(1 - time.time() % 1)
        previewed = preview.info.get("last_deployed", "")  # In the time zone that the chart saw.
        dates = {zone: time.strftime("%Y-%m-%d", time.gmtime(time.time() + 3600 * hours)) for zone, hours in _FAR_ZONES}
        return replace(self.renderer, zone=min(zone for zone, date in dates.items() if not previewed.startswith(date)))

    def _other_renders(self, release: Release, preview: Release) -> Iterator[Rendering]:
        """In another second than the preview, on another date, as another revision, and without its own objects."""
        renderers = [self._at_another_time(preview)] * _OTHER_RENDERS
        if is_by_other_helm(release, self.renderer):
            with suppress(InputError):  # Helm reads some YAML that we refuse.
                renderers[0] = as_other_helm(renderers[0])
        for renderer in renderers:
            yield self._blind_render(renderer, release) or renderer.preview(self.doing, self._client).rendering

    def _blind_render(self, renderer: Renderer, release: Release) -> Rendering | None:
        """A chart may refuse an upgrade that does not find its password, or refuse an install."""
        for flags in dict.fromkeys((tuple(_flags_of(release)), ())):
            blind = without_own_objects(renderer, release, watching=not self._newer_object)
            try:
                return rendering_of(blind.on_cluster(self.doing, self._client, flags))
            except HelmError as error:
                if not self._newer_object and (name := written_since(error)):
                    self._newer_object = name
                    return self._blind_render(renderer, release)
        return None

    def _warn_of_hashes(self, release: Release, holders: Sequence[object]) -> None:
        """A hash of something random has no stable part, so it hides whatever else has gone into it."""
        if not holders:
            return
        if self._newer_object:
            doubt = f"a change to {self._newer_object}, which the chart looks up"
        elif CHART_DIGEST not in release.annotations and (name := subchart_that_hashes(self.renderer.chart)):
            doubt = f"an edit to the subchart {name}, which Helm has not stored"
        else:
            return
        self._client.warn(
            f"Cannot tell whether a hash in {holders[0]} hides {doubt}, so {self._history.subject} is taken as "
            "current. Change or add any value to upgrade it, which also ends this warning."
        )

    @cached_property
    def _text(self) -> bytes:
        return self.renderer.text

    @cached_property
    def _may_see_anything(self) -> bool:
        """Through a `lookup` or a post-renderer, so that only a dry run can tell what it renders."""
        return bool(self.renderer.post_render or (b"lookup" in self._text and _LOOKUP.search(self._text)))

    def _cluster_digest(self, release: Release) -> str:
        own_groups = {group for group, kind in kinds_defined(release.rendering.objects)}
        return self.capabilities.digest(self._text, own_groups)

    def _coming_api_versions(self) -> list[str]:
        names = []
        for spec in (crd["spec"] for crd in self.new_crds):
            for api_version in (f"{spec['group']}/{version['name']}" for version in spec["versions"]):
                names += [api_version, f"{api_version}/{dig(spec, 'names', 'kind')}"]
        return names

    def _release_of(self, objects: list[Object]) -> Release:
        history, rendering = self._history, rendering_of(objects)
        record = {
            "name": history.name,
            "namespace": history.namespace,
            "version": history.next_revision,
            "chart": {"metadata": self.renderer.chart.metadata},
            "config": self.renderer.values.merged,
            "manifest": encode({"kind": "List", "items": rendering.objects}).decode(),
            "hooks": [{"manifest": encode(hook).decode()} for hook in rendering.hooks],
        }
        return Release(record)


def _is_hash(value: object) -> bool:
    return isinstance(value, str) and any(_HASH.search(text) for text in (value, decoded(value) or ""))


def _flags_of(release: Release) -> list[str]:
    """For a render in the way in which it was made."""
    return ["--is-upgrade"] if release.info.get("description") == "Upgrade complete" else []


class Capabilities:
    """What a chart can learn of the cluster through `.Capabilities`."""

    def __init__(self, client: Client, coming: Sequence[Object] = ()) -> None:
        """`coming` are the CRDs that check mode knows other entries of a stack to write."""
        self._client = client
        self._coming = [resource for crd in coming for resource in served_by(crd["spec"])]

    def will_change_for(self, text: bytes) -> bool:
        return b"APIVersions" in text and any(one.group.encode() in text for one in self._coming)

    @cached_property
    def kube_version(self) -> str:
        return str(self._client.get("/version", doing="read the server's version").value["gitVersion"])

    def api_versions(self, text: bytes) -> list[str]:
        """As `apps/v1` and as `apps/v1/Deployment`. A chart cannot ask for a group that its text never names."""
        resources = [*(offer.resource for offer in discovery.served(self._client)[0]), *self._coming]
        named = {group for group in {one.group for one in resources} if group.encode() in text}
        served = [one for one in resources if one.group in named]
        return sorted({name for one in served for name in (one.api_version, f"{one.api_version}/{one.kind}")})

    def digest(self, text: bytes, own_groups: Collection[str]) -> str:
        """Of only what a chart with this text can ask, so that other changes to the cluster cost it no render."""
        facts = [self.kube_version] if b"KubeVersion" in text else []
        if b"APIVersions" in text:
            others = {group for group in own_groups if not is_built_in_group(group)}
            facts += [name for name in self.api_versions(text) if name.partition("/")[0] not in others]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()
