# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of difference between two versions. Each is stated once and serves objects, replies and patches alike.

Rules edit a private copy in place. They step over values of the wrong type, which the server then refuses by name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .._errors import InputError
from .._objects.fields import Object, Path, clone, dig, show_path


@dataclass(frozen=True)
class Conversion:
    """What the rules know about the document that they upgrade."""

    api_version: str
    # Whether the document says all there is to say at a path, so that a field left out there takes its default.
    is_whole: Callable[[Path], bool]
    # "merge", "strategic" or "json"; empty for an object.
    patch: str = ""
    # The stored object in the old version's shape, where the caller has it.
    live: Object = field(default_factory=dict)

    @property
    def merges(self) -> bool:
        return self.patch in ("merge", "strategic")

    def refusal(self, path: Path, advice: str) -> InputError:
        return InputError(f"{show_path(path)} cannot be converted to {self.api_version}: {advice}.")


@dataclass(frozen=True)
class ConversionRule:
    """A difference inside each mapping at `at`: keys joined by slashes, with * for every item of a list."""

    at: str

    def upgrade(self, node: Object, path: Path, conversion: Conversion) -> None:
        """Edit one mapping of a request."""

    def downgrade(self, node: Object) -> None:
        """Edit one mapping of a reply."""

    def pointer(self, tokens: list[str]) -> list[str]:
        """Where a JSON pointer leads in the new version."""
        return tokens

    def territory(self) -> list[str]:
        """The pattern of the values whose form this rule changes."""
        return split(self.at)


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Move(ConversionRule):
    """A field that has a new name or place, and perhaps a new form. An `up` that gives None leaves it out."""

    old: str
    new: str
    up: Callable[[Any], Any] = _same
    down: Callable[[Any], Any] = _same

    def upgrade(self, node: Object, path: Path, conversion: Conversion) -> None:
        old, new = split(self.old), split(self.new)
        if conversion.patch and len(old) == 1:
            _rename_in_directives(node, old[0], new[0])
        if not _holds(node, old):
            return
        given = _take(node, old, prune=len(old) > len(new))
        value = None if given is None else self.up(given)
        # Only a patch says something with a null.
        if (value is not None or (conversion.patch and given is None)) and not _put(node, new, value):
            raise conversion.refusal(
                (*path, *old), f"it becomes {show_path((*path, *new))}, which is set to something else"
            )

    def downgrade(self, node: Object) -> None:
        old, new = split(self.old), split(self.new)
        if _holds(node, new) and _put(node, old, self.down(dig(node, *new))):
            _take(node, new, prune=True)

    def pointer(self, tokens: list[str]) -> list[str]:
        source = self.territory()
        if len(tokens) < len(source) or not overlaps(tokens, source):
            return tokens
        return [*tokens[: len(split(self.at))], *split(self.new), *tokens[len(source) :]]

    def territory(self) -> list[str]:
        return split(self.at) + split(self.old)


@dataclass(frozen=True)
class Default(ConversionRule):
    """What the old version took for an omitted field. A callable `value` gets the mapping and may give None."""

    name: str
    value: Any
    # Filled in partial objects too, because they cannot be written without it.
    always: bool = False

    def upgrade(self, node: Object, path: Path, conversion: Conversion) -> None:
        if node.get(self.name) is not None or node.get("$patch") == "delete" or list(node) == ["$patch"]:
            return
        if conversion.patch:
            # A patch that removes the field brings its default back.
            wanted = self.name in node or conversion.is_whole(path)
        else:
            node.pop(self.name, None)
            wanted = self.always or conversion.is_whole(path)
        if wanted:
            value = self.value(node) if callable(self.value) else self.value
            if value is not None:
                node[self.name] = clone(value)

    def territory(self) -> list[str]:
        return [*split(self.at), self.name]


@dataclass(frozen=True)
class Gone(ConversionRule):
    """A field with no equivalent."""

    name: str
    advice: str

    def upgrade(self, node: Object, path: Path, conversion: Conversion) -> None:
        if node.pop(self.name, None) not in (None, ""):
            raise conversion.refusal((*path, self.name), self.advice)

    def territory(self) -> list[str]:
        return [*split(self.at), self.name]


@dataclass(frozen=True)
class CustomRule(ConversionRule):
    """A difference that takes code to tell."""

    up: Callable[[Object, Path, Conversion], None] | None = None
    down: Callable[[Object], None] | None = None

    def upgrade(self, node: Object, path: Path, conversion: Conversion) -> None:
        if self.up:
            self.up(node, path, conversion)

    def downgrade(self, node: Object) -> None:
        if self.down:
            self.down(node)


def upgrade_in_place(document: Any, rules: tuple[ConversionRule, ...], conversion: Conversion) -> None:
    for rule in rules:
        for node, path in mappings(document, split(rule.at)):
            rule.upgrade(node, path, conversion)


def downgrade_in_place(document: Object, rules: tuple[ConversionRule, ...]) -> None:
    for rule in reversed(rules):
        for node, _path in mappings(document, split(rule.at)):
            rule.downgrade(node)


def mappings(value: Any, pattern: list[str], path: Path = ()) -> Iterator[tuple[Object, Path]]:
    """Each mapping that a pattern leads to, with its path."""
    if not pattern:
        if isinstance(value, dict):
            yield value, path
    elif pattern[0] == "*":
        for index, item in enumerate(as_list(value)):
            yield from mappings(item, pattern[1:], (*path, index))
    elif isinstance(value, dict):
        yield from mappings(value.get(pattern[0]), pattern[1:], (*path, pattern[0]))


def overlaps(tokens: list[str], pattern: list[str]) -> bool:
    """Whether a JSON pointer leads to, into or around the values of a pattern."""
    return all(wanted in ("*", token) for token, wanted in zip(tokens, pattern))


def split(pattern: str) -> list[str]:
    return pattern.split("/") if pattern else []


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def merged(stored: Any, patch: Any) -> Any:
    """The outcome of a patch on a value that holds no list which merges by key."""
    if not isinstance(patch, dict):
        return clone(patch)
    if patch.get("$patch") == "delete":
        return None
    result = clone(stored) if isinstance(stored, dict) and patch.get("$patch") != "replace" else {}
    for key, value in patch.items():
        result[key] = None if key == "$patch" else merged(result.get(key), value)
        if result[key] is None:
            del result[key]
    return result


def _holds(node: Object, keys: list[str]) -> bool:
    parent = dig(node, *keys[:-1])
    return isinstance(parent, dict) and keys[-1] in parent


def _take(node: Object, keys: list[str], prune: bool) -> Any:
    """Remove a value, and with `prune` the mappings that this leaves empty."""
    if len(keys) == 1:
        return node.pop(keys[0])
    value = _take(node[keys[0]], keys[1:], prune)
    if prune and not node[keys[0]]:
        del node[keys[0]]
    return value


def _put(node: Object, keys: list[str], value: Any) -> bool:
    """Set a value, unless another is in its place."""
    for key in keys[:-1]:
        if node.get(key) is None:
            node[key] = {}
        node = node[key]
        if not isinstance(node, dict):
            return False
    if node.get(keys[-1]) not in (None, value):
        return False
    node[keys[-1]] = value
    return True


def _rename_in_directives(node: Object, old: str, new: str) -> None:
    """A strategic patch also names fields in its directives."""
    if old in as_list(node.get("$retainKeys")):
        node["$retainKeys"] = [new if key == old else key for key in node["$retainKeys"]]
    for directive in ("$setElementOrder", "$deleteFromPrimitiveList"):
        if f"{directive}/{old}" in node:
            node[f"{directive}/{new}"] = node.pop(f"{directive}/{old}")
