# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Moves pods off their node, all at once and as fast as their disruption budgets allow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Callable

from ..._client.api import discovery
from ..._client.net.api_errors import ApiError, Conflict, UnconfirmedWrite
from ..._client.net.client import Client
from ..._client.net.gate import Write
from ..._deadline import current
from ..._errors import KubeError
from ..._formats.wording import first_few
from ..._objects.fields import Object, is_terminating
from ..._objects.kinds import NODES, PODS
from ..._objects.resource import Resource
from ..._system.parallel import parallel_map
from ..._verbs.change import Action, Change, ChangeSet
from ..._verbs.create import create
from ..._verbs.delete import delete
from ..._verbs.request import Request
from ..._waiting.progress import Progress, StatusLines
from ..._waiting.targets import gone
from ..._waiting.timeout import WaitTimeout

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2.0
_PODS_SHOWN = 10
# Refusals that end by themselves: the budget recovers, or the namespace takes the pod with it.
_PASSING_CAUSES = ("DisruptionBudget", "NamespaceTerminating")


def pod_name(pod: Object) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def pods_in_the_way(what: str, obstacles: dict[str, str], reason: str) -> KubeError:
    causes = [{"object": f"Pod {name}", "message": why} for name, why in obstacles.items()]
    return KubeError(f"{what}: {_summary(obstacles)}.", reason=reason, causes=causes)


@contextmanager
def draining(evictor: Evictor, node: str, changes: ChangeSet) -> Iterator[None]:
    """A plan allows the drain as a whole, since pods come and go."""
    client, request = evictor.client, Request(replace(NODES, subresource="drain"), None, node)
    client.need("get list delete" if evictor.by_deletion else "get list", PODS, None)
    client.need("" if evictor.by_deletion else "create", replace(PODS, subresource="eviction"), None)
    client.admit(Write("POST", request.resource, None, node, not evictor.dry_run))
    changes.runs.append(Change(request, Action.SKIPPED, None, None, {}))
    with client.gate.opened():
        yield


@dataclass
class Evictor:
    client: Client
    grace_period: int | None
    # Delete the pods, which no budget can refuse.
    by_deletion: bool
    dry_run: bool
    # By pod name. It grows as the work goes, so that a failure still tells what was done.
    changes: dict[str, Change] = field(default_factory=dict)

    def clear(
        self,
        pods: list[Object],
        remaining: Callable[[], list[Object]],
        timeout: WaitTimeout,
        progress: Progress,
        *,
        wait: bool,
    ) -> dict[str, str]:
        """Evict until none of the pods remains. Gives those that are in the way when the time is up, and why."""
        status, pause = StatusLines(progress, timeout.seconds), _FIRST_PAUSE
        while True:
            try:
                pods = remaining()
                obstacles = self._try_all([pod for pod in pods if not is_terminating(pod)])
            except KubeError as error:
                if timeout.pause_after(self.client, error):
                    continue
                self.client.warn(error.message)
                return dict.fromkeys(map(pod_name, pods), "the server has not told whether it left")
            if wait:
                obstacles.update({pod_name(pod): _lingering(pod) for pod in pods if pod_name(pod) not in obstacles})
            if not obstacles or not timeout.left:
                return obstacles
            status.show({f"Pod {name}": why for name, why in obstacles.items()})
            current().sleep(min(pause, timeout.left))
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    def try_dry_run(self, pods: Sequence[Object]) -> dict[str, str]:
        """For a dry run. A pod that must wait for its budget would still be evicted in the end."""
        obstacles = self._try_all(pods)
        for pod in pods:
            if pod_name(pod) in obstacles:
                request = Request(PODS, pod["metadata"]["namespace"], pod["metadata"]["name"])
                self.changes[pod_name(pod)] = Change(request, Action.DELETED, pod, None, {})
        return obstacles

    def _try_all(self, pods: Sequence[Object]) -> dict[str, str]:
        """One try for each pod. Gives those that must be tried again, and why."""
        if not pods:
            return {}
        resource = PODS if self.by_deletion else discovery.subresource_of(self.client, PODS, "eviction")
        refusals = parallel_map(lambda pod: self._try(resource, pod), pods)
        return {pod_name(pod): why for pod, why in zip(pods, refusals) if why}

    def _try(self, resource: Resource, pod: Object) -> str | None:
        metadata = pod["metadata"]
        # A StatefulSet's next pod has the same name, and may run on another node by now.
        options = {"preconditions": {"uid": metadata["uid"]}, "gracePeriodSeconds": self.grace_period}
        body = options if self.by_deletion else {**resource.type_fields, "deleteOptions": options}
        request = Request(resource, metadata["namespace"], metadata["name"], body, dry_run=self.dry_run)
        try:
            change = delete(self.client, request, pod) if self.by_deletion else create(self.client, request)
        except UnconfirmedWrite as error:
            self.changes[pod_name(pod)] = Change(request, Action.DELETED, pod, None, {})
            return f"its eviction got no answer ({error.cause.message.rstrip('.')})"
        except ApiError as error:
            passing = [cause["message"] for cause in error.causes if cause.get("reason") in _PASSING_CAUSES]
            if not passing and not isinstance(error, Conflict) and error.status_code != 429:
                raise
            return ", ".join(passing) or error.said
        if change.changed:
            self.changes[pod_name(pod)] = change
        return None


def _lingering(pod: Object) -> str:
    not_ready = gone()(pod)
    return f"it was told to leave, but {not_ready and not_ready.reason}"


def _summary(obstacles: dict[str, str]) -> str:
    return first_few([f"Pod {name}: {why}" for name, why in obstacles.items()], _PODS_SHOWN)
