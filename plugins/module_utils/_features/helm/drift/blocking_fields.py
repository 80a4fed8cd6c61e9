# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The fields that make an object invalid beside a chart's: the other member of a union, or a default."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any

from ...._client.net.api_errors import ApiError
from ...._client.net.client import Client, Reply
from ...._objects.fields import Object
from ...._objects.managed_fields import KeyPath, Owner, Owners, as_entries, members, tree, union
from ...._objects.merge import FieldDiff
from ...._objects.ownership import Ownership, OwnershipPolicy
from ...._objects.pairing import ABSENT, canonical, pairs, rebuilt
from ...._verbs.request import Request
from ...._verbs.rewrite import Rewrite
from ..storage.records import HELM_MANAGER


class ClearingPatch(Rewrite):
    """The chart wins over every manager, so whoever's field is in its way goes."""

    @classmethod
    def of(cls, client: Client, request: Request, body: Object, live: Object) -> ClearingPatch:
        return cls(client, request, Ownership(body, live, HELM_MANAGER, OwnershipPolicy()))

    @cached_property
    def suspects(self) -> list[FieldDiff]:
        """A field that has an owner is suspect only beside one that the chart changes."""
        asked = (one for one in self._field_diffs(self.ownership.live) if one.asked is not ABSENT)
        edited = {one.path[:-1] for one in asked if _is_content(one)}
        extra = (one for one in self._field_diffs(self.ownership.merged()) if one.asked is ABSENT and _is_content(one))
        return [one for one in extra if not one.owners or one.path[:-1] in edited] if edited else []

    @cached_property
    def obstacles(self) -> list[FieldDiff]:
        target = self.ownership.merged()
        return self._in_the_way(target, self.suspects) if self.suspects and not self._accepted(target) else []

    def handed_over(self) -> list[Object]:
        """managedFields by which Helm has applied the obstacles, so that its next apply removes them."""
        ownership, paths = self.ownership, {one.path for one in self.obstacles}

        def stays(path: KeyPath) -> bool:
            return paths.isdisjoint(tuple(map(canonical, path[:length])) for length in range(1, len(path) + 1))

        owners = {owner: tree(filter(stays, members(fields))) for owner, fields in ownership.owners.items()}
        helm = Owner(HELM_MANAGER, "Apply", ownership.wanted["apiVersion"])
        owners[helm] = union(owners.get(helm, {}), tree(paths))
        return as_entries({owner: fields for owner, fields in owners.items() if fields}, ownership.live)

    def patch(self, target: Object, *, dry_run: bool, pinned: bool = True) -> Reply:
        """A controller's write since the object was read must not cut the search short."""
        return super().patch(target, dry_run=dry_run, pinned=pinned and not dry_run)

    def _cleared(self, target: Object, refusal: ApiError) -> Object:
        if not self.obstacles:
            raise refusal
        return self._less(target, self.obstacles)


def with_fields(value: Any, owners: Owners, paths: Collection[KeyPath], new: Any) -> Any:
    """A manifest with this value at each path, or without those fields if it is ABSENT."""
    inside = pairs(value, value, owners) if paths else None
    if inside is None:
        return value
    parts = {
        pair.key: with_fields(pair.live, pair.owners, [path[1:] for path in paths if path[:1] == (pair.key,)], new)
        for pair in inside
    }
    return rebuilt(value, {**parts, **{path[0]: new for path in paths if len(path) == 1}}.items())


def _is_content(field: FieldDiff) -> bool:
    return field.path[0] not in ("f:metadata", "f:status")
