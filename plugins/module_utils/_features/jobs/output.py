# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The exit code and the log of a Job, from the container that decided its outcome."""

from __future__ import annotations

from codecs import iterdecode
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ..._client.api.container import LOG_OR_STATUS, Container
from ..._client.api.endpoint import Endpoint
from ..._client.api.watch import ListWatch
from ..._client.net.client import Client
from ..._deadline import current
from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.kinds import PODS
from ..._objects.readiness.conditions import explain, has, number
from ..._objects.readiness.pods import container_names, has_log, last_end, state_of, status_of
from ..._objects.readiness.status import has_ended
from ..._objects.selectors import pod_selector
from ..._system.parallel import in_background
from ..._waiting.log_stream import NO_LOG, LogStream
from ..._waiting.pod_report import last_lines
from ..._waiting.pod_secrets import PodSecrets
from ..._waiting.timeout import WaitTimeout
from ..pods.choose import DEFAULT_CONTAINER
from .stuck import steps

UNKNOWN = -1
# What a kubelet keeps by default. It looks at a log's size only now and then.
_MOST_CHARACTERS = 10 * 1024 * 1024
_PAUSE = 0.1
_INDEX = "batch.kubernetes.io/job-completion-index"


@dataclass(frozen=True)
class Output:
    rc: int
    log: str = ""
    pod: str | None = None
    container: str | None = None
    # Why the runtime ended the container, or could not start it.
    cause: str = ""


class _End:
    """The end of a text that comes in pieces."""

    def __init__(self) -> None:
        self._pieces: deque[str] = deque()
        self._held = self.size = 0

    def extend(self, pieces: Iterable[str]) -> None:
        for piece in pieces:
            self._pieces.append(piece)
            self.size, self._held = self.size + len(piece), self._held + len(piece)
            while self._held - len(self._pieces[0]) >= _MOST_CHARACTERS:
                self._held -= len(self._pieces.popleft())

    def __str__(self) -> str:
        return "".join(self._pieces)[-_MOST_CHARACTERS:]


class LogReader:
    def __init__(self, client: Client, job: Object, container: str | None, tail_lines: int | None) -> None:
        self._client, self._job, self._container, self._tail_lines = client, job, container, tail_lines
        self._pods = Endpoint(client, PODS, job["metadata"]["namespace"])
        self._query = {"labelSelector": pod_selector(job)}
        self._log_query = {"tailLines": None if tail_lines is None else tail_lines + 1}
        # Every pod as it was last seen, and what was followed of the logs, by pod and container.
        self._seen: dict[str, Object] = {}
        self._followed: dict[tuple[str, str], _End] = {}

    @property
    def pods(self) -> list[Object]:
        """A selector that people wrote may match the pods of an earlier Job too."""
        uid = self._job["metadata"]["uid"]
        seen = list(self._seen.values())
        return [pod for pod in seen if any(ref["uid"] == uid for ref in pod["metadata"].get("ownerReferences", ()))]

    @cached_property
    def secrets(self) -> PodSecrets:
        return PodSecrets(self._client, self.pods)

    @contextmanager
    def following(self, timeout: WaitTimeout) -> Iterator[None]:
        """A Job that fails deletes the pods that still run. Where that is likely, the log is read as it comes."""
        spec = self._job["spec"]
        may_lose_pods = "activeDeadlineSeconds" in spec or spec["template"]["spec"]["restartPolicy"] == "OnFailure"
        with in_background([self._watch, lambda: self._follow(timeout)] if may_lose_pods else []):
            yield

    def read(self, job: Object) -> Output:
        """`job` is the Job as it was last seen, ended or not."""
        has_failed = has_ended(job) and not has(job, "Complete")
        output = Output(0 if has(job, "Complete") else UNKNOWN)
        try:
            self._seen.update({pod["metadata"]["name"]: pod for pod in self._pods.list(self._query)[1]})
            pods = _to_blame(job, self.pods) if has_failed else self.pods
            if not pods:
                if has_ended(job):
                    self._client.warn("The Job's pods are gone, so it has no log.")
                return output
            pod = max(pods, key=lambda pod: _rank(job, pod, has_failed))
            culprit, end = _failure(job, pod) if has_failed else (None, {})
            name = self._container or culprit or _speaker(pod)
            output = Output(end.get("exitCode", output.rc), "", pod["metadata"]["name"], name, _cause(end))
            self.secrets.note_quotes([pod])
            return replace(output, log=self.secrets.mask(self._log(pod, name)) or "")
        except KubeError as error:
            self._client.warn(f"The Job's log is missing. {error.message}")
            return output

    def _log(self, pod: Object, name: str) -> str:
        if not has_log(pod, name) and (pod["metadata"]["name"], name) not in self._followed:
            return ""
        followed, container = self._followed.get((pod["metadata"]["name"], name)), self._in(pod, name)
        try:
            end = self._client.retrying(partial(self._read, container), harmless=True)
            if str(end).startswith(NO_LOG):
                raise KubeError(f"The node has removed the {container}.")
        except KubeError:
            if not followed:
                raise
            end = followed
        end = end if end.size or not followed else followed
        if end.size > _MOST_CHARACTERS:
            self._client.warn(f"The Job's log is cut to its last {_MOST_CHARACTERS:,} characters.")
        log = str(end)
        return log if self._tail_lines is None else last_lines(log, self._tail_lines)

    def _read(self, container: Container) -> _End:
        once = copy(self._client)
        once.connection = replace(once.connection, retries=0)
        query, doing = {**self._log_query, "container": container.name}, f"read the log of {container}"
        chunks = once.stream(
            container.path("log"),
            doing=doing,
            query=query,
            timeout=once.connection.request_timeout,
            accept=LOG_OR_STATUS,
        )
        end = _End()
        end.extend(iterdecode(chunks, "utf-8", "replace"))
        return end

    def _in(self, pod: Object, name: str) -> Container:
        return Container(self._client, pod["metadata"]["namespace"], pod["metadata"]["name"], name)

    def _watch(self) -> None:
        with suppress(KubeError):  # `read` meets it again, and tells.
            for event in ListWatch(self._pods, self._query).follow():
                if not isinstance(event, KubeError):
                    self._seen.update({key.name: pod for key, pod in event.items() if pod})

    def _follow(self, timeout: WaitTimeout) -> None:
        """Each run of the container that speaks for the newest pod. One that says nothing does not replace the last."""
        runs = set()
        while current().sleep(_PAUSE):
            pod = max(self.pods, key=lambda pod: pod["metadata"]["creationTimestamp"], default=None)
            if pod is None:
                continue
            name = self._container or _speaker(pod)
            run = status_of(pod, name).get("containerID")
            if not has_log(pod, name) or run in runs:
                continue
            runs.add(run)
            followed = _End()
            with suppress(KubeError):
                followed.extend(LogStream(self._in(pod, name), self._log_query, timeout, _MOST_CHARACTERS).lines(run))
            if followed.size:
                self._followed[pod["metadata"]["name"], name] = followed


def _end(pod: Object, name: str) -> Object:
    return state_of(pod, name).get("terminated") or last_end(pod, name)


def _to_blame(job: Object, pods: list[Object]) -> list[Object]:
    """The pod that a podFailurePolicy names, or those of an index that has failed for good, or that never completed."""
    if named := [pod for pod in pods if f" {pod['metadata']['namespace']}/{pod['metadata']['name']} " in _verdict(job)]:
        return named
    if failed := dig(job, "status", "failedIndexes"):
        return [pod for pod in pods if _is_among(pod, failed)]
    return [pod for pod in pods if not _is_among(pod, dig(job, "status", "completedIndexes") or "")]


def _verdict(job: Object) -> str:
    """A podFailurePolicy tells only here which container of which pod has matched it."""
    return str(has(job, "Failed").get("message"))


def _is_among(pod: Object, indexes: str) -> bool:
    """They are written as 1,3-5."""
    index = number(dig(pod, "metadata", "annotations", _INDEX))
    spans = (span.split("-") for span in indexes.split(",") if span)
    return index is not None and any(int(span[0]) <= index <= int(span[-1]) for span in spans)


def _failure(job: Object, pod: Object) -> tuple[str | None, Object]:
    """With restartPolicy OnFailure, the last run is one that the Job's failure killed, so the one before it tells."""
    for name in sorted(steps(pod), key=lambda name: not _verdict(job).startswith(f"Container {name} ")):
        was_killed = "deletionTimestamp" in pod["metadata"] and _end(pod, name).get("exitCode")
        end = (last_end(pod, name) if was_killed else None) or _end(pod, name)
        if end.get("exitCode"):
            return name, end
    return None, {}


def _cause(end: Object) -> str:
    """Once a container has run, the message may be the end of its log, which does not belong in ours."""
    reason = end.get("reason", "Error")
    return "" if reason == "Error" else explain(end) if reason == "StartError" else reason


def _speaker(pod: Object) -> str:
    """The init container at which the pod stands, or else its main container."""
    main = [container["name"] for container in pod["spec"]["containers"]]
    for name in steps(pod):
        if name not in main and has_log(pod, name) and _end(pod, name).get("exitCode") != 0:
            return name
    default = dig(pod, "metadata", "annotations", DEFAULT_CONTAINER)
    return str(default if default in container_names(pod) else main[0])


def _rank(job: Object, pod: Object, has_failed: bool) -> tuple[bool, bool, str, str]:
    """The last pod that ended as the Job did, and by itself."""
    fits = _failure(job, pod)[0] is not None if has_failed else dig(pod, "status", "phase") != "Failed"
    ended = max(_end(pod, name).get("finishedAt") or "" for name in steps(pod))
    return fits, "deletionTimestamp" not in pod["metadata"], ended, pod["metadata"]["creationTimestamp"]
