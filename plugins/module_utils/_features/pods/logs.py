# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a container's log, or follows it across dropped connections."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._deadline import Deadline, current
from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.kinds import PODS
from ..._objects.readiness.pods import container_names, has_log, status_of
from ..._system.parallel import parallel_map
from ..._waiting.timeout import OVERTIME, WaitTimeout
from .choose import Choice, NoPod, choose_container, choose_pod, matching_pods, unusable
from .container import Container

_ANY = "application/json, */*"
_PAUSE = 0.25
_STAMP = re.compile(rb"(\d{4}-\d\d-\d\dT\S+) ")


def read_log(container: Container, query: Mapping[str, Any]) -> str:
    query = {**query, "container": container.name}
    doing = f"read the log of {container}"
    return str(container.client.get(container.path("log"), doing=doing, query=query, accept=_ANY).value)


def require_log(pod: Object, container: Container) -> None:
    """The server answers for a pod that has no node yet with an empty log."""
    if not has_log(pod, container.name):
        raise _not_started(pod, container)


def read_logs(client: Client, pod: Object, query: Mapping[str, Any]) -> dict[str, str]:
    """By container. Those that have no such log yet are left out."""
    names = [name for name in container_names(pod) if has_log(pod, name, previous=bool(query.get("previous")))]
    if not names:
        where = PODS.describe(pod["metadata"]["namespace"], pod["metadata"]["name"])
        raise KubeError(f"No container of {where} has {'restarted' if query.get('previous') else 'started'}.")
    return {name: read_log(choose_container(client, pod, name), query) for name in names}


def read_all_pods(client: Client, choice: Choice, query: Mapping[str, Any], all_containers: bool) -> list[Object]:
    """One entry for each container that has such a log. One that cannot be read costs a warning."""
    previous, pods = bool(query.get("previous")), matching_pods(client, choice)
    having = [pod for pod in pods if choice.container in (None, *container_names(pod))]
    containers = [
        container
        for pod in having or pods  # If none has it, choosing it says which they have.
        for name in (container_names(pod) if all_containers else [choice.container])
        if has_log(pod, (container := choose_container(client, pod, name)).name, previous=previous)
    ]
    if not containers:
        raise KubeError(
            f"No container of the {len(pods)} pods that match has {'restarted' if previous else 'started'}."
        )

    def attempt(container: Container) -> Object | ApiError:
        try:
            return {"name": container.pod, "container": container.name, "log": read_log(container, query)}
        except ApiError as error:
            return error

    outcomes = parallel_map(attempt, containers)
    errors = [outcome for outcome in outcomes if isinstance(outcome, ApiError)]
    if len(errors) == len(outcomes):
        raise errors[0]
    for error in errors:
        client.warn(error.message)
    return [outcome for outcome in outcomes if isinstance(outcome, dict)]


def started_container(client: Client, choice: Choice, timeout: WaitTimeout) -> Container:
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
                container = choose_container(client, pod, choice.container)
                if has_log(pod, container.name):
                    return container
                if is_late or dig(pod, "status", "phase") == "Failed":
                    raise _not_started(pod, container)
            find = partial(timeout.retry, client, look)
            current().sleep(2 * _PAUSE)


@dataclass
class Follower:
    """`lines` fills as the log comes, so it also holds what came before a failure."""

    container: Container
    query: Mapping[str, Any]
    timeout: WaitTimeout
    lines: list[str] = field(default_factory=list)

    def follow(self, until: re.Pattern[str] | None) -> str | None:
        """The line that matches. Without a pattern, None once the container has ended."""
        sought = f"a line matched {until.pattern!r}" if until else "the container ended"
        with Deadline(self.timeout.left, self.timeout.option) as deadline, closing(self._stamped_lines()) as lines:
            try:
                for line in lines:
                    stamp = _STAMP.match(line)
                    text = line[stamp.end() if stamp else 0 :].decode(errors="replace")
                    self.lines.append(line.decode(errors="replace") if self.query.get("timestamps") else text)
                    if until and until.search(text.rstrip("\r\n")):
                        return text.rstrip("\r\n")
            except KubeError:
                if not deadline.is_over:
                    raise
                said = f"The time to follow the log of {self.container} was up (timeout) before {sought}."
                raise KubeError(said) from None
        if until:
            raise KubeError(f"The {self.container} ended before {sought}.")
        return None

    def _stamped_lines(self) -> Generator[bytes, None, None]:
        """A stream also ends when the server, a kubelet or a proxy restarts. The timestamps tell where to go on."""
        client, name = self.container.client, self.container.name
        pods = Endpoint(client, PODS, self.container.namespace)
        run = status_of(self.timeout.retry(client, lambda: pods.get(self.container.pod)), name).get("containerID")
        query = {**self.query, "container": name, "follow": True, "timestamps": True}
        place = _Place()
        while True:
            try:
                yield from place.event(self._stream(query))
                status = status_of(pods.find(self.container.pod) or {}, name)
            except KubeError as error:
                if not self.timeout.pause_after(client, error):
                    raise
            else:
                if not query["follow"] or status.get("containerID") != run:
                    return
                # If it has ended, one last read: it may have written more after the stream stopped.
                query["follow"] = "running" in status["state"]
                current().sleep(_PAUSE if query["follow"] else 0)
            if place.stamp:
                query.update(sinceTime=place.stamp.decode(), sinceSeconds=None, tailLines=None)

    def _stream(self, query: Mapping[str, Any]) -> Iterator[bytes]:
        container, rest = self.container, b""
        doing, timeout = f"follow the log of {container}", self.timeout.left + OVERTIME
        for chunk in container.client.stream(
            container.path("log"), doing=doing, query=query, timeout=timeout, accept=_ANY
        ):
            *lines, rest = (rest + chunk).split(b"\n")
            yield from (line + b"\n" for line in lines)
        if rest:
            yield rest


@dataclass
class _Place:
    """How far a log has been read: the last timestamp, and how many lines had it."""

    stamp: bytes = b""
    count: int = 0

    def event(self, lines: Iterator[bytes]) -> Iterator[bytes]:
        """The server starts again at a whole second, so it repeats some lines."""
        known = replace(self)
        for line in lines:
            found = _STAMP.match(line)
            stamp = found[1] if found else self.stamp
            if known.count and stamp <= known.stamp:
                known.count -= stamp == known.stamp
                continue
            known.count = 0
            self.stamp, self.count = stamp, self.count + 1 if stamp == self.stamp else 1
            yield line


def _not_started(pod: Object, container: Container) -> KubeError:
    return unusable(pod, container, "has not started")
