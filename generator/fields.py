"""The facts of the built-in kinds' nested fields, kept as one table a release. No description is kept."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import TYPE_KEY
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.schemas import Field

from . import catalog

FOLDER = catalog.CATALOG / "fields"
_PREFIX = "io.k8s."
# Their schemas say "object" or "string", and their values need not be.
_ANY_VALUE = ("IntOrString", "Quantity", "RawExtension", "JSON", "JSONSchemaPropsOrArray", "JSONSchemaPropsOrBool")


class FieldFacts(NamedTuple):
    # A structure's name, or for the row that names a kind's, that kind as `apps/v1 Deployment`.
    holder: str
    name: str
    # As Ansible calls it. For a list, also that of its items, as in `list[dict]`.
    type: str
    # The structure that it is, or that its items are.
    structure: str = ""
    required: str = ""
    choices: str = ""


def save(release: str, facts: Iterable[FieldFacts]) -> None:
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{release}.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerows([cell or "-" for cell in row] for row in (FieldFacts._fields, *sorted(facts)))


@cache
def load() -> dict[str, dict[str, FieldFacts]]:
    """By holder and name, as the newest release has them. Only a server's own schemas tell the choices."""
    known: dict[str, dict[str, FieldFacts]] = {}
    for file in catalog.oldest_first(FOLDER):
        release: dict[str, dict[str, FieldFacts]] = {}
        for facts in (FieldFacts(**row) for row in catalog.rows(file)):
            earlier = known.get(facts.holder, {}).get(facts.name, facts)
            release.setdefault(facts.holder, {})[facts.name] = facts._replace(choices=facts.choices or earlier.choices)
        known.update(release)
    return known


def extract(definitions: Mapping[str, Any]) -> Iterator[FieldFacts]:
    for full_name, node in definitions.items():
        holder = full_name.removeprefix(_PREFIX)
        if holder.endswith("List") and TYPE_KEY in node:
            continue
        for kind in node.get(TYPE_KEY, ()) if "metadata" in node.get("properties", {}) else ():
            yield FieldFacts(f"{kind['group']}/{kind['version']} {kind['kind']}".lstrip("/"), "", "dict", holder)
        for name, child in node.get("properties", {}).items():
            type_, structure = _type_of(child, definitions)
            if type_ == "list":
                item, structure = _type_of(child["items"], definitions)
                type_ = f"list[{item}]"
            choices = (
                () if name in ("apiVersion", "kind") and TYPE_KEY in node else child.get("items", child).get("enum", ())
            )
            required = "yes" * (name in node.get("required", ()))
            yield FieldFacts(holder, name, type_, structure, required, ",".join(filter(None, choices)))


def _type_of(node: Mapping[str, Any], definitions: Mapping[str, Any]) -> tuple[str, str]:
    reference = (node.get("$ref") or (node.get("allOf") or [{}])[0].get("$ref") or "").rpartition("/")[2]
    if reference.rpartition(".")[2] in _ANY_VALUE:
        return "raw", ""
    node = definitions[reference] if reference else node
    type_ = node.get("type")
    plain = {**node, "type": type_[0] if isinstance(type_, list) else type_}
    return Field(plain).type, reference.removeprefix(_PREFIX) if "properties" in node else ""
