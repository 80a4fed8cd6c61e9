# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The pods to which a Service sends the traffic of one of its ports."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ...._client.api.endpoint import Endpoint
from ...._client.net.api_errors import Forbidden
from ...._client.net.client import Client
from ...._errors import InputError, NotThere
from ...._objects.fields import Object, dig, is_terminating
from ...._objects.kinds import PODS, well_known
from ...._objects.readiness.conditions import has
from ...._objects.selectors import narrowed, pod_selector
from ..choose import best_pod, why_not_ready

_SLICES = well_known("EndpointSlice")
_NOT_FROM_SELECTOR = "endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io"


class Backend(NamedTuple):
    pod: Object
    port: int


def is_service(obj: Object) -> bool:
    return (obj.get("apiVersion"), obj.get("kind")) == ("v1", "Service")


def choose_backend(client: Client, service: Object, port: str, only: str | None) -> Backend:
    """With `only`, no pod of another name counts.

    A selector is read here and not through its EndpointSlices, which take another right and lag behind the pods.
    """
    namespace, selector = service["metadata"]["namespace"], pod_selector(service)
    subject = f"Service {namespace}/{service['metadata']['name']}"
    if service["spec"].get("type") == "ExternalName":
        raise InputError(f"{subject} is only a name for {service['spec']['externalName']}, and leads to no pod.")
    entry = _entry(service, port, subject)
    query = narrowed({}, only) if only else {}
    pods = Endpoint(client, PODS, namespace).list({**query, "labelSelector": selector})[1] if selector else []
    backends = list(_selected(service, entry, pods))
    if not backends:
        with suppress(*[Forbidden] if selector else []):
            backends = list(_published(client, service, entry, query))
    if not backends:
        advice = "wait until it has one, or name a pod or its workload"
        why = (
            _why_none(client, entry, pods) if selector else "it has no selector, and no ready endpoint is a running pod"
        )
        raise NotThere(f"{subject} sends port {port} to no pod ({why}): {advice}.")
    best = best_pod([backend.pod for backend in backends])
    return next(backend for backend in backends if backend.pod is best)


def runs(pod: Object) -> bool:
    return dig(pod, "status", "phase") == "Running" and not is_terminating(pod)


def declared_ports(pod: Object) -> list[Object]:
    sidecars = [one for one in pod["spec"].get("initContainers") or () if one.get("restartPolicy") == "Always"]
    return _tcp(
        [each for container in (*pod["spec"]["containers"], *sidecars) for each in container.get("ports") or ()]
    )


def port_number(pod: Object, port: str) -> int | None:
    if port.isdecimal():
        return int(port)
    return next((each["containerPort"] for each in declared_ports(pod) if each.get("name") == port), None)


def listed(ports: list[Object], number: str) -> str:
    return (
        ", ".join(f"{each[number]} ({each['name']})" if each.get("name") else str(each[number]) for each in ports)
        or "none"
    )


def _entry(service: Object, port: str, subject: str) -> Object:
    ports = _tcp(service["spec"].get("ports") or [])
    for each in ports:
        if port in (each.get("name"), str(each["port"])):
            return each
    raise NotThere(f"{subject} has no TCP port {port}; it has {listed(ports, 'port')}.")


def _target(entry: Object) -> str:
    return str(entry.get("targetPort") or entry["port"])


def _selected(service: Object, entry: Object, pods: list[Object]) -> Iterator[Backend]:
    """A named target may have another number in each pod, and a pod that lacks it gets no traffic."""
    for pod in filter(runs, pods):
        number = port_number(pod, _target(entry))
        if number and (has(pod, "Ready") or service["spec"].get("publishNotReadyAddresses")):
            yield Backend(pod, number)


def _published(client: Client, service: Object, entry: Object, query: Object) -> Iterator[Backend]:
    """The endpoints that people or operators have written. The cluster mirrors an Endpoints object to slices."""
    namespace = service["metadata"]["namespace"]
    labels = [f"kubernetes.io/service-name={service['metadata']['name']}"]
    labels += [_NOT_FROM_SELECTOR] if pod_selector(service) else []
    pods_in = cache(lambda where: list(filter(runs, Endpoint(client, PODS, where).list(query)[1])))
    for found in Endpoint(client, _SLICES, namespace).list({"labelSelector": ",".join(labels)})[1]:
        numbers = {each.get("name") or "": each.get("port") for each in _tcp(found.get("ports") or [])}
        number = numbers.get(entry.get("name") or "")
        for endpoint in found.get("endpoints") or ():
            if number and dig(endpoint, "conditions", "ready") is not False:
                target = endpoint["targetRef"] if dig(endpoint, "targetRef", "kind") == "Pod" else {}
                pods = [pod for pod in pods_in(target.get("namespace") or namespace) if _is_at(pod, endpoint)]
                # Pods on their node's network share its address.
                named = [pod for pod in pods if pod["metadata"]["name"] == target.get("name")]
                yield from (Backend(pod, number) for pod in named or pods)


def _is_at(pod: Object, endpoint: Object) -> bool:
    """Traffic goes by the address, whichever pod has the name by now. On a second network only the uid can tell."""
    addresses = [each["ip"] for each in pod["status"].get("podIPs") or ()]
    return endpoint["addresses"][0] in addresses or dig(endpoint, "targetRef", "uid") == pod["metadata"]["uid"]


def _why_none(client: Client, entry: Object, pods: list[Object]) -> str:
    having = [pod for pod in pods if port_number(pod, _target(entry))]
    if not having:
        return f"none of its pods has a TCP port named {_target(entry)}" if pods else "no pod matches its selector"
    pod = best_pod(having)
    return f"Pod {pod['metadata']['name']} is not ready: {why_not_ready(client, pod)}"


def _tcp(ports: list[Object]) -> list[Object]:
    return [each for each in ports if each.get("protocol", "TCP") == "TCP"]
