# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the logs of containers as they are now."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._client.api.container import LOG_OR_STATUS, Container
from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.fields import Object
from ..._objects.kinds import PODS
from ..._objects.readiness.pods import container_names, has_log
from ..._system.parallel import parallel_map
from .choose import Choice, choose_container, matching_pods, unusable


def read_log(container: Container, query: Mapping[str, Any]) -> str:
    query = {**query, "container": container.name}
    doing = f"read the log of {container}"
    return str(container.client.get(container.path("log"), doing=doing, query=query, accept=LOG_OR_STATUS).value)


def require_log(pod: Object, container: Container) -> None:
    """The server answers for a pod that has no node yet with an empty log."""
    if not has_log(pod, container.name):
        raise not_started(pod, container)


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


def not_started(pod: Object, container: Container) -> KubeError:
    return unusable(pod, container, "has not started")
