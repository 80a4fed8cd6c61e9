# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The DOCUMENTATION and RETURN of the modules. Options come from the argument spec, so the two cannot differ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..._objects.kinds import PODS
from ..operation.operation import Operation
from .modules import GeneratedModule
from .option_texts import describe
from .wording import behaviour, summary

Doc = dict[str, Any]

# The query parameters that every module of a verb has, beside the verb's own options. Its doc fragment names them, and
# collections that were generated earlier extend that: so this never grows.
_CHOICE = ("continue", "fieldSelector", "labelSelector", "limit", "pretty", "resourceVersion", "timeoutSeconds")
SHARED_QUERY = {
    "create": ("pretty",),
    "delete": ("pretty",),
    "delete_collection": _CHOICE,
    "get": (),
    "list": (*_CHOICE, "allowWatchBookmarks", "watch"),
    "patch": ("force", "pretty"),
    "read": ("pretty",),
    "replace": ("pretty",),
}
_FRAGMENTS = "kubeapi.ops.operation"
_NOTATION = (
    "Every option also takes its value as a string. A dictionary or list can be JSON, YAML, or Puppet's notation "
    "such as C({ 'name' => 'web'; 'labels' => { 'app' => 'web' } })."
)
_CHECK_MODE = "Can tell what it would change without changing it."
_DIFF_MODE = "Can show what it changes when run with C(--diff)."


@dataclass(frozen=True)
class Page:
    """A module, and what only its own collection can say about it."""

    module: GeneratedModule
    collection: str
    action_group: str
    example: Doc
    # The descriptions of the options that stand for fields. Those that it lacks are in `fields_fragments`.
    field_texts: Mapping[str, str]
    fields_fragments: Sequence[str] = ()
    notes: Sequence[str] = ()
    version_added: str = "1.0.0"


@cache
def verb_fragment(verb: str) -> Doc:
    """What all the modules of one verb have in common."""
    module = GeneratedModule("", Operation(verb, None if verb == "get" else PODS, query=SHARED_QUERY[verb]), "", "")
    specs = {name: spec for name, spec in module.operation.options.items() if name not in ("name", "namespace")}
    writes = verb not in ("get", "list", "read")
    fragment: Doc = {
        "options": {
            name: {"description": describe(module, name), **option_facts(specs[name])} for name in sorted(specs)
        },
        "attributes": {
            "check_mode": {"description": _CHECK_MODE, "support": "full"},
            "diff_mode": {"description": _DIFF_MODE, "support": "full" if writes else "N/A"},
        },
    }
    if "log_lines" in specs:
        fragment["options"]["log_lines"]["version_added"] = "1.1.0"
    if not writes:
        fragment["attributes"]["diff_mode"]["details"] = "This module only reads."
    return {**fragment, "notes": [_NOTATION]} if verb in ("create", "patch", "replace") else fragment


def documentation(page: Page) -> Doc:
    module, collection = page.module, page.collection
    resource, options = module.operation.resource, _options(page)
    return {
        "module": module.name,
        "short_description": summary(module) + (f" ({resource.api_version})" if resource else ""),
        "version_added": page.version_added,
        "description": [f"Calls C({module.method} {module.path}).", behaviour(module)],
        **({"options": options} if options else {}),
        "notes": [*page.notes, f"In the action groups C({collection}.{page.action_group}) and C({collection}.all)."],
        "extends_documentation_fragment": [
            f"{_FRAGMENTS}.connection",
            f"{_FRAGMENTS}.{module.operation.verb}",
            *(f"{collection}.{name}" for name in page.fields_fragments),
        ],
        "author": f"The {collection} contributors (!UNKNOWN)",
    }


def returns(module: GeneratedModule) -> Doc:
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
    if module.built_in_kind in ("Binding", "Eviction", "DeploymentRollback"):
        return {"result": _returned("The Status that the server replied with.")}
    return {"result": _returned(f"The {resource.type_fields['kind']} as the server returned it.")}


def option_facts(spec: Mapping[str, Any]) -> Doc:
    return {key: value for key, value in spec.items() if key != "no_log"}


def _returned(description: str, type_: str = "dict") -> Doc:
    return {"description": description, "returned": "success", "type": type_}


def _options(page: Page) -> Doc:
    """Those that no fragment has. The options that do something come first."""
    operation, texts = page.module.operation, page.field_texts
    elsewhere = {*verb_fragment(operation.verb)["options"], *operation.field_options.values()} - {*texts}
    specs = sorted(operation.options.items(), key=lambda item: (item[0] in operation.ignored, item[0]))
    return {
        name: {"description": texts.get(name) or describe(page.module, name), **option_facts(spec)}
        for name, spec in specs
        if name not in elsewhere
    }
