"""docs/modules.md: every generated module, by API group and kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.lineages import successors
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import PREFIX
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.wording import summary
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource

from .availability import ending, extinction, releases
from .modules import BuiltIn

_INTRODUCTION = """\
# Index of modules

There is one module for each of {count} operations of the Kubernetes API. Its full name is `kubeapi.ops.{prefix}`
followed by the name below, and `ansible-doc` shows its options and an example:

```sh
ansible-doc kubeapi.ops.{prefix}create_apps_v1_namespaced_daemon_set
```

- Each heading is also an action group for `module_defaults`, such as `group/kubeapi.ops.apps`.
- **Served by** names which of Kubernetes {releases}, the releases that the modules are generated from, have the
  operation. Alpha versions, and those removed in 1.16, must be switched on in 1.17.
- **Removed** names the first release that does not serve the version by default, and the version that a task is
  converted to on such a server.
"""


def index(modules: Sequence[BuiltIn]) -> str:
    groups: dict[str, list[BuiltIn]] = defaultdict(list)
    for module in sorted(modules, key=lambda module: module.action_group):
        groups[module.action_group].append(module)
    known = sorted({*modules[0].served_by, *modules[0].not_served_by}, key=lambda text: int(text.split(".")[1]))
    lines = [_INTRODUCTION.format(count=len(modules), prefix=PREFIX, releases=releases(known))]
    lines.append(" · ".join(f"[{name}](#{name})" for name in groups))
    for name, members in groups.items():
        lines += ["", f"## {name}", "", *_table(members)]
    return "\n".join(lines) + "\n"


def _table(modules: Sequence[BuiltIn]) -> Iterator[str]:
    rows: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for module in sorted(modules, key=lambda module: module.operation.resource is None):
        name = module.name.removeprefix(PREFIX)
        rows[_cells(module)].append(f"[{name}](../plugins/modules/{module.name}.py)")
    yield "| Kind | Version | Served by | Removed | Modules |"
    yield "|---|---|---|---|---|"
    for cells in sorted(rows, key=lambda cells: (not cells[1], cells)):
        yield f"| {' | '.join(cells)} | {'<br>'.join(rows[cells])} |"


def _cells(module: BuiltIn) -> tuple[str, ...]:
    resource = module.operation.resource
    if resource is None:
        return summary(module), "", releases(module.served_by), ""
    return resource.kind, f"`{resource.api_version}`", releases(module.served_by), _fate(resource)


def _fate(resource: Resource) -> str:
    fate = []
    if (end := ending(resource)) and (later := successors(resource)):
        fate.append(f"{end.release}: converts to `{later[0].api_version}`")
    if last := extinction(resource):
        fate.append(f"{last.release}: use {last.replacement}")
    return "<br>".join(fate)
