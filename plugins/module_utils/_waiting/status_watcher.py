# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps the objects of many targets in sight, with a bounded number of threads and connections."""

from __future__ import annotations

import queue
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from threading import Thread
from typing import Callable

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.api.watch import POLL_SECONDS, ListWatch, NamespacedName, Snapshot, WatchEvent
from .._client.net.client import Client
from .._deadline import current
from .._errors import KubeError
from .._objects.fields import Object, dig
from .._objects.readiness.status import has_ended
from .._objects.secret_data import is_secret
from .._objects.selectors import narrowed
from .._system.parallel import in_background, parallel_map
from .targets import WaitTarget

_SECONDS_TO_FAIL = 0.8
_MOST_WATCHES = 32
_POLLS_PER_SECOND = 150
# Groups whose targets are met are polled only in every so many rounds.
_ROUNDS_PER_RECHECK = 10
# One list of all namespaces is worth it unless the cluster has more objects than this for each that is awaited.
_MOST_OTHERS = 100


@dataclass(eq=False)
class WatchGroup:
    """The targets that one list can serve: they share a resource, a namespace and selectors."""

    targets: list[WaitTarget]
    objects: Snapshot = field(default_factory=dict)
    is_read: bool = False
    # Why the last look failed.
    outage: KubeError | None = None
    is_met: bool = False

    def take(self, key: NamespacedName, obj: Object | None) -> None:
        first, known = self.targets[0], self.objects.get(key)
        if known and first.existed and first.resource.kind == "Job" and has_ended(known):
            return  # Its time to live may be over before the wait is.
        if obj is None:
            self.objects.pop(key, None)
        else:
            self.objects[key] = obj


@dataclass(frozen=True)
class _Source:
    list_watch: ListWatch
    # By namespace.
    groups: dict[str | None, WatchGroup]


class StatusWatcher:
    def __init__(self, client: Client, targets: Sequence[WaitTarget]) -> None:
        self._client = client
        alike: dict[object, dict[str | None, WatchGroup]] = {}
        for target in targets:
            groups = alike.setdefault((target.resource, tuple(target.selectors.items())), {})
            groups.setdefault(target.namespace, WatchGroup([])).targets.append(target)
        self._alike = list(alike.values())
        self.groups = [group for groups in self._alike for group in groups.values()]
        self._events: queue.SimpleQueue[tuple[_Source, WatchEvent | KubeError] | KubeError | None] = queue.SimpleQueue()

    @contextmanager
    def looking(self) -> Iterator[list[Thread]]:
        """Gives the threads, for others that are to end with them."""
        sources = self._sources()
        jobs: list[Callable[[], None]] = [partial(self._follow, source) for source in sources[:_MOST_WATCHES]]
        if polled := sources[_MOST_WATCHES:]:
            jobs.append(partial(self._poll, polled))
        with in_background(partial(self._telling_failure, job) for job in jobs) as threads:
            current().hold(lambda: self._events.put(None))
            yield threads

    def changed(self, timeout: float) -> set[WatchGroup]:
        """Waits for events, and takes all that there is into the groups. So a burst of events is judged once."""
        changed: set[WatchGroup] = set()
        with suppress(queue.Empty):
            item = self._events.get(timeout=timeout)
            while item:
                if isinstance(item, KubeError):
                    raise item
                changed.update(_deliver(*item))
                item = self._events.get_nowait()
        return changed

    def await_first_word(self) -> None:
        """At the deadline. If nothing was read at all, the first look is about to say what held it up."""
        end = time.monotonic() + _SECONDS_TO_FAIL
        while not any(group.is_read or group.outage for group in self.groups) and (left := end - time.monotonic()) > 0:
            self.changed(left)

    def _sources(self) -> list[_Source]:
        """Those that serve the most groups come first."""
        is_crowded = len(self.groups) > _MOST_WATCHES
        merged = parallel_map(self._across_namespaces, self._alike) if is_crowded else [None] * len(self._alike)
        apart = [groups for groups, source in zip(self._alike, merged) if source is None]
        return [*filter(None, merged), *(self._source({at: group}) for groups in apart for at, group in groups.items())]

    def _across_namespaces(self, groups: dict[str | None, WatchGroup]) -> _Source | None:
        targets = [target for group in groups.values() for target in group.targets]
        # Other people's Secrets are not read just to save connections.
        if len(groups) == 1 or None in groups or is_secret(targets[0].resource.type_fields):
            return None
        try:
            page = Endpoint(self._client, targets[0].resource).list({"limit": 1}, accept=METADATA_ONLY)[0]
        except KubeError:
            return None
        others = dig(page, "metadata", "remainingItemCount") or 0
        return self._source(groups) if others <= _MOST_OTHERS * len(targets) else None

    def _source(self, groups: dict[str | None, WatchGroup]) -> _Source:
        targets = [target for group in groups.values() for target in group.targets]
        first, names = targets[0], dict.fromkeys(target.name for target in targets)
        query = narrowed(first.selectors, first.name) if len(names) == 1 and first.name else first.selectors
        if len(groups) == 1:
            by_name = [] if first.selectors else list(filter(None, names))
            return _Source(ListWatch(Endpoint(self._client, first.resource, first.namespace), query, by_name), groups)

        def matters(key: NamespacedName) -> bool:
            return key.namespace in groups

        return _Source(ListWatch(Endpoint(self._client, first.resource), query, matters=matters), groups)

    def _follow(self, source: _Source) -> None:
        for event in source.list_watch.follow():
            self._events.put((source, event))

    def _poll(self, sources: list[_Source]) -> None:
        for number in count():
            due = [one for one in sources if not all(group.is_met for group in one.groups.values())]
            due = due if number % _ROUNDS_PER_RECHECK else sources
            parallel_map(lambda source: self._events.put((source, source.list_watch.look())), due)
            if not current().sleep(max(POLL_SECONDS, len(due) / _POLLS_PER_SECOND)):
                return

    def _telling_failure(self, job: Callable[[], None]) -> None:
        failure: KubeError | None = KubeError("Cannot wait: the server's reply is no list.")
        try:
            job()
            failure = None
        except KubeError as error:
            failure = error
        finally:
            self._events.put(failure)


def _deliver(source: _Source, event: WatchEvent | KubeError) -> set[WatchGroup]:
    """The groups that are to be judged again."""
    groups = source.groups
    if isinstance(event, KubeError):
        for group in groups.values():
            group.outage = event
        return set()
    changed: set[WatchGroup] = set()
    first = next(iter(groups.values()))
    if first.outage or not first.is_read:
        changed.update(groups.values())
        for group in changed:
            group.is_read, group.outage = True, None
    for key, obj in event.items():
        group = groups.get(key.namespace, first)
        group.take(key, obj)
        changed.add(group)
    return changed
