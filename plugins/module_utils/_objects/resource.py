# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the API serves, and the safe way to its URL paths."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from .._errors import InputError
from .groups import api_group


class ObjectKey(NamedTuple):
    """Which object it is, in whichever version."""

    group: str
    kind: str
    namespace: str | None
    name: str


@dataclass(frozen=True)
class Resource:
    """One kind in one API version, or a subresource of it."""

    api_version: str
    kind: str
    plural: str
    namespaced: bool = False
    subresource: str = ""
    # The apiVersion and kind of a subresource that has its own, such as Scale or Eviction.
    payload: tuple[str, str] | None = None

    @property
    def group(self) -> str:
        return api_group(self.api_version)

    @property
    def parent(self) -> Resource:
        return replace(self, subresource="", payload=None) if self.subresource else self

    @property
    def type_fields(self) -> dict[str, str]:
        """The apiVersion and kind of the bodies that this resource takes and gives."""
        api_version, kind = self.payload or (self.api_version, self.kind)
        return {"apiVersion": api_version, "kind": kind}

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        """The path of one object, or with no name of the collection, or with no namespace of all namespaces."""
        parts = [version_path(self.api_version)]
        if self.namespaced and namespace is not None:
            parts += ["namespaces", segment("namespace", namespace)]
        parts.append(segment("resource", self.plural))
        if name is not None:
            parts.append(segment("name", name))
            if self.subresource:
                parts.append(segment("subresource", self.subresource))
        return "/".join(parts)

    @property
    def is_namespace(self) -> bool:
        """An OpenShift Project is a namespace under another name."""
        return (self.group, self.kind) == ("", "Namespace") or self.is_project

    @property
    def is_project(self) -> bool:
        return self.group == "project.openshift.io" and self.kind in ("Project", "ProjectRequest")

    @property
    def is_review(self) -> bool:
        """To create one stores nothing."""
        return self.group in ("authentication.k8s.io", "authorization.k8s.io")

    def is_called(self, name: str) -> bool:
        """By its kind or plural in any case, with or without `.group`."""
        word, dummy, group = name.lower().partition(".")
        return word in (self.kind.lower(), self.plural) and group in ("", self.group)

    def key(self, namespace: str | None, name: str) -> ObjectKey:
        return ObjectKey(self.group, self.kind, namespace, name)

    def describe(self, namespace: str | None = None, name: str | None = None) -> str:
        """How messages name an object or a collection."""
        scope = namespace if self.namespaced else None
        if name is None:
            return f"{self.plural} in {scope}" if scope else self.plural
        return f"{self.kind} {scope}/{name}" if scope else f"{self.kind} {name}"


CRD = "CustomResourceDefinition"


def version_path(api_version: str) -> str:
    group, slash, version = api_version.rpartition("/")
    if not slash:
        return f"/api/{segment('apiVersion', version)}"
    return f"/apis/{segment('apiVersion', group)}/{segment('apiVersion', version)}"


def segment(option: str, value: object) -> str:
    """Quote one part of a path. A DELETE of `.` would take the whole collection, and of `..` the namespace."""
    if not isinstance(value, str):
        raise InputError(f"{option} must be a string, not {type(value).__name__}: put it in quotes.")
    if not value:
        raise InputError(f"{option} must not be an empty string.")
    if value in (".", "..") or "/" in value or "%" in value:
        raise InputError(f"{option} {value!r} is not valid: it may not be '.' or '..', nor hold '/' or '%'.")
    try:
        return quote(value, safe="")
    except UnicodeEncodeError:
        raise InputError(f"{option} is not valid Unicode text.") from None
