# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that a task gives by `resource_definition`, `src` or `template`, or by its options alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypedDict

from ...._errors import InputError
from ...._formats.json_reader import ESCAPED_SURROGATE
from ...._formats.text import decode
from ...._formats.values import plain
from ...._libraries import yaml
from ...._objects.fields import Object
from ...._task.arguments import validate_as_ansible
from ...._task.files import Files
from ...._task.options import TEMPLATE_SYNTAX
from ...._task.shipped import for_shipping
from ...._task.task import Task
from .failures import failing, missing_file, worded

_URLS = ("http://", "https://")
_DOWNLOAD_SECONDS = 30
_NEWLINES = {"\\n": "\n", "\\r": "\r", "\\r\\n": "\r\n"}


class DefinitionSources(TypedDict):
    """What the controller has read, or the path or URL that the task's host is to read."""

    texts: list[str]
    src: str | None


def read_sources(params: Mapping[str, Any], files: Files) -> DefinitionSources:
    src, template = params.get("src"), params.get("template")
    if template:
        return {
            "texts": [_rendered(one, files) for one in (template if isinstance(template, list) else [template])],
            "src": None,
        }
    if src and files.on_task_host and not src.startswith(_URLS):
        src = _located(src, "files", files)
        if files.is_vaulted(src):
            return {"texts": [files.text(src)], "src": None}
    return {"texts": [], "src": src}


def definitions(task: Task, sources: DefinitionSources) -> list[Object]:
    """Each has `metadata`, and what the options add to it."""
    with failing("Failed to load resource definition"):
        given = sources["texts"] or task.params.get("resource_definition")
        if not given:
            given = _fetched(task, sources["src"]) if sources["src"] else {"metadata": {}}
        # A float stays one, as it is part of the annotation that `apply` writes.
        return [one for document in documents(for_shipping(given)) for one in _completed(document, task.params)]


def documents(given: Any) -> Iterator[Object]:
    for item in given if isinstance(given, list) else [given]:
        for document in _parsed(item) if isinstance(item, str) else [item]:
            if isinstance(document, list):
                yield from documents(document)
            elif isinstance(document, dict) and document:
                yield document
            elif document:
                raise InputError("each document must be a mapping with a kind and metadata, not a single value.")


def _completed(document: Any, params: Mapping[str, Any]) -> Iterator[Object]:
    if not isinstance(document, dict) or not isinstance(document.get("metadata") or {}, dict):
        raise InputError("an object and its metadata must be mappings.")
    obj = {"kind": params.get("kind"), "apiVersion": params.get("api_version"), **document}
    if not (obj["kind"] and isinstance(obj["kind"], str) and isinstance(obj["apiVersion"], str)):
        raise InputError("kind and apiVersion are required: give them as text, in the definition or as options.")
    if obj["kind"] == "List" or (obj["kind"].endswith("List") and "items" in obj):
        if not isinstance(obj.get("items") or [], list):
            raise InputError(f"the items of a {obj['kind']} must be a list.")
        implied = {
            **params,
            "kind": obj["kind"].removesuffix("List") or params.get("kind"),
            "api_version": obj["apiVersion"],
        }
        yield from (one for item in obj.get("items") or () for one in _completed(item, implied))
        return
    options = {"name": "name", "namespace": "namespace", "generateName": "generate_name"}
    metadata = dict(obj.get("metadata") or {})
    for field, option in options.items():
        if params.get(option):
            metadata.setdefault(field, params[option])
    yield {**obj, "metadata": metadata}


def _parsed(text: str) -> list[Any]:
    """By PyYAML's rules, not kubectl's: there a bare `y` or `1e3` is text."""
    try:
        return list(
            for_shipping(
                plain(list(yaml.load_all(text, Loader=_loader(bool(ESCAPED_SURROGATE.search(text))))), "the YAML")
            )
        )
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The library's own message quotes the line, which may hold a Secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(
            f"it is not valid YAML{where}: {getattr(error, 'problem', 'a value cannot be read')}."
        ) from None


@cache
def _loader(joins_halves: bool) -> Any:
    """libyaml is faster, but refuses the two escapes by which `to_json` writes a character such as an emoji."""
    base = yaml.SafeLoader if joins_halves else getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (base,), {})
    if joins_halves:
        loader.add_constructor(
            "tag:yaml.org,2002:str",
            lambda self, node: self.construct_yaml_str(node).encode("utf-16", "surrogatepass").decode("utf-16"),
        )
    loader.add_constructor("tag:yaml.org,2002:value", loader.construct_yaml_str)  # A bare `=`, as in some CRDs.
    loader.add_constructor(
        "tag:yaml.org,2002:timestamp", lambda self, node: self.construct_yaml_timestamp(node).isoformat()
    )
    return loader


def _fetched(task: Task, src: str) -> str:
    if not src.startswith(_URLS):
        return Files(task.base_dir, task.environ).text(src)
    from ...._client.net.download import download, shown_url

    return decode(download(src, task.environ, _DOWNLOAD_SECONDS), shown_url(src))


def _located(path: str, folder: str, files: Files) -> str:
    found = files.locate(path, folder)
    if found is None:
        raise missing_file(path, folder, files)
    return found


def _rendered(entry: Any, files: Files) -> str:
    if not isinstance(entry, (str, dict)):
        said = f"a string or dict for template expected, but got {type(entry)} instead"
        raise InputError(f"Error while reading template file - {said}")
    spec = {"path": {"type": "str"}, "newline_sequence": {"type": "str"}, **TEMPLATE_SYNTAX}
    given = {"path": entry} if isinstance(entry, str) else {key: entry[key] for key in spec if key in entry}
    syntax = {name: value for name, value in validate_as_ansible(spec, given).items() if value is not None}
    path, newline = syntax.pop("path", None), syntax.get("newline_sequence", "\n")
    if not path:
        raise InputError("Please specify path for template.")
    syntax["newline_sequence"] = _NEWLINES.get(newline, newline)
    if syntax["newline_sequence"] not in _NEWLINES.values():
        error = InputError("newline_sequence must be \\n, \\r or \\r\\n.")
        raise worded(error, "newline_sequence needs to be one of: \n, \r or")
    return files.render(_located(path, "templates", files), syntax)
