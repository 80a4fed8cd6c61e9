# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks for what holds an object back: its pods' troubles, and recent warning events."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .._client.net.client import Client
from .._objects.events import in_order_of_time
from .._objects.fields import Object, dig, is_terminating
from .._objects.readiness.conditions import explain, has, stale
from .._objects.readiness.pods import container_names, has_log, last_end, pod_troubles
from .._objects.readiness.status import readiness
from .._objects.workloads import built_in_kind, is_of_template
from .dependents import Dependents
from .early_failure import STOPPED
from .pod_report import is_failing, pod_report, worst_first
from .pod_secrets import PodSecrets

_SHOWN = 3
_KILLING = ("Unhealthy: Liveness", "Unhealthy: Startup")
# The warnings that hold a pod up, before its containers have started and after. Others are harmless, or of the past.
_BEFORE_START = (
    "FailedAttachVolume",
    "FailedCreatePodSandBox",
    "FailedMapVolume",
    "FailedMount",
    "FailedPrepareDynamicResources",
    "NetworkNotReady",
)
_AFTER_START = ("FailedPostStartHook", "Unhealthy")


class Diagnosis(NamedTuple):
    # Sentences for the message.
    clues: list[str]
    pods: list[Object]


class Obstacle(NamedTuple):
    text: str
    # Whether it is more than work that takes its time.
    is_trouble: bool = False
    # The pod and the events whose messages the text may quote.
    quoted: Sequence[Object] = ()


def look_once(client: Client) -> Dependents:
    return Dependents(cache(lambda listing: listing.read(client)))


def diagnose(client: Client, objects: Sequence[Object], log_lines: int) -> Diagnosis:
    """What the caller may not read is left out: the failure to report is another.

    From now on, the client's `secrets` mask the pods' Secrets in whatever quotes these objects.
    """
    clues, all_pods, quoted, dependents = [], {}, [], look_once(client)
    for obj in objects:
        pods = worst_first(dependents.pods(obj))
        all_pods.update({pod["metadata"]["uid"]: pod for pod in pods})
        troubled = [pod for pod in pods if pod is not obj and readiness(pod)][:_SHOWN]
        clues += [
            f"Pod {pod['metadata']['name']}{_if_stuck(obj, pod)}: {'; '.join(pod_troubles(pod))}" for pod in troubled
        ]
        events = [event for subject in (obj, *troubled) for event in dependents.warnings(subject)]
        events = sorted(events, key=in_order_of_time, reverse=True)[:_SHOWN]
        clues += [f"Warning for {dig(event, 'involvedObject', 'name')}: {explain(event)}" for event in events]
        quoted += [obj, *troubled, *events]
    pods = list(all_pods.values())
    secrets = PodSecrets(client, pods)
    secrets.note_quotes(quoted)
    return Diagnosis(client.secrets.mask(list(dict.fromkeys(clues))), pod_report(client, pods, log_lines, secrets))


def obstacle_of(obj: Object, reason: str, dependents: Dependents) -> Obstacle:
    """The most telling cause of `reason`. While a new pod is not ready, the old ones are not to blame."""
    if refusal := dependents.refusal(obj):
        return Obstacle(f"its pods are refused: {refusal}", True)
    for pods in (dependents.new_pods(obj), dependents.pods(obj)):
        found = [(pod, pod_obstacle(pod, dependents)) for pod in worst_first(pods) if _is_held_up(pod)]
        for pod, own in sorted(found, key=lambda pair: not pair[1].is_trouble)[:1]:
            if built_in_kind(obj) == "Pod":
                return own if own.is_trouble else own._replace(text=reason)
            lead = "" if own.is_trouble and built_in_kind(obj) else f"{reason}; "
            return own._replace(
                text=f"{lead}pod {pod['metadata']['name']}{_if_stuck(obj, pod)}: {own.text}", quoted=[obj, *own.quoted]
            )
    warnings = [] if built_in_kind(obj) == "Pod" else dependents.warnings(obj)[-1:]
    return Obstacle("; ".join([reason, *map(explain, warnings)]), bool(warnings), [obj, *warnings])


def pod_obstacle(pod: Object, dependents: Dependents) -> Obstacle:
    """Of a volume that is missing or a probe that fails, only an event tells."""
    troubles = pod_troubles(pod)
    if is_failing(pod) or has(pod, "PodScheduled", "False"):
        kills = [event for event in dependents.warnings(pod) if explain(event).startswith(_KILLING)][-1:]
        was_stopped = any(last_end(pod, name).get("exitCode") in STOPPED for name in container_names(pod))
        return Obstacle("; ".join([*troubles, *map(explain, kills * was_stopped)]), True, [pod, *kills])
    reasons = _AFTER_START if any(has_log(pod, name) for name in container_names(pod)) else _BEFORE_START
    warnings = [event for event in dependents.warnings(pod) if event.get("reason") in reasons][-1:]
    return Obstacle("; ".join([*troubles, *map(explain, warnings)]), bool(warnings), [pod, *warnings])


def _if_stuck(obj: Object, pod: Object) -> str:
    is_old = built_in_kind(obj) == "StatefulSet" and not stale(obj) and not is_of_template(pod, obj)
    return (
        ", which is of an earlier revision and is not replaced until it is deleted"
        if is_old and is_failing(pod)
        else ""
    )


def _is_held_up(pod: Object) -> bool:
    return not is_terminating(pod) and bool(readiness(pod))
