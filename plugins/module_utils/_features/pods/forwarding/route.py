# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which pod and port a forward leads to, now and after that pod has gone or lost its role."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass

from ...._client.api.discovery import forget_failures
from ...._client.net.api_errors import NotFound
from ...._client.net.client import Client
from ...._deadline import current
from ...._errors import NotThere
from ...._objects.fields import Object
from ...._objects.kinds import PODS
from ...._objects.readiness.conditions import has
from ..choose import Choice, best_pod, named_workload, pods_of, why_not_ready
from .backends import choose_backend, declared_ports, is_service, listed, port_number, runs

_PAUSE = 0.25


@dataclass(frozen=True)
class Route:
    choice: Choice
    # As the task gave it: a number or a name, and for a Service one of the Service's own.
    port: str
    # The pod's, which a Service's endpoints may have in another namespace than their own.
    namespace: str
    pod: str
    pod_port: int
    was_ready: bool

    def __str__(self) -> str:
        return f"port {self.pod_port} of {PODS.describe(self.namespace, self.pod)}"


def find_route(client: Client, choice: Choice, port: str, only: str | None = None) -> Route:
    """With `only`, no pod of another name counts."""
    workload = named_workload(client, choice)
    if is_service(workload):
        pod, number = choose_backend(client, workload, port, only)
    else:
        pod = best_pod(pods_of(client, choice, workload, only))
        number = _port_of(client, pod, port)
    is_ready = is_service(workload) or bool(has(pod, "Ready"))
    return Route(choice, port, pod["metadata"]["namespace"], pod["metadata"]["name"], number, is_ready)


def follow(client: Client, route: Route, timeout: float) -> Route:
    """A route to the same pod while it would still be chosen and serves, and else to the one that takes its place.

    That pod may not be there yet. If the old one was ready, so should it be, or it may not listen yet.
    """
    forget_failures(client)  # It lasts as long as the forward does.
    with suppress(NotThere, NotFound):
        found = find_route(client, route.choice, route.port, only=route.pod)
        if found.was_ready or not route.was_ready:
            return found
    end = time.monotonic() + timeout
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


def _port_of(client: Client, pod: Object, port: str) -> int:
    where = PODS.describe(pod["metadata"]["namespace"], pod["metadata"]["name"])
    if not runs(pod):
        raise NotThere(f"{where} is not running ({why_not_ready(client, pod)}).")
    if number := port_number(pod, port):
        return number
    raise NotThere(f"{where} has no TCP port named {port}; it declares {listed(declared_ports(pod), 'containerPort')}.")
