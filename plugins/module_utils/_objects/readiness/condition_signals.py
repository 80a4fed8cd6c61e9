# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a list of conditions shows, whatever the kind."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..fields import Object
from .conditions import changed_at, conditions_in, describe, is_outdated, unseen
from .words import Health, health_of_phrase, health_of_type, is_aside, is_at_work, word_set, words

# The first of these that is reported sums up the others.
_SUMMARIES = ("ready", "available", "succeeded", "complete", "completed")
# A summary may be true of the old spec, or of a part of the work. So these count beside it.
_VITAL = word_set("""
    accepted admitted available healthy installed lastasyncoperation programmed reconciled reconcilesuccess
    resolvedrefs resourcesynced synced valid
""")
# To lack these is no fault: a scaler is idle, or a feature is off.
_OPTIONAL = word_set("active current enabled idle latest")
# The Running condition of an Ansible operator is true both during a run and after it.
_ANSIBLE_AT_WORK = "Running reconciliation"


class HealthSignal(NamedTuple):
    health: Health
    reason: str


def current_conditions(report: Any) -> list[Object]:
    """Some operators add an entry for each state that they enter, and leave the old ones true."""
    found = conditions_in(report)
    newest = {item["type"]: item for item in found}
    is_log = all(map(is_true, found)) and (len(newest) < len(found) or all(kind.islower() for kind in newest))
    return found[-1:] if is_log else list(newest.values())


def is_true(found: Object) -> bool:
    """A condition that has no status holds by being there."""
    return str(found.get("status", True)).lower() == "true"


def summary_of(found: list[Object]) -> Object:
    by_type = {item["type"].lower(): item for item in found}
    return next((by_type[kind] for kind in _SUMMARIES if kind in by_type), {})


def condition_signals(report: Any, obj: Object) -> Iterator[HealthSignal]:
    """Of the object's status, or of a part of it. The summary comes first, as its reason is the best."""
    found = current_conditions(report)
    summary = summary_of(found)
    for item in sorted(found, key=lambda item: item is not summary):
        health = _health(item) if item is summary or not summary else _health_beside(item, summary)
        if not is_outdated(item, obj):
            yield HealthSignal(health, describe(item))
        elif item is summary or all(is_outdated(other, obj) for other in found) or _name(item) in _VITAL:
            yield HealthSignal(Health.UNMET, unseen(obj).reason)


def _health(found: Object) -> Health:
    kind, reason = health_of_type(found["type"]), health_of_phrase(str(found.get("reason") or ""))
    if kind is Health.FAILED:
        return kind if is_true(found) else Health.NEUTRAL
    if kind is Health.DOUBTFUL:  # A warning, or a pause, which is looked for apart.
        return Health.NEUTRAL
    if reason is Health.FAILED:  # Even Complete may be true because the work has failed.
        return reason
    if _name(found) == "running" and found.get("message") == _ANSIBLE_AT_WORK:
        return Health.UNMET
    if kind in (Health.GOOD, Health.STEP) and is_true(found):
        return kind
    if kind is Health.UNMET:  # Progressing stays true after a rollout, and only its reason tells.
        return kind if is_true(found) and reason is not Health.GOOD else Health.NEUTRAL
    is_needed = kind is not Health.NEUTRAL and not _OPTIONAL.intersection(words(found["type"])[-1:])
    return Health.UNMET if is_needed and reason is not Health.DOUBTFUL or _name(found) in _SUMMARIES else Health.NEUTRAL


def _health_beside(found: Object, summary: Object) -> Health:
    if found.get("severity") in ("Info", "Warning"):
        return Health.NEUTRAL
    kind = health_of_type(found["type"])
    if kind is Health.UNMET:
        is_left_over = _name(summary) != "available" and "" < changed_at(found) < changed_at(summary)
        return Health.NEUTRAL if is_left_over and _name(found) != "reconciling" else _health(found)
    if kind is Health.FAILED or _name(found) in _VITAL:
        return _health(found)
    is_needed = kind in (Health.GOOD, Health.STEP) and not is_aside(found["type"])
    if not is_needed or (is_true(found) and _name(found) not in _SUMMARIES):
        return Health.NEUTRAL
    # A lesser condition is false too where a feature is off, so only its reason can speak against the summary.
    health = _health(found)
    return health if health is Health.FAILED or is_at_work(str(found.get("reason") or "")) else Health.NEUTRAL


def _name(found: Object) -> str:
    """Without a vendor's prefix, as in ACK.ResourceSynced."""
    return str(found["type"]).replace("/", ".").rpartition(".")[2].lower()
