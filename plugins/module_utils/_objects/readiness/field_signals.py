# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the plain fields of a status show: phases, flags and errors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..fields import Object
from .condition_signals import HealthSignal
from .conditions import because, explain
from .words import Health, health_of_phase, health_of_phrase, health_of_type, is_aside, is_at_work, word_set, words

_STATES = ("phase", "state", "status", "health", "robustness", "progress")
_ERRORS = ("error", "errors", "failure", "failures")
# Fields that begin so tell of the past, or of a wish.
_NOT_NOW = ("deprecated", "desired", "expected", "history", "last", "old", "prev", "previous", "requested", "target")
_FLAGS = word_set("""
    applied available complete completed connected deployed established healthy installed provisioned ready readytouse
    reconciled succeeded success synced valid
""")
_FRACTION = re.compile(r"([0-9]{1,9}) ?/ ?([0-9]{1,9})")


def is_current(key: str) -> bool:
    name = words(key)
    return bool(name) and (name[0] not in _NOT_NOW or name[:2] == ["last", "observed"]) and name[-1] != "history"


def field_signals(report: Object, *, summed_up: bool = False, path: str = "") -> Iterator[HealthSignal]:
    """Where a condition has `summed_up` the state, only the plainest fields can speak against it."""
    for key, value in report.items():
        name, shown = words(key), f"{path}{key}"
        if not is_current(key) or (summed_up and key.lower() not in (*_STATES, "ready", "healthy")):
            continue
        if isinstance(value, bool) or (isinstance(value, str) and value.lower() in ("true", "false")):
            yield HealthSignal(_flag(key, str(value).lower() == "true"), f"{shown} is {str(value).lower()}")
        elif name[-1] in _ERRORS or (name[0] in _ERRORS and name[-1] in ("message", "msg", "reason")):
            if isinstance(value, (str, list, dict)) and (text := _error_text(value)):
                # A list may gather the errors of earlier runs, so it only casts doubt on a good phase.
                is_log = isinstance(value, list) and any(
                    _state(str(report.get(key)), False) is Health.GOOD for key in _STATES
                )
                yield HealthSignal(Health.DOUBTFUL if is_log else Health.FAILED, f"{shown} is set ({text})")
        elif name[-1] in _STATES or name[-1] == "replicas" or key.lower() in ("ready", "compliant", "sync"):
            if isinstance(value, str):
                # A side status is often unknown for good, where a feature is off.
                guess = not summed_up and (key in ("phase", "state", "status", "health") or value.lower() != "unknown")
                yield HealthSignal(_state(value, guess), because(f"its {shown} is {value[:200]}", report))
            elif isinstance(value, dict) and path.count(".") < 2:
                yield from field_signals(value, summed_up=summed_up, path=f"{shown}.")


def remarks(status: Object) -> Iterator[HealthSignal]:
    """The last resort: an error that may be an old one, or a failure told only in a message."""
    for key, value in status.items():
        if isinstance(value, str) and value:
            is_error = words(key)[-1:] == ["error"]
            if is_error or (key in ("reason", "message") and health_of_phrase(value) is Health.FAILED):
                yield HealthSignal(Health.FAILED, f"{key} is set ({_error_text(value)})")


def side_signals(report: Object, path: str = "") -> Iterator[HealthSignal]:
    """A summary may be true of what still serves, while a field such as modelStatus tells of what is to replace it."""
    for key, value in report.items():
        name, shown = words(key), f"{path}{key}"
        if not (is_current(key) or key == "lastOperation") or is_aside(key):
            continue
        is_state = name[-1] in _STATES
        if isinstance(value, dict) and (is_state or path or key == "lastOperation") and path.count(".") < 2:
            yield from side_signals(value, f"{shown}.")
        elif isinstance(value, str) and value:
            if key in ("failureMessage", "failureReason") or (is_state and health_of_phrase(value) is Health.FAILED):
                yield HealthSignal(Health.FAILED, f"its {shown} is {value[:200]}")
            elif is_state and is_at_work(value):
                yield HealthSignal(Health.UNMET, f"its {shown} is {value[:200]}")


def _flag(key: str, holds: bool) -> Health:
    name = words(key)
    if "".join(word for word in name if word != "is") in _FLAGS:
        return Health.GOOD if holds else Health.UNMET
    if name[-1] in ("ready", "healthy") and health_of_type(key) is Health.GOOD:  # Of a part.
        return Health.STEP if holds else Health.UNMET
    health = health_of_type(key) if len(name) == 1 and holds else Health.NEUTRAL
    return health if health in (Health.FAILED, Health.UNMET) else Health.NEUTRAL


def _state(text: str, guess: bool) -> Health:
    fraction = _FRACTION.fullmatch(text)
    if fraction:
        return Health.GOOD if int(fraction[1]) >= int(fraction[2]) else Health.UNMET
    return health_of_phase(text, guess=guess)


def _error_text(value: Any) -> str:
    if isinstance(value, list):
        value = value[0] if value else ""
    text = explain(value if isinstance(value, dict) else {"message": value})
    return "" if text.lower() in ("none", "null", "nil", "<nil>", "0") else text
