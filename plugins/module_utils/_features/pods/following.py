# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Follows the logs of one pod or of many, until a line matches or they end, and shows the lines as they come."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..._client.api.container import Container
from ..._client.api.informers import Informers, Listing
from ..._client.net.api_errors import NotFound
from ..._client.net.client import Client
from ..._deadline import Deadline, current
from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.kinds import PODS
from ..._objects.readiness.pods import container_names, has_log, pod_has_ended
from ..._objects.readiness.status import has_ended
from ..._objects.selectors import narrowed, pod_selector
from ..._objects.workloads import belongs
from ..._system.parallel import in_background
from ..._waiting.log_tail import LogTail
from ..._waiting.progress import BATCH_SECONDS, STATUS, Progress
from ..._waiting.timeout import WaitTimeout
from .choose import Choice, NoPod, choose_container, choose_pod, named_workload, pods_of
from .logs import not_started

_PAUSE = 0.1
_SECONDS_BETWEEN_LOOKS = 0.5
_MOST_STREAMS = 100


def started_container(
    client: Client, choice: Choice, timeout: WaitTimeout, *, is_any: bool = False
) -> tuple[Object, Container]:
    """Waits, because a log is often followed right after its workload is created."""
    look = partial(choose_pod, client, choice)
    find = look  # Only a server that has answered once is waited for.
    with timeout.deadline():
        while True:
            is_late = not timeout.left
            try:
                pod = find()
            except NoPod:
                if is_late:
                    raise
            else:
                container = choose_container(client, pod, container_names(pod)[0] if is_any else choice.container)
                if has_log(pod, container.name):
                    return pod, container
                if is_late or dig(pod, "status", "phase") == "Failed":
                    raise not_started(pod, container)
            find = partial(timeout.retry, client, look)
            current().sleep(_SECONDS_BETWEEN_LOOKS)


@dataclass
class Follower:
    """`lines` fills as the logs come, so it also holds what came before a failure."""

    client: Client
    query: Mapping[str, Any]
    until: re.Pattern[str] | None
    timeout: WaitTimeout
    progress: Progress
    lines: list[tuple[Container, str]] = field(default_factory=list)
    # The line that has matched.
    match: str | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _last_batch: float = 0

    def one(self, pod: Object, container: Container) -> None:
        """For one run of the container."""
        with self._following() as tail:
            tail.follow(pod, container.name, self.query)
            while tail.is_open and self._goes_on(tail):
                pass
            is_late = current().is_over
        for error in tail.errors.values():
            raise error
        self._conclude(str(container), is_late=is_late)

    def many(self, choice: Choice, *, all_containers: bool) -> None:
        """All pods that the choice has or gets. Those of a Deployment never end, so their time is just up."""
        with self.timeout.deadline():
            workload, pods = named_workload(self.client, choice), []
            with suppress(NoPod):
                pods = pods_of(self.client, choice, workload)
        if pods and choice.container and not any(choice.container in container_names(pod) for pod in pods):
            choose_container(self.client, pods[0], choice.container)  # It says which they have.
        labels = pod_selector(workload) if workload else choice.label_selector
        listing = Listing(PODS, choice.namespace, labels, choice.pod and narrowed({}, choice.pod)["fieldSelector"])
        first = {pod["metadata"]["uid"] for pod in pods}
        with self._following() as tail:
            informers = Informers(self.client.quietly(), tail.threads)
            while True:
                with informers.round() as listed:
                    found = listed(listing)
                pods = pods if found is None else [pod for pod in found if not workload or belongs(pod, workload)]
                for pod in pods:
                    query = self.query if pod["metadata"]["uid"] in first else {**self.query, "tailLines": None}
                    for name in self._containers(pod, choice, all_containers):
                        if not tail.follow(pod, name, query):
                            self.client.warn(f"Only {_MOST_STREAMS} containers are followed at a time.")
                if (not tail.is_open and self._have_ended(pods, choice, workload)) or not self._goes_on(tail):
                    break
            is_late = current().is_over
        for error in tail.errors.values():
            if not self.lines:
                raise error
            if not isinstance(error, NotFound):  # The pod has gone.
                self.client.warn(error.message)
        if not pods and not self.lines:
            raise NoPod(f"No pod in the namespace {choice.namespace} matched {labels!r} in time.", reason="NotFound")
        if self.until or not all(pod["spec"].get("restartPolicy") == "Always" for pod in pods):
            self._conclude(f"pods of {choice.workload or labels or choice.pod}", is_late=is_late)

    @contextmanager
    def _following(self) -> Iterator[LogTail]:
        with Deadline(self.timeout.left, self.timeout.option), in_background([]) as threads:
            tail = LogTail(self.client, self.timeout, threads, _MOST_STREAMS, self._keep, self.progress.shows(STATUS))
            yield tail
        self.progress.show(tail.lines(self.progress.for_logs))

    def _goes_on(self, tail: LogTail) -> bool:
        if time.monotonic() - self._last_batch >= BATCH_SECONDS and (lines := tail.lines(self.progress.for_logs)):
            self._last_batch = time.monotonic()
            self.progress.show(lines)
        return self.match is None and current().sleep(_PAUSE)

    def _keep(self, container: Container, line: str) -> bool:
        text = (line.partition(" ")[2] if self.query.get("timestamps") else line).rstrip("\r\n")
        with self._lock:
            if self.match is None:
                self.lines.append((container, line))
                self.match = text if self.until and self.until.search(text) else None
            return self.match is None

    def _containers(self, pod: Object, choice: Choice, all_containers: bool) -> list[str]:
        if all_containers or choice.container:
            return [name for name in container_names(pod) if choice.container in (None, name)]
        return [choose_container(self.client, pod, None).name]

    def _have_ended(self, pods: list[Object], choice: Choice, workload: Object) -> bool:
        """A Job starts another pod after one that has failed. The last may come and go between two looks."""
        if not pods or not all(map(pod_has_ended, pods)):
            return False
        with suppress(KubeError):
            if not workload or has_ended(named_workload(self.client, choice)):
                seen = {pod["metadata"]["uid"] for pod in pods}
                return not workload or all(
                    pod["metadata"]["uid"] in seen for pod in pods_of(self.client, choice, workload)
                )
        current().sleep(_SECONDS_BETWEEN_LOOKS)
        return False

    def _conclude(self, subject: str, *, is_late: bool) -> None:
        sought = f"a line matched {self.until.pattern!r}" if self.until else "the container ended"
        if self.match is None and is_late:
            raise KubeError(f"The time to follow the log of {subject} was up (timeout) before {sought}.")
        if self.match is None and self.until:
            raise KubeError(f"The {subject} ended before {sought}.")
