# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One operation of the API, as the value that a generated module holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._client.net.api_errors import NotServed
from ..._errors import InputError, NotThere
from ..._formats.names import snake_case
from ..._formats.values import from_float
from ..._objects.groups import can_be_installed
from ..._objects.resource import Resource
from ..._task import options as shared
from ..._task.files import BodyFile, Files, read_body
from ..._task.options import FieldOption, Options, query_options
from ..._task.task import Task
from ..._verbs.request import CollectionRequest, Request, Verb
from .build import build_request, load_body
from .perform import check_mode_result_of, fetch_path, perform

FRAGMENT_TYPES: Options = {
    **{name: {"type": name} for name in ("str", "int", "float", "bool", "dict", "raw")},
    **{f"list[{name}]": {"type": "list", "elements": name} for name in ("str", "int", "dict", "raw")},
}
_WRITE = {**shared.BODY, **shared.WAIT, **query_options("dryRun", "fieldManager", "fieldValidation")}
_DELETE = {
    **shared.BODY,
    **shared.WAIT,
    **query_options("dryRun", "gracePeriodSeconds", "orphanDependents", "propagationPolicy"),
}
_VERB_OPTIONS: dict[Verb, Options] = {
    Verb.CREATE: {**shared.NAME, **_WRITE, **shared.IF_EXISTS},
    Verb.REPLACE: {**shared.NAME, **_WRITE},
    Verb.PATCH: {**shared.NAME, **_WRITE, **shared.PATCH_TYPE},
    Verb.DELETE: {**shared.NAME, **_DELETE, **shared.PRECONDITIONS},
    Verb.DELETE_COLLECTION: _DELETE,
    Verb.READ: shared.NAME,
    Verb.LIST: {},
}
# A collection delete lists this query parameter on old servers, which ignore it. It does not look like a filter.
_HARMLESS = ("watch", "allow_watch_bookmarks")
# The key in a task's params under which its fields are kept apart.
_FIELDS = "_fields"


@dataclass(frozen=True)
class Operation:
    """Public: a collection that was generated long ago calls this, with keywords."""

    # The value of a `Verb`, or "get" for a `path` that is no resource.
    verb: str
    resource: Resource | None = None
    path: str = ""
    all_namespaces: bool = False
    query: tuple[str, ...] = ()
    # The type of each field at the top of the object that is an option.
    fragments: Mapping[str, str] = field(default_factory=dict)
    # The option of each field whose own name cannot be one.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # Parameters of the Puppet task that never did anything. Only our own modules have them, so this one is not public.
    ignored: tuple[str, ...] = ()

    @property
    def field_options(self) -> dict[str, str]:
        return {name: self.renamed.get(name) or name.lower() for name in self.fragments}

    @property
    def options(self) -> Options:
        return {**self._own_options, **{option: self._spec(name) for name, option in self.field_options.items()}}

    @property
    def _own_options(self) -> Options:
        options = query_options(*self.query)
        if self.resource:
            options.update(verb_options(Verb(self.verb)))
            if self.resource.namespaced and not self.all_namespaces:
                options.update(shared.NAMESPACE)
        options.update({name: {"type": "raw", **_not_secret(name)} for name in self.ignored})
        return options

    @property
    def always(self) -> Mapping[str, Any]:
        return {}

    @property
    def rules(self) -> Mapping[str, Any]:
        return {}

    @property
    def dialect(self) -> None:
        return None

    @property
    def instead(self) -> Mapping[str, str]:
        for_many = {"delete": "delete_collection", "read": "list"}.get(self.verb)
        if for_many is None:
            return {}
        advice = f"for a selector, use this kind's module for {for_many}, or kubeapi.ops.k8s_request with that verb"
        return dict.fromkeys(shared.SELECTORS, advice)

    def read(self, params: Mapping[str, Any], files: Files) -> BodyFile | None:
        return read_body(params, files)

    def run(self, task: Task, file: BodyFile | None) -> None:
        self._set_fields_apart(task)
        params = self._without_ignored(task)
        if self.resource is None:
            fetch_path(task, self.path)
            return
        try:
            perform(task, Verb(self.verb), self._request(task, self.resource, params, file))
        except NotServed as error:
            if can_be_installed(self.resource.group):
                raise NotThere(error.message, **error.fields) from None
            raise

    def check_mode_result(self, task: Task, file: BodyFile | None) -> None:
        if self.resource is None:
            task.result["result"] = {}
        else:
            check_mode_result_of(
                task, Verb(self.verb), self._request(task, self.resource, self._without_ignored(task), file)
            )

    def _request(
        self, task: Task, resource: Resource, params: Mapping[str, Any], file: BodyFile | None
    ) -> Request | CollectionRequest:
        return build_request(
            task,
            Verb(self.verb),
            resource,
            params,
            body=load_body(task, file),
            fragments=params[_FIELDS],
            all_namespaces=self.all_namespaces,
        )

    def _spec(self, name: str) -> FieldOption:
        # Ansible would take a field such as imagePullSecrets for a password. No task's arguments are logged anyway.
        spec = FieldOption(FRAGMENT_TYPES[self.fragments[name]], no_log=False)
        # With its spelling in a manifest, one that is pasted is a task.
        aliases = [alias for alias in dict.fromkeys((snake_case(name), name)) if alias != name.lower()]
        if aliases and name not in self.renamed:
            spec["aliases"] = aliases
        return spec

    def _set_fields_apart(self, task: Task) -> None:
        """An option of ours may be newer than the module. A field of that name keeps it, and ours gets its default."""
        own, fields = self._own_options, {}
        for name, option in self.field_options.items():
            value, task.params[option] = task.params[option], own.get(option, {}).get("default")
            if value is not None:
                fields[name] = from_float(value) if isinstance(value, float) else value
        task.params[_FIELDS] = fields

    def _without_ignored(self, task: Task) -> dict[str, Any]:
        idle = list(self.ignored)
        if self.verb == "delete_collection":
            idle += _HARMLESS
        elif self.verb == "delete" and "metadata" in idle:
            idle.remove("metadata")  # It can name the object.
        for name in idle:
            if task.params.get(name) is None:
                continue
            if self.verb == "delete_collection" and name not in _HARMLESS:
                raise InputError(
                    f"{name} does not narrow a collection delete, which would take every object: "
                    "choose the objects with label_selector or field_selector."
                )
            task.warn(f"{name} has no effect on this operation and is ignored.")
        return {name: value for name, value in task.params.items() if name not in idle}


def verb_options(verb: Verb) -> Options:
    return {**_VERB_OPTIONS[verb], **shared.CONVERT, **shared.MANAGED_FIELDS}


def _not_secret(name: str) -> dict[str, bool]:
    """Ansible takes these names for passwords, but they hold references and switches."""
    return {"no_log": False} if "secret" in name.lower() or "token" in name.lower() else {}
