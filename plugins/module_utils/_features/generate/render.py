# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The text of a module, of a doc fragment and of a collection's routing: for this collection and for a user's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields

from ..._objects.resource import Resource
from ..operation.operation import Operation
from .documentation import Doc, Page, documentation, returns
from .syntax import enclose, literal, to_yaml

OURS = "kubeapi.ops"

_HEADER = '''\
# Copyright (c) the {collection} contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""{notice}"""

from __future__ import annotations
'''
_MODULE = '''\
#!/usr/bin/python
{header}
DOCUMENTATION = r"""
{documentation}"""

EXAMPLES = r"""
{examples}"""

RETURN = r"""
{returns}"""

from {plugins}.module_utils.operation import {names}

MODULE = Operation(
{arguments})


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
'''


def header(collection: str, notice: str) -> str:
    """The start of a Python file. `notice` says what generated it."""
    return _HEADER.format(collection=collection, notice=notice)


def module_source(page: Page, notice: str) -> str:
    operation = page.module.operation
    return _MODULE.format(
        header=header(page.collection, notice),
        documentation=to_yaml(documentation(page)),
        examples=to_yaml([page.example]),
        returns=to_yaml(returns(page.module)),
        plugins="." if page.collection == OURS else f"ansible_collections.{OURS}.plugins",
        names="Operation, Resource, run_module" if operation.resource else "Operation, run_module",
        arguments="".join(f"    {argument},\n" for argument in _arguments(operation, 4)),
    )


def fragment_class(parts: Mapping[str, Doc]) -> str:
    members = (f'    {name.upper()} = r"""\n{to_yaml(part)}"""\n' for name, part in parts.items())
    return "class ModuleDocFragment:\n" + "\n".join(members)


def runtime(notice: str, groups: Mapping[str, Sequence[str]], generated: Sequence[str]) -> str:
    """meta/runtime.yml. Ansible parses it on every run, so it repeats as little as it can."""
    lines = ["---", f"# {notice}", 'requires_ansible: ">=2.16.0"', "action_groups:"]
    if groups:
        lines += ["  all:", "    - metadata:", "        extend_group:", *(f"          - {group}" for group in groups)]
    else:
        lines.append("  all: []")
    for group, names in groups.items():
        lines += [f"  {group}:" if names else f"  {group}: []", *(f"    - {name}" for name in names)]
    if generated:
        lines += ["plugin_routing:", "  modules:", f"    {generated[0]}: &run", f"      action_plugin: {OURS}.run"]
        lines += [f"    {name}: *run" for name in generated[1:]]
    return "\n".join(lines) + "\n"


def _arguments(value: Operation | Resource, indent: int) -> Iterator[str]:
    """The keyword arguments that make `value`, without those that are empty."""
    for name in (field.name for field in fields(value) if getattr(value, field.name)):
        each, taken = getattr(value, name), indent + len(f"{name}=,")
        if isinstance(each, Resource):
            yield f"{name}={enclose('Resource(', list(_arguments(each, indent + 4)), ')', indent, taken)}"
        else:
            yield f"{name}={literal(each, indent, taken)}"
