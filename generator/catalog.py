"""The facts of each release's operations, kept as one table a release. No description is kept."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import OperationFacts

from . import HERE, GeneratorError

CATALOG = HERE / "catalog"

_COLUMNS = ("operation", "method", "path", "api_version", "kind", "query", "fields")


def save(release: str, operations: Iterable[OperationFacts], folder: Path = CATALOG) -> None:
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


def load(folder: Path = CATALOG) -> dict[str, list[OperationFacts]]:
    """Every release's operations, oldest release first."""
    return {file.stem: [_parse(row) for row in rows(file)] for file in oldest_first(folder)}


def oldest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.tsv"), key=lambda file: [int(part) for part in file.stem.split(".")])


def puppet_tasks() -> dict[str, list[str]]:
    """The parameters of each Puppet task."""
    return {row["task"]: row["parameters"].split(",") for row in rows(HERE / "puppet-tasks.tsv")}


def rows(file: Path) -> list[dict[str, str]]:
    table = csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return [{column: "" if cell == "-" else cell for column, cell in row.items()} for row in table]


def _parse(row: dict[str, str]) -> OperationFacts:
    query = tuple(filter(None, row["query"].split(",")))
    fields = dict(field.split(":") for field in row["fields"].split(",") if field)
    return OperationFacts(row["operation"], row["method"], row["path"], row["api_version"], row["kind"], query, fields)
