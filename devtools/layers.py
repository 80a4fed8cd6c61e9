"""Checks the layers of docs/architecture.md: imports point down, and the lowest layers are a plain library."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .checkout import ROOT
from .steps import Verdict

# From the bottom up. A file is in the layer with the longest name that leads to it.
LAYERS = (
    ("module_utils",),
    ("module_utils._formats",),
    ("module_utils._objects",),
    ("module_utils._conversion",),
    ("module_utils._system",),
    ("module_utils._client.settings",),
    ("module_utils._client.net",),
    ("module_utils._client.api",),
    ("module_utils._verbs",),
    ("module_utils._waiting",),
    ("module_utils._plans",),
    ("module_utils._task",),
    ("module_utils._features",),
    ("module_utils.operation",),
    ("plugin_utils._internals",),
    ("plugin_utils",),
    ("plugin_utils._hooks",),
    ("callback", "connection", "doc_fragments", "filter", "inventory", "lookup", "modules"),
    ("action",),
)
_RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}
_TASK, _FEATURES, _INTERNALS = "module_utils._task", "module_utils._features", "plugin_utils._internals"
# A feature stands alone, except that these may build on the features named.
_BUILDS_ON = {
    "compat": {"manifests", "nodes", "pods", "workloads"},
    "generate": {"manifests", "operation"},
    "helm": {"manifests"},
    "jobs": {"manifests", "pods"},
    "validate": {"helm", "manifests"},
    "stack": {"helm", "lock", "manifests"},
}
# Options are the very subject of these. Of any other feature, only task.py or task/ knows the runtime.
_ABOUT_OPTIONS = ("generate", "operation")
# What the layers below the one named may not import: they are pure, or only decide how to connect.
_NEEDS_LAYER = {
    "subprocess": "module_utils._system",
    **dict.fromkeys(("requests", "ssl"), "module_utils._client.settings"),
    **dict.fromkeys(("socket", "http", "urllib3", "websocket"), "module_utils._client.net"),
}
_LIBRARIES = {"ansible", "jsonschema", "requests", "urllib3", "websocket", "yaml", *sys.stdlib_module_names}
_PRINTS_OR_EXITS = {"print", "exit", "quit", "SystemExit", "sys.exit", "sys.stdout", "sys.stderr", "os._exit"}
# Ansible gives these to the plugins that derive from its classes. What else is private is for `_internals` alone.
_GIVEN_TO_PLUGINS = {"_task", "_connection", "_templar", "_loader", "_shell", "_low_level_execute_command"}
_NAMED_TUPLES = {"_asdict", "_replace"}
_WAYS_INTO_ANSIBLE = ("multiprocessing", "inspect", "ansible._", "ansible.executor", "ansible.playbook")
_NAMED_BY_ANSIBLE = {"ActionModule", "Connection", "FilterModule", "LookupModule", "ModuleDocFragment"}


def check_layers(plugins: Path = ROOT / "plugins") -> Verdict:
    problems: list[str] = []
    classes: dict[str, Path] = {}
    for path in sorted(plugins.rglob("*.py")):
        file, tree = path.relative_to(plugins.parent), ast.parse(path.read_text())
        found = list(_problems(file.with_suffix("").parts[1:], tree))
        for node in (one for one in tree.body if isinstance(one, ast.ClassDef) and one.name not in _NAMED_BY_ANSIBLE):
            if (other := classes.setdefault(node.name, file)) != file:
                found.append((node.lineno, f"{other} has a class {node.name} too"))
        problems += [f"{file}:{line}: {problem}" for line, problem in found]
    return Verdict(not problems, "\n".join(problems))


def _problems(parts: tuple[str, ...], tree: ast.Module) -> Iterator[tuple[int, str]]:
    layer = _layer_of(".".join(parts))
    if layer is None or (layer == "module_utils" and len(parts) > 2):
        if tree.body or parts[-1] != "__init__":
            yield 1, "is in no layer"
        return
    is_library = _is_library(parts)
    # A process that was forked has to end.
    forbidden = _PRINTS_OR_EXITS - ({"os._exit"} if layer == "module_utils._system" else set())
    for node in ast.walk(tree):
        if _RANKS[layer] > _RANKS[_INTERNALS] and (private := _private_in(node)):
            yield getattr(node, "lineno", 1), f"uses {private} outside {_INTERNALS}"
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((node.lineno, problem) for problem in set(_import_problems(node, layer, parts)))
        elif is_library and isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in forbidden:
            yield node.lineno, f"uses {ast.unparse(node)} below the Ansible boundary"


def _private_in(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "super()"):
        is_private = re.match("_[a-z]", node.attr) and node.attr not in _GIVEN_TO_PLUGINS | _NAMED_TUPLES
        return ast.unparse(node) if is_private else None
    if isinstance(node, ast.Import | ast.ImportFrom):
        origin = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
        names = (origin + alias.name for alias in node.names)
        return next((name for name in names if name.startswith(_WAYS_INTO_ANSIBLE)), None)
    return None


def _import_problems(node: ast.Import | ast.ImportFrom, layer: str, parts: tuple[str, ...]) -> Iterator[str]:
    origin = [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
    for alias in node.names:
        if isinstance(node, ast.ImportFrom) and node.level:
            imported = (*parts[: -node.level], *".".join([*origin, alias.name]).split("."))
            target = _layer_of(".".join(imported))
            if target != layer and not (target and _may_import(layer, target)):
                yield f"{layer} may not import {target or 'from outside the layers'}"
            elif target == layer == _FEATURES and imported[2] not in {parts[2], *_BUILDS_ON.get(parts[2], ())}:
                yield f"the feature {parts[2]} may not import the feature {imported[2]}"
            elif _is_library(parts) and not _is_library(imported):
                yield f"imports {'.'.join(imported[1:-1])}, as only a feature's task.py or task/ may"
            continue
        name = ".".join([*origin, alias.name])
        library = name.partition(".")[0]
        if library not in _LIBRARIES:
            yield f"imports {library}, which is neither relative nor a requirement"
        elif _is_library(parts) and (library == "ansible" or name in _PRINTS_OR_EXITS):
            yield f"imports {name} below the Ansible boundary"
        elif library in _NEEDS_LAYER and _RANKS[layer] < _RANKS[_NEEDS_LAYER[library]]:
            yield f"imports {library} below {_NEEDS_LAYER[library]}"


def _is_library(parts: tuple[str, ...]) -> bool:
    """Whether it is below the Ansible boundary, and so knows no option and no result key."""
    layer = _layer_of(".".join(parts))
    if layer == _FEATURES:
        return parts[2] not in _ABOUT_OPTIONS and parts[3:4] != ("task",)
    return layer is not None and _RANKS[layer] < _RANKS[_TASK]


def _may_import(layer: str, target: str) -> bool:
    """Ansible ships only module_utils with a module."""
    return _RANKS[target] < _RANKS[layer] and (layer != "modules" or target.startswith("module_utils"))


def _layer_of(name: str) -> str | None:
    return max((layer for layer in _RANKS if f"{name}.".startswith(f"{layer}.")), key=len, default=None)
