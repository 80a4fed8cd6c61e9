"""The facts of each release's operations: read from its OpenAPI document, and kept as one table a release."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible_collections.kubeapi.ops.plugins.module_utils._formats.names import snake_case

from . import HERE, GeneratorError

CATALOG = HERE / "catalog"
PREFIX = "swagger_k8s_"

_COLUMNS = ("operation", "method", "path", "api_version", "kind", "query", "fields")
_METHODS = ("get", "post", "put", "patch", "delete")
_TYPES = {"string": "str", "integer": "int", "boolean": "bool", "object": "dict"}

Schema = dict[str, Any]


@dataclass(frozen=True)
class Facts:
    """One operation of one release. `api_version`, `kind` and `fields` are those of the object it sends or returns."""

    operation: str
    method: str
    path: str
    api_version: str
    kind: str
    query: tuple[str, ...]
    fields: dict[str, str]


def extract(document: Schema) -> Iterator[Facts]:
    """The operations of an OpenAPI v2 document, less the streaming ones. No description is kept."""
    schemas = {
        _type_of(name): schema
        for schema in document["definitions"].values()
        for name in schema.get("x-kubernetes-group-version-kind", ())
    }
    for path, item in document["paths"].items():
        for method in _METHODS:
            operation = item.get(method)
            if operation is None or operation["operationId"].startswith(("watch", "connect")):
                continue
            parameters = [_follow(document, p) for p in (*item.get("parameters", ()), *operation.get("parameters", ()))]
            api_version, kind = _type_of(operation.get("x-kubernetes-group-version-kind", {}))
            fields = schemas[api_version, kind]["properties"] if method in ("post", "put", "patch") else {}
            yield Facts(
                operation=snake_case(operation["operationId"]),
                method=method.upper(),
                path=path,
                api_version=api_version,
                kind=kind,
                query=tuple(sorted(parameter["name"] for parameter in parameters if parameter["in"] == "query")),
                fields={name: _option_type(document, schema) for name, schema in sorted(fields.items())},
            )


def save(release: str, operations: Iterable[Facts], folder: Path = CATALOG) -> None:
    """Add a release. Each has a file of its own, so that a new one can take nothing away from the others."""
    if not re.fullmatch(r"\d+\.\d+\.\d+", release):
        raise GeneratorError(f"{release!r} is not a Kubernetes release such as 1.34.3.")
    ordered = sorted(operations, key=lambda facts: (facts.path, facts.method))
    with (folder / f"{release}.tsv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(_COLUMNS)
        for facts in ordered:
            fields = ",".join(f"{name}:{type_}" for name, type_ in facts.fields.items())
            row = (facts.operation, facts.method, facts.path, facts.api_version, facts.kind, ",".join(facts.query))
            table.writerow(cell or "-" for cell in (*row, fields))


def load(folder: Path = CATALOG) -> dict[str, list[Facts]]:
    """Every release's operations, oldest release first."""
    files = sorted(folder.glob("*.tsv"), key=lambda file: [int(part) for part in file.stem.split(".")])
    return {file.stem: [_parse(row) for row in _rows(file)] for file in files}


def puppet_tasks() -> dict[str, list[str]]:
    """The parameters of each Puppet task."""
    return {row["task"]: row["parameters"].split(",") for row in _rows(HERE / "puppet-tasks.tsv")}


def _rows(file: Path) -> list[dict[str, str]]:
    rows = csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return [{column: "" if cell == "-" else cell for column, cell in row.items()} for row in rows]


def _parse(row: dict[str, str]) -> Facts:
    query = tuple(filter(None, row["query"].split(",")))
    fields = dict(field.split(":") for field in row["fields"].split(",") if field)
    return Facts(row["operation"], row["method"], row["path"], row["api_version"], row["kind"], query, fields)


def _type_of(name: dict[str, str]) -> tuple[str, str]:
    return "/".join(filter(None, (name.get("group"), name.get("version")))), name.get("kind", "")


def _follow(document: Schema, schema: Schema) -> Schema:
    if "$ref" not in schema:
        return schema
    section, name = schema["$ref"].split("/")[1:]
    target: Schema = document[section][name]
    return target


def _option_type(document: Schema, schema: Schema) -> str:
    schema = _follow(document, schema)
    if schema.get("type") == "array":
        return f"list[{_option_type(document, schema['items'])}]"
    return _TYPES[schema.get("type", "object")]
