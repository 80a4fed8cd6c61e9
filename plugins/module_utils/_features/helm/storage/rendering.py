# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a chart makes: its objects and its hooks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Callable

from ...._formats.documents import load_objects
from ...._formats.values import encode
from ...._objects.annotations import hook_events
from ...._objects.compare import equal
from ...._objects.fields import Object, dig, with_metadata
from ...._objects.groups import api_group
from ...._objects.kinds import WELL_KNOWN
from ...._objects.masking import secret_values
from ...._objects.resource import CRD, ObjectKey
from ...._objects.secret_data import is_secret

_SEPARATOR = re.compile(r"^---[ \t\r]*$\n?", re.MULTILINE)
_SOURCE = re.compile(r"^# Source: .*\n", re.MULTILINE)


@dataclass(frozen=True)
class Rendering:
    objects: Sequence[Object] = ()
    hooks: Sequence[Object] = ()

    def hooks_for(self, *operations: str) -> list[Object]:
        """Those that run before or after an install, upgrade, rollback or delete."""
        events = {f"{when}-{operation}" for when in ("pre", "post") for operation in operations}
        return [hook for hook in self.hooks if events.intersection(hook_events(hook))]

    def secrets(self) -> Iterator[str]:
        for obj in filter(is_secret, (*self.objects, *self.hooks)):
            yield from secret_values({field: obj.get(field) for field in ("data", "stringData")})


def rendering_of(objects: Sequence[Object]) -> Rendering:
    return Rendering([obj for obj in objects if not hook_events(obj)], [obj for obj in objects if hook_events(obj)])


def key_of(obj: Object, namespace: str) -> ObjectKey:
    """Without asking the server, so with a namespace also where its kind has none."""
    group = api_group(str(obj.get("apiVersion")))
    name = dig(obj, "metadata", "name") or dig(obj, "metadata", "generateName")
    return ObjectKey(group, str(obj.get("kind")), str(dig(obj, "metadata", "namespace") or namespace), str(name))


def placed_in(objects: Sequence[Object], namespace: str) -> list[Object]:
    """With no server to ask, a kind that is not known to be cluster-wide gets it too. An apply then drops it."""
    specs = [obj.get("spec") for obj in objects if obj.get("kind") == CRD]
    wide = {(one.resource.group, one.resource.kind) for one in WELL_KNOWN.values() if not one.resource.namespaced}
    wide |= {(dig(spec, "group"), dig(spec, "names", "kind")) for spec in specs if dig(spec, "scope") == "Cluster"}
    return [
        obj
        if key_of(obj, "")[:2] in wide or dig(obj, "metadata", "namespace")
        else with_metadata(obj, namespace=namespace)
        for obj in objects
    ]


def edited(manifest: str, edit: Callable[[list[Object]], Sequence[Object | None]]) -> str:
    """`edit` answers for each object, with None to drop it. Documents that stay the same keep their text."""
    documents = [(text, load_objects(text, "The chart's manifest")) for text in _SEPARATOR.split(manifest) if text]
    answers = iter(edit([obj for text, objects in documents for obj in objects]))
    texts: list[str] = []
    for text, objects in documents:
        new = [next(answers) for obj in objects]
        source = "".join(_SOURCE.findall(text)[:1])
        texts += [text] if equal(new, objects) else [f"{source}{encode(obj).decode()}\n" for obj in new if obj]
    return "".join(f"---\n{text}" for text in texts)
