# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Whose the fields of a live object are once a manifest is applied to it, and so what that apply may remove."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Callable

from .annotations import OPERATOR_ANNOTATIONS, RESOURCE_POLICY
from .compare import equal, same_quantity
from .field_path import FieldPath
from .fields import Object, Path, dig, with_metadata
from .ignored_fields import has_injected_bundle, with_ignored, without_injected
from .managed_fields import Fields, KeyPath, Owner, Owners, as_entries, as_stored, members, owners_of, tree, union
from .managers import KUBECTL_APPLY, MANAGER, OPERATOR_MANAGER, UNDO_MANAGER, TakeOver
from .merge import empty_places, extras, merged
from .pairing import canonical, item_key, key_names

PART_OF = "applyset.kubernetes.io/part-of"
PART_OF_FIELD = ("f:metadata", "f:labels", f"f:{PART_OF}")
_YES = ("true", "yes", "y", "on", "1", "enabled")
# Annotations, and whether a value of each keeps an object from being pruned. Whoever writes ours has a reason to.
PROTECTIONS: dict[str, Callable[[str], bool]] = {
    "kubeapi.ops/prune": lambda value: value not in _YES,
    RESOURCE_POLICY: lambda value: value == "keep",
}

_TEMPLATE = ("f:spec", "f:template")
# Unless the manifest has them, these stay with their owners: removing one would take an object out of its set, expose
# it to pruning or restart its pods.
_NEVER_ADOPTED = (
    PART_OF_FIELD,
    *(("f:metadata", "f:annotations", f"f:{name}") for name in PROTECTIONS),
    (*_TEMPLATE, "f:metadata", "f:annotations", "f:kubectl.kubernetes.io/restartedAt"),
    ("f:status",),
)
_NO_CONTENT = ("apiVersion", "kind", "metadata", "type", "status")
_IDENTITY = ("name", "namespace")


@dataclass(frozen=True)
class OwnershipPolicy:
    """What a task says about other managers' fields."""

    take_over: TakeOver = field(default_factory=TakeOver)
    ignored: Sequence[FieldPath] = ()
    # Whether an owner that the manifest lacks is an operator's, whoever's name the write that added it had.
    in_operator: bool = False


def protection(obj: Object | None) -> str | None:
    """The reason to keep an object that asks for that."""
    for name, protects in PROTECTIONS.items():
        value = dig(obj, "metadata", "annotations", name)
        if value is not None and protects(str(value).strip().lower()):
            return f'it has the annotation {name}: "{value}"'
    return None


def has_content(manifest: Object) -> bool:
    """A manifest of metadata alone labels an object, and does not describe it."""
    return any(value is not None for key, value in manifest.items() if key not in _NO_CONTENT)


class Ownership:
    def __init__(self, manifest: Object, live: Object, manager: str, policy: OwnershipPolicy) -> None:
        self.live, self.manager, self._policy = live, manager, policy
        self._applier = Owner(manager, "Apply", manifest["apiVersion"])
        found = owners_of(live)
        applied = [owner for owner in found if owner.is_applier and owner.manager == manager]
        self._is_in_this_version = applied in ([], [self._applier])
        self.applied: Fields = found[applied[0]] if applied else {}
        # The manifest as it is to be sent.
        self.wanted = self._still_in_its_set(without_injected(manifest, live, found, applied))
        # What becomes ours, by its present owner, and then all owners as they will be.
        self.adopted: dict[Owner, Fields] = {}
        others = {owner: fields for owner, fields in found.items() if owner not in applied}
        adoptable = {owner: part for owner in others if (part := self._adoptable_part(owner)) is not None}
        self.owners = {owner: fields for owner, fields in others.items() if owner not in adoptable}
        if adoptable:
            self._share_out(as_stored(live, {owner: others[owner] for owner in adoptable}), adoptable)
        if self.applied or self.adopted:
            self.owners[self._applier] = union(self.applied, *self.adopted.values()) if self.adopted else self.applied
        its_set = dig(self.wanted, "metadata", "labels", PART_OF)
        for path in policy.ignored:
            self.wanted = _in_set(with_ignored(self.wanted, live, self.owners, [self._applier], path), its_set)

    @property
    def is_settled(self) -> bool:
        """Whether an apply would surely do nothing."""
        return not self.adopted and self._is_in_this_version and is_settled(self.wanted, self.live, self.applied)

    @cached_property
    def empties_a_field(self) -> bool:
        """An apply would remove a mapping or list along with its last entry, and only a repeat would bring it back."""
        places = empty_places(self.live, self.wanted, self.owners)
        return any(place.owners.get(self._applier) for place in places if place.path[0] != "f:metadata")

    def overrules(self, manager: str) -> bool:
        """Whether the manifest's value wins over this manager's without force."""
        return manager in self._writers_of_whole_objects or self._policy.take_over.covers(manager)

    def managed_fields(self) -> list[Object]:
        """The server removes only fields that were applied, so this says that the adopted ones were."""
        # An apply never owns an empty list of keyed items, so it would take one that we own for removed.
        lists = {place.path for place in empty_places(self.live, self.wanted, self.owners) if place.asked != {}}
        ours = tree(path for path in members(self.owners[self._applier]) if tuple(map(canonical, path)) not in lists)
        return as_entries({**self.owners, self._applier: ours}, self.live)

    def without_adopted(self) -> list[Object]:
        """managedFields in which nobody owns what would be adopted, unless it is applied."""
        return as_entries({**self.owners, self._applier: self.applied}, self.live)

    def merged(self, dry_run_result: Object | None = None) -> Object:
        """What the apply should make of the object, before the server's defaults."""
        result: Object = merged(self.live, self.wanted, self.owners, [self._applier], dry_run_result)
        return result

    @property
    def _writers_of_whole_objects(self) -> tuple[str, ...]:
        """These managers write whole objects, so their fields can become ours. One of another name may own a part."""
        return (MANAGER, KUBECTL_APPLY) if self.manager == MANAGER else (self.manager,)

    def _share_out(self, owners: Owners, parts: Mapping[Owner, KeyPath]) -> None:
        # Someone else's item would be left without the field, such as a sidecar without its image.
        their_items = {
            path for path, extra in extras(self.live, self.wanted, self.owners).items() if extra.is_owned_item
        }

        def is_taken(path: KeyPath, part: KeyPath) -> bool:
            starts = (tuple(map(canonical, path[:length])) for length in range(1, len(path)))
            return (
                path[: len(part)] == part
                and not self._stays(path)
                and their_items.isdisjoint(starts if their_items else ())
            )

        operator = Owner(OPERATOR_MANAGER, "Update", self._applier.api_version)
        marks = {path for fields in owners.values() for path in members(fields) if self._is_operators(path)}
        for owner, fields in owners.items():
            paths = set(members(fields)) - marks
            taken = {path for path in paths if is_taken(path, parts[owner])}
            if taken:
                self.adopted[owner] = tree(taken)
            if paths - taken:
                self.owners[owner] = tree(paths - taken)
        if marks:
            self.owners[operator] = union(self.owners.get(operator, {}), tree(marks))

    def _is_operators(self, path: KeyPath) -> bool:
        if not self._policy.in_operator or path[:1] != ("f:metadata",) or len(path) < 3:
            return False
        if path[1] == "f:ownerReferences":
            return not any(str(dig(one, "uid")) in path[2] for one in self.wanted["metadata"].get(path[1][2:]) or ())
        is_mark = path[1] == "f:annotations" and path[2].startswith(f"f:{OPERATOR_ANNOTATIONS}")
        return is_mark and dig(self.wanted, "metadata", "annotations", path[2][2:]) is None

    def _adoptable_part(self, owner: Owner) -> KeyPath | None:
        if owner.subresource:  # A count that was scaled by hand is not undone by a manifest that has none.
            return None
        if self._policy.take_over.covers(owner.manager):
            return () if has_content(self.wanted) else ("f:metadata",)
        if owner.operation != "Update" or owner.api_version != self._applier.api_version:
            return None
        if owner.manager == UNDO_MANAGER:  # It brought back an earlier template of whoever applies the template.
            is_ours = self.manager == MANAGER or dig(self.applied, *_TEMPLATE, "f:spec", "f:containers")
            return _TEMPLATE if is_ours and dig(self.wanted, "spec", "selector") else None
        return () if owner.manager in self._writers_of_whole_objects and has_content(self.wanted) else None

    def _stays(self, path: KeyPath) -> bool:
        if path[-1] == "f:caBundle":
            return has_injected_bundle(self.wanted)  # Removing it would break the webhook.
        guarded = next((start for start in _NEVER_ADOPTED if path[: len(start)] == start), None)
        return guarded is not None and dig(self.wanted, *(key[2:] for key in guarded)) is None

    def _still_in_its_set(self, manifest: Object) -> Object:
        """A task without `prune` must not take the label away, or the set would never prune the object."""
        is_ours = dig(self.applied, *PART_OF_FIELD) is not None
        return _in_set(manifest, dig(self.live, "metadata", "labels", PART_OF) if is_ours else None)


def _in_set(manifest: Object, its_set: str | None) -> Object:
    labels = {PART_OF: its_set, **(manifest["metadata"].get("labels") or {})}
    return with_metadata(manifest, labels=labels) if its_set else manifest


def is_settled(manifest: Object, live: Object, applied: Fields) -> bool:
    """Tells from the object alone that an apply would do nothing, so that a repeat needs no request.

    Whether the fields that were applied are just the manifest's, and have its values.
    """
    asked = {key: value for key, value in manifest.items() if key not in ("apiVersion", "kind", "metadata")}
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in _IDENTITY}
    if metadata:
        asked["metadata"] = metadata
    return _settled_fields(applied, asked, live, (), live)


def _settled(fields: Fields, asked: Any, live: Any, path: Path, root: Object) -> bool:
    owned = {key: children for key, children in fields.items() if key != "."}
    if not owned:
        return equal(asked, live) or same_quantity(root, path, asked, live)
    if isinstance(asked, list) and isinstance(live, list):
        return _settled_items(owned, asked, live, path, root)
    return isinstance(asked, dict) and isinstance(live, dict) and _settled_fields(owned, asked, live, path, root)


def _settled_fields(owned: Fields, asked: Object, live: Object, path: Path, root: Object) -> bool:
    return set(owned) == {f"f:{name}" for name in asked} and all(
        _settled(owned[f"f:{name}"], value, live.get(name), (*path, name), root) for name, value in asked.items()
    )


def _settled_items(owned: Fields, asked: list[Any], live: list[Any], path: Path, root: Object) -> bool:
    """The items that the manager owns must be the manifest's, in its order. Others may stand between them."""
    owned, names = {canonical(key): below for key, below in owned.items()}, key_names(owned)
    ours = [(key, item) for item in live if (key := item_key(item, names)) in owned]
    return len(owned) == len(ours) == len(asked) and all(
        _settled(owned[key], wanted, item, (*path, index), root)
        for index, (wanted, (key, item)) in enumerate(zip(asked, ours))
    )
