# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The exit code and the log of a Job, from the container that decided its outcome."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from ..._client.api.endpoint import Endpoint
from ..._client.api.watch import View
from ..._client.net.client import Client
from ..._client.net.parallel import alongside
from ..._deadline import current
from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.readiness.conditions import explain, has
from ..._objects.readiness.judge import has_ended
from ..._objects.readiness.pods import container_names, has_log, last_end, state_of, status_of
from ..._objects.resource import PODS
from ..._objects.selectors import pod_selector
from ..._waiting.allowance import Allowance
from ..pods.choose import DEFAULT_CONTAINER
from ..pods.container import Container
from ..pods.logs import Follower, read_log

UNKNOWN = -1
# The kubelet sends this in place of a log, as a success.
_NO_LOG = "unable to retrieve container logs"
_PAUSE = 0.1


@dataclass(frozen=True)
class Output:
    rc: int
    log: str = ""
    pod: str | None = None
    container: str | None = None
    # Why the runtime ended the container, or could not start it.
    cause: str = ""


class Reader:
    def __init__(self, client: Client, job: Object, container: str | None, tail_lines: int | None) -> None:
        self._client, self._job, self._container, self._tail_lines = client, job, container, tail_lines
        self._pods = Endpoint(client, PODS, job["metadata"]["namespace"])
        self._query = {"labelSelector": pod_selector(job)}
        # Every pod as it was last seen, and what was followed of the logs, by pod and container.
        self._seen: dict[str, Object] = {}
        self._followed: dict[tuple[str, str], list[str]] = {}

    @property
    def pods(self) -> list[Object]:
        """A selector that people wrote may match the pods of an earlier Job too."""
        uid = self._job["metadata"]["uid"]
        seen = list(self._seen.values())
        return [pod for pod in seen if any(ref["uid"] == uid for ref in pod["metadata"].get("ownerReferences", ()))]

    @contextmanager
    def following(self, allowance: Allowance) -> Iterator[None]:
        """A Job that fails deletes the pods that still run. Where that is likely, the log is read as it comes."""
        spec = self._job["spec"]
        may_lose_pods = "activeDeadlineSeconds" in spec or spec["template"]["spec"]["restartPolicy"] == "OnFailure"
        with alongside([self._watch, lambda: self._follow(allowance)] if may_lose_pods else []):
            yield

    def read(self, job: Object) -> Output:
        """`job` is the Job as it was last seen, ended or not."""
        has_failed = has_ended(job) and not has(job, "Complete")
        output = Output(0 if has(job, "Complete") else UNKNOWN)
        try:
            self._seen.update({pod["metadata"]["name"]: pod for pod in self._pods.list(self._query)[1]})
            if not self.pods:
                if has_ended(job):
                    self._client.warn("The Job's pods are gone, so it has no log.")
                return output
            pod = max(self.pods, key=lambda pod: _rank(pod, has_failed))
            culprit, end = _failure(pod) if has_failed else (None, {})
            name = self._container or culprit or _speaker(pod)
            output = Output(end.get("exitCode", output.rc), "", pod["metadata"]["name"], name, _cause(end))
            return replace(output, log=self._log(pod, name))
        except KubeError as error:
            self._client.warn(f"The Job's log is missing. {error.message}")
            return output

    def _log(self, pod: Object, name: str) -> str:
        if not has_log(pod, name) and (pod["metadata"]["name"], name) not in self._followed:
            return ""
        followed = self._followed.get((pod["metadata"]["name"], name), [])
        try:
            log = read_log(self._in(pod, name), {"tailLines": self._tail_lines})
            if log.startswith(_NO_LOG):
                raise KubeError(f"The node has removed the {self._in(pod, name)}.")
        except KubeError:
            if not followed:
                raise
            log = ""
        return log or "".join(deque(followed, self._tail_lines))

    def _in(self, pod: Object, name: str) -> Container:
        return Container(self._client, pod["metadata"]["namespace"], pod["metadata"]["name"], name)

    def _watch(self) -> None:
        with suppress(KubeError):  # `read` meets it again, and tells.
            for news in View(self._pods, self._query).follow():
                if not isinstance(news, KubeError):
                    self._seen.update({key.name: pod for key, pod in news.items() if pod})

    def _follow(self, allowance: Allowance) -> None:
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
            follower = Follower(self._in(pod, name), {"tailLines": self._tail_lines}, allowance)
            with suppress(KubeError):
                follower.follow(None)
            if follower.lines and not follower.lines[0].startswith(_NO_LOG):
                self._followed[pod["metadata"]["name"], name] = follower.lines


def _steps(pod: Object) -> list[str]:
    """The containers whose exit codes count, in their order. A sidecar is killed at the end."""
    spec = pod["spec"]
    before = [one for one in spec.get("initContainers", ()) if one.get("restartPolicy") != "Always"]
    return [container["name"] for container in (*before, *spec["containers"])]


def _end(pod: Object, name: str) -> Object:
    return state_of(pod, name).get("terminated") or last_end(pod, name)


def _failure(pod: Object) -> tuple[str | None, Object]:
    """With restartPolicy OnFailure, the last run is one that the Job's failure killed, so the one before it tells."""
    for name in _steps(pod):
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
    for name in _steps(pod):
        if name not in main and has_log(pod, name) and _end(pod, name).get("exitCode") != 0:
            return name
    default = dig(pod, "metadata", "annotations", DEFAULT_CONTAINER)
    return str(default if default in container_names(pod) else main[0])


def _rank(pod: Object, has_failed: bool) -> tuple[bool, bool, str, str]:
    """The last pod that ended as the Job did, and by itself."""
    fits = _failure(pod)[0] is not None if has_failed else dig(pod, "status", "phase") != "Failed"
    ended = max(_end(pod, name).get("finishedAt") or "" for name in _steps(pod))
    return fits, "deletionTimestamp" not in pod["metadata"], ended, pod["metadata"]["creationTimestamp"]
