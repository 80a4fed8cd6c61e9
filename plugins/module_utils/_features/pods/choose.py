# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Chooses a pod, by name, labels or workload, and one of its containers."""

from __future__ import annotations

from dataclasses import dataclass

from ..._client.api.container import Container
from ..._client.api.discovery import find_kind
from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._errors import InputError, KubeError, NotThere
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.kinds import PODS
from ..._objects.readiness.conditions import condition, explain
from ..._objects.readiness.pods import container_names, last_end, pod_troubles, state_of
from ..._objects.selectors import narrowed, pod_selector
from ..._objects.workloads import belongs
from ..._waiting.pod_secrets import PodSecrets

DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


class NoPod(NotThere):
    """No pod has the labels, or none yet."""


@dataclass(frozen=True)
class Choice:
    """One of `pod`, `label_selector` and `workload` is set."""

    namespace: str
    pod: str | None = None
    label_selector: str | None = None
    workload: str | None = None
    container: str | None = None


def running_container(client: Client, choice: Choice) -> Container:
    pod = choose_pod(client, choice)
    container = choose_container(client, pod, choice.container)
    if "running" not in state_of(pod, container.name):
        raise unusable(pod, container, "is not running")
    return container


def choose_pod(client: Client, choice: Choice, *, restarted: bool = False) -> Object:
    return best_pod(matching_pods(client, choice), choice.container, restarted=restarted)


def best_pod(pods: list[Object], container: str | None = None, *, restarted: bool = False) -> Object:
    """With `restarted`, the pod whose container ended last, if any has."""
    return max(pods, key=lambda pod: _fitness(pod, container, restarted))


def matching_pods(client: Client, choice: Choice) -> list[Object]:
    """At least one."""
    return pods_of(client, choice, named_workload(client, choice))


def pods_of(client: Client, choice: Choice, workload: Object, only: str | None = None) -> list[Object]:
    """The same, for a caller who has read the workload. With `only`, no pod of another name counts."""
    pods = Endpoint(client, PODS, choice.namespace)
    if choice.pod:
        return [pods.get(choice.pod)]
    selector = pod_selector(workload) if workload else choice.label_selector
    if workload and selector is None:
        said = f"{workload['kind']} {choice.namespace}/{workload['metadata']['name']} selects no pods"
        raise InputError(
            f"{said}: name a workload that has a selector, such as a Deployment or a Job, or name the pod."
        )
    query = {**(narrowed({}, only) if only else {}), "labelSelector": selector}
    found = [pod for pod in pods.list(query)[1] if not workload or belongs(pod, workload)]
    if not found:
        wanted = f"belongs to {choice.workload}" if choice.workload else f"matches {selector!r}"
        raise NoPod(f"No pod in the namespace {choice.namespace} {wanted}.", reason="NotFound")
    return found


def choose_container(client: Client, pod: Object, name: str | None) -> Container:
    metadata, names = pod["metadata"], container_names(pod)
    where = PODS.describe(metadata["namespace"], metadata["name"])
    if name is None:
        main = [container["name"] for container in pod["spec"]["containers"]]
        default = dig(metadata, "annotations", DEFAULT_CONTAINER)
        if default not in names and len(main) > 1:
            raise InputError(f"{where} has several containers: set container to one of {', '.join(main)}.")
        name = default if default in names else main[0]
    if name not in names:
        raise InputError(f"{where} has no container {name!r}; it has {', '.join(names)}.")
    return Container(client, metadata["namespace"], metadata["name"], name)


def why_not_ready(client: Client, pod: Object) -> str:
    PodSecrets(client, [pod]).note_quotes([pod])
    return "it is being deleted" if is_terminating(pod) else "; ".join(pod_troubles(pod))


def unusable(pod: Object, container: Container, state: str) -> KubeError:
    PodSecrets(container.client, [pod]).note_quotes([pod])
    return KubeError(f"The {container} {state} ({why_not_running(pod, container.name)}).")


def why_not_running(pod: Object, name: str) -> str:
    ended = state_of(pod, name).get("terminated")
    return f"{explain(ended)}, exit code {ended.get('exitCode')}" if ended else "; ".join(pod_troubles(pod))


def _fitness(
    pod: Object, container: str | None, restarted: bool
) -> tuple[bool, tuple[bool, str], bool, bool, bool, str, str]:
    """The order is total, so that a repeat meets the same pod. The newest is the one that a rollout keeps."""
    metadata = pod["metadata"]
    return (
        container is None or container in container_names(pod),
        _last_restart(pod, container) if restarted else (False, ""),
        "deletionTimestamp" not in metadata,
        dig(pod, "status", "phase") == "Running",
        condition(pod, "Ready").get("status") == "True",
        metadata["creationTimestamp"],
        metadata["name"],
    )


def _last_restart(pod: Object, container: str | None) -> tuple[bool, str]:
    """When the container that will be read last ended. A sidecar's restart counts only after that."""
    meant = container or dig(pod, "metadata", "annotations", DEFAULT_CONTAINER) or pod["spec"]["containers"][0]["name"]
    ends = {name: last_end(pod, name) for name in container_names(pod)}
    return max(((name == meant, str(end.get("finishedAt"))) for name, end in ends.items() if end), default=(False, ""))


def named_workload(client: Client, choice: Choice) -> Object:
    """Empty if the choice names none."""
    if not choice.workload:
        return {}
    kind, dummy, name = choice.workload.partition("/")
    if not kind or not name:
        raise InputError(f"workload must be a kind and a name, such as deployment/web, not {choice.workload!r}.")
    return Endpoint(client, find_kind(client, kind), choice.namespace).get(name)
