# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of k8s_describe into a survey, and that into its result."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from ..._client.api.clock import ServerClock
from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Forbidden
from ..._errors import KubeError
from ..._formats.terminal import printable, shortened
from ..._formats.wording import first_few
from ..._objects.events import last_seen, times_seen
from ..._objects.fields import Object, controller_of, dig
from ..._objects.kinds import NAMESPACES
from ..._objects.readiness.conditions import conditions
from ..._objects.readiness.not_ready import NotReady
from ..._objects.resource import Resource
from ..._task.named_resource import served_resource
from ..._task.task import Task
from ..._verbs.read import find_objects
from ..._waiting.pod_report import pod_report
from ..._waiting.pod_secrets import PodSecrets
from .report import Description, report_lines
from .survey import Finding, Survey

_MOST_CONTAINERS, _MOST_EVENTS, _LONGEST_LINE, _REFUSALS_SHOWN = 200, 30, 400, 14
_BUILT_IN = re.compile(r"list (\w+sets|(cron)?jobs|deployments|events|persistentvolumeclaims|pods|services)\b")
_DATA = ("objects", "pods", "events")


def describe(task: Task) -> None:
    params = task.params
    resource = served_resource(task, params["kind"])[0] if params["kind"] else None
    name, labels, namespace = params["name"], params["label_selector"], task.namespace
    if resource and resource.is_namespace and name:
        namespace = name
        resource = name = None
    place = namespace if not resource or resource.namespaced else None
    survey = Survey(task.client, place, is_of_many=not name)
    subject = _subject(resource, place, name, labels)
    if resource is None:
        with suppress(Forbidden):  # A misspelt namespace would pass for an empty one.
            Endpoint(task.client.optionally(), NAMESPACES).get(namespace)
        objects = survey.top_level(labels)
    elif name:
        objects = [Endpoint(task.client, resource, place).get(name)]
    else:
        objects = find_objects(Endpoint(task.client, resource, place), None, {"labelSelector": labels})
    findings = sorted((survey.finding(obj, resource) for obj in objects), key=_worst_first)
    about = [obj for one in findings for obj in (one.obj, *one.owned, *one.pods)]
    _report(task, survey, subject, findings, _recent(survey.events(about if resource or labels else None)))
    task.result["ready"] &= bool(findings) or not (resource or labels)


def describe_nothing(task: Task) -> None:
    task.result.update({key: [] for key in (*_DATA, "unread", "report_lines")}, ready=False, report="")


def _report(task: Task, survey: Survey, subject: str, findings: Sequence[Finding], events: list[Object]) -> None:
    pods = {pod["metadata"]["name"]: pod for one in findings for pod in one.pods}
    secrets = PodSecrets(task.client, list(pods.values()), survey.unread.append)
    owned = [obj for one in findings for obj in (one.obj, *one.owned)]
    quoted = (obj for one in findings if one.obstacle for obj in one.obstacle.quoted)
    secrets.note_quotes([*owned, *pods.values(), *events, *quoted])
    containers = pod_report(task.client, list(pods.values()), task.params["log_lines"], secrets, _MOST_CONTAINERS)
    usage = survey.usage("Pod") if pods else {}
    for one in containers:
        pod = pods[one["name"]]
        one.update(
            owner=_owner(pod), node=pod["spec"].get("nodeName"), usage=usage.get((one["name"], one["container"]))
        )
    entries = [entry for finding in findings for entry in _entries(task, survey, finding)]
    shown = [_event(task, event) for event in events]
    unread = task.mask(_unread(survey.unread))
    lines = task.mask(
        list(report_lines(Description(subject, findings, containers, shown, unread, _now(task), not survey.is_of_many)))
    )
    lines = [shortened(printable(line), _LONGEST_LINE) for line in lines]
    task.result.update(ready=not any(one.is_unwell for one in findings), report_lines=lines)
    if task.params["output"] == "all":
        task.result.update(zip(_DATA, (entries, containers, shown)), unread=unread, report="\n".join(lines))


def _subject(resource: Resource | None, namespace: str | None, name: str | None, labels: str | None) -> str:
    whole = resource.describe(namespace, name) if resource else f"the namespace {namespace}"
    return f"{whole} with the labels {labels}" if labels else whole


def _worst_first(finding: Finding) -> tuple[bool, bool]:
    is_trouble = finding.obstacle and finding.verdict and (finding.obstacle.is_trouble or finding.verdict.final)
    return not finding.is_unwell, not is_trouble


def _recent(events: list[Object]) -> list[Object]:
    """Warnings are the last to be left out."""
    kept = sorted(range(len(events)), key=lambda index: (events[index].get("type") == "Warning", index))
    return [events[index] for index in sorted(kept[-_MOST_EVENTS:])]


def _entries(task: Task, survey: Survey, finding: Finding) -> list[Object]:
    own = _entry(task, finding.obj, finding.verdict)
    if finding.obstacle:
        own["reason"] = task.mask(finding.obstacle.text)
    if finding.obj["kind"] == "Node":
        own["usage"] = survey.usage("Node").get((own["name"], ""))
    below = [_entry(task, obj, survey.verdict(obj)) for obj in finding.owned]
    return [own, *below]


def _owner(obj: Object) -> str | None:
    owner = controller_of(obj) or dig(obj, "metadata", "ownerReferences", 0)
    return f"{owner['kind']}/{owner['name']}" if owner else None


def _entry(task: Task, obj: Object, verdict: NotReady | None) -> Object:
    return {
        "api_version": obj["apiVersion"],
        "kind": obj["kind"],
        "namespace": obj["metadata"].get("namespace"),
        "name": obj["metadata"]["name"],
        "owner": _owner(obj),
        "ready": None if verdict and verdict.unknown else not verdict,
        "reason": task.mask(verdict.reason) if verdict else "",
        "conditions": [
            {**{key: one.get(key) for key in ("type", "status", "reason")}, "message": task.mask(one.get("message"))}
            for one in conditions(obj)
        ],
    }


def _event(task: Task, event: Object) -> Object:
    about = event.get("involvedObject") or {}
    return {
        "time": last_seen(event),
        "type": event.get("type") or "Normal",
        "object": f"{about.get('kind')}/{about.get('name')}",
        "reason": event.get("reason") or "",
        "message": task.mask(event.get("message") or ""),
        "count": times_seen(event),
    }


def _unread(errors: Sequence[KubeError]) -> list[str]:
    """A tenant is refused dozens of kinds, in as many long sentences."""
    refused = sorted(
        {error.doing for error in errors if isinstance(error, Forbidden)},
        key=lambda doing: (not _BUILT_IN.match(doing), doing),
    )
    others = sorted({error.message for error in errors if not isinstance(error, Forbidden)})
    lists = [found[1] for found in map(re.compile(r"list (\S+)").match, refused) if found]
    said = [f"This user may not list {first_few(lists, _REFUSALS_SHOWN, ', ')}."] * bool(lists)
    rest = [one for one in refused if not one.startswith("list ")]
    unmasked = " So a log may show what those Secrets hold." * any(one.startswith("read Secret") for one in rest)
    return said + [f"This user may not {first_few(rest, _REFUSALS_SHOWN, ', or ')}.{unmasked}"] * bool(rest) + others


def _now(task: Task) -> float:
    with suppress(KubeError):
        return ServerClock(task.client.quietly()).now()
    return time.time()
