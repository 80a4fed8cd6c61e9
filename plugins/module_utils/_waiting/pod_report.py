# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The `pods` of a failed wait: the state of each container, and the end of its log."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from .._client.api.container import LOG_OR_STATUS
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating
from .._objects.kinds import PODS
from .._objects.readiness.conditions import has
from .._objects.readiness.pods import container_names, has_log, last_end, state_of, status_of
from .._system.parallel import parallel_map
from .pod_secrets import PodSecrets

_MOST_LOGS = 10
_MOST_CHARACTERS = 16 * 1024
# The server cuts off the end, which is what matters. So it is asked for far more than is kept.
_MOST_BYTES_READ = 1024 * 1024
_STARTING = (None, "ContainerCreating", "PodInitializing")
_LOGS = replace(PODS, subresource="log")


def worst_first(pods: Sequence[Object]) -> list[Object]:
    """Among equals the newest comes first, since it is the one that a rollout is trying."""

    def rank(pod: Object) -> tuple[int, bool, str]:
        worst = max((_trouble(pod, name) for name in container_names(pod)), default=0)
        return worst, not is_terminating(pod), pod["metadata"].get("creationTimestamp", "")

    return sorted(pods, key=rank, reverse=True)


def is_failing(pod: Object) -> bool:
    return dig(pod, "status", "phase") == "Failed" or any(_trouble(pod, name) > 1 for name in container_names(pod))


def pod_report(
    client: Client, pods: Sequence[Object], log_lines: int, secrets: PodSecrets, most: int = _MOST_LOGS
) -> list[Object]:
    containers = [(pod, name) for pod in worst_first(pods) for name in container_names(pod)]
    containers = sorted(containers, key=lambda pair: -_trouble(*pair))[:most]
    entries = [_entry(pod, name) for pod, name in containers]
    if log_lines:
        logs = parallel_map(
            lambda pair: _log(client, pair[0], pair[1], log_lines, secrets.unread), containers[:_MOST_LOGS]
        )
        for entry, log in zip(entries, logs):
            # Masking is slow, so it gets only a margin beyond what is kept.
            shown = log and secrets.mask(log[-2 * _MOST_CHARACTERS :])
            entry["log"] = shown and shown[-_MOST_CHARACTERS:]
    return entries


def last_lines(log: str, count: int) -> str:
    """Ask the kubelet for one more. It counts the pieces of a long line as lines, and so may begin inside a secret."""
    pieces = log.split("\n")
    return "\n".join(pieces[-count - log.endswith("\n") :]) if count else ""


def _trouble(pod: Object, name: str) -> int:
    """3 for a container that has crashed, 2 if it cannot start, 1 if it is not ready yet, and 0 if all is well."""
    state = state_of(pod, name)
    if status_of(pod, name).get("ready") or dig(state, "terminated", "exitCode") == 0:
        return 0
    if "terminated" in state or last_end(pod, name):
        return 3
    return 1 if dig(state, "waiting", "reason") in _STARTING else 2


def _has_crashed_before(pod: Object, name: str) -> bool:
    """Then the run that ended tells more than the one that has just begun."""
    return bool(last_end(pod, name)) and "terminated" not in state_of(pod, name) and _trouble(pod, name) > 0


def _entry(pod: Object, name: str) -> Object:
    status = status_of(pod, name)
    state, details = next(iter(state_of(pod, name).items()), ("waiting", has(pod, "PodScheduled", "False")))
    end = details if state == "terminated" else last_end(pod, name)
    return {
        "namespace": pod["metadata"]["namespace"],
        "name": pod["metadata"]["name"],
        "container": name,
        "ready": bool(status.get("ready")),
        "state": state,
        "reason": details.get("reason") or end.get("reason"),
        "exit_code": end.get("exitCode"),
        "restarts": status.get("restartCount", 0),
        "log": None,
    }


def _log(client: Client, pod: Object, name: str, lines: int, unread: Callable[[KubeError], None]) -> str | None:
    if not has_log(pod, name):
        return None
    path = _LOGS.path(pod["metadata"]["namespace"], pod["metadata"]["name"])
    previous = _has_crashed_before(pod, name)
    query = {"container": name, "previous": previous, "tailLines": lines + 1, "limitBytes": _MOST_BYTES_READ}
    try:
        reply = client.get(path, doing="read logs", query=query, accept=LOG_OR_STATUS)
    except KubeError as error:
        unread(error)
        return None
    return last_lines(str(reply.value), lines)
