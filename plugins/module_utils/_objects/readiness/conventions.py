# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Judges a custom resource by the conventions that operators follow. One bad signal outweighs all good ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..fields import Object, dig
from .condition_signals import HealthSignal, condition_signals, current_conditions, summary_of
from .conditions import dicts, explain, has, number, stale
from .count_signals import count_signals, revision_signals, share_signals
from .field_signals import field_signals, is_current, remarks, side_signals
from .not_ready import NotReady
from .pauses import pause_of
from .words import Health, is_aside, words

# Such a kind does its work once, so that to be running is not to be done.
_ONE_RUN = re.compile(r"(?!.*(Cron|Schedule|Session|Scaled)).*(Backup|Build|Job|Migration|Restore|Run|Workflow)")
_TELLING = (Health.FAILED, Health.UNMET, Health.DOUBTFUL, Health.GOOD)


def by_conventions(obj: Object) -> NotReady | None:
    pause = pause_of(obj)
    if pause:
        failure = None if stale(obj) else _first(_signals(obj), Health.FAILED)
        return NotReady(failure.reason) if failure else NotReady(f"it is paused by {pause}", unknown=True)
    return stale(obj) or _stalled(obj) or _by_status(obj)


def weigh(signals: Iterable[HealthSignal]) -> NotReady | None:
    signals = list(signals)
    against = _first(signals, Health.FAILED, Health.UNMET) or _first(signals, Health.DOUBTFUL)
    if against:
        return NotReady(against.reason, unknown=against.health is Health.DOUBTFUL)
    return (
        None if _first(signals, Health.GOOD) else NotReady("its status does not tell whether it is ready", unknown=True)
    )


def _by_status(obj: Object) -> NotReady | None:
    if not obj.get("status"):
        return NotReady("it has no status", unknown=True)
    signals = _signals(obj)
    if number(dig(obj, "spec", "replicas")) == 0 and not number(dig(obj, "status", "replicas")):
        # With no replicas it is not available, and that is as asked.
        failure = _first(signals, Health.FAILED)
        return NotReady(failure.reason) if failure else None
    return weigh(signals)


def _stalled(obj: Object) -> NotReady | None:
    """Final only if it is surely about this spec, and not about the one that the task has just mended."""
    found = has(obj, "Stalled")
    if not found:
        return None
    seen = [number(dig(report, "observedGeneration")) for report in (found, obj["status"])]
    return NotReady(explain(found) or "it is stalled", final=(dig(obj, "metadata", "generation") or 1) in (1, *seen))


def _signals(obj: Object) -> list[HealthSignal]:
    status = obj["status"] if isinstance(obj.get("status"), dict) else {"status": obj.get("status")}
    summed_up = bool(summary_of(current_conditions(status)))
    signals = [
        *condition_signals(status, obj),
        *field_signals(status, summed_up=summed_up),
        *count_signals(status, obj.get("spec")),
    ]
    signals += [*side_signals(status), *revision_signals(status, obj)]
    parts = list(_parts(status))
    for name, part in parts:
        if "[" not in name:  # One item of a list may be down while the whole works.
            signals += field_signals({"health": part.get("health")}, summed_up=True, path=f"{name}.")
        if not is_aside(name):  # That one part has its replicas says nothing of the whole.
            signals += [
                HealthSignal(health, f"in {name}, {reason}")
                for health, reason in count_signals(part)
                if health is Health.UNMET
            ]
    if summed_up:
        return signals
    signals += share_signals(status)
    for name, part in parts:
        signals += [HealthSignal(health, f"in {name}, {reason}") for health, reason in condition_signals(part, obj)]
    if not _first(signals, *_TELLING):
        signals += [signal for name, part in parts for signal in field_signals(part, path=f"{name}.")]
    else:  # A part's failure may be that of some past operation, but work under way is now.
        phases = (field_signals(part, summed_up=True, path=f"{name}.") for name, part in parts if "[" not in name)
        signals += [signal for found in phases for signal in found if signal.health is Health.UNMET]
    if not _first(signals, *_TELLING):
        signals += remarks(status)
    return list(map(_unfinished, signals)) if _ONE_RUN.fullmatch(obj["kind"]) else signals


def _parts(status: Object) -> Iterator[tuple[str, Object]]:
    """Such as each of a policy's `ancestors`, or each component of a database."""
    for key, value in status.items():
        if key == "conditions" or not is_current(key):
            continue
        yield from ((f"{key}[{index}]", item) for index, item in enumerate(dicts(value)))
        if isinstance(value, dict):
            yield key, value
            yield from ((f"{key}.{name}", item) for name, item in value.items() if isinstance(item, dict))


def _unfinished(signal: HealthSignal) -> HealthSignal:
    is_running = signal.health is Health.GOOD and "running" in words(signal.reason.partition("(")[0])
    return HealthSignal(Health.UNMET, signal.reason) if is_running else signal


def _first(signals: Iterable[HealthSignal], *healths: Health) -> HealthSignal | None:
    return next((signal for signal in signals if signal.health in healths), None)
