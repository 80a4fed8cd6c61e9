# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of k8s_validate into checks, and those into its result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from ansible.module_utils.basic import missing_required_lib

from ..._errors import InputError, KubeError
from ..._formats.syntax import ParseError
from ..._formats.terminal import printable, shortened
from ..._formats.wording import first_few
from ..._objects.fields import Object, dig
from ..._objects.known_values import KnownValues
from ..._objects.masking import secret_values
from ..._objects.mistakes import Mistake
from ..._objects.resource import CRD
from ..._objects.secret_data import is_secret
from ..._task.files import Files
from ..._task.task import Task
from ..manifests.task.sources import Sources, documents_of, read_sources
from .check import check
from .crds import CustomKinds
from .libraries import MissingLibrary
from .lines import Lines
from .releases import KubernetesRelease

_SOURCES = ("src", "definition", "template", "kustomize")
_SHOWN, _LONGEST_TEXT = 5, 500


class ValidationInputs(TypedDict):
    manifests: Sources
    crds: Sources


class _Text(NamedTuple):
    file: str
    # None for what a playbook holds as data.
    text: str | None
    objects: Sequence[Object]


def read_inputs(params: Mapping[str, Any], files: Files) -> ValidationInputs:
    is_given = any(params[name] is not None for name in _SOURCES)
    paths = [one for one in params["crds"] or () if _is_path(one)]
    only_crds = {**params, **dict.fromkeys(_SOURCES), "src": paths}
    return {
        "manifests": read_sources(params, files) if is_given or not params["live"] else [],
        "crds": read_sources(only_crds, files) if paths else [],
    }


def validate(task: Task, inputs: ValidationInputs) -> None:
    params = task.params
    try:
        release = KubernetesRelease(params["kubernetes_version"])
    except MissingLibrary as error:
        raise KubeError(missing_required_lib(error.message)) from None
    problems: list[Object] = []
    unchecked: list[Object] = []
    texts = list(_texts(inputs["manifests"], params["definition"], problems))
    objects = [obj for text in texts for obj in text.objects]
    if not objects and not problems and not params["live"]:
        raise InputError("The input holds no object, so nothing was checked.")
    given = documents_of(inputs["crds"], [one for one in params["crds"] or () if not _is_path(one)])
    if params["crds"] and not any(document.body.get("kind") == CRD for document in given):
        raise InputError("crds holds no CustomResourceDefinition.")
    custom = CustomKinds([*(document.body for document in given), *objects], release.metadata)
    for text in texts:
        _check_text(task, text, release, custom, problems, unchecked)
    if params["live"]:
        _check_cluster(task, release, problems, unchecked)
    task.result.update(kubernetes_version=release.version, checked=len(objects), problems=problems, unchecked=unchecked)
    if problems:
        said = first_few(list(map(_sentence, problems)), _SHOWN, " ")
        count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
        raise KubeError(f"{count} for Kubernetes {release.version}. {said}", reason="Invalid")


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and "\n" not in value


def _texts(sources: Sources, definition: Any, problems: list[Object]) -> Iterator[_Text]:
    """A file that cannot be read does not keep the others from their check."""
    inline = definition if isinstance(definition, list) else [] if definition is None else [definition]
    for file, content in (*sources, *(("definition", item) for item in inline)):
        text = content if isinstance(content, str) else None
        try:
            documents = documents_of([], [content]) if text is None else documents_of([(file, text)], None)
        except InputError as error:
            line = error.place[0] if isinstance(error, ParseError) else None
            said = error.message.partition(": ")[2] if line else error.message
            problems.append(_problem(file, line, None, Mistake((), said.rstrip("."), "mend the file")))
        else:
            yield _Text(file, text, [document.body for document in documents])


def _check_text(
    task: Task,
    text: _Text,
    release: KubernetesRelease,
    custom: CustomKinds,
    problems: list[Object],
    unchecked: list[Object],
) -> None:
    verdicts = [check(obj, release, custom) for obj in text.objects]
    lines = Lines(text.text or "" if any(map(any, verdicts)) else "", len(text.objects))
    for index, (obj, verdict) in enumerate(zip(text.objects, verdicts)):
        found = [_problem(text.file, lines.of(index, one.path), _subject(obj), one) for one in verdict.mistakes]
        if found and is_secret({"apiVersion": "v1", "kind": obj.get("kind")}):  # A slip can put a value into a key.
            known = KnownValues(secret_values(obj))
            found = [{**one, "field": known.mask(one["field"])} for one in found]
        problems += sorted(found, key=lambda one: one["line"] or 0)
        if verdict.near:
            task.warn(f"{text.file}: {_subject(obj)} has no schema, and was not checked: did you mean {verdict.near}?")
        if verdict.unchecked:
            unchecked.append(
                {"file": text.file, "line": lines.of(index, ()), "object": _subject(obj), "what": verdict.unchecked}
            )


def _check_cluster(task: Task, release: KubernetesRelease, problems: list[Object], unchecked: list[Object]) -> None:
    from .live import Uses

    uses = Uses(task.client, release, task.params["namespace"])
    problems += [
        {**_problem(None, None, one.subject, one.mistake), "release": one.release, "writer": one.writer} for one in uses
    ]
    unchecked += [
        {"file": None, "line": None, "object": what, "what": why} for what, why in sorted(uses.unread.items())
    ]
    if uses.unread:
        task.warn(
            f"These could not be read, and may use a removed version: {first_few(sorted(uses.unread), _SHOWN, ', ')}."
        )


def _subject(obj: Object) -> str:
    name = "/".join(str(part) for part in (dig(obj, "metadata", "namespace"), dig(obj, "metadata", "name")) if part)
    return _tidy(f"{obj.get('kind') or 'Object'} {name}")


def _problem(file: str | None, line: int | None, subject: str | None, mistake: Mistake) -> Object:
    words = {"field": mistake.field, "message": mistake.message, "suggestion": mistake.suggestion}
    return {"file": file, "line": line, "object": subject, **{key: _tidy(text) for key, text in words.items()}}


def _tidy(text: str) -> str:
    return shortened(printable(text), _LONGEST_TEXT)


def _sentence(problem: Object) -> str:
    place = ":".join(str(part) for part in (problem["file"], problem["line"]) if part)
    user = f"The release {problem['release']}" if problem.get("release") else f"The writer {problem.get('writer')}"
    what = f"{problem['field']} {problem['message']}".lstrip()
    said = ": ".join(filter(None, (place or user, problem["object"], what, problem["suggestion"])))
    return said if said.endswith("?") else f"{said}."
