# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells from an object's new pods that waiting for it is of no use.

A chart that Helm installs must not fail here. So probes, pods that wait for a node, and old pods never count.
"""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Callable, NamedTuple

from .._client.api.endpoint import Endpoint
from .._client.api.informers import Listing
from .._client.net.client import Client
from .._deadline import Deadline
from .._errors import KubeError
from .._objects.events import times_seen
from .._objects.fields import Object, dig, is_terminating, last_write, version_of
from .._objects.kinds import CONFIG_MAPS, EVENTS, SECRETS
from .._objects.readiness.conditions import explain, has
from .._objects.readiness.pods import container_trouble, has_log, last_end, pod_has_ended, state_of, status_of
from .._objects.readiness.status import readiness
from .._objects.workloads import built_in_kind
from .dependents import Dependents

CANNOT_PULL = ("ErrImageNeverPull", "ErrImagePull", "ImagePullBackOff", "InvalidImageName")
_CANNOT_START = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError", "StartError")
_ALWAYS_ROOT = ("runAsNonRoot and image", "runAsUser breaks non-root policy")
# The kubelet has tried again by then.
_PATIENCE = 15
_MISSING = re.compile(r'(secret|configmap) "([^"]+)" not found')
_FAILURES = 3
_SECONDS_TO_ASK, _SECONDS_BETWEEN_ASKING = 2, 2
# How a process ends that was asked to, or was killed.
STOPPED = (0, 137, 143)


class Trouble(NamedTuple):
    # The same for as long as it lasts.
    key: tuple[object, ...]
    text: str
    # Asks the server, once the trouble has lasted.
    is_real: Callable[[], bool] = lambda: True


class EarlyFailure:
    def __init__(self, client: Client, *, fail_fast: bool) -> None:
        self._client, self._fail_fast = client, fail_fast
        self._due: dict[tuple[object, ...], float] = {}
        # The versions of a trouble's events, and when they last changed.
        self._reports: dict[object, tuple[list[str | None], float]] = {}

    def reason(self, obj: Object, dependents: Dependents) -> str:
        """Empty while there is hope. An operator may be about to replace the pods of a custom resource."""
        kind = built_in_kind(obj)
        is_idle = dig(obj, "spec", "replicas") == 0 or dig(obj, "spec", "suspend") or is_terminating(obj)
        if is_idle or not (kind or self._fail_fast):
            return ""
        pods = dependents.new_pods(obj)
        containers = [(pod, one) for pod in pods if not pod_has_ended(pod) for one in _containers(pod)]
        for pod, container in containers:
            if _cannot_heal(pod, container):
                return _said(obj, pod, container)
        if not self._fail_fast:
            return ""
        troubles = [trouble for pair in containers for trouble in self._of_container(obj, *pair)]
        troubles += [*self._unmounted(obj, pods, dependents), *self._refused(obj, pods, dependents)]
        return next((f"{trouble.text} (fail_fast)" for trouble in troubles if self._has_lasted(trouble)), "")

    def _has_lasted(self, trouble: Trouble) -> bool:
        now = time.monotonic()
        if now < self._due.setdefault(trouble.key, now + _PATIENCE):
            return False
        self._due[trouble.key] = now + _SECONDS_BETWEEN_ASKING
        return trouble.is_real()

    def _of_container(self, obj: Object, pod: Object, container: Object) -> Iterator[Trouble]:
        name, state = container["name"], state_of(pod, container["name"])
        waiting, end = dig(state, "waiting", "reason"), state.get("terminated") or last_end(pod, name)
        trouble = partial(Trouble, (pod["metadata"]["uid"], name, waiting in CANNOT_PULL), _said(obj, pod, container))
        if "running" in state or not container_trouble(pod, container):
            return
        if waiting in CANNOT_PULL:
            yield trouble(lambda: not self._is_pulling(pod, name))
        elif waiting in _CANNOT_START or end.get("reason") in _CANNOT_START:
            yield trouble()
        elif end and built_in_kind(obj) != "Job" and pod["spec"].get("restartPolicy") != "Never":
            # How often a Job may fail is for its backoffLimit to say.
            has_kept_failing = status_of(pod, name).get("restartCount", 0) + 1 >= _FAILURES
            yield trouble(lambda: has_kept_failing and not self._is_by_a_probe(pod, container, end))

    def _unmounted(self, obj: Object, pods: list[Object], dependents: Dependents) -> Iterator[Trouble]:
        for pod in pods:
            if event := missing_volume(pod, dependents.warnings(pod)):
                text = f"{_in(obj, pod)}{explain(event)}"
                yield Trouble((pod["metadata"]["uid"],), text, partial(self._is_still_missing, event))

    def _is_still_missing(self, event: Object) -> bool:
        """The kubelet looks again only after up to two minutes."""
        if named := _MISSING.search(explain(event)):
            place = Endpoint(
                self._client, SECRETS if named[1] == "secret" else CONFIG_MAPS, event["metadata"]["namespace"]
            )
            with Deadline(_SECONDS_TO_ASK), suppress(KubeError):
                return place.find(named[2]) is None
        return self._has_recurred(event["involvedObject"]["uid"], [event])

    def _refused(self, obj: Object, pods: list[Object], dependents: Dependents) -> Iterator[Trouble]:
        """By the server, or by the kubelet. A quota also refuses a pod until the rollout has made room for it."""
        key = obj["metadata"]["uid"], obj["metadata"].get("generation")
        is_moving = any(map(readiness, pods)) or any(map(is_terminating, dependents.pods(obj)))
        if not is_moving and (refusal := dependents.refusal(obj)):
            events = [
                one for one in dependents.warnings(dependents.maker(obj) or obj) if one.get("reason") == "FailedCreate"
            ]
            has_recurred = self._has_recurred((*key, len(pods)), events)
            yield Trouble((*key, len(pods)), f"its pods are refused: {refusal}", lambda: has_recurred)
        rejected = [
            pod
            for pod in pods
            if dig(pod, "status", "phase") == "Failed"
            and pod["metadata"]["creationTimestamp"] >= last_write(obj)
            and not any(has_log(pod, one["name"]) for one in _containers(pod))
        ]
        if len(rejected) >= _FAILURES and all(map(readiness, pods)):
            newest = max(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])
            yield Trouble(key, f"{_in(obj, rejected[-1])}{explain(rejected[-1]['status'])}", lambda: newest in rejected)

    def _has_recurred(self, key: object, events: list[Object]) -> bool:
        """Just now, since a controller that backs off keeps reporting a refusal whose cause has gone."""
        latest, now = [version_of(event) for event in events], time.monotonic()
        known, when = self._reports.setdefault(key, (latest, -math.inf))
        if latest != known:
            when = now if known else when
            self._reports[key] = latest, when
        return now - when < 2 * _SECONDS_BETWEEN_ASKING

    def _is_pulling(self, pod: Object, name: str) -> bool:
        """The status keeps the last failure all through the next try, and a large image takes minutes."""
        events = self._events(pod, name) or ()
        begun = sum(times_seen(one) for one in events if one.get("reason") == "Pulling")
        failed = sum(times_seen(one) for one in events if str(one.get("message")).startswith("Failed to pull"))
        return failed < min(begun, _FAILURES)

    def _is_by_a_probe(self, pod: Object, container: Object, end: Object) -> bool:
        if end.get("reason") == "OOMKilled" or not (container.get("livenessProbe") or container.get("startupProbe")):
            return False
        if end.get("exitCode") in STOPPED:
            return True
        events = self._events(pod, container["name"])
        return events is None or any(one.get("reason") == "Killing" and "probe" in explain(one) for one in events)

    def _events(self, pod: Object, name: str) -> list[Object] | None:
        listing = Listing(EVENTS, pod["metadata"]["namespace"], fields=f"involvedObject.uid={pod['metadata']['uid']}")
        with Deadline(_SECONDS_TO_ASK):
            events = listing.read(self._client)
        return events and [one for one in events if f"{{{name}}}" in str(dig(one, "involvedObject", "fieldPath"))]


def missing_volume(pod: Object, warnings: list[Object]) -> Object | None:
    """The event that tells that the Secret or ConfigMap of a volume is missing. It stays when that has come."""
    is_past_that = has(pod, "PodReadyToStartContainers") or any(has_log(pod, one["name"]) for one in _containers(pod))
    missing = (one for one in reversed(warnings) if one.get("reason") == "FailedMount" and "not found" in explain(one))
    return None if is_past_that else next(missing, None)


def _containers(pod: Object) -> list[Object]:
    return [*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]]


def _cannot_heal(pod: Object, container: Object) -> bool:
    """A pod's image can be changed, and its status then lags behind."""
    waiting = state_of(pod, container["name"]).get("waiting") or {}
    reason, message = waiting.get("reason"), str(waiting.get("message"))
    if reason == "InvalidImageName":
        return json.dumps(container["image"], ensure_ascii=False) in message
    is_current = status_of(pod, container["name"]).get("image") == container["image"]
    return is_current and reason == "CreateContainerConfigError" and any(words in message for words in _ALWAYS_ROOT)


def _said(obj: Object, pod: Object, container: Object) -> str:
    return f"{_in(obj, pod)}container {container['name']}: {container_trouble(pod, container)}"


def _in(obj: Object, pod: Object) -> str:
    return "" if pod is obj else f"pod {pod['metadata']['name']}: "
