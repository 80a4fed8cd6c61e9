# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the operations of a user's cluster into the modules of a collection, and the doc fragments of their kinds."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Callable

from ..._formats.names import snake_case
from ..._formats.wording import first_few
from ..._task.options import QUERY
from ..operation.operation import Operation
from .documentation import SHARED_QUERY, Doc, Page
from .examples import example
from .facts import WRITE_METHODS, OperationFacts, identifier
from .field_docs import fields_fragment
from .modules import PREFIX, GeneratedModule, Resources
from .option_texts import describe
from .schemas import STANDARD_FIELDS, Field

# With its suffix, a name must fit a file's name and a line that ansible-lint accepts.
_LONGEST_NAME = 140
_SHOWN = 5

Warn = Callable[[str], None]
# The query parameters that a write may have as options.
WRITE_QUERY = ("dryRun", "fieldManager", "fieldValidation", "force", "pretty")

_NAME = re.compile(r"[A-Za-z][-\w.]{0,62}", re.ASCII)
# The options and aliases of a module that writes, and two names that Ansible allows no module. This never changes,
# or generating a collection again would rename an option.
TAKEN = frozenset(
    """
    api_key body ca_cert ca_file client_cert client_key context convert dry_run field_manager field_validation force
    host if_exists impersonate_groups impersonate_user kube_api kubeconfig log_lines managed_fields message name
    namespace patch_type pretty proxy remote_src request_timeout retries syslog_facility token validate_certs wait
    wait_timeout
    """.split()  # noqa: SIM905
)
_ALWAYS_THEIR_OWN = (*STANDARD_FIELDS, "spec", "status")


class Pages:
    def __init__(self, collection: str, operations: Sequence[OperationFacts], resources: Resources, warn: Warn) -> None:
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
                list(filter(None, [_fragment_name(module)])),
            )

    def fragments(self) -> Iterator[tuple[str, Doc]]:
        """One for each kind, so that a module stays small however large its schema is."""
        users = {_fragment_name(module): (module, schema) for module, schema in self._modules}
        users.pop("", None)
        for name, (module, schema) in users.items():
            options, specs = module.operation.field_options, module.operation.options
            own = {field: (options[field], specs[options[field]]) for field in _own_fields(module, schema)}
            yield name, fields_fragment(schema, own, [field for field in schema.properties if field not in options])


def _modules(
    operations: Sequence[OperationFacts], resources: Resources, warn: Warn
) -> Iterator[tuple[GeneratedModule, Field]]:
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
        yield GeneratedModule(PREFIX + facts.operation, operation, facts.method, facts.path), facts.schema
    if odd:
        warn(f"No module can do these operations, whose paths or kinds are unusual: {first_few(odd, _SHOWN, ', ')}.")
    if parameters:
        shown = first_few(sorted(parameters), _SHOWN, ", ")
        warn(f"These query parameters are new to this release of kubeapi.ops, and get no option: {shown}.")


def _with_fields(operation: Operation, facts: OperationFacts) -> Operation:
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


def _named(modules: list[tuple[GeneratedModule, Field]], warn: Warn) -> list[tuple[GeneratedModule, Field]]:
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


def _own_fields(module: GeneratedModule, schema: Field) -> list[str]:
    """Those that the kind's schema describes. A Scale has no CRD that could."""
    fields = () if module.built_in_kind == "Scale" else module.operation.fragments
    return [field for field in fields if field in schema.properties and field not in STANDARD_FIELDS]


def _fragment_name(module: GeneratedModule) -> str:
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


def options_for(fields: Iterable[str]) -> dict[str, str]:
    """A field that is left out can be set only through `body`.

    Fields that would share a spelling all lose it, so that an option never passes from one field to another.
    """
    spellings = {field: _spellings(field) for field in fields if _NAME.fullmatch(field)}
    claims = Counter(spelling for each in spellings.values() for spelling in set(each))
    return {
        field: each[0]
        for field, each in spellings.items()
        if field in _ALWAYS_THEIR_OWN or all(claims[spelling] == 1 for spelling in each)
    }


def _spellings(field: str) -> tuple[str, ...]:
    """The option, and its alias."""
    usual = (field.lower(), snake_case(field)) if field.isidentifier() else (identifier(field),)
    return usual if TAKEN.isdisjoint(usual) else (f"body_{usual[-1]}",)
