# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Cordons a node, and decides by kubectl's guards which of its pods a drain takes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Forbidden
from ..._client.net.client import Client
from ..._objects.fields import Object, controller_of, dig, is_terminating
from ..._objects.kinds import PODS, well_known
from ..._verbs.change import Change
from ..._verbs.patch import patch
from ..._verbs.request import Request
from ..._waiting.progress import Progress
from ..._waiting.timeout import WaitTimeout
from .evictions import Evictor, pod_name, pods_in_the_way

_DAEMON_SETS = well_known("DaemonSet")


@dataclass(frozen=True)
class DrainOptions:
    """What the task allows a drain to do."""

    ignore_daemonsets: bool
    force: bool
    delete_emptydir_data: bool


def cordon(client: Client, request: Request, cordoned: bool) -> Change:
    return patch(client, replace(request, body={"spec": {"unschedulable": cordoned or None}}))


class Drain:
    """`cordoned` and `staying` are set as the work goes, so that a failure still tells what was done."""

    def __init__(self, client: Client, node: Request, selector: str | None, options: DrainOptions) -> None:
        self._client, self._node, self._selector, self._options = client, node, selector, options
        self._daemon_sets: dict[tuple[str, str], bool] = {}
        self.cordoned: Change | None = None
        self.staying: list[Object] = []

    def run(self, evictor: Evictor, seconds: float, progress: Progress, *, wait: bool) -> None:
        """The preparation is bounded too, but takes none of the pods' time."""
        preparation = WaitTimeout(seconds)
        with preparation.deadline():
            self._sort_out()
            self.cordoned = cordon(self._client, self._node, True)
            # Pods could still arrive until the cordon.
            going, self.staying = preparation.retry(self._client, self._sort_out)
        timeout = WaitTimeout(seconds)
        with timeout.deadline():
            self._evict(going, evictor, timeout, progress, wait=wait)

    def _sort_out(self) -> tuple[list[Object], list[Object]]:
        """The pods that go and those that stay. Fails, naming every such pod, if one needs consent that it lacks."""
        going, staying, objections = [], [], {}
        self._client.need("get", _DAEMON_SETS, None)
        for pod in self._pods():
            owner = controller_of(pod)
            is_daemon = owner.get("kind") == "DaemonSet" and owner["apiVersion"].startswith(("apps/", "extensions/"))
            if "kubernetes.io/config.mirror" in (pod["metadata"].get("annotations") or ()):
                staying.append(pod)  # The kubelet runs it from a file, whatever the API says.
            elif dig(pod, "status", "phase") in ("Succeeded", "Failed") or is_terminating(pod):
                going.append(pod)
            elif is_daemon and self._has_daemon_set(pod["metadata"]["namespace"], owner["name"]):
                staying.append(pod)
                if not self._options.ignore_daemonsets:
                    objections[pod_name(pod)] = "a DaemonSet runs it (set ignore_daemonsets to leave it there)"
            else:
                going.append(pod)
                if losses := " and ".join(_losses(pod, self._options, is_replaced=bool(owner) and not is_daemon)):
                    objections[pod_name(pod)] = losses
        if objections:
            raise pods_in_the_way(f"Cannot drain {self._node.subject}", objections, "Refused")
        return going, staying

    def _evict(
        self, pods: list[Object], evictor: Evictor, timeout: WaitTimeout, progress: Progress, *, wait: bool
    ) -> None:
        if evictor.dry_run:
            for name, why in evictor.try_dry_run([pod for pod in pods if not is_terminating(pod)]).items():
                self._client.warn(f"A real drain would have to wait for Pod {name}: {why}.")
            return
        # Only these: a pod that tolerates the cordon would come back for ever.
        uids = {pod["metadata"]["uid"] for pod in pods}

        def remaining() -> list[Object]:
            return [pod for pod in self._pods() if pod["metadata"]["uid"] in uids]

        if obstacles := evictor.clear(pods, remaining, timeout, progress, wait=wait):
            what = f"Timed out after {timeout.spent} of draining {self._node.subject}, which stays cordoned"
            raise pods_in_the_way(what, obstacles, "Timeout")

    def _pods(self) -> list[Object]:
        query = {"fieldSelector": f"spec.nodeName={self._node.name}", "labelSelector": self._selector}
        return Endpoint(self._client, PODS).list(query)[1]

    def _has_daemon_set(self, namespace: str, name: str) -> bool:
        if (namespace, name) not in self._daemon_sets:
            try:
                exists = Endpoint(self._client, _DAEMON_SETS, namespace).find(name) is not None
            except Forbidden:
                exists = True
            self._daemon_sets[namespace, name] = exists
        return self._daemon_sets[namespace, name]


def _losses(pod: Object, options: DrainOptions, *, is_replaced: bool) -> Iterator[str]:
    if not is_replaced and not options.force:
        yield "no controller would replace it (set force to evict it)"
    if any("emptyDir" in volume for volume in pod["spec"].get("volumes", ())) and not options.delete_emptydir_data:
        yield "it would lose the data in an emptyDir (set delete_emptydir_data to accept that)"
