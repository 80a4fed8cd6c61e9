# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the operations of a user's cluster into the modules of a collection, and the doc fragments of their kinds."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Callable

from ..._formats.wording import first_few
from ..._task.options import QUERY
from ..operation.operation import Operation
from .documentation import SHARED_QUERY, Doc, Page
from .examples import example
from .facts import WRITE_METHODS, Facts, identifier
from .field_docs import fields_fragment
from .field_options import WRITE_QUERY, options_for
from .modules import PREFIX, Module, Resources
from .option_texts import describe
from .schemas import STANDARD_FIELDS, Field

# With its suffix, a name must fit a file's name and a line that ansible-lint accepts.
_LONGEST_NAME = 140
_SHOWN = 5

Warn = Callable[[str], None]


class Pages:
    def __init__(self, collection: str, operations: Sequence[Facts], resources: Resources, warn: Warn) -> None:
        self._collection = collection
        self._modules = _named(list(_modules(operations, resources, warn)), warn)

    def __iter__(self) -> Iterator[Page]:
        for module, schema in self._modules:
            options = module.operation.field_options
            own = _own_fields(module, schema)
            worded_here = [option for field, option in options.items() if field not in own]
            yield Page(
                module,
                self._collection,
                _action_group(module.api_group),
                example(self._collection, module, schema),
                {option: describe(module, option) for option in worded_here},
                _fragment_name(module),
            )

    def fragments(self) -> Iterator[tuple[str, Doc]]:
        """One for each kind, so that a module stays small however large its schema is."""
        users = {_fragment_name(module): (module, schema) for module, schema in self._modules}
        users.pop("", None)
        for name, (module, schema) in users.items():
            options, specs = module.operation.field_options, module.operation.options
            own = {field: (options[field], specs[options[field]]) for field in _own_fields(module, schema)}
            yield name, fields_fragment(schema, own, [field for field in schema.properties if field not in options])


def _modules(operations: Sequence[Facts], resources: Resources, warn: Warn) -> Iterator[tuple[Module, Field]]:
    odd: list[str] = []
    parameters: set[str] = set()
    for facts in operations:
        operation = resources.operation(facts)
        if operation is None:
            odd.append(facts.operation[:_LONGEST_NAME])
            continue
        if operation.resource:
            known = WRITE_QUERY if facts.method in WRITE_METHODS else QUERY
            parameters.update(identifier(name) for name in facts.query if name not in known)
            query = {*SHARED_QUERY[operation.verb], *(name for name in facts.query if name in known)}
            operation = _with_fields(replace(operation, query=tuple(sorted(query))), facts)
        yield Module(PREFIX + facts.operation, operation, facts.method, facts.path), facts.schema
    if odd:
        warn(f"No module can do these operations, whose paths or kinds are unusual: {first_few(odd, _SHOWN, ', ')}.")
    if parameters:
        shown = first_few(sorted(parameters), _SHOWN, ", ")
        warn(f"These query parameters are new to this release of kubeapi.ops, and get no option: {shown}.")


def _with_fields(operation: Operation, facts: Facts) -> Operation:
    if facts.method not in WRITE_METHODS:
        return operation
    types = {**facts.fields, **STANDARD_FIELDS}
    if facts.schema.keeps_unknown or not facts.schema.node:
        types = {"spec": "dict", "status": "dict", **types}
    options = options_for(sorted(types))
    return replace(
        operation,
        fragments={field: types[field] for field in options},
        renamed={field: option for field, option in options.items() if option != field.lower()},
    )


def _named(modules: list[tuple[Module, Field]], warn: Warn) -> list[tuple[Module, Field]]:
    """Operations that share an id all get a suffix, so that a name never passes from one kind to another."""
    claims = Counter(module.name for module, schema in modules)
    if shared := sorted(name for name, count in claims.items() if count > 1):
        warn(f"Several operations have the same id, so these names got a suffix: {first_few(shared, _SHOWN, ', ')}.")
    named = [
        (replace(module, name=_suffixed(module.name, f"{module.method} {module.path}")), schema)
        if claims[module.name] > 1 or len(module.name) > _LONGEST_NAME
        else (module, schema)
        for module, schema in modules
    ]
    return sorted(named, key=lambda pair: pair[0].name)


def _suffixed(name: str, identity: str) -> str:
    return f"{name[: _LONGEST_NAME - 9]}_{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def _own_fields(module: Module, schema: Field) -> list[str]:
    """Those that the kind's schema describes. A Scale has no CRD that could."""
    fields = () if module.built_in_kind == "Scale" else module.operation.fragments
    return [field for field in fields if field in schema.properties and field not in STANDARD_FIELDS]


def _fragment_name(module: Module) -> str:
    resource = module.operation.resource
    if resource is None or not module.operation.fragments or module.built_in_kind == "Scale":
        return ""
    api_version, kind = resource.type_fields.values()
    return _suffixed(identifier(kind), f"{resource.api_version} {api_version} {kind}")


def _action_group(api_group: str | None) -> str:
    """As the group is spelt in the names of modules, where that is a word that YAML and Ansible leave alone."""
    if not api_group:
        return "server" if api_group is None else "core"
    short = identifier(api_group.removesuffix(".k8s.io"))
    name = identifier(api_group) if short in ("all", "yes", "no", "on", "off", "true", "false", "null") else short
    return name if name[0].isalpha() else f"_{name}"
