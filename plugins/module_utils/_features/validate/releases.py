# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The schemas of the built-in kinds in one release of Kubernetes, brought into line with what its server does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from ..._conversion.lineages import later_versions, removal
from ..._objects.groups import api_group
from ..._objects.mistakes import Mistake, nearest
from .corrections import ALSO, ANY_VALUE, CHOICES, MORE_REQUIRED, OPTIONAL, OR_ANOTHER
from .libraries import definitions_of, minor_of, minors_with

Node = dict[str, Any]

_METADATA = "apimachinery.pkg.apis.meta.v1.ObjectMeta"
# The release whose server has told the choices.
_CHOICES_AS_OF = 34


class KubernetesRelease:
    def __init__(self, version: str | None) -> None:
        self._minor = minor_of(version)
        self.version = f"1.{self._minor}"
        self._stored = {_short(name): node for name, node in definitions_of(self.version).items()}
        self._adapted: dict[str, Node] = {}
        self._kinds = {
            ("/".join(filter(None, (one["group"], one["version"]))), one["kind"]): name
            for name, node in self._stored.items()
            for one in node.get("x-kubernetes-group-version-kind", ())
            if "metadata" in node["properties"]
        }

    @property
    def metadata(self) -> Node:
        return self._definition(_METADATA)

    def schema(self, api_version: str, kind: str) -> Node | None:
        name = None if self.removed(api_version, kind) else self._kinds.get((api_version, kind))
        return self._definition(name) if name else None

    def near(self, api_version: str, kind: str) -> str | None:
        """The built-in version of this kind, for a group that is all but spelt like it."""
        versions = [one for one, name in self._kinds if name == kind]
        return next(iter(get_close_matches(api_version, versions, cutoff=0.9)), None)

    def removed(self, api_version: str, kind: str) -> Mistake | None:
        """Our own table knows the releases from before the first that has schemas."""
        end = removal(api_version, kind)
        if end and minor_in(end.release) <= self._minor:
            release, instead = end.release, end.replacement
        elif (
            (api_version, kind) in self._kinds
            or not (had := self._releases_with(api_version, kind))
            or had[0] > self._minor
        ):
            return None
        else:
            release, instead = f"1.{had[-1] + 1}", ""
        successor = next(iter(self._versions_of(kind, api_version)), None)
        advice = f"use {successor or instead}" if successor or instead else "no version succeeds it"
        return Mistake(("apiVersion",), f"{api_version} of {kind} was removed in {release}", advice, "Removed")

    def why_unknown(self, api_version: str, kind: str) -> Mistake:
        if removed := self.removed(api_version, kind):
            return removed
        others = self._versions_of(kind, api_version) or [version for version, name in self._kinds if name == kind]
        instead = f"use {others[0]}" if others else ""
        if later := self._releases_with(api_version, kind):
            return Mistake(
                ("apiVersion",), f"{api_version} has {kind} only from 1.{later[0]} on", instead or "upgrade first"
            )
        if others:
            return Mistake(("apiVersion",), f"{api_version} has no {kind}", instead)
        near = nearest(kind, [name for version, name in self._kinds if version == api_version]) or nearest(
            kind, [name for version, name in self._kinds]
        )
        return Mistake(
            ("kind",), f"{kind} is not in {api_version}", f"did you mean {near}?" if near else "check its spelling"
        )

    def _versions_of(self, kind: str, api_version: str) -> list[str]:
        """In its own group or in the one that it has moved to, the most stable first."""
        groups = {api_group(one) for one in (api_version, *later_versions(api_version, kind))}
        found = [one for one, name in self._kinds if name == kind and api_group(one) in groups]
        served = (one for one in found if not (end := removal(one, kind)) or minor_in(end.release) > self._minor)
        return sorted(sorted(served, reverse=True), key=lambda one: ("alpha" in one, "beta" in one))

    def _releases_with(self, api_version: str, kind: str) -> list[int]:
        group, dummy, version = api_version.rpartition("/")
        name = "-".join(filter(None, (kind.lower(), group.partition(".")[0], version)))
        is_spelt_right = kind[:1].isupper() and all(
            kind == other or kind.lower() != other.lower() for dummy, other in self._kinds
        )
        is_plain = is_spelt_right and re.fullmatch("[a-z0-9-]{1,200}", name) and (api_version, kind) not in self._kinds
        found = minors_with(name) if is_plain else []
        return [] if self._minor in found else found

    def _definition(self, name: str) -> Node:
        """With its references resolved, which takes most of a check's time otherwise. A definition may hold itself."""
        if name not in self._adapted:
            holder, other_type = OR_ANOTHER.get(name, (name, None))
            stored = {**self._stored[holder], **({"type": ["object", other_type]} if other_type else {})}
            node = self._adapted[name] = dict(ANY_VALUE.get(name.rpartition(".")[2]) or _without_texts(stored))
            if "properties" in node:
                required = {*stored.get("required", ()), *MORE_REQUIRED.get(name, ())} - set(OPTIONAL.get(name, ()))
                node.update(properties={}, required=sorted(required))
                node["properties"].update(self._properties(holder, stored["properties"], required))
                node.update({"allOf": [ALSO[name]]} if name in ALSO else {})
        return self._adapted[name]

    def _properties(self, holder: str, stored: dict[str, Node], required: set[str]) -> Iterator[tuple[str, Node]]:
        for name, child in stored.items():
            node = self._resolved(child)
            if choices := CHOICES.get(f"{holder}.{name}"):
                # The description names the values that a later release has added.
                newer = re.findall(r"\b[A-Z]\w+", child.get("description", "")) * (self._minor > _CHOICES_AS_OF)
                limits = {"enum": [*choices, "", None, *newer], "x-choices": choices}
                node = {**node, "items": {**node["items"], **limits}} if "items" in node else {**node, **limits}
            types = node.get("type", [])
            types = [one for one in ([types] if isinstance(types, str) else types) if one != "null"]
            # To the server a null is a field that is left out.
            yield name, {**node, "type": types + ["null"] * (name not in required)} if types else node

    def _resolved(self, stored: Node) -> Node:
        if "$ref" in stored:
            return self._definition(_short(stored["$ref"].rpartition("/")[2]))
        parts = {
            key: self._resolved(stored[key])
            for key in ("items", "additionalProperties")
            if isinstance(stored.get(key), dict)
        }
        return {**_without_texts(stored), **parts}


def minor_in(release: str) -> int:
    return int(release.split(".")[1])


def _short(name: str) -> str:
    return name.removeprefix("io.k8s.").removeprefix("api.")


def _without_texts(node: Node) -> Node:
    """Its only choices are those of apiVersion and kind, which the server does not check in an embedded object."""
    return {key: value for key, value in node.items() if key not in ("description", "enum")}
