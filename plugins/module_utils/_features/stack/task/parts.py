# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One member of a stack at work: helm_release or k8s_apply, run as a part of the stack's task."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Callable

from ...._client.net.api_errors import ApiError
from ...._errors import KubeError
from ...._objects.fields import Object
from ...._objects.resource import CRD, ObjectKey
from ...._task.execute import await_new_kinds, reporting
from ...._task.task import Task
from ...._verbs.change import Action, Change, ChangeSet
from ...helm.context import ReleaseContext
from ...helm.crds.apply import kinds_defined
from ...helm.storage.records import STACK_LABELS, History
from ...helm.task.release import RESULT, ReleaseTask
from ...helm.task.releases import helm_for
from ...manifests.settings import Neighbours
from ...manifests.task.apply import ApplyTask
from ..record import RELEASE, Member, Record

_GONE = (Action.DELETED, Action.PRUNED)


class Part:
    def __init__(self, member: Member, task: Task, stack: tuple[str, str], prepare: Callable[[Part], None]) -> None:
        """`stack` is its name and namespace. `prepare` is for a release that does not run, if its objects matter."""
        self.member, self.task, self._stack, self._prepare = member, task, stack, prepare
        self._release: ReleaseTask | None = None
        self._apply: ApplyTask | None = None
        # The objects of its manifests, which are known before any entry runs.
        self.keys: frozenset[ObjectKey] = frozenset()
        self._records: Collection[ObjectKey] = ()
        self._previewing = threading.Lock()
        self.began: float | None = None
        self.seconds = 0.0
        # Whether its release was there, and was no part of the stack.
        self.has_joined = False

    @property
    def is_removal(self) -> bool:
        return bool(self.task.params["state"] == "absent")

    @property
    def has_failed(self) -> bool:
        return bool(self.task.result.get("failed"))

    @property
    def has_succeeded(self) -> bool:
        return self.began is not None and not self.has_failed

    @property
    def written(self) -> Iterator[Change]:
        return (one for one in self.task.changes if one.changed and one.after)

    @property
    def deleted(self) -> set[ObjectKey]:
        changes = (*self.task.changes, *self.task.changes.side_effects)
        records = self._records if self.has_succeeded and not self.task.params.get("keep_history") else ()
        return {*records, *(one.request.key for one in changes if one.action in _GONE)}

    def prepare(self, inputs: Any, cleanup: ExitStack, *, is_new: bool = False) -> None:
        """All that can fail before the stack's first write."""
        member, task = self.member, self.task
        if member.type == RELEASE:
            task.result.update(RESULT)
            self._release = ReleaseTask(task, inputs, cleanup.enter_context(helm_for(task)))
            if is_new:
                self._refuse_anothers(History(task.client, member.namespace, member.name))
        else:
            self._apply = ApplyTask(task, inputs or [])
            self.keys = frozenset(one.key for one in self._apply.preview())

    def run(self, neighbours: Neighbours) -> bool:
        task, self.began = self.task, time.monotonic()
        with reporting(task):
            if self._release:
                marks = dict(zip(STACK_LABELS, self._stack))
                self._release.run(self._is_meant, neighbours=neighbours, stack=marks)
            elif self._apply:
                self._apply.run(neighbours)
            await_new_kinds(task)
        self.seconds = time.monotonic() - self.began
        return self.has_succeeded

    def holds(self, key: ObjectKey) -> bool:
        """A release that has not run is rendered to tell. That is rarely needed, and so left until it is."""
        if self.member.type != RELEASE or self.is_removal:
            return key in self.keys
        if self.has_succeeded:
            done = self.task.changes.objects.get(key)
            return bool(done and done.after and done.action is not Action.SKIPPED)
        with self._previewing:
            preview = self._preview
        if isinstance(preview, KubeError) and self.task.params["take_ownership"]:
            raise KubeError(
                f"{key.kind} {key.name} may have moved to the entry {self.member.entry}, which has take_ownership "
                f"and cannot be rendered. {preview}"
            )
        return not isinstance(preview, KubeError) and key in preview

    @cached_property
    def _preview(self) -> frozenset[ObjectKey] | KubeError:
        try:
            if not self._release:
                self._prepare(self)
            return self._release.preview() if self._release else frozenset()
        except KubeError as error:
            return error

    @cached_property
    def defined_kinds(self) -> set[tuple[str, str]]:
        staying = (one for one in self.task.changes if one.request.resource.kind == CRD and one.action not in _GONE)
        crds: list[Object] = [one.request.body for one in staying if one.request.body]
        return kinds_defined([*crds, *(self._release.shipped_crds() if self._release else ())])

    @property
    def used_kinds(self) -> set[tuple[str, str]]:
        changes = self.task.changes
        return {
            one.request.key[:2] for one in (*changes, *changes.runs) if one.request.body and one.action not in _GONE
        }

    def _is_meant(self, context: ReleaseContext) -> bool:
        history = context.history
        if not self.is_removal:
            self._refuse_anothers(history)
            self.has_joined = bool(history.current) and history.stack != self._stack
        elif history.latest and history.stack != self._stack:
            self.task.warn(f"Nothing was uninstalled: {history.subject} has never joined this stack, or has left it.")
            return False
        else:
            self._records = history.keys
        return True

    def _refuse_anothers(self, history: History) -> None:
        """A release is free again once the other stack's record no longer names it."""
        if not history.stack or history.stack == self._stack or not history.current:
            return
        name, namespace = history.stack
        try:
            record = Record(self.task.client.optionally(), name, namespace, ChangeSet(), dry_run=True)
            if self.member.key not in record.members:
                return
        except ApiError as error:
            if error.status_code != 403:
                raise
        raise KubeError(
            f"Cannot take {history.subject}: it belongs to the stack {namespace}/{name}. To move it here, remove the "
            f"key {self.member.key} from that stack's ConfigMap, and the entry from its list.",
            reason="Conflict",
        )
