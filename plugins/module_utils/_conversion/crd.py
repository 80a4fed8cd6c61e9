# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""CustomResourceDefinition: v1 keeps settings in each version, wants a structural schema and prunes what that omits."""

from __future__ import annotations

from typing import Any

from .._objects.fields import Object, Path, clone, dig
from .rules import Conversion, ConversionRule, CustomRule, Default, Move, as_list, mappings, merged

_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_INT_OR_STRING = "x-kubernetes-int-or-string"
_INTEGER, _STRING = {"type": "integer"}, {"type": "string"}
# Settings that v1beta1 could state once for all versions, and their names inside a version.
_SHARED = {
    "validation": "schema",
    "subresources": "subresources",
    "additionalPrinterColumns": "additionalPrinterColumns",
}
# The fields of a v1beta1 spec that together make spec.versions in v1.
VERSION_FIELDS = ("version", "versions", "preserveUnknownFields", *_SHARED)
_USE_V1 = "it is spread over spec.versions there, so replace the whole definition or patch it in that version"


def _upgrade_spec(spec: Object, path: Path, conversion: Conversion) -> None:
    if not conversion.patch or conversion.is_whole(path):
        _spread(spec, path, conversion, complete=conversion.is_whole(path))
        return
    touched = [name for name in VERSION_FIELDS if name in spec]
    if not touched or (
        conversion.patch == "json" and touched == ["versions"] and _is_inside_version(spec, path, conversion)
    ):
        return
    stored = conversion.live.get("spec")
    if not conversion.merges or not stored:
        raise conversion.refusal((*path, touched[0]), _USE_V1)
    if spec.get("preserveUnknownFields") is False and stored.get("preserveUnknownFields"):
        raise conversion.refusal((*path, "preserveUnknownFields"), _USE_V1)
    # A patch replaces a list whole, so the new list is made from the stored one.
    result = merged(stored, {name: spec.pop(name) for name in touched})
    if "version" not in touched and result.get("versions"):
        result.pop("version", None)
    _spread(result, path, conversion, complete=True)
    spec["versions"] = result.get("versions")


def _is_inside_version(spec: Object, path: Path, conversion: Conversion) -> bool:
    """Whether a JSON patch aims at a field of one version that both forms keep there."""
    version = dig(spec, "versions", 0)
    return isinstance(version, dict) and "schema" not in version and not conversion.is_whole((*path, "versions", 0))


def _spread(spec: Object, path: Path, conversion: Conversion, complete: bool) -> None:
    first = spec.pop("version", None)
    if first and not spec.get("versions"):
        spec["versions"] = [{"name": first, "served": True, "storage": True}]
    elif first and first != dig(spec, "versions", 0, "name"):
        raise conversion.refusal((*path, "version"), "it must be the name of the first of spec.versions")
    versions = [version for version, _path in mappings(spec, ["versions", "*"])]
    for old, new in _SHARED.items():
        shared = spec.pop(old, None)
        if shared in (None, {}, []):
            continue
        if not versions:
            raise conversion.refusal(
                (*path, old), "it belongs to a version there, so set spec.version or spec.versions"
            )
        if any(version.get(new) for version in versions):
            raise conversion.refusal((*path, old), f"set either it or the {new} of each version, not both")
        for version in versions:
            version[new] = clone(shared)
    # v1 refuses true, the old default, and says the same in the schema.
    preserve = spec.pop("preserveUnknownFields", None)
    if preserve is not None and not isinstance(preserve, bool):
        raise conversion.refusal((*path, "preserveUnknownFields"), "it must be true or false")
    if preserve is not False:
        for version in versions:
            _open_version(version, complete)


def _open_version(version: Object, complete: bool) -> None:
    for keys in (("schema",), ("schema", "openAPIV3Schema")):
        parent = dig(version, *keys[:-1])
        if isinstance(parent, dict) and parent.get(keys[-1]) is None:
            parent.pop(keys[-1], None)
            if complete:
                parent[keys[-1]] = {}
    root = dig(version, "schema", "openAPIV3Schema")
    if isinstance(root, dict):
        if complete:
            root.setdefault("type", "object")
        _open(root, complete, is_resource=True)


def _open(schema: Any, complete: bool, is_resource: bool = False) -> None:
    """Make a schema structural and stop it from pruning. A mark on the root alone does not reach declared objects."""
    if not isinstance(schema, dict):
        return
    if schema.get("additionalProperties") is True:
        # It allows nothing more than the mark does, and would prune inside the values that it allows.
        del schema["additionalProperties"]
    _name_int_or_string(schema)
    if complete:
        _declare_what_is_checked(schema, schema)
        if schema.get("type") in ("object", None) and not schema.get(_INT_OR_STRING):
            schema.setdefault(_PRESERVE, True)
        if schema.get("type") == "array":
            schema.setdefault("items", {})
    # The server has its own rules for the fields that every resource has, and refuses a mark on them.
    is_resource = is_resource or schema.get("x-kubernetes-embedded-resource") is True
    own_types = {"apiVersion": "string", "kind": "string", "metadata": "object"} if is_resource else {}
    for name, child in _properties(schema).items():
        if name not in own_types:
            _open(child, complete)
        elif complete and isinstance(child, dict):
            child.setdefault("type", own_types[name])
            for grandchild in _properties(child).values():
                _open(grandchild, complete)
    _open(schema.get("items"), complete)
    _open(schema.get("additionalProperties"), complete)


def _name_int_or_string(schema: Object) -> None:
    """The one choice between types that v1 allows has a fixed spelling."""
    for junctor in ("anyOf", "oneOf"):
        is_choice = schema.get(junctor) in ([_INTEGER, _STRING], [_STRING, _INTEGER])
        if is_choice and "type" not in schema and (junctor == "anyOf" or "anyOf" not in schema):
            del schema[junctor]
            schema.update({"anyOf": clone([_INTEGER, _STRING]), _INT_OR_STRING: True})


def _declare_what_is_checked(schema: Object, check: Object) -> None:
    """A field that allOf, anyOf, oneOf or not mentions must be declared outside them too."""
    branches = [branch for junctor in ("allOf", "anyOf", "oneOf") for branch in as_list(check.get(junctor))]
    for branch in (*branches, check.get("not")):
        if isinstance(branch, dict):
            _declare(schema, branch)


def _declare(schema: Any, branch: Any) -> None:
    if not isinstance(schema, dict) or not isinstance(branch, dict):
        return
    for name, child in _properties(branch).items():
        if isinstance(schema.setdefault("properties", {}), dict):
            _declare(schema["properties"].setdefault(name, {}), child)
    if "items" in branch:
        _declare(schema.setdefault("items", {}), branch["items"])
    _declare_what_is_checked(schema, branch)


def _properties(schema: Object) -> Object:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def _downgrade_spec(spec: Object) -> None:
    versions = [version for version, _path in mappings(spec, ["versions", "*"])]
    if not versions:
        return
    spec["version"] = versions[0].get("name")
    spec["preserveUnknownFields"] = spec.get("preserveUnknownFields") or all(_is_open(each) for each in versions)
    for old, new in _SHARED.items():
        shared = versions[0].get(new)
        if shared is not None and all(version.get(new) == shared for version in versions):
            spec[old] = shared
            for version in versions:
                del version[new]


def _is_open(version: Object) -> bool:
    opened = clone(version)
    _open_version(opened, complete=True)
    return bool(opened == version)


def _mark_unapproved(crd: Object, path: Path, conversion: Conversion) -> None:
    """v1 wants a word on approval for the groups that the Kubernetes project keeps for itself."""
    group, metadata = dig(crd, "spec", "group"), crd.get("metadata")
    is_reserved = f".{group}".endswith((".k8s.io", ".kubernetes.io"))
    if is_reserved and conversion.is_whole(path) and isinstance(metadata, dict):
        annotations = metadata["annotations"] = metadata.get("annotations") or {}
        if isinstance(annotations, dict):
            annotations.setdefault("api-approved.kubernetes.io", "unapproved, written as v1beta1")


def _settle_webhook(node: Object, path: Path, conversion: Conversion) -> None:
    webhook = node.get("webhook")
    if not isinstance(webhook, dict):
        return
    if conversion.merges and webhook.get("clientConfig", "kept") is None:
        node["webhook"] = None
    elif webhook.get("clientConfig") and not webhook.get("conversionReviewVersions"):
        is_new = conversion.merges and conversion.live and not dig(conversion.live, *path, "conversionReviewVersions")
        if is_new or conversion.is_whole(path):
            webhook["conversionReviewVersions"] = ["v1beta1"]


RULES: tuple[ConversionRule, ...] = (
    CustomRule("spec", _upgrade_spec, _downgrade_spec),
    CustomRule("", _mark_unapproved),
    Default("spec", "scope", "Namespaced"),
    Move("spec/versions/*/additionalPrinterColumns/*", "JSONPath", "jsonPath"),
    Move("spec/conversion", "webhookClientConfig", "webhook/clientConfig"),
    Move("spec/conversion", "conversionReviewVersions", "webhook/conversionReviewVersions"),
    CustomRule("spec/conversion", _settle_webhook),
)
