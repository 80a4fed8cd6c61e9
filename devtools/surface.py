"""Every name that a playbook can depend on today, as a set of facts for each subject, such as `module/k8s_apply`."""

import ast
import dataclasses
import functools
import json
import re
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

import yaml

from .checkout import COLLECTIONS, ROOT
from .plugin_files import plugin_files

Surface = dict[str, set[str]]

_PLUGIN_TYPES = ("callback", "connection", "filter", "inventory", "lookup")
_OUR_FRAGMENT = "kubeapi.ops."
_VARIABLE = re.compile(r"\bkubeapi_\w+")
_STORED_NAME = re.compile(r"kubeapi\.ops[-/][\w-]+|applyset(-|\.kubernetes\.io/[\w-]+)")


def surface() -> Surface:
    environment = _load("module_utils._client.settings.environment").ENVIRONMENT
    switch = _load("module_utils._client.net.broker_client").SWITCH
    return {
        **{f"module/{path.stem}": _module(path.stem) for path in plugin_files("modules", True)},
        **{
            f"{kind}/{path.stem}": _plugin(kind, path.stem)
            for kind in _PLUGIN_TYPES
            for path in plugin_files(kind, True)
        },
        "environment": {f"{option}~{name}" for option, names in environment.items() for name in names} | {switch},
        **_for_generated_collections(),
        "stored": set(_stored_names()),
    }


def option_facts(options: Mapping[str, Mapping[str, Any]], prefix: str = "") -> Iterator[str]:
    for name, option in options.items():
        name = prefix + name
        if option.get("required"):
            yield f"{name}!"
        elif option.get("default") is None:
            yield name
        else:
            yield f"{name}={_word(option['default'])}"
        yield from (f"{name}~{alias}" for alias in option.get("aliases", ()))
        yield from (f"{name}:{_word(choice)}" for choice in option.get("choices", ()))
        yield from (f"{name}~${each['name']}" for source in ("vars", "env") for each in option.get(source, ()))
        yield from option_facts(option.get("options") or option.get("suboptions") or {}, f"{name}.")


def _module(name: str) -> set[str]:
    module = _load(f"modules.{name}")
    if hasattr(module, "MODULE"):
        options = _load("module_utils._task.arguments").argument_spec(module.MODULE)
    else:  # Its action does the work.
        options = _parse(module.DOCUMENTATION)["options"]
    groups = (f"@{group}" for group, members in _action_groups().items() if name in members)
    return {*option_facts(options), *_results(_parse(module.RETURN)), *groups}


def _plugin(kind: str, name: str) -> set[str]:
    plugin = _load(f"{kind}.{name}")
    documentation = _parse(plugin.DOCUMENTATION)
    facts = {*option_facts(documentation.get("options", {})), *_results(_parse(getattr(plugin, "RETURN", "")))}
    fragments = documentation.get("extends_documentation_fragment", [])
    for fragment in [fragments] if isinstance(fragments, str) else fragments:
        facts.update(_fragment(fragment))
    if "positional" in documentation:
        positions = enumerate(documentation["positional"].split(","), 1)
        facts.update(f"{option.strip()}~{position}" for position, option in positions)
    return facts | {f"${variable}" for variable in _VARIABLE.findall(plugin.DOCUMENTATION)}


def _fragment(name: str) -> Iterator[str]:
    """The options of Ansible's own fragments vary with its release, so they count as one."""
    if not name.startswith(_OUR_FRAGMENT):
        return iter([f"+{name}"])
    file, _, part = name.removeprefix(_OUR_FRAGMENT).partition(".")
    text = getattr(_load(f"doc_fragments.{file}").ModuleDocFragment, part.upper() or "DOCUMENTATION")
    return option_facts(_parse(text).get("options", {}))


def _for_generated_collections() -> Surface:
    """What a collection that `k8s_generate` wrote relies on."""
    public, operation = _load("module_utils.operation"), _load("module_utils._features.operation.operation")
    parts = [name.lower() for name in vars(_load("doc_fragments.operation").ModuleDocFragment) if name.isupper()]
    keywords = (
        f"{name}.{each.name}"
        for name in public.__all__
        if dataclasses.is_dataclass(value := getattr(public, name))
        for each in dataclasses.fields(value)
    )
    return {
        "module_utils/operation": {
            *public.__all__,
            *(keyword for keyword in keywords if keyword != "Operation.ignored"),
            *(f"Operation.verb:{verb}" for verb in ("get", *(each.value for each in operation.Verb))),
            *(f"Operation.fragments:{name}" for name in operation.FRAGMENT_TYPES),
            *(f"Operation.query:{name}" for name in _load("module_utils._task.options").QUERY),
        },
        **{f"doc_fragment/operation.{part}": set(_fragment(f"{_OUR_FRAGMENT}operation.{part}")) for part in parts},
        "action/run": {name for name in vars(_load("action.run")) if name == "ActionModule"},
    }


def _results(keys: Mapping[str, Any], prefix: str = ">") -> Iterator[str]:
    for name, key in keys.items():
        yield prefix + name
        yield from _results(key.get("contains", {}), f"{prefix}{name}.")


@functools.cache
def _action_groups() -> dict[str, set[str]]:
    listed = _parse((ROOT / "meta/runtime.yml").read_text())["action_groups"]

    def members(group: str) -> Iterator[str]:
        for entry in listed[group]:
            if isinstance(entry, str):
                yield entry
            else:
                yield from (name for other in entry["metadata"]["extend_group"] for name in members(other))

    return {group: set(members(group)) for group in listed}


def _stored_names() -> Iterator[str]:
    for path in (ROOT / "plugins/module_utils").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and _STORED_NAME.fullmatch(node.value):
                yield node.value
    yield _load("module_utils._objects.managers").MANAGER


def _load(name: str) -> ModuleType:
    if str(COLLECTIONS) not in sys.path:
        sys.path.insert(0, str(COLLECTIONS))
    return import_module(f"ansible_collections.kubeapi.ops.plugins.{name}")


def _parse(text: str) -> dict[str, Any]:
    return yaml.load(text, yaml.CSafeLoader) or {}


def _word(value: object) -> str:
    """A value without spaces, which part the facts in the record."""
    return json.dumps(value, separators=(",", ":")).replace(" ", r"\u0020")
