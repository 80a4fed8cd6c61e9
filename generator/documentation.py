"""The DOCUMENTATION and RETURN of the modules. Options come from the argument spec, so the two cannot differ."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .modules import Module
from .option_texts import describe
from .wording import availability, behaviour, summary

Doc = dict[str, Any]

_NOTATION = (
    "Every option also takes its value as a string. A dictionary or list can be JSON, YAML, or Puppet's notation "
    "such as C({ 'name' => 'web'; 'labels' => { 'app' => 'web' } })."
)
_CHECK_MODE = "Can tell what it would change without changing it."
_DIFF_MODE = "Can show what it changes when run with C(--diff)."


def verb_fragment(modules: Sequence[Module]) -> Doc:
    """What all the modules of one verb have in common."""
    first, *others = (_options(module) for module in modules)
    writes = modules[0].method != "GET"
    fragment: Doc = {
        "options": {name: entry for name, entry in first.items() if all(each.get(name) == entry for each in others)},
        "attributes": {
            "check_mode": {"description": _CHECK_MODE, "support": "full"},
            "diff_mode": {"description": _DIFF_MODE, "support": "full" if writes else "N/A"},
        },
    }
    if not writes:
        fragment["attributes"]["diff_mode"]["details"] = "This module only reads."
    return {**fragment, "notes": [_NOTATION]} if modules[0].operation.fragments else fragment


def documentation(module: Module, fragment: Doc) -> Doc:
    resource = module.operation.resource
    options = {name: entry for name, entry in _options(module).items() if name not in fragment["options"]}
    return {
        "module": module.name,
        "short_description": summary(module) + (f" ({resource.api_version})" if resource else ""),
        "version_added": "1.0.0",
        "description": [f"Calls C({module.method} {module.path}).", behaviour(module)],
        **({"options": options} if options else {}),
        "notes": [
            *availability(module),
            f"In the action groups C(kubeapi.ops.{module.action_group}) and C(kubeapi.ops.all).",
        ],
        "extends_documentation_fragment": [
            "kubeapi.ops._connection",
            f"kubeapi.ops._operation.{module.operation.verb}",
        ],
        "author": "The kubeapi.ops contributors (!UNKNOWN)",
    }


def returns(module: Module) -> Doc:
    verb, resource = module.operation.verb, module.operation.resource
    if resource is None:
        return {"result": _returned("The server's reply.")}
    if resource.subresource == "log":
        return {"result": _returned("The text of the log.", "str")}
    if verb in ("list", "delete_collection"):
        which = "found" if verb == "list" else "deleted"
        items = _returned(f"The {resource.kind} objects {which}, each with its C(kind) and C(apiVersion).", "list")
        return {"resources": {**items, "elements": "dict"}, "result": _returned("The reply without its items.")}
    if verb == "delete":
        reply = _returned(f"The server's reply, which is the {resource.kind} or a Status.")
        return {"result": {**reply, "returned": "when the object existed"}}
    kind = resource.type_fields["kind"]
    if kind in ("Binding", "Eviction", "DeploymentRollback"):
        return {"result": _returned("The Status that the server replied with.")}
    return {"result": _returned(f"The {kind} as the server returned it.")}


def _returned(description: str, type_: str = "dict") -> Doc:
    return {"description": description, "returned": "success", "type": type_}


def _options(module: Module) -> Doc:
    """The options that do something come first."""
    ignored = module.operation.ignored
    specs = sorted(module.operation.options.items(), key=lambda item: (item[0] in ignored, item[0]))
    return {
        name: {"description": describe(module, name), **{key: spec[key] for key in spec if key != "no_log"}}
        for name, spec in specs
    }
