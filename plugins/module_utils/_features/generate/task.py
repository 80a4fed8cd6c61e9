# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The task of `k8s_generate`."""

from __future__ import annotations

import keyword
import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypedDict

from ..._errors import InputError, KubeError
from ..._objects.groups import api_group
from ..._system.files import FileEdit
from ..._task.files import Files
from ..._task.task import Task
from ..manifests.task.sources import FOLDERS, SOURCES, Sources, documents_of, read_sources
from .crds import operations_of
from .facts import OperationFacts, extract
from .folder import MARK, CollectionFolder
from .modules import PREFIX, Resources, group_of
from .pages import Pages
from .published import published
from .render import OURS, fragment_class, header, module_source, runtime

_CORE = "core"
_COLLECTION = re.compile(r"[a-z][a-z0-9_]{1,63}\.[a-z][a-z0-9_]{1,63}")
_MODULES = "plugins/modules/"
_GALAXY = """\
---
# {notice} To make this file yours, delete this line.
namespace: "{namespace}"
name: "{name}"
version: 1.0.0
readme: README.md
description: Modules for the operations of a Kubernetes cluster.
authors:
  - The {namespace}.{name} contributors
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - kubernetes
repository: https://example.org/{namespace}/{name}
dependencies:
  kubeapi.ops: ">=1.1.0"
"""
_PAGE = "<!-- {notice} To make this file yours, delete this line. -->\n\n# {title}\n\n{text}\n"
_README = "Modules for the operations of a Kubernetes cluster. They need `kubeapi.ops`. `ansible-doc -l {}` lists them."
_CHANGELOG = "The modules follow the schemas that they were generated from."
_ACTIONS = f"""
# Ansible imports this package before it forks, so what the modules need is not imported again for each task.
from ansible_collections.{OURS}.plugins.action import run  # noqa: F401  pylint: disable=unused-import
"""


class GenerateInputs(TypedDict):
    # None for the cluster.
    sources: Sources | None
    built_in: list[str]


def read_inputs(params: Mapping[str, Any], files: Files, built_in: list[str]) -> GenerateInputs:
    name = params["collection"]
    if not _COLLECTION.fullmatch(name) or any(map(keyword.iskeyword, name.split("."))):
        raise InputError(
            "collection must be a namespace and a name such as acme.platform. Each has at least two small letters, "
            "digits or underscores, starts with a letter, and is no keyword of Python."
        )
    if name in (OURS, "ansible.builtin", "ansible.legacy"):
        raise InputError(f"collection cannot be {name}, which it would hide: choose a name of your own.")
    for option in ("groups", "src"):
        if params[option] is not None and not (params[option] and all(params[option])):
            raise InputError(f"{option} is empty, or has an empty entry: give it a value or leave it out.")
    if "\0" in params["dest"]:
        raise InputError("dest must not hold a NUL character.")
    sources = read_sources({**dict.fromkeys([*SOURCES, *FOLDERS]), **params}, files) if params["src"] else None
    return {"sources": sources, "built_in": built_in}


def generate(task: Task, order: GenerateInputs) -> None:
    dest = os.path.abspath(os.path.join(task.base_dir, os.path.expanduser(task.params["dest"])))
    # As Ansible reads an entry of its collections path.
    dest = os.path.dirname(dest) if os.path.basename(dest) == "ansible_collections" else dest
    try:
        _generate(task, order, CollectionFolder(dest, task.params["collection"]))
    except OSError as error:
        raise KubeError(f"Cannot write the collection in {dest}: {error}.") from None


def _generate(task: Task, order: GenerateInputs, folder: CollectionFolder) -> None:
    name, given = task.params["collection"], task.params["groups"]
    asked = given and {"" if group.strip() == _CORE else group.strip() for group in given}
    if order["sources"] is None:
        operations, offered = _from_cluster(task, asked, folder)
    else:
        operations = operations_of(documents_of(order["sources"], None))
        offered = {group_of(facts.path) or "" for facts in operations}
    if asked:
        _check_groups(task, asked - offered, offered, folder)
        chosen = [facts for facts in operations if group_of(facts.path) in asked]
    else:
        built_in = set(order["built_in"])
        chosen = [facts for facts in operations if PREFIX + facts.operation not in built_in]

    collection = render_collection(name, Pages(name, chosen, Resources(operations), task.warn))
    if not (collection.modules or asked):
        task.warn(f"{name} has no modules: nothing is served that {OURS} lacks a module for.")
    edits = folder.plan(collection.files, asked or {group_of(facts.path) or "" for facts in chosen})
    removed = [edit.path for edit in edits if edit.after is None and edit.path.startswith(_MODULES)]
    task.result.update(
        path=str(folder.path),
        modules=collection.modules,
        removed=[file.removeprefix(_MODULES).removesuffix(".py") for file in removed],
    )
    for edit in edits if task.check_mode else folder.write(edits):
        task.result["changed"] = True
        if task.diff_mode:
            task.result.setdefault("diff", []).append(_diff(folder, edit, task.max_diff_size))


def _from_cluster(
    task: Task, asked: Collection[str] | None, folder: CollectionFolder
) -> tuple[list[OperationFacts], set[str]]:
    found = published(task.client, asked)
    for api_version in found.undescribed:
        said = f"The server does not describe {api_version}"
        if asked or api_group(api_version) in folder.groups:
            raise KubeError(f"{said}, so nothing was changed: mend that API, or name only the others in groups.")
        task.warn(f"{said}, so it gets no modules.")
    return [facts for document in found.documents for facts in extract(document)], found.groups


def _check_groups(task: Task, absent: set[str], offered: set[str], folder: CollectionFolder) -> None:
    """A group that the collection was made for has gone. Any other is misspelt, or not installed yet."""
    holder = "src" if task.params["src"] else "The server"
    for group in sorted(absent):
        said = f"{holder} has no API group {group or _CORE}"
        if group in folder.groups:
            task.warn(f"{said} any more, so it has no modules.")
        elif task.check_mode and not task.params["src"]:
            task.warn(f"{said}. Check mode goes on, as an earlier task may install it.")
        else:
            near = get_close_matches(group, offered, n=1)
            raise InputError(f"{said}; " + (f"did you mean {near[0]}?" if near else "is its CRD missing?"))


def _diff(folder: CollectionFolder, edit: FileEdit[str], limit: int) -> dict[str, Any]:
    before, after = edit.before or "", edit.after or ""
    if 0 < limit < max(len(before), len(after)):
        before, after = "", f"(Not shown: the file is larger than max_diff_size, {limit} bytes.)\n"
    headers = dict.fromkeys(("before_header", "after_header"), str(folder.path / edit.path))
    return {**headers, "before": before, "after": after}


@dataclass(frozen=True)
class _Rendered:
    modules: list[str]
    # Each file's text, by its path in the collection.
    files: dict[str, str]


def render_collection(name: str, pages: Pages) -> _Rendered:
    namespace, short_name = name.split(".")
    start = header(name, MARK)
    files = {
        "galaxy.yml": _GALAXY.format(notice=MARK, namespace=namespace, name=short_name),
        "README.md": _PAGE.format(notice=MARK, title=name, text=_README.format(name)),
        "CHANGELOG.md": _PAGE.format(notice=MARK, title="Changes", text=_CHANGELOG),
        "plugins/action/__init__.py": start + _ACTIONS,
    }
    for fragment, doc in pages.fragments():
        files[f"plugins/doc_fragments/{fragment}.py"] = f"{start}\n\n{fragment_class({'documentation': doc})}"
    modules, groups = [], defaultdict(list)
    for page in pages:
        files[f"plugins/modules/{page.module.name}.py"] = module_source(page, MARK)
        modules.append(page.module.name)
        groups[page.action_group].append(page.module.name)
    files["meta/runtime.yml"] = runtime(MARK, dict(sorted(groups.items())), modules)
    return _Rendered(modules, files)
