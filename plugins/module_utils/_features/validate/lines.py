# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The lines on which the fields of a text's objects stand. They are looked for only in a text that has problems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..._libraries import yaml
from ..._objects.fields import Path


class Lines:
    def __init__(self, text: str, count: int) -> None:
        """`count` is how many objects have been read from it."""
        text = text.removeprefix("\ufeff")
        text = text.replace("\t", " ") if text.lstrip().startswith(("{", "[")) else text  # JSON is YAML, but for tabs.
        self._objects: list[Any] = []
        with suppress(yaml.YAMLError):
            documents = yaml.compose_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            self._objects = [node for document in documents for node in _objects_in(document)]
        if len(self._objects) != count:
            self._objects = []

    def of(self, index: int, path: Path) -> int | None:
        """For a field that is missing, that of the nearest one above it."""
        if not self._objects:
            return None
        node = marked = self._objects[index]
        for step in path:
            if isinstance(node, yaml.MappingNode) and (pair := _pair(node, step)):
                marked, node = pair
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                marked = node = node.value[step]
            else:
                break
        return int(marked.start_mark.line) + 1


def _pair(mapping: Any, name: object) -> tuple[Any, Any] | None:
    """The last key of a name counts. It may come from an anchor."""
    for key, value in reversed(mapping.value):
        if key.value == name:
            return key, value
        merged = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if key.value == "<<" and (found := next(filter(None, (_pair(one, name) for one in merged)), None)):
            return found
    return None


def _objects_in(node: Any) -> Iterator[Any]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _objects_in(item)
    elif isinstance(node, yaml.MappingNode):
        kind, items = (_pair(node, name) for name in ("kind", "items"))
        if kind and str(kind[1].value).endswith("List") and (items or kind[1].value == "List"):
            yield from _objects_in(items[1]) if items else ()
        else:
            yield node
