# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options of k8s_apply that take more than a type to read."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ansible.module_utils.parsing.convert_bool import BOOLEANS, boolean

from ...._errors import InputError
from ...._objects.field_path import FieldPath, Key, field_path
from ...._objects.managers import TakeOver
from ...._task.arguments import parsed
from ...._task.task import Task
from ..settings import IgnoredField

_KEYS = ("path", "paths", "kind", "name")
_IDENTITY = {"apiVersion": "v1", "kind": "A", "metadata": {"name": "a", "namespace": "a"}}


def default_namespace(task: Task) -> str:
    """A pod's namespace is too weak a hint of where to delete."""
    params = task.params
    may_delete = params["state"] == "absent" or params.get("prune") or params.get("recreate")
    if may_delete and task.client.connection.borrows_namespace and not params["namespace"]:
        task.warn("A task that may delete uses the namespace default, not this pod's: set namespace to choose.")
        return "default"
    return task.namespace


def read_take_over(value: Any) -> TakeOver:
    """A list may hold true beside names."""
    if isinstance(value, str):
        value = parsed(value, "take_over") if value.lstrip().startswith("[") else value.split(",")
    installers, names = False, set()
    for entry in value if isinstance(value, list) else [False if value is None else value]:
        if isinstance(entry, bool) or (isinstance(entry, str) and entry.strip().lower() in BOOLEANS):
            installers |= boolean(entry.strip() if isinstance(entry, str) else entry)
        elif isinstance(entry, str) and entry.strip():
            names.add(entry.strip())
        else:
            raise InputError("take_over must be true, false, or a list of the names of field managers.")
    return TakeOver(installers, frozenset(names))


def read_ignored(entries: list[Any] | None) -> tuple[IgnoredField, ...]:
    return tuple(field for entry in entries or () for field in _fields(entry))


def _fields(entry: Any) -> list[IgnoredField]:
    if isinstance(entry, str) and entry.lstrip().startswith(("[", "{")) and not entry.lstrip().startswith("{."):
        entry = parsed(entry, "ignore_fields")
    if isinstance(entry, list):
        return list(read_ignored(entry))
    entry = {"path": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or set(entry) - set(_KEYS) or not {"path", "paths"} & set(entry):
        raise InputError("Each entry of ignore_fields must be a path, or a dict of path or paths, kind and name.")
    given = [entry[key] for key in ("path", "paths") if key in entry]
    paths = [path for value in given for path in (value if isinstance(value, list) else [value])]
    if not all(isinstance(text, str) and text for text in (*paths, entry.get("kind", "any"), entry.get("name", "any"))):
        raise InputError("In ignore_fields, each path, kind and name must be a string that is not empty.")
    return [IgnoredField(_path(text), entry.get("kind"), entry.get("name")) for text in paths]


def _path(text: str) -> FieldPath:
    try:
        path = field_path(text)
    except InputError:
        path = None
    if path is None or path.is_recursive or text.startswith("/") or not isinstance(path.steps[0], Key):
        raise InputError(
            f'ignore_fields: {text!r} is no path such as spec.replicas, metadata.annotations["example.org/a"] '
            'or spec.template.spec.containers[?(@.name=="web")].image.'
        )
    if path.find(_IDENTITY):
        raise InputError(f"ignore_fields: {text} says which object is meant, and cannot be left to others.")
    # A Secret's stringData is compared and sent as data.
    return replace(path, steps=(Key("data"), *path.steps[1:])) if path.steps[0] == Key("stringData") else path
