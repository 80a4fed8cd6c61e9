# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that leave a release with its next revision, and which of them stay in the cluster all the same."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Callable

from ...._objects.annotations import hook_events, is_kept
from ...._objects.fields import Object, is_terminating
from ...._objects.resource import CRD, ObjectKey
from ...._verbs.apply import manifest_of
from ...._verbs.change import LiveState
from ...._verbs.delete import delete
from ...manifests.data_loss import data_losses
from ...manifests.holders import held_object
from ...manifests.objects import ManifestObject
from ...manifests.order import comes_first, stages
from ..context import ReleaseContext
from ..result import HelmOperation
from ..storage.records import Release
from ..storage.stored_manifests import append, put_back, servable, strike


class StaleObjects:
    def __init__(
        self,
        context: ReleaseContext,
        operation: HelmOperation,
        staying: Sequence[ManifestObject],
        crds: Callable[[], list[Object]],
        found: Collection[ObjectKey] | None,
    ) -> None:
        """`crds` gives those in the chart's crds/ folders. An undo has `found`: what was there before the task."""
        self._context, self._inventory = context, context.inventory
        # The revisions whose objects may be in the cluster.
        self.earlier = context.history.since_last_good()
        manifests = [self._objects_of(release) for release in self.earlier]
        self.stored = {member.key: member for members in manifests for member in members}
        keys = {member.key for member in staying}
        stale = {key: member for key, member in self.stored.items() if key not in keys}
        shipped = self._inventory.members(crds()) if any(key.kind == CRD for key in stale) else []
        # Helm would delete a CRD that has moved from templates/ to crds/, and so every object of its kind.
        self._moved = stale.keys() & {member.key for member in shipped}
        self.members = [member for key, member in stale.items() if key not in self._moved]
        self._inventory.look([*staying, *self.members])
        is_removal = operation is HelmOperation.UNINSTALL and found is None
        in_latest = {member.key for members in manifests[-1:] for member in members}
        # A rollback refuses an object that is there, such as one that was spared, unless the latest manifest has it.
        self._returning = [
            manifest_of(member.request)
            for member in staying
            if operation is HelmOperation.ROLLBACK and member.key not in in_latest and self._inventory.live(member.key)
        ]
        self._taken_over: list[ObjectKey] = []
        # Each with what to say about it, if anything.
        self._spared: dict[ObjectKey, str | None] = {}
        self._judge(operation, found or (), in_latest if is_removal else ())
        if not is_removal:
            self._spare_holders(staying, operation)

    def is_spared(self, member: ManifestObject) -> bool:
        return member.key in self._spared

    def warn(self) -> None:
        for key, because in self._spared.items():
            if because:
                self._context.client.warn(f"{self.stored[key].request.subject} is not deleted, because {because}.")

    @contextmanager
    def spared(self) -> Iterator[None]:
        """From the helm that runs inside the block, which deletes what the stored manifest names."""
        strike(self._context, self.earlier, {*self._taken_over, *self._moved})
        with put_back(self._context, self.earlier if self._spared or self._returning else ()):
            strike(self._context, self.earlier, self._spared.keys())
            for latest in self.earlier[-1:]:
                append(self._context, latest, self._returning)
            yield

    def delete_forgotten(self, members: Sequence[ManifestObject]) -> None:
        """Helm compares two revisions, and so forgets what only a failed one between them has made."""
        for member in (one for stage in reversed(stages(members)) for one in stage):
            live = self._inventory.live(member.key)
            if live and hook_events(live):  # Helm has deleted it, and a hook has taken its name.
                self._inventory.seen[member.key] = LiveState(None)
            elif live is None or is_terminating(live) or is_kept(live) or self.is_spared(member):
                continue
            elif comes_first(member):
                self._context.client.warn(
                    f"{member.request.subject} has left the release, and is kept for its contents."
                )
            else:
                delete(self._context.client, replace(member.request, body=None, query={}), live)
                self._inventory.seen[member.key] = LiveState(None)

    def _objects_of(self, release: Release) -> list[ManifestObject]:
        stored = release.rendering.objects
        objects = [obj for obj in servable(self._context, stored) if obj]
        members = list(map(self._inventory.marked, self._inventory.members(objects, is_stored=True)))
        if objects != stored:  # What was looked for in a version that has gone was not found.
            self._inventory.seen = {key: seen for key, seen in self._inventory.seen.items() if seen.live}
        return members

    def _judge(self, operation: HelmOperation, found: Collection[ObjectKey], given: Collection[ObjectKey]) -> None:
        """`given` holds those that the task was told to delete, which is no side effect."""
        others = []
        for member in self.members:
            live = self._inventory.live(member.key)
            if live is None:
                continue
            if holder := self._context.settings.neighbours.holder_of(member.key, live):
                self._spared[member.key] = f"it has moved to the entry {holder}"
            elif self._inventory.has_left(live):
                self._taken_over.append(member.key)
                self._spared[member.key] = "others have taken it over"
            # An uninstall goes by the manifest, and an upgrade by the live object.
            elif is_kept(member.request.body if operation is HelmOperation.UNINSTALL else live):
                self._spared[member.key] = None
            elif member.key in found:
                self._spared[member.key] = "it was there before this task"
            elif member.key not in given:
                others.append((member.request, live))
        if not self._context.settings.allow_data_loss:
            for key, loss in data_losses(self._context.client, others).items():
                self._spared[key] = f"{loss}: delete it yourself, or set allow_data_loss beforehand"

    def _spare_holders(self, staying: Sequence[ManifestObject], operation: HelmOperation) -> None:
        """A Namespace or a CRD would take along what stays, and whatever else it holds."""
        context, going = self._context, {member.key for member in self.members} - self._spared.keys()
        has_no_records = operation is HelmOperation.UNINSTALL and not context.settings.keep_history
        leaving = {*going, *context.settings.neighbours.gone, *(context.history.keys if has_no_records else ())}
        staying = [*staying, *(self.stored[key] for key in self._spared)]
        for request in (self.stored[key].request for key in going):
            live = self._inventory.live(request.key)
            if live and (held := held_object(context.client, request.resource, live, staying, leaving)):
                self._spared[request.key] = f"it holds {held}"
