# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Holds a task to a plan."""

from __future__ import annotations

import copy
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.api.local_dry_run import local_dry_run
from .._client.net.api_errors import ApiError, Forbidden, is_dry_run_unsupported, is_stale_write
from .._client.net.client import Client
from .._client.net.gate import Gate, Write
from .._client.net.retry import Backoff, conflict_backoff
from .._errors import KubeError
from .._formats.wording import first_few
from .._objects.fields import Object, dig, version_of, with_metadata
from .._objects.leaves import changed_leaves
from .._objects.resource import ObjectKey, Resource
from .._verbs.change import Action, Change
from .._verbs.field_conflicts import NO_VERSION
from .._verbs.live import fetch_live
from .._verbs.request import Request
from .._verbs.write_loop import read_for_patch
from .cluster import ClusterId, identify
from .entry import COUNTED, DELETE, RUN, PlanEntry, stem
from .recorder import has_status
from .staleness import why_stale
from .violations import unplanned_creation, unplanned_deletion, unplanned_fields

_OBJECTS_SHOWN = 5
_AGAIN = "Make a new plan, and review that."
# The entries of a stack share one guard, and each opens it only for its own threads.
_IS_OPENED = ContextVar("is_opened", default=False)


class PlanGuard(Gate):
    def __init__(self, orders: Mapping[str, Any], *, is_read_only: bool) -> None:
        super().__init__(is_read_only=is_read_only)
        self._orders, self._lock = orders, threading.Lock()
        # The name of the task's cluster in the plan, once that has been found fresh.
        self.cluster: str | None = None
        # The first one. It fails the task even where the work gets by without a write.
        self.refusal: KubeError | None = None
        self._stale: KubeError | None = None
        # As they are stored, since most are other tasks'.
        self._by_name: dict[str, list[Object]] = {}
        self._unnamed: list[PlanEntry] = []

    @property
    def is_strict(self) -> bool:
        return not _IS_OPENED.get()

    def admit(self, client: Client, write: Write) -> None:
        super().admit(client, write)
        resource = write.resource
        if not self.is_strict or resource.is_review or resource.subresource == "token":  # These store nothing.
            return
        client = _own(client)
        self.verify(client)
        name = write.name or dig(write.body, "metadata", "generateName")
        if not write.is_real or self._orders["is_exempt"] or (name and self._is_open(resource, write.namespace, name)):
            return
        is_run = write.method == "POST" and (resource.subresource or resource.kind == "Binding" or write.body is None)
        if is_run and resource.subresource != "eviction":
            self._admit_run(write)
        else:
            self.vet(client, _foreseen(client, write, name, conflict_backoff()))

    def vet(self, client: Client, changes: Iterable[Change]) -> None:
        if lacking := self._unplanned(client, changes):
            raise self._violation(lacking)

    def allows(self, client: Client, change: Change) -> bool:
        return not self._unplanned(client, [change])

    def _unplanned(self, client: Client, changes: Iterable[Change]) -> list[str]:
        if not self.is_strict:
            return []
        self.verify(_own(client))
        done = () if self._orders["is_exempt"] else (change for change in changes if change.is_done)
        return list(filter(None, map(self._why_not, done)))

    @contextmanager
    def opened(self) -> Iterator[None]:
        token = _IS_OPENED.set(True)
        try:
            yield
        finally:
            _IS_OPENED.reset(token)

    def verify(self, client: Client) -> None:
        """That it is a cluster of the plan, and unless an earlier task has done so, that the plan is still fresh."""
        with self._lock:
            if self._stale:
                raise copy.copy(self._stale)
            if self.cluster is None:
                self._verify(client)

    def _verify(self, client: Client) -> None:
        plan, here = self._orders["plan"], identify(client)
        known = (one for one in plan["clusters"] if any(here.is_same(ClusterId(**way)) for way in one["addresses"]))
        cluster = next((one["name"] for one in known), None)
        if cluster is None and self._orders["is_exempt"]:  # The playbook may have made it.
            self.cluster = ""
            return
        if cluster is None:
            raise self._staleness(f"the cluster at {here.server} is none of those for which it was made")
        own = [one for one in plan["entries"] if one["cluster"] == cluster]
        self._by_name, self._unnamed = {}, []
        for one in own:
            if one["is_prefix"] or one["subresource"] == "exec":
                self._unnamed.append(PlanEntry.from_json(one))
            else:
                self._by_name.setdefault(stem(one["name"]), []).append(one)
        if cluster not in self._orders["verified"] and (reasons := _stale_objects(client, own)):
            raise self._staleness(first_few(reasons, _OBJECTS_SHOWN))
        self.cluster = cluster

    def _about(self, resource: Resource, namespace: str | None, name: str) -> list[PlanEntry]:
        candidates = (*map(PlanEntry.from_json, self._by_name.get(stem(name), ())), *self._unnamed)
        return [one for one in candidates if one.subresource != "exec" and one.is_about(resource, namespace, name)]

    def _is_open(self, resource: Resource, namespace: str | None, name: str) -> bool:
        return any(one.is_open and one.serves(self._orders["task"]) for one in self._about(resource, namespace, name))

    def _admit_run(self, write: Write) -> None:
        resource, namespace = write.resource, write.namespace
        if resource.subresource == "exec":  # Which pod it will be, no plan can know.
            tasks = (one.task for one in self._unnamed if (one.subresource, one.namespace) == ("exec", namespace))
            is_planned = self._orders["task"] in tasks
        else:
            runs = (one for one in self._about(resource, namespace, str(write.name)) if one.action == RUN)
            is_planned = any(one.subresource == resource.subresource for one in runs)
        if not is_planned:
            what = f"no {resource.subresource or 'such step'} of this task"
            raise self._violation([f"{resource.describe(namespace, write.name)}: the plan has {what}"])

    def _why_not(self, change: Change) -> str | None:
        request = change.request
        entries = self._about(request.resource, request.namespace, request.name)
        own = [one for one in entries if one.serves(self._orders["task"])]
        if change.action is Action.UNCHANGED or any(one.is_open for one in own):
            return None
        if change.after is None or change.is_recreation:
            self._refuse_if_stale(entries, change.before, ())
            why = unplanned_deletion(own) or (change.after and unplanned_creation(own, change))
        elif change.before is None:
            why = unplanned_creation(own, change)
        elif fields := changed_leaves(change.before, change.after, with_status=has_status(change)):
            self._refuse_if_stale(entries, change.before, {one.path for one in fields})
            why = unplanned_fields(own, change, fields)
        else:
            return None
        return f"{request.subject}: {why}" if why else None

    def _refuse_if_stale(self, entries: Sequence[PlanEntry], live: Object | None, only: Any) -> None:
        """It may have been edited since the run began, or the task that looked then may not read it."""
        if entries and live and (why := why_stale(entries, live, only)):
            raise self._staleness(why)

    def _staleness(self, why: str) -> KubeError:
        self._stale = KubeError(f"The plan is stale: {why}. {_AGAIN}", reason="PlanStale")
        self.refusal = self.refusal or copy.copy(self._stale)
        return copy.copy(self._stale)

    def _violation(self, lacking: Sequence[str]) -> KubeError:
        message = f"The task was stopped before a write that is not planned. {first_few(lacking, _OBJECTS_SHOWN)}."
        error = KubeError(f"{message} {_AGAIN}", reason="PlanViolated")
        self.refusal = self.refusal or copy.copy(error)
        return error


def _own(client: Client) -> Client:
    """For the guard's own requests."""
    own = client.quietly()
    own.gate = Gate()
    return own


def _foreseen(client: Client, write: Write, name: str | None, backoff: Backoff) -> list[Change]:
    """What the write would do, by a dry run of the same request."""
    resource = write.resource.parent if write.resource.subresource == "eviction" else write.resource
    endpoint = Endpoint(client, resource, write.namespace)
    request = Request(resource, write.namespace, name or "", write.body)
    if write.method == "DELETE" and name is None:
        choice = {key: value for key, value in (write.query or {}).items() if key != "timeoutSeconds"}
        items = endpoint.list(choice, accept=METADATA_ONLY)[1]
        return [Change(replace(request, name=one["metadata"]["name"]), Action.DELETED, one, None, {}) for one in items]
    if write.method == "DELETE" or resource is not write.resource:
        with suppress(Forbidden):
            live = endpoint.find(request.name)
            return [Change(request, Action.DELETED, live, None, {})] if live else []
        return [Change(request, Action.DELETED, None, None, {})]
    is_new = write.method == "POST" or version_of(write.body) == NO_VERSION
    live = None if is_new else read_for_patch(endpoint, request.name)
    if live is None:
        is_creation = is_new or write.method == "PUT" or "apply" in write.content_type
        return [Change(request, Action.CREATED, None, write.body, {})] if is_creation else []
    # Pinned to the version that was read, or the difference could hold someone else's write too.
    if isinstance(write.body, dict) and not version_of(write.body):
        write = write._replace(body=with_metadata(write.body, resourceVersion=version_of(live)))
    try:
        reply = endpoint.send(
            write.method, name, write.body, write.query, dry_run=True, content_type=write.content_type
        )
    except ApiError as error:
        if is_stale_write(error) and not version_of(request.body) and backoff.pause():
            return _foreseen(client, write._replace(body=request.body), name, backoff)
        if not is_dry_run_unsupported(error):
            raise
        reply = local_dry_run(endpoint, write)
    return [Change(request, Action.CONFIGURED, live, reply.value, {})]


def _stale_objects(client: Client, stored: Sequence[Object]) -> list[str]:
    """One that the task may not read is looked at by the task that writes it."""

    def request_of(entries: Sequence[PlanEntry]) -> Request:
        first = min((one for one in entries if one.action in COUNTED), key=lambda one: one.subresource == "scale")
        resource = first.resource if first.subresource == "scale" else first.resource.parent
        return Request(resource, first.namespace, first.name)

    by_key: dict[ObjectKey, list[PlanEntry]] = {}
    for entry in map(PlanEntry.from_json, stored):
        if entry.plural and not entry.is_prefix and entry.subresource != "exec":
            by_key.setdefault(entry.key, []).append(entry)
    # What stands in these is made anew.
    emptied = {key.name for key, some in by_key.items() if key.kind == "Namespace" and some[0].action == DELETE}
    counted = (entries for entries in by_key.values() if any(one.action in COUNTED for one in entries))
    objects = [entries for entries in counted if entries[0].uid or entries[0].namespace not in emptied]
    requests = list(map(request_of, objects))
    seen = fetch_live(client, requests)
    found = (why_stale(entries, seen[one.key].live) for one, entries in zip(requests, objects) if one.key in seen)
    return list(filter(None, found))
