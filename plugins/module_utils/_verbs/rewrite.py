# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The way through where the server refuses an apply: work out the object here, and send it as an ordinary patch.

A server-side apply keeps every field that it does not own, though a default or the old member of a union may not go
with the new values. It also refuses lists with a repeated key, and objects that an earlier version cannot express.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._client.net.api_errors import ApiError
from .._client.net.client import Client, Reply
from .._formats.wording import first_few
from .._objects.carry_over import carried_over
from .._objects.compare import equal
from .._objects.fields import Object, version_of, with_metadata
from .._objects.managed_fields import as_entries, entries, in_version, owners_of, show_field
from .._objects.managers import PATCH_MANAGER, UNDO_MANAGER
from .._objects.merge import FieldDiff, field_diffs, merge_patch, without
from .._objects.ownership import Ownership
from .._objects.pairing import ABSENT
from .field_conflicts import conflict, earlier_selves
from .request import Request
from .write_loop import MERGE_PATCH

_FIELDS_SHOWN = 5
_NOT_CONTENT = ("f:metadata", "f:status")


@dataclass(frozen=True)
class Rewrite:
    client: Client
    request: Request
    ownership: Ownership
    # Whether to move all managers to the manifest's API version.
    moves_version: bool = False
    # What a dry run of the apply gave, if the server accepted that.
    dry_run_result: Object | None = None

    def preview(self) -> Object:
        """The merged object as the server would store it. Nothing is taken out of its way."""
        return dict(self.patch(self.ownership.merged(self.dry_run_result), dry_run=True, pinned=False).value)

    def send(self, dry_run: bool) -> Reply:
        target = self.ownership.merged(self.dry_run_result)
        try:
            preview = self.patch(target, dry_run=True)
        except ApiError as error:
            if error.status_code != 422:
                raise
            target = self._cleared(target, error)
            preview = self.patch(target, dry_run=True)
        self._check_conflicts(preview.value)
        return preview if dry_run else self.patch(target, dry_run=False)

    def _cleared(self, target: Object, refusal: ApiError) -> Object:
        """The target without the fields that make it invalid, if those are ours to remove."""
        live, wanted, owners = self.ownership.live, self.ownership.wanted, self.ownership.owners
        edited = {one.path[:-1] for one in field_diffs(live, wanted, owners) if one.asked is not ABSENT}
        # A field that has an owner is suspect only beside one that the manifest changes.
        suspects = [
            one
            for one in self._field_diffs(target)
            if one.asked is ABSENT and one.path[0] not in _NOT_CONTENT and (not one.owners or one.path[:-1] in edited)
        ]
        free = [one for one in suspects if {*one.managers} <= {PATCH_MANAGER, UNDO_MANAGER}]
        if in_the_way := self._in_the_way(target, free):
            # In an object that the server has tracked, a field without an owner is a default.
            if removed := [one for one in in_the_way if one.owners or not entries(live)]:
                subject = self.request.subject
                self.client.warn(f"{subject} loses {_named(removed)}, which cannot stand beside the manifest's fields.")
            return self._less(target, in_the_way)
        in_the_way = self._in_the_way(target, suspects if suspects != free else [])
        if not in_the_way:
            raise refusal
        # Whoever creates an object owns its defaults too. They show by coming back when they are taken out.
        owned = [one for one in in_the_way if one.owners]
        theirs = self._gone_from(self._accepted(self._less(live, owned)) or {}, owned)
        if theirs:
            managers = sorted({manager for one in theirs for manager in one.managers})
            raise refusal.advise(f"{_named(theirs)} is in the way, so set take_over to [{', '.join(managers)}]")
        return self._less(target, in_the_way)

    def _in_the_way(self, target: Object, suspects: list[FieldDiff]) -> list[FieldDiff]:
        """As few of the suspects as must go for the server to accept the target. None if that is not enough."""
        preview = self._accepted(self._less(target, suspects)) if suspects else None
        if preview is None:
            return []
        gone = self._gone_from(preview, suspects)
        for suspect in list(gone):
            others = [one for one in gone if one is not suspect]
            if others and self._accepted(self._less(target, others)):
                gone = others
        return gone

    def _gone_from(self, obj: Object, fields: list[FieldDiff]) -> list[FieldDiff]:
        found = {one.path: one.live for one in self._field_diffs(obj)}
        return [one for one in fields if one.path not in found or not equal(found[one.path], one.live)]

    def _less(self, target: Object, fields: Sequence[FieldDiff]) -> Object:
        rest = without(target, self.ownership.wanted, self.ownership.owners, [one.path for one in fields])
        return carried_over(rest, target)

    def _accepted(self, target: Object) -> Object | None:
        try:
            return dict(self.patch(target, dry_run=True).value)
        except ApiError as error:
            if error.status_code != 422:
                raise
        return None

    def _field_diffs(self, obj: Object) -> list[FieldDiff]:
        return list(field_diffs(obj, self.ownership.wanted, self.ownership.owners))

    def _check_conflicts(self, preview: Object) -> None:
        """A patch would overwrite another manager's value without a word."""
        ownership = self.ownership
        if self.request.query.get("force"):
            return
        ours = earlier_selves(ownership.live, ownership.manager)
        asked = {one.path for one in self._field_diffs(ownership.live) if one.asked is not ABSENT}
        causes = [
            {"field": show_field(one.path), "reason": "FieldManagerConflict", "message": f'conflict with "{manager}"'}
            for one in field_diffs(ownership.live, preview, ownership.owners)
            for manager in one.managers
            if one.path in asked and manager not in ours and not ownership.overrules(manager)
        ]
        if causes:
            raise conflict(self.request.subject, causes, "force_conflicts")

    def patch(self, target: Object, *, dry_run: bool, pinned: bool = True) -> Reply:
        """A merge patch from the live object to `target`."""
        request, live = self.request, self.ownership.live
        moved = as_entries(in_version(owners_of(live), live["apiVersion"]), live) if self.moves_version else None
        version = version_of(live) if pinned else None
        patch = with_metadata(merge_patch(live, target), resourceVersion=version, managedFields=moved)
        query = {**request.write_query(), "force": None}
        endpoint = request.endpoint(self.client)
        return endpoint.send("PATCH", request.name, patch, query, dry_run=dry_run, content_type=MERGE_PATCH)


def _named(fields: Sequence[FieldDiff]) -> str:
    names = [show_field(one.path) + "".join(f' (of "{manager}")' for manager in one.managers) for one in fields]
    return first_few(names, _FIELDS_SHOWN, ", ")
