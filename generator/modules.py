"""Joins the releases of the catalog and the Puppet tasks into the set of modules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import OperationFacts
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import (
    PREFIX,
    GeneratedModule,
    Resources,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._features.operation.operation import Operation
from ansible_collections.kubeapi.ops.plugins.module_utils._task.options import CONNECTION, QUERY

from . import GeneratorError, catalog

# This release runs with every API switched on, so it vouches for modules but adds only the Puppet tasks.
PUPPET_RELEASE = "1.17.5"
# The action group of the operations that belong to no API group.
SERVER_GROUP = "server"


@dataclass(frozen=True)
class BuiltIn(GeneratedModule):
    served_by: tuple[str, ...]
    not_served_by: tuple[str, ...]

    @property
    def action_group(self) -> str:
        return SERVER_GROUP if self.api_group is None else self.api_group.partition(".")[0] or "core"


def collect(releases: Mapping[str, Sequence[OperationFacts]] | None = None) -> list[BuiltIn]:
    """Every module, by name. Each takes the options of all the releases that have its operation."""
    releases = releases or catalog.load()
    tasks = catalog.puppet_tasks()
    history: dict[str, dict[str, OperationFacts]] = defaultdict(dict)
    for release, operations in releases.items():
        for facts in operations:
            history[PREFIX + facts.operation][release] = facts
    resources = Resources(facts for operations in releases.values() for facts in operations)
    modules = []
    for name, served in sorted(history.items()):
        sources = [facts for release, facts in served.items() if release != PUPPET_RELEASE or name in tasks]
        if sources:
            operation = _with_ignored(_operation(sources, resources), tasks.get(name, ()))
            others = tuple(release for release in releases if release not in served)
            modules.append(BuiltIn(name, operation, sources[-1].method, sources[-1].path, tuple(served), others))
    return modules


def _operation(sources: Sequence[OperationFacts], resources: Resources) -> Operation:
    newest = sources[-1]
    operation = resources.operation(newest)
    if operation is None:
        raise GeneratorError(f"{newest.method} {newest.path} is a new sort of path, which no module can call yet.")
    if operation.resource is None:
        return operation
    query = sorted({name for facts in sources for name in facts.query})
    if unknown := [name for name in query if name not in QUERY]:
        raise GeneratorError(
            f"{newest.operation} has the new query parameter {unknown[0]}: "
            "add it to QUERY in plugins/module_utils/_task/options.py, and describe it in option_texts.py."
        )
    # The `name` of a DeploymentRollback is the name in its path, and so an option already.
    fragments = {name: type_ for facts in sources for name, type_ in facts.fields.items() if name != "name"}
    return replace(operation, query=tuple(query), fragments=dict(sorted(fragments.items())))


def _with_ignored(operation: Operation, parameters: Sequence[str]) -> Operation:
    options = {**CONNECTION, **operation.options}
    taken = {each for name, spec in options.items() for each in (name, *spec.get("aliases", ()))}
    return replace(operation, ignored=tuple(name for name in parameters if name not in taken))
