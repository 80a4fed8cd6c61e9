# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Upgrade a JSON patch: each value is set in an otherwise empty object, which is upgraded like any other."""

from __future__ import annotations

import re
from typing import Any

from .._errors import InputError
from .._objects.fields import Object, Path, dig
from .._objects.json_patch import pointer_keys, pointer_to
from .rules import Conversion, ConversionRule, as_list, overlaps, upgrade_in_place


def upgrade_step(step: Any, rules: tuple[ConversionRule, ...], api_version: str) -> list[Any]:
    """The steps that do the same in the new version. Malformed ones are left for the server to refuse."""
    tokens = _tokens(dig(step, "path"))
    if tokens is None:
        return [step]
    if step.get("op") in ("copy", "move"):
        return [_upgrade_transfer(step, tokens, rules, api_version)]
    removes = step.get("op") == "remove"
    if not removes and "value" not in step:
        return [step]

    target = _follow(tokens, rules)
    place = _path(target)
    document = _nest(_path(tokens), None if removes else step["value"])
    conversion = Conversion(api_version, lambda path: path[: len(place)] == place, "json")
    upgrade_in_place(document, rules, conversion)
    if not place:
        return [step]

    parent = dig(document, *place[:-1])
    siblings = {key: value for key, value in parent.items() if key != place[-1]} if isinstance(parent, dict) else {}
    is_there = place[-1] in parent if isinstance(parent, dict) else place[-1] == 0 and bool(as_list(parent))
    if not is_there or document != _nest(place[:-1], parent) or (siblings and len(place) == 1):
        raise _unmappable(step["path"], api_version)
    value = parent[place[-1]]
    upgraded = {**step, "path": pointer_to(target)}
    if not removes:
        upgraded["value"] = value
    elif value is not None:
        # The old version would have put its default in the place of what was removed.
        upgraded.update(op="replace", value=value)
    if step.get("op") == "test":
        return [upgraded]
    implied = [{"op": "add", "path": pointer_to([*target[:-1], key]), "value": item} for key, item in siblings.items()]
    return [upgraded, *implied]


def _upgrade_transfer(step: Object, tokens: list[str], rules: tuple[ConversionRule, ...], api_version: str) -> Object:
    """The value is not at hand, so it may travel only between places that hold it in the same form."""
    source = _tokens(step.get("from"))
    if source is None:
        return step
    for pointer, place in ((step["from"], source), (step["path"], tokens)):
        if _path(source) != _path(tokens) and _is_converted(place, rules):
            raise _unmappable(pointer, api_version)
    return {**step, "from": pointer_to(_follow(source, rules)), "path": pointer_to(_follow(tokens, rules))}


def _is_converted(tokens: list[str], rules: tuple[ConversionRule, ...]) -> bool:
    return any(rule.territory() and overlaps(tokens, rule.territory()) for rule in rules)


def _follow(tokens: list[str], rules: tuple[ConversionRule, ...]) -> list[str]:
    for rule in rules:
        tokens = rule.pointer(tokens)
    return tokens


def _path(tokens: list[str]) -> Path:
    """A pointer's path in an object where each list has one item."""
    return tuple(0 if re.fullmatch(r"-|-?[0-9]+", token) else token for token in tokens)


def _nest(place: Path, value: Any) -> Any:
    for key in reversed(place):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _tokens(pointer: Any) -> list[str] | None:
    return pointer_keys(pointer) if isinstance(pointer, str) and pointer[:1] in ("", "/") else None


def _unmappable(pointer: str, api_version: str) -> InputError:
    return InputError(
        f"The patch's path {pointer} cannot be converted to {api_version}: "
        "use a merge patch, or write the patch for that version."
    )
