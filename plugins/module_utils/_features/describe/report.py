# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A description in a few lines for people, which leads with what is wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from ..._formats.durations import show_duration
from ..._formats.quantity import parse_quantity
from ..._formats.terminal import in_columns
from ..._formats.wording import first_few
from ..._objects.fields import Object
from .survey import Finding

_IN_DETAIL, _IN_BRIEF, _CONTAINERS, _LOG_LINES, _EVENTS, _NAMES = 5, 20, 5, 10, 10, 12


@dataclass(frozen=True)
class Description:
    # What was asked about, such as "the namespace shop".
    subject: str
    findings: Sequence[Finding]
    # These are as the result has them.
    containers: Sequence[Object]
    events: Sequence[Object]
    unread: Sequence[str]
    # By the server's clock.
    now: float
    # Whether the task has named the object.
    is_of_one: bool


def report_lines(description: Description) -> Iterator[str]:
    findings = description.findings
    unwell = [one for one in findings if one.is_unwell]
    if not findings:
        yield f"Nothing was found for {description.subject}."
    elif not description.is_of_one:
        count = f"{len(unwell)} of {len(findings)} objects are not" if unwell else "All objects are"
        yield f"{count} ready in {description.subject}."
    shown: set[str] = set()
    for index, finding in enumerate(findings if description.is_of_one else unwell[:_IN_BRIEF]):
        yield _headline(finding)
        if index < _IN_DETAIL:
            yield from (f"  {line}" for line in _details(finding, description.containers, shown))
    if len(unwell) > _IN_BRIEF:
        yield f"{len(unwell) - _IN_BRIEF} more are not ready: see `objects`."
    if not description.is_of_one:
        yield from _the_rest(description, shown)
    yield from _events(description, is_of_one=description.is_of_one)
    yield from (f"Not read: {line}" for line in description.unread[:_NAMES])


def _name(finding: Finding) -> str:
    return f"{finding.obj['kind']} {finding.obj['metadata']['name']}"


def _headline(finding: Finding) -> str:
    if not finding.obstacle:
        return f"{_name(finding)} is ready."
    return f"{_name(finding)} {'is not' if finding.is_unwell else 'may be'} ready: {finding.obstacle.text}."


def _details(finding: Finding, all_containers: Sequence[Object], shown: set[str]) -> Iterator[str]:
    """A Service's pods have mostly been shown with their workload."""
    names = {pod["metadata"]["name"] for pod in finding.pods} - shown
    shown |= names
    containers = [one for one in all_containers if one["name"] in names]
    if containers:
        yield from _table(containers[:_CONTAINERS])
    if len(containers) > _CONTAINERS:
        rest = containers[_CONTAINERS:]
        yield f"{len(rest)} more containers, of which {sum(one['ready'] for one in rest)} are ready"
    for one in [one for one in containers if one["log"] and (not one["ready"] or one["restarts"])][:1]:
        yield f"The log of {one['name']}/{one['container']} ends:"
        yield from (f"  {line}" for line in one["log"].splitlines()[-_LOG_LINES:])


def _table(containers: Sequence[Object]) -> list[str]:
    has_usage = any(one["usage"] for one in containers)
    rows = [["POD", "CONTAINER", "READY", "STATE", "RESTARTS", "NODE", *["CPU", "MEMORY"] * has_usage]]
    for one in containers:
        state = one["state"] if one["state"] == "running" else one["reason"] or one["state"]
        last = "" if one["exit_code"] is None else f" (exit code {one['exit_code']})"
        cells = [one["name"], one["container"], "yes" if one["ready"] else "no", state + last, str(one["restarts"])]
        rows.append([*cells, one["node"] or "<none>", *_usage(one["usage"] or {}) * has_usage])
    return in_columns(rows)


def _usage(usage: Object) -> list[str]:
    cpu, memory = (parse_quantity(usage.get(name)) for name in ("cpu", "memory"))
    return ["" if cpu is None else f"{round(cpu * 1000)}m", "" if memory is None else f"{round(memory / 2**20)}Mi"]


def _the_rest(description: Description, shown: set[str]) -> Iterator[str]:
    restarted = [one for one in description.containers if one["restarts"] and one["name"] not in shown]
    groups = {
        "Restarted": [f"{one['name']}/{one['container']} {one['restarts']} times" for one in restarted],
        "Without a sign of readiness": [
            _name(one) for one in description.findings if one.verdict and not one.is_unwell
        ],
        "Ready": [_name(one) for one in description.findings if not one.verdict],
    }
    yield from (f"{title}: {first_few(names, _NAMES, ', ')}." for title, names in groups.items() if names)


def _events(description: Description, *, is_of_one: bool) -> Iterator[str]:
    """Warnings about pods that are well or gone are of the past. Of several that say the same, the last is shown."""
    troubled = {f"Pod/{one['name']}" for one in description.containers if not one["ready"] or one["restarts"]}
    warnings = [
        event
        for event in description.events
        if event["type"] == "Warning" and (event["object"] in troubled or not event["object"].startswith("Pod/"))
    ]
    events = warnings or (description.events if is_of_one else ())
    latest = {(one["reason"], one["message"]): one for one in events}
    if latest:
        yield f"Recent {'warnings' if warnings else 'events'}, the latest last:"
    for event in [one for one in events if latest[one["reason"], one["message"]] is one][-_EVENTS:]:
        age = show_duration(description.now - datetime.fromisoformat(f"{event['time'][:19]}+00:00").timestamp())
        times = f" ({event['count']} times)" * (event["count"] > 1)
        yield f"  {age} ago, {event['object']}: {event['reason']}: {event['message']}{times}"
