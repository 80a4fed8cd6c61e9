# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a live object has that a manifest lacks, and the object that applying the manifest should make of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from .compare import equal
from .fields import Object
from .managed_fields import Fields, KeyPath, Owner, Owners
from .pairing import ABSENT, Pair, is_atomic, pairs, rebuilt


class FieldDiff(NamedTuple):
    """A place where the two differ. One of the values may be absent."""

    path: KeyPath
    live: Any
    asked: Any
    owners: Owners

    @property
    def managers(self) -> list[str]:
        return sorted({owner.manager for owner in self.owners})

    @property
    def is_owned_item(self) -> bool:
        """Whether it is an item of a list that someone owns as such, and not just a field in it."""
        return not self.path[-1].startswith("f:") and any(map(_owns_it_all, self.owners.values()))


def field_diffs(live: Any, asked: Any, owners: Owners, path: KeyPath = ()) -> Iterator[FieldDiff]:
    """Each as high up as it can stand."""
    inside = None if asked is ABSENT else pairs(live, asked, owners)
    if inside is not None:
        for pair in inside:
            yield from field_diffs(pair.live, pair.asked, pair.owners, (*path, pair.key))
    elif live is ABSENT or asked is ABSENT or not equal(live, asked):
        yield FieldDiff(path, live, asked, owners)


def extras(live: Object, manifest: Object, owners: Owners) -> dict[KeyPath, FieldDiff]:
    """The values that the manifest lacks, taken apart down to single fields and whole items of lists."""

    def apart(extra: FieldDiff) -> Iterator[FieldDiff]:
        inside = pairs(extra.live, ABSENT, extra.owners) if extra.owners and not extra.is_owned_item else None
        for pair in inside or ():
            yield from apart(FieldDiff((*extra.path, pair.key), pair.live, ABSENT, pair.owners))
        if not inside:
            yield extra

    lacking = (one for one in field_diffs(live, manifest, owners) if one.asked is ABSENT)
    return {part.path: part for extra in lacking for part in apart(extra)}


def empty_places(live: Any, asked: Any, owners: Owners, path: KeyPath = ()) -> Iterator[FieldDiff]:
    """Where the manifest has a mapping or list with no value in it, and the live object has anything."""
    if _is_hollow(asked):
        yield FieldDiff(path, live, asked, owners)
    for pair in pairs(live, asked, owners) or ():
        if isinstance(pair.asked, (dict, list)) and pair.live is not ABSENT:
            yield from empty_places(pair.live, pair.asked, pair.owners, (*path, pair.key))


def merged(live: Any, asked: Any, owners: Owners, ours: Collection[Owner], dry_run_result: Any = None) -> Any:
    """The live value with what is asked for, and without the rest of what only `ours` own. A null removes.

    A mapping that was applied empty looks atomic. What a dry run of the apply has `dry_run_result` tells whether it is.
    """
    hints = {pair.key: pair.asked for pair in pairs(live, dry_run_result, owners) or ()}

    def part(pair: Pair) -> Any:
        if pair.asked is None and not pair.is_item:
            return ABSENT
        if pair.asked is ABSENT:
            # An item goes with whoever owns the item itself. A field stays for the sake of anything in it.
            holders = [owner for owner, fields in pair.owners.items() if not pair.is_item or _owns_it_all(fields)]
            if holders and all(owner in ours for owner in holders):
                return ABSENT
            if not any(owner in ours for owner in pair.owners):
                return pair.live
        return merged(pair.live, pair.asked, pair.owners, ours, hints.get(pair.key))

    inside = pairs(live, asked, owners)
    if inside is None:
        is_in_doubt = isinstance(asked, dict) and isinstance(dry_run_result, dict) and is_atomic(live, owners)
        return live if asked is ABSENT else dry_run_result if is_in_doubt else asked
    return rebuilt(live, ((pair.key, part(pair)) for pair in inside))


def without(value: Any, manifest: Any, owners: Owners, paths: Collection[KeyPath]) -> Any:
    """A value less some of the differences from a manifest."""

    def part(pair: Pair) -> Any:
        below = [path[1:] for path in paths if path[0] == pair.key]
        return ABSENT if () in below else without(pair.live, pair.asked, pair.owners, below)

    inside = pairs(value, manifest, owners) if paths else None
    return value if inside is None else rebuilt(value, ((pair.key, part(pair)) for pair in inside))


def merge_patch(old: Object, new: Object) -> Object:
    """The JSON merge patch that makes one object of the other."""
    patch: Object = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if key not in old or not equal(old[key], value):
            both_dicts = isinstance(value, dict) and isinstance(old.get(key), dict)
            patch[key] = merge_patch(old[key], value) if both_dicts else value
    return patch


def _is_hollow(value: Any) -> bool:
    return all(map(_is_hollow, value.values())) if isinstance(value, dict) else value == []


def _owns_it_all(fields: Fields) -> bool:
    return not fields or "." in fields
