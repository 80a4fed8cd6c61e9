# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The files of a user's collection."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .folder import MARK
from .pages import Pages
from .render import OURS, fragment_class, header, module_source, runtime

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


@dataclass(frozen=True)
class Collection:
    modules: list[str]
    # Each file's text, by its path in the collection.
    files: dict[str, str]


def render_collection(name: str, pages: Pages) -> Collection:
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
    return Collection(modules, files)
