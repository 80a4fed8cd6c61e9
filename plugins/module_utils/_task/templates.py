# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options `template` and `values_templates`: Jinja files, each with the syntax that it is written in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .._errors import InputError
from .arguments import validate_options
from .file_sets import FileSet
from .files import Files
from .options import TEMPLATE_SYNTAX

_SUFFIXES = (".j2", ".yaml", ".yml", ".json")
_JINJA_NAME = re.compile(r"\.(j2|jinja2?)(\.ya?ml|\.json)?$", re.IGNORECASE)
_STARTS = {"block_start_string": "{%", "variable_start_string": "{{", "comment_start_string": "{#"}


def rendered(params: Mapping[str, Any], files: Files, option: str = "template") -> Iterator[tuple[str, str]]:
    """Each template's path and text."""
    if params[option] and params["remote_src"]:
        raise InputError(f"{option} is rendered on the controller, so it cannot go with remote_src.")
    why_empty = "holds no .j2, .yaml, .yml or .json file"
    templates = FileSet(files, option, "templates", _is_template, params.get("recursive"), lambda names: why_empty)
    for item in params[option] or ():
        entry = _entry(item, option)
        syntax = _syntax(params, entry)
        yield from ((path, files.render(path, syntax)) for path in templates.expand(entry["path"]))


def refuse_unrendered(path: str, text: str, given_in: str, belongs_in: str) -> None:
    """In quotes, Jinja is valid YAML. Only the name tells it from the braces of Helm or Prometheus."""
    if _JINJA_NAME.search(path) and ("{{" in text or "{%" in text):
        raise InputError(f"{path} is a Jinja template, which belongs in the option {belongs_in}, not in {given_in}.")


def _is_template(name: str) -> bool:
    """A leading underscore marks a part that other templates include."""
    return name.endswith(_SUFFIXES) and not name.startswith("_")


def _entry(item: Any, option: str) -> Mapping[str, Any]:
    if isinstance(item, dict):
        try:
            return validate_options({"path": {"type": "str", "required": True}, **TEMPLATE_SYNTAX}, item)
        except InputError as error:
            raise InputError(f"{option}: {error}") from None
    if not isinstance(item, str) or not item:
        raise InputError(f"{option} must be a path or a list of paths, none of them empty.")
    return {"path": item}


def _syntax(params: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
    syntax = {name: given[name] for given in (params, entry) for name in TEMPLATE_SYNTAX if given.get(name) is not None}
    if len({syntax.get(name, default) for name, default in _STARTS.items()}) < len(_STARTS):
        raise InputError(f"{', '.join(_STARTS)} must differ from each other.")
    return syntax
