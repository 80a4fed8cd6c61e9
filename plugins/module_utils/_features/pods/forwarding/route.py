# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which pod and port a forward leads to, now and after that pod has gone."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from ...._client.api.endpoint import Endpoint
from ...._client.net.client import Client
from ...._client.net.refusals import NotFound
from ...._deadline import current
from ...._errors import NotThere
from ...._objects.fields import Object, dig
from ...._objects.readiness.conditions import has
from ...._objects.readiness.pods import pod_troubles
from ...._objects.resource import PODS
from ..choose import Choice, choose_pod, named_workload

_PAUSE = 0.25


@dataclass(frozen=True)
class Route:
    choice: Choice
    # As the task gave it: a number or a name, and for a Service one of the Service's own.
    port: str
    pod: str
    pod_port: int
    was_ready: bool

    def __str__(self) -> str:
        return f"port {self.pod_port} of {PODS.describe(self.choice.namespace, self.pod)}"


def find_route(client: Client, choice: Choice, port: str) -> Route:
    workload = named_workload(client, choice.namespace, choice.workload) if choice.workload else {}
    target = _target_port(workload, port) if workload.get("kind") == "Service" else port
    pod = choose_pod(client, choice)
    name = pod["metadata"]["name"]
    if not _runs(pod):
        why = "it is being deleted" if "deletionTimestamp" in pod["metadata"] else "; ".join(pod_troubles(pod))
        raise NotThere(f"{PODS.describe(choice.namespace, name)} is not running ({why}).")
    return Route(
        choice, port, name, int(target) if target.isdecimal() else _named_port(pod, target), bool(has(pod, "Ready"))
    )


def follow(client: Client, route: Route, patience: float) -> Route:
    """The same route while its pod serves, and else one to the pod that takes its place.

    That pod may not be there yet. If the old one was ready, so should it be, or it may not listen yet.
    """
    pod = Endpoint(client, PODS, route.choice.namespace).find(route.pod)
    if pod and _runs(pod) and (has(pod, "Ready") or not route.was_ready):
        return replace(route, was_ready=bool(has(pod, "Ready")))
    end = time.monotonic() + patience
    while True:
        is_last_try = time.monotonic() >= end or current().is_over
        try:
            found = find_route(client, route.choice, route.port)
        except (NotThere, NotFound):
            if is_last_try:
                raise
        else:
            if found.was_ready or not route.was_ready or is_last_try:
                return found
        current().sleep(_PAUSE)


def _runs(pod: Object) -> bool:
    return dig(pod, "status", "phase") == "Running" and "deletionTimestamp" not in pod["metadata"]


def _target_port(service: Object, port: str) -> str:
    ports = _tcp(dig(service, "spec", "ports") or [])
    for each in ports:
        if port in (each.get("name"), str(each["port"])):
            return str(each.get("targetPort") or each["port"])
    metadata = service["metadata"]
    known = _listed(ports, "port")
    raise NotThere(f"Service {metadata['namespace']}/{metadata['name']} has no TCP port {port}; it has {known}.")


def _named_port(pod: Object, name: str) -> int:
    containers = [*pod["spec"]["containers"], *(pod["spec"].get("initContainers") or [])]
    ports = _tcp([each for container in containers for each in container.get("ports") or []])
    for each in ports:
        if each.get("name") == name:
            return int(each["containerPort"])
    where = PODS.describe(pod["metadata"]["namespace"], pod["metadata"]["name"])
    raise NotThere(f"{where} has no TCP port named {name}; it declares {_listed(ports, 'containerPort')}.")


def _tcp(ports: list[Object]) -> list[Object]:
    return [each for each in ports if each.get("protocol", "TCP") == "TCP"]


def _listed(ports: list[Object], number: str) -> str:
    return (
        ", ".join(f"{each[number]} ({each['name']})" if each.get("name") else str(each[number]) for each in ports)
        or "none"
    )
