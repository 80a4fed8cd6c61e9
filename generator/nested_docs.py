"""The documentation of the built-in kinds' nested fields, and the table of their choices.

They are doc fragments, which neither a task nor `ansible-doc -l` reads.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import identifier

from . import fields
from .fields import FieldFacts
from .modules import BuiltIn

Doc = dict[str, Any]

_LEVELS = 2
_METADATA = "apimachinery.pkg.apis.meta.v1.ObjectMeta"
_SHARED = "_fields_metadata"


def fragments_of(module: BuiltIn) -> list[str]:
    """In a patch no field is required."""
    resource = module.operation.resource
    if resource is None or not module.operation.fragments:
        return []
    own = [f"{_name(module)}.{'part' if module.operation.verb == 'patch' else 'whole'}"] * bool(_options(module, False))
    return [*own, *[_SHARED] * ("metadata" in module.operation.fragments)]


def fragments(modules: Iterable[BuiltIn]) -> dict[str, dict[str, Doc]]:
    """The parts of each, by its name."""
    found = {_SHARED: {"documentation": {"options": {"metadata": {"suboptions": _below(_METADATA, 1, False)}}}}}
    for module in (one for one in modules if one.operation.resource and _options(one, False)):
        is_whole = module.operation.verb != "patch"
        found.setdefault(_name(module), {})["whole" if is_whole else "part"] = {"options": _options(module, is_whole)}
    return found


def choices() -> dict[str, str]:
    every = (facts for holder in fields.load().values() for facts in holder.values())
    return dict(sorted((f"{one.holder.removeprefix('api.')}.{one.name}", one.choices) for one in every if one.choices))


def _kind(module: BuiltIn) -> str:
    resource = module.operation.resource
    return " ".join(resource.type_fields.values()) if resource else ""


def _name(module: BuiltIn) -> str:
    return f"_fields_{identifier(_kind(module).replace('.k8s.io', ''))}"


def _options(module: BuiltIn, is_whole: bool) -> Doc:
    known = fields.load()
    own = known[known[_kind(module)][""].structure] if _kind(module) in known else {}
    nested = {name: own[name].structure for name in module.operation.fragments if name in own and name != "metadata"}
    options = module.operation.field_options
    return {options[name]: {"suboptions": _below(one, 1, is_whole)} for name, one in nested.items() if one}


def _below(structure: str, level: int, is_whole: bool) -> Doc:
    return {name: _entry(facts, level, is_whole) for name, facts in fields.load()[structure].items()}


def _entry(facts: FieldFacts, level: int, is_whole: bool) -> Doc:
    type_, _, elements = facts.type.rstrip("]").partition("[")
    structure = facts.structure.rpartition(".")[2]
    of_what = f", {'whose items have' if elements else 'with'} the fields of C({structure})" if structure else ""
    entry: Doc = {"description": f"C({facts.name}){of_what}.", "type": type_}
    entry |= {"elements": elements} if elements else {}
    entry |= {"required": True} if facts.required and is_whole else {}
    entry |= {"choices": facts.choices.split(",")} if facts.choices else {}
    if facts.structure and level < _LEVELS:
        entry["suboptions"] = _below(facts.structure, level + 1, is_whole)
    return entry
