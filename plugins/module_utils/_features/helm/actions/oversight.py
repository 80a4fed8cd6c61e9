# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Shows the hooks and objects that helm waits for, and ends its wait once one of them has failed for good."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from ...._client.api.endpoint import Endpoint
from ...._deadline import Deadline, current
from ...._errors import KubeError
from ...._objects.annotations import hook_events
from ...._objects.compare import certainly_differs
from ...._objects.fields import Object, dig, with_metadata
from ...._objects.readiness.not_ready import NotReady
from ...._objects.readiness.status import has_ended, has_rule, readiness
from ...._system.parallel import in_background
from ...._verbs.write_loop import MERGE_PATCH
from ...._waiting.targets import UnmetTarget, WaitTarget
from ...._waiting.wait import WaitFailed, watch_over
from ...manifests.objects import ManifestObject
from ..context import ReleaseContext
from ..storage.records import HELM_MANAGER, History, Release

_PAUSE = 0.25
_SECONDS_FOR_HELM = 10
_SECONDS_TO_FINISH = 3


class Oversight:
    def __init__(
        self,
        context: ReleaseContext,
        hooks: Sequence[ManifestObject],
        awaited: Sequence[ManifestObject],
        earlier: Sequence[Release],
    ) -> None:
        """`awaited` are the objects that helm waits for itself, and `earlier` the revisions that they come from."""
        self._context, self._done = context, threading.Event()
        self._hooks = [hook for hook in hooks if _runs(hook)]
        context.inventory.look(self._hooks)
        # What was there before says nothing about this revision, until helm has written it.
        self._before = {one.key: context.inventory.live(one.key) for one in (*self._hooks, *awaited)}
        self._awaited = [one for one in awaited if has_rule(one.request.resource)]
        stored = context.manifest_objects(earlier[-1]) if earlier and self._awaited else []
        bodies = {one.key: one.request.body for one in stored}
        for one in self._awaited:
            live, body = self._before[one.key], one.request.body
            if live and bodies.get(one.key) == body and not certainly_differs({"spec": body.get("spec")}, live):
                self._before[one.key] = None
        self._failure: WaitFailed | None = None

    @contextmanager
    def during(self, find: Callable[[History], Release | None] | None) -> Iterator[None]:
        """`find` gives the revision that helm is making, if that renders the chart anew."""
        with Deadline() as run, in_background([partial(self._watch, find, run)] * self._has_work) as threads:
            try:
                yield
            except KubeError:
                if self._failure:
                    raise self._failure from None
                raise
            finally:
                self._done.set()
                for thread in threads:
                    thread.join(_SECONDS_TO_FINISH)

    @property
    def _has_work(self) -> bool:
        return bool(self._hooks or self._awaited)

    def _watch(self, find: Callable[[History], Release | None] | None, run: Deadline) -> None:
        context = self._context
        with suppress(KubeError):  # helm has the last word, and gets by without this.
            hooks = self._as_stored(find) if find and self._hooks else self._hooks
            targets = [*(self._target(one, is_hook=True) for one in hooks), *map(self._target, self._awaited)]
            if outcome := watch_over(context.client, targets, context.timeout, context.waits, "helm", self._done):
                self._failure, failed = outcome
                if not (all(map(self._end_hook, failed)) and self._done.wait(_SECONDS_FOR_HELM)):
                    run.end()

    def _as_stored(self, find: Callable[[History], Release | None]) -> list[ManifestObject]:
        """A hook's name may be drawn anew in each render. helm stores the revision before it runs the first."""
        context = self._context
        history = History(context.client.quietly(), context.settings.namespace, context.settings.name)
        while not (release := find(history)):
            if self._done.wait(_PAUSE) or current().is_over:
                return self._hooks
            history.refresh()
        events = {event for hook in self._hooks for event in hook_events(hook.request.body)}
        due = [hook for hook in release.rendering.hooks if events.intersection(hook_events(hook))]
        return [hook for hook in context.inventory.members(due, is_stored=True) if _runs(hook)]

    def _target(self, member: ManifestObject, *, is_hook: bool = False) -> WaitTarget:
        request, before = member.request, _identity(self._before.get(member.key))

        def test(obj: Object) -> NotReady | None:
            if _identity(obj) == before:
                return None
            return readiness(obj) or (NotReady("it has not ended") if is_hook and not has_ended(obj) else None)

        return WaitTarget(request.resource, request.namespace, request.name, test, absent=True, needs_pods=True)

    def _end_hook(self, failed: UnmetTarget) -> bool:
        """helm then fails by itself and follows the delete policies, and the hook cannot start after a rollback."""
        target, hook = failed.target, failed.obj
        if hook and hook_events(hook):
            body = with_metadata({"spec": {"activeDeadlineSeconds": 1}}, uid=hook["metadata"]["uid"])
            with suppress(KubeError):
                Endpoint(self._context.client.optionally(), target.resource, target.namespace).send(
                    "PATCH", target.name, body, {"fieldManager": HELM_MANAGER}, content_type=MERGE_PATCH, harmless=True
                )
                return True
        return False


def _runs(hook: ManifestObject) -> bool:
    return not hook.problem and hook.key[:2] in (("batch", "Job"), ("", "Pod"))


def _identity(obj: Object | None) -> tuple[object, object]:
    return dig(obj, "metadata", "uid"), dig(obj, "metadata", "generation")
