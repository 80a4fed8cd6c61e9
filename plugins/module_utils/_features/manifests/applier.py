# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Applies one of a task's objects, knowing what the task has written before it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Callable

from ..._client.api.discovery import UnknownKind
from ..._client.net.api_errors import (
    ApiError,
    FieldConflict,
    Forbidden,
    NotFound,
    NotServed,
    is_about_immutable_fields,
    missing_names,
)
from ..._client.net.client import Client
from ..._client.net.retry import Backoff
from ..._objects.compare import differences
from ..._objects.fields import Object, dig, show_path
from ..._objects.ownership import PART_OF
from ..._objects.resource import CRD
from ..._verbs.apply import ApplyOptions, apply_object
from ..._verbs.change import Action, Change, LiveState, unchanged
from ..._verbs.coercion import coercing
from ..._verbs.create import create
from ..._verbs.prediction import predicted
from ..._verbs.request import Request
from .applyset import ApplySet
from .field_warnings import warn_about_fields
from .objects import ComingKind, ManifestObject
from .recreate import recreate
from .settings import Settings

_ANNOTATIONS = {"displayName": "openshift.io/display-name", "description": "openshift.io/description"}


class Applier:
    def __init__(
        self, client: Client, settings: Settings, applyset: ApplySet | None, await_gone: Callable[[Change], object]
    ) -> None:
        self._client, self._settings, self._set, self._await_gone = client, settings, applyset, await_gone
        # The names, by kind, of what the task has created or configured.
        self._written: dict[str, set[str]] = {}
        self.note(settings.neighbours.earlier)

    def note(self, changes: Iterable[Change]) -> None:
        for change in filter(_is_new_to_others, changes):
            resource = change.request.resource
            self._written.setdefault("Namespace" if resource.is_namespace else resource.kind, set()).add(
                change.request.name
            )

    def apply(self, member: ManifestObject, seen: LiveState | None) -> Change:
        try:
            change = self._apply_member(member, seen)
        except FieldConflict as error:
            if not self._settings.is_planning:
                raise
            forced = replace(member.request, query={**member.request.query, "force": True})
            change = self._apply_member(replace(member, request=forced), seen)
            return replace(change, action=Action.FAILED, error=error)
        if self._set:
            self._set.announce(change, self._settings.field_manager, self._client.warn)
        return change

    def _apply_member(self, member: ManifestObject, seen: LiveState | None) -> Change:
        request = member.request
        if isinstance(member.problem, UnknownKind):  # Only check mode gets here with one.
            kind = f"{request.resource.kind} in {request.resource.api_version}"
            if not isinstance(member.problem, ComingKind):
                self._client.warn(
                    f"The server has no {kind} yet, so check mode supposes that an earlier task adds its CRD."
                )
            return predicted(request, request.body)
        if member.problem:
            raise member.problem
        if request.resource.is_project:
            return apply_project(self._client, request, lambda: self._apply(seen, self._client, request))
        follows_its_crd = f"{request.resource.plural}.{request.resource.group}" in self._written.get(CRD, ())
        catching_up = Backoff(6 if follows_its_crd else 0, first=0.05)  # The server takes a moment to serve a new CRD.
        while True:
            try:
                return coercing(self._client, request, partial(self._apply_or_recreate, seen))
            except ApiError as error:
                if is_about_immutable_fields(error) or error.changed:
                    raise
                is_early = follows_its_crd and (isinstance(error, NotServed) or error.status_code in (400, 422, 500))
                if request.dry_run and (is_early or self._lacks_what_is_coming(error)):
                    if is_early and not isinstance(error, NotServed):
                        self._client.warn(f"Only its new CRD can make this valid, and check mode cannot tell: {error}")
                    return predicted(request, request.body, seen.live if seen else None)
                if not is_early or not catching_up.pause():
                    raise

    def _apply_or_recreate(self, seen: LiveState | None, client: Client, request: Request) -> Change:
        try:
            return self._apply(seen, client, request)
        except ApiError as error:
            if not is_about_immutable_fields(error):
                raise
            return recreate(client, request, error, self._settings, self._await_gone)

    def _apply(self, seen: LiveState | None, client: Client, request: Request) -> Change:
        policy = self._settings.policy_for(request)
        options = ApplyOptions(policy, self._written.get("Namespace", ()))
        if self._set:
            options = replace(options, guard=partial(self._set.check_claim, request))
        change = apply_object(client, request, seen, options)
        warn_about_fields(client, change, policy)
        return change

    def _lacks_what_is_coming(self, error: ApiError) -> bool:
        """In check mode, admission misses the ServiceAccount or class that a real run would have made by now."""
        missing = missing_names(error)
        if any(missing & names for names in self._written.values()):
            return True
        if missing and isinstance(error, (Forbidden, NotFound)):
            self._client.warn(f"Check mode supposes that an earlier task makes what this lacks: {error}")
            return True
        return False


def _is_new_to_others(change: Change) -> bool:
    """A CRD that only got a label judges its objects as it did."""
    if change.request.resource.kind == CRD:
        return change.after is not None and dig(change.before, "spec") != dig(change.after, "spec")
    return change.action in (Action.CREATED, Action.CONFIGURED)


def apply_project(client: Client, request: Request, apply: Callable[[], Change]) -> Change:
    """Most users of OpenShift may only ask for a Project, and nobody may change its labels.

    `apply` is the ordinary way, which is tried first.
    """
    if request.resource.kind == "Project":
        try:
            return apply()
        except ApiError as error:
            if not (isinstance(error, (Forbidden, NotFound)) or is_about_immutable_fields(error)):
                raise
    request = replace(request, query={**request.query, "force": None})
    live = _find(client, request)
    if live is None and request.dry_run:
        return predicted(request, request.body)
    change = unchanged(request, live) if live else _create(client, request)
    metadata = {field: request.body["metadata"].get(field) for field in ("labels", "annotations")}
    unset = [one.path for one in differences({"metadata": metadata}, change.reply) if PART_OF not in one.path]
    if unset := [path for path in unset if path[-1] != "labels" or set(metadata["labels"]) != {PART_OF}]:
        fields = ", ".join(map(show_path, unset))
        client.warn(f"The server does not let {fields} be set on {request.subject}: apply that to its Namespace.")
    return change


def _find(client: Client, request: Request) -> Object | None:
    projects = replace(request.resource, kind="Project", plural="projects")
    with suppress(Forbidden):  # That is also the answer for one that does not exist.
        return replace(request, resource=projects).endpoint(client).find(request.name)
    return None


def _create(client: Client, request: Request) -> Change:
    if request.resource.kind == "Project":
        with suppress(Forbidden):
            return create(client, request)
    resource = replace(request.resource, kind="ProjectRequest", plural="projectrequests")
    texts = {
        field: request.body.get(field) or dig(request.body, "metadata", "annotations", annotation)
        for field, annotation in _ANNOTATIONS.items()
    }
    body = {
        **resource.type_fields,
        "metadata": {"name": request.name},
        **{key: text for key, text in texts.items() if text},
    }
    made = replace(request, resource=resource).endpoint(client).send("POST", request.name, body, request.write_query())
    return Change(request, Action.CREATED, None, made.value, made.value)
