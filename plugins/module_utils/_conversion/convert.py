# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Convert objects and patches between a removed version and a later one. Nothing here sends or alters its input."""

from __future__ import annotations

from typing import Any

from .._errors import InputError
from .._objects.fields import Object, Path, clone, dig
from .._objects.resource import Resource
from .differences import DEPENDS_ON_STORED, is_fragment, rules_between
from .lineages import other_versions
from .patch_steps import upgrade_step
from .rules import Conversion, as_list, downgrade_in_place, upgrade_in_place


def upgrade(obj: Object, api_version: str, *, defaults: bool = True) -> Object:
    """The same object in a later version. Without `defaults` it may be partial, and only what it holds is reshaped."""
    old, kind = str(dig(obj, "apiVersion")), str(dig(obj, "kind"))
    if api_version != old and api_version not in other_versions(old, kind):
        raise InputError(f"A {kind} of {old} cannot be converted to {api_version}: check its apiVersion and kind.")
    result: Object = {**clone(obj), "apiVersion": api_version}
    is_whole = defaults and not is_fragment(obj)
    upgrade_in_place(result, rules_between(kind, old, api_version), Conversion(api_version, lambda path: is_whole))
    return result


def downgrade(obj: Object, api_version: str) -> Object:
    """An object or a list in the shape of an earlier version. Any other reply, such as a Status, stays as it is."""
    result: Object = clone(obj)
    new, kind = str(dig(obj, "apiVersion")), str(dig(obj, "kind"))
    item_kind = kind.removesuffix("List")
    if new not in other_versions(api_version, item_kind):
        return result
    rules = rules_between(item_kind, api_version, new)
    result["apiVersion"] = api_version
    for item in [result] if kind == item_kind else as_list(result.get("items")):
        downgrade_in_place(item, rules)
        if dig(item, "apiVersion") == new:
            item["apiVersion"] = api_version
    return result


def needs_live(patch: Any, old: Resource) -> bool:
    """Whether `upgrade_patch` needs the stored object to keep this patch's meaning."""
    paths = DEPENDS_ON_STORED.get(old.kind, ())
    return any(isinstance(parent := dig(patch, *path[:-1]), dict) and path[-1] in parent for path in paths)


def upgrade_patch(
    patch: Object | list[Any], old: Resource, new: Resource, *, strategic: bool = False, live: Object | None = None
) -> Object | list[Any]:
    """The same patch for a later version. A list is a JSON patch. `live` is the stored object, in the later version."""
    source, target = old.type_fields["apiVersion"], new.type_fields["apiVersion"]
    rules = rules_between(old.type_fields["kind"], source, target)
    result: Object | list[Any] = clone(patch)
    if isinstance(result, list):
        for step in result:
            if dig(step, "path") == "/apiVersion" and step.get("value") == source:
                step["value"] = target
            elif dig(step, "path") == "" and dig(step, "value", "apiVersion") == source:
                step["value"]["apiVersion"] = target
        return [upgraded for step in result for upgraded in upgrade_step(step, rules, target)]
    if dig(result, "apiVersion") == source:
        result["apiVersion"] = target
    stored = downgrade(live, source) if live else {}
    merging = stored if strategic else {}
    conversion = Conversion(
        target, lambda path: _replaces(result, path, merging), "strategic" if strategic else "merge", stored
    )
    upgrade_in_place(result, rules, conversion)
    return result


def _replaces(patch: Any, path: Path, merging: Object) -> bool:
    """Whether a patch's mapping takes the place of the stored one, rather than being merged into it."""
    for depth in range(len(path) + 1):
        value = dig(patch, *path[:depth])
        if dig(value, "$patch") == "replace" or {"$patch": "replace"} in as_list(value):
            return True
        if depth and isinstance(path[depth - 1], int):
            # Of the lists that rules look into, only webhooks merge, and by name.
            names = [dig(item, "name") for item in as_list(merging.get("webhooks"))]
            if path[: depth - 1] != ("webhooks",) or dig(value, "name") not in names:
                return True
    return False
