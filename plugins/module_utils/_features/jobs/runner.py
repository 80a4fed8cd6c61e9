# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Sees to it that a Job has run: starts it, joins it, or finds it ended."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial

from ..._client.net.api_errors import ApiError, Conflict
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.fields import Object, dig, is_terminating, version_of, with_metadata
from ..._objects.readiness.conditions import has
from ..._objects.readiness.not_ready import NotReady, Rule
from ..._objects.readiness.status import has_ended, readiness
from ..._verbs.change import Action, Change
from ..._verbs.coercion import coercing
from ..._verbs.create import create
from ..._verbs.delete import delete
from ..._verbs.replacement import check_creation
from ..._verbs.request import Request
from ..._waiting.progress import WaitOptions
from ..._waiting.targets import WaitTarget, gone
from ..._waiting.timeout import WaitTimeout
from ..._waiting.wait import wait
from . import ttl
from .definition import JOBS, is_run_of
from .stuck import has_begun, is_paused, is_stuck


class JobStart(Enum):
    STARTED = "started"
    JOINED = "joined"
    # It had ended before the task began.
    FOUND = "found"


@dataclass
class Runner:
    """The name is the lock: the server lets only one Job have it, and a Job at work is never deleted."""

    client: Client
    request: Request
    rerun: str
    timeout: WaitTimeout
    waits: WaitOptions
    # The names of the Jobs that must end before this one may start.
    rivals: Sequence[str] = ()
    # The Job that was deleted to make room, and the one that was created.
    deleted: Object | None = field(default=None, init=False)
    created: Object | None = field(default=None, init=False)
    # The Job whose end is awaited.
    last_seen: Object | None = field(default=None, init=False)

    def start(self) -> tuple[JobStart, Object]:
        live = first = self._find()
        while True:
            if live is None:
                if made := self._create():
                    return JobStart.STARTED, made
            elif is_terminating(live):
                self._await_gone(live)
            elif is_run_of(self.request.body, live) and not self._is_over(live, first):
                return JobStart.JOINED, live
            elif not has_ended(live):
                self._outlast(live)
            elif is_run_of(self.request.body, live) and not self._is_due_again(live):
                return JobStart.FOUND, live
            else:
                self._make_room(live)
            if self.request.dry_run and live:
                return JobStart.STARTED, self._dry_run(live)
            live = self._find()

    def await_end(self, job: Object) -> Object:
        uid = job["metadata"]["uid"]

        def test(live: Object) -> NotReady | None:
            if live["metadata"]["uid"] != uid:
                return NotReady("it was replaced", final=True)
            self.last_seen = live
            return _unended(live)

        namespace, name = self.request.namespace, self.request.name
        return self._wait([WaitTarget(JOBS, namespace, name, test, existed=True, changed=True, needs_pods=True)])[0]

    def _is_over(self, live: Object, first: Object | None) -> bool:
        """A run that another task has started since this one began is this one's too, however soon it ended."""
        return has_ended(live) and live["metadata"]["uid"] == dig(first, "metadata", "uid")

    def _is_due_again(self, live: Object) -> bool:
        return self.rerun == "always" or (self.rerun == "failed" and not has(live, "Complete"))

    def _find(self) -> Object | None:
        return self.request.endpoint(self.client).find(self.request.name)

    def _create(self) -> Object | None:
        """None if another task was quicker."""
        self._await_ends(self.rivals, _unended)
        body = self.request.body if self.request.dry_run else ttl.held(self.request.body)
        change = coercing(self.client, replace(self.request, body=body, if_exists="ignore"), create)
        self.created = change.after if change.changed else None
        return self.created

    def _make_room(self, live: Object) -> None:
        if self.request.dry_run:
            return
        self._check(live)
        self._await_ends(self.rivals, _unended)
        self._delete(live, {"propagationPolicy": "Background"})

    def _outlast(self, live: Object) -> None:
        """An unended run of another definition. One that is suspended, or has a misspelt image, would never end."""
        if self.request.dry_run:
            return
        self._check(live)
        if not is_stuck(self.client, live):
            self._await_ends([self.request.name], partial(self._at_work, live["metadata"]["uid"]))
            return
        self._await_ends(self.rivals, _unended)
        # Should a pod start just now, the new run still does not overlap it.
        options = {"propagationPolicy": "Foreground", "preconditions": {"resourceVersion": version_of(live)}}
        with suppress(Conflict):  # It may have been resumed since it was read.
            self._delete(live, options)
        if self.deleted is live and has_begun(live):
            self.client.warn(f"{self.request.subject} was paused halfway, and the new definition has replaced it.")

    def _at_work(self, uid: str, job: Object) -> NotReady | None:
        """Its pods may turn out to be stuck while the Job itself stays as it is."""
        not_ready = _unended(job) if job["metadata"]["uid"] == uid else None
        return replace(not_ready, indirect=True) if not_ready and not is_stuck(self.client, job) else None

    def _delete(self, live: Object, options: Object) -> None:
        if delete(self.client, replace(self.request, body=options), live).changed:
            self.deleted = live

    def _check(self, live: Object) -> None:
        """The old Job goes only for one that both the server and a plan will take."""
        coercing(self.client, self.request, lambda client, request: check_creation(client, request, request.body))
        body = self.request.body
        self.client.gate.vet(self.client, [Change(self.request, Action.CREATED, live, body, body, is_recreation=True)])

    def _dry_run(self, live: Object) -> Object:
        """Only under a free name does a dry run show the defaults, without which the diff would have them removed."""
        self._check(live)
        body = self.request.body
        with suppress(ApiError):
            free = replace(self.request, name=f"dry-run-{live['metadata']['uid']}")
            body = coercing(self.client, free, create).reply
        self.deleted, self.created = live, with_metadata(body, name=self.request.name)
        return self.created

    def _await_gone(self, live: Object) -> None:
        self._wait(
            [WaitTarget(JOBS, self.request.namespace, self.request.name, gone(live["metadata"]["uid"]), absent=True)]
        )

    def _await_ends(self, names: Sequence[str], test: Rule) -> None:
        try:
            self._wait([WaitTarget(JOBS, self.request.namespace, name, test, absent=True) for name in names])
        except KubeError as error:
            error.message += " That is an earlier run, which must end before this one starts: let it end, or delete it."
            raise

    def _wait(self, targets: Sequence[WaitTarget]) -> list[Object]:
        return [] if self.request.dry_run else wait(self.client, targets, self.timeout, self.waits)


def _unended(job: Object) -> NotReady | None:
    """A Job that is bound to fail has not ended while its pods are still stopping."""
    if has_ended(job):
        return None
    if is_paused(job) and not job["spec"].get("suspend"):
        return NotReady("its parallelism is 0")
    not_ready = readiness(job)
    return NotReady(not_ready.reason if not_ready else "it is suspended")
