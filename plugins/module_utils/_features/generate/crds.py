# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The operations that a server would publish for a CRD, under the names that it would give them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..._conversion.convert import upgrade
from ..._errors import InputError
from ..._objects.fields import Object, dig
from ..._objects.kinds import CRDS
from ..._objects.resource import CRD
from ..manifests.objects import Document
from .facts import WRITE_METHODS, OperationFacts, identifier
from .modules import GROUP, KIND, LABEL
from .schemas import Field, mapping

_WRITE = ("dryRun", "fieldManager", "fieldValidation", "pretty")
_CHOICE = (
    "allowWatchBookmarks",
    "continue",
    "fieldSelector",
    "labelSelector",
    "limit",
    "pretty",
    "resourceVersion",
    "resourceVersionMatch",
    "sendInitialEvents",
    "timeoutSeconds",
    "watch",
)
_DELETE = (
    "dryRun",
    "gracePeriodSeconds",
    "ignoreStoreReadErrorWithClusterBreakingPotential",
    "orphanDependents",
    "pretty",
    "propagationPolicy",
)
# Each is a verb, its method and its query parameters.
_ON_A_PART = (
    ("read", "GET", ("pretty", "resourceVersion")),
    ("replace", "PUT", _WRITE),
    ("patch", "PATCH", (*_WRITE, "force")),
)
_SCALE = Field({"properties": {"spec": {"type": "object"}, "status": {"type": "object"}}})


def operations_of(documents: Iterable[Document]) -> list[OperationFacts]:
    """Other objects are passed over, since projects publish their CRDs together with their operators."""
    seen: dict[str, tuple[str, Object]] = {}
    for document in documents:
        if document.body.get("kind") == CRD:
            spec = _checked_spec(document)
            name = f"{spec['names']['plural']}.{spec['group']}"
            source, earlier = seen.setdefault(name, (document.source, spec))
            if earlier != spec:
                raise InputError(f"{source} and {document.source} define the CRD {name} differently: give only one.")
    if not seen:
        raise InputError(f"src holds no {CRD}.")
    return [
        facts
        for source, spec in seen.values()
        for version in spec["versions"]
        if version["served"]
        for facts in _operations(spec, version)
    ]


def _checked_spec(document: Document) -> Object:
    """By the server's own rules, for all that goes into a name or a path."""
    crd, source = document.body, document.source
    if crd.get("apiVersion") not in (CRDS.api_version, f"{CRDS.group}/v1beta1"):
        raise InputError(f"{source}: the apiVersion of a {CRD} must be {CRDS.api_version}.")
    spec = mapping((crd if crd["apiVersion"] == CRDS.api_version else upgrade(crd, CRDS.api_version)).get("spec"))

    def check(place: str, value: Any, pattern: str, what: str) -> None:
        if not (isinstance(value, str) and re.fullmatch(pattern, value)):
            raise InputError(f"{source}: spec.{place} must be {what}.")

    check("group", spec.get("group"), rf"(?=.*\.){GROUP}", "a domain name with a dot, such as example.org")
    check("names.kind", dig(spec, "names", "kind"), KIND, "a word such as HTTPRoute")
    check("names.plural", dig(spec, "names", "plural"), LABEL, "a word in small letters, such as httproutes")
    check("scope", spec.get("scope"), "Namespaced|Cluster", "Namespaced or Cluster")
    versions = spec.get("versions")
    if not (versions and isinstance(versions, list)):
        raise InputError(f"{source}: spec.versions must be a list of at least one version.")
    for index, version in enumerate(versions):
        check(f"versions[{index}].name", dig(version, "name"), LABEL, "a word such as v1")
        if not isinstance(version.get("served"), bool):
            raise InputError(f"{source}: spec.versions[{index}].served must be true or false.")
    if len({version["name"] for version in versions}) < len(versions):
        raise InputError(f"{source}: spec.versions names a version twice.")
    return spec


def _operations(spec: Object, version: Object) -> Iterator[OperationFacts]:
    api_version, kind, plural = f"{spec['group']}/{version['name']}", spec["names"]["kind"], spec["names"]["plural"]
    own = api_version, kind, Field(mapping(dig(version, "schema", "openAPIV3Schema")))
    api = "".join(_joined(word) for word in (spec["group"].removesuffix(".k8s.io"), version["name"]))

    def facts(
        verb: str, method: str, query: tuple[str, ...], subject: str, path: str, sent: Any = own
    ) -> OperationFacts:
        name = identifier(verb + api + _joined(subject))
        fields = sent[2].properties if method in WRITE_METHODS else {}
        types = {field: schema.option_type for field, schema in fields.items()}
        return OperationFacts(name, method, path, sent[0], sent[1], tuple(sorted(query)), types, sent[2])

    subject, many = kind, f"/apis/{api_version}/{plural}"
    if spec["scope"] == "Namespaced":
        yield facts("list", "GET", _CHOICE, f"{kind}ForAllNamespaces", many)
        subject, many = f"Namespaced{kind}", f"/apis/{api_version}/namespaces/{{namespace}}/{plural}"
    one = f"{many}/{{name}}"
    yield facts("list", "GET", _CHOICE, subject, many)
    yield facts("create", "POST", _WRITE, subject, many)
    yield facts("delete", "DELETE", _CHOICE, f"Collection{subject}", many)
    yield facts("delete", "DELETE", _DELETE, subject, one)
    for verb, method, query in _ON_A_PART:
        yield facts(verb, method, query, subject, one)
        if dig(version, "subresources", "status") is not None:
            yield facts(verb, method, query, f"{subject}Status", f"{one}/status")
        if dig(version, "subresources", "scale") is not None:
            yield facts(verb, method, query, f"{subject}Scale", f"{one}/scale", ("autoscaling/v1", "Scale", _SCALE))


def _joined(name: str) -> str:
    """The server drops a first digit and all punctuation, and starts each part with a capital."""
    return "".join(part[:1].upper() + part[1:] for part in re.split(r"^\d|[.-]", name))
