# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The sources of manifests: files, folders, URLs, templates, kustomizations and inline definitions."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...._client.net.download import download, shown_url
from ...._deadline import Deadline
from ...._errors import InputError
from ...._formats.documents import flatten, load_all
from ...._formats.limits import MAX_BYTES, TOO_LARGE
from ...._formats.sops import refuse_encrypted, refuse_encrypted_text
from ...._formats.text import decode
from ...._system.programs import run_program
from ...._task.arguments import validate_options
from ...._task.file_sets import FileSet
from ...._task.files import Files
from ...._task.options import REMOTE_SRC, TEMPLATE_SYNTAX, Options
from ...._task.templates import refuse_unrendered, rendered
from ..objects import Document

# Each source's name and text.
Sources = list[tuple[str, str]]

SOURCES: Options = {
    "src": {"type": "list", "elements": "raw"},
    "definition": {"type": "raw"},
    "template": {"type": "list", "elements": "raw"},
    **TEMPLATE_SYNTAX,
    **REMOTE_SRC,
}
# For the modules that take many objects.
_FOR_KUSTOMIZE: Options = {
    "enable_helm": {"type": "bool"},
    "load_restrictor": {"type": "str", "choices": ["LoadRestrictionsRootOnly", "LoadRestrictionsNone"]},
}
_NEEDS = {"--enable-helm": "enable_helm", "is not in or below": "load_restrictor to LoadRestrictionsNone"}
FOLDERS: Options = {"recursive": {"type": "bool", "default": False}, "kustomize": {"type": "raw"}, **_FOR_KUSTOMIZE}

_SUFFIXES = (".yaml", ".yml", ".json")
_URL = ("http://", "https://")
_KUSTOMIZE_SECONDS = 300
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def read_sources(params: Mapping[str, Any], files: Files) -> Sources:
    if all(params[name] is None for name in ("src", "definition", "template", "kustomize")):
        raise InputError(
            "The input is empty: src, definition, template and kustomize are unset, or came out as nothing."
        )
    texts, size = [], 0
    for source, text in _sources(params, files):
        size += len(text)
        if size > MAX_BYTES:
            raise InputError(f"The input up to {source} {TOO_LARGE}.")
        texts.append((source, text))
    if params.get("state") != "absent":  # To delete takes only the names.
        _refuse_ciphertext(texts, params["definition"])
    return texts


def _refuse_ciphertext(texts: Sources, definition: Any) -> None:
    inline = definition if isinstance(definition, list) else [definition]
    for source, text in (*texts, *(("definition", item) for item in inline if isinstance(item, str))):
        refuse_encrypted_text(text, source, "definition")
    refuse_encrypted(inline, "definition", "definition")


def documents_of(texts: Sources, definition: Any) -> list[Document]:
    documents = [document for source, text in texts for document in _documents(source, load_all(text, source))]
    inline = definition if isinstance(definition, list) else [] if definition is None else [definition]
    values = [value for item in inline for value in (load_all(item, "definition") if isinstance(item, str) else [item])]
    return documents + list(_documents("definition", values))


def _documents(source: str, values: list[Any]) -> Iterator[Document]:
    # A bare list is no manifest to kubectl, but it is what `to_json` and `from_yaml_all` give.
    values = [item for value in values for item in (value if isinstance(value, list) else [value]) if item is not None]
    for number, value in enumerate(values, 1):
        place = f"{source}, document {number}" if len(values) > 1 else source
        yield from (Document(place, body) for body in flatten(value, place))


def _sources(params: Mapping[str, Any], files: Files) -> Iterator[tuple[str, str]]:
    manifests = FileSet(files, "src", "files", lambda name: name.endswith(_SUFFIXES), params["recursive"], _why_empty)
    for src in params["src"] or ():
        if not isinstance(src, str) or not src:
            raise InputError("src must be a path or a list of paths, none of them empty.")
        if src.startswith(_URL):
            data = download(src, files.environ, params.get("request_timeout") or 30)
            yield shown_url(src), decode(data, shown_url(src))
        else:
            yield from ((path, _manifest(path, files.text(path))) for path in manifests.expand(src))
    yield from rendered(params, files)
    if params["kustomize"]:
        build = _kustomization(params)
        flags = ["--enable-helm"] * bool(build["enable_helm"])
        flags += [f"--load-restrictor={build['load_restrictor']}"] * bool(build["load_restrictor"])
        yield f"kustomize {build['path']}", _kustomized(files.find("kustomize", build["path"]), flags, files)


def _kustomization(params: Mapping[str, Any]) -> dict[str, Any]:
    """As with a template, its options stand beside it or with its path."""
    given = params["kustomize"] if isinstance(params["kustomize"], dict) else {"path": params["kustomize"]}
    beside = {name: params[name] for name in _FOR_KUSTOMIZE}
    try:
        return validate_options({"path": {"type": "str", "required": True}, **_FOR_KUSTOMIZE}, {**beside, **given})
    except InputError as error:
        raise InputError(f"kustomize: {error}") from None


def _why_empty(names: Sequence[str]) -> str:
    why = "holds no .yaml, .yml or .json file"
    if any(name in _KUSTOMIZATIONS for name in names):
        return f"{why}, but a Kustomization, which belongs in the option kustomize"
    if any(name.endswith(".j2") for name in names):
        return f"{why}, but .j2 files, which belong in the option template"
    return why


def _manifest(path: str, text: str) -> str:
    """The text, unless it is the input of another option. Flux has a kind Kustomization that is a manifest."""
    folder, name = os.path.split(path)
    if name in _KUSTOMIZATIONS and any(map(_is_for_kustomize, load_all(text, path))):
        raise InputError(f"src: {path} is a Kustomization: give {folder} in the option kustomize.")
    refuse_unrendered(path, text, "src", "template")
    return text


def _is_for_kustomize(document: Any) -> bool:
    """It may leave out its apiVersion and kind."""
    if not isinstance(document, dict):
        return False
    return "apiVersion" not in document or str(document["apiVersion"]).startswith("kustomize.config.k8s.io/")


def _kustomized(folder: str, flags: Sequence[str], files: Files) -> str:
    for name, verb in (("kustomize", "build"), ("kubectl", "kustomize")):
        program = shutil.which(name, path=files.environ.get("PATH"))
        if program is None:
            continue
        with Deadline(_KUSTOMIZE_SECONDS) as deadline:
            done = run_program([program, verb, *flags, os.path.abspath(folder)], files.environ)
            if deadline.is_over:
                raise InputError(f"kustomize: {program} did not run to its end in time.")
        if done.code:
            advice = "".join(f" Set {option}." for sign, option in _NEEDS.items() if sign in done.errors)
            raise InputError(f"kustomize: {folder} cannot be built: {done.errors.rstrip('.')}.{advice}")
        return decode(done.output, folder)
    raise InputError("kustomize needs the program kustomize or kubectl on the PATH.")
