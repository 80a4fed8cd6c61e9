# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a user names to wait for: a condition, or a field's value."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Callable

from .._client.net.client import Client
from .._errors import InputError
from .._objects.field_path import FieldPath, as_text, field_path
from .._objects.fields import Object, is_terminating
from .._objects.masking import masked
from .._objects.readiness.conditions import await_condition, has, stale
from .._objects.readiness.not_ready import NotReady, Rule, first
from .._objects.readiness.status import has_ended, readiness
from .._objects.resource import Resource
from .ready import ready

_KEYS = ("condition", "condition_status", "field", "value", "state")
_OF_RUNNING_PODS = ("available", "complete", "containersready", "ready")
_EMPTY: tuple[Any, ...] = ("", [], {})


@dataclass(frozen=True)
class WaitCondition:
    """With none of these, an object need only exist."""

    ready: bool = False
    condition: str | None = None
    condition_status: str = "True"
    field: FieldPath | None = None
    value: Any = None

    @property
    def needs_pods(self) -> bool:
        is_for_true = self.condition_status.lower() == "true"
        return self.ready or (is_for_true and str(self.condition).lower() in _OF_RUNNING_PODS)

    def test(self, client: Client, resource: Resource) -> Rule:
        tests = [_has_condition(self.condition, self.condition_status)] if self.condition else []
        tests += [_has_value(self.field, self.value)] if self.field else []
        tests += [ready(client, resource)] if self.ready else []
        return lambda obj: first(test(obj) for test in tests)


def condition_from(options: Mapping[str, Any]) -> WaitCondition:
    """From the options of k8s_wait."""
    kind, status, field, value, state = map(options.get, _KEYS)
    is_ready = state == "ready" or not (state or kind or field)
    return WaitCondition(
        is_ready, kind, "True" if status is None else str(status), field_path(field) if field else None, value
    )


class ReadyWhen:
    """What is wanted of each kind, in place of the rules."""

    def __init__(self, option: Mapping[str, Any] | None) -> None:
        self._keys = list(map(str, option or ()))
        self._wanted = {str(key).lower(): _entry(key, entry) for key, entry in (option or {}).items()}

    def of(self, resource: Resource) -> WaitCondition | None:
        return next((self._wanted[name] for name in _names(resource) if name in self._wanted), None)

    def warn_if_idle(self, resources: Collection[Resource], waits: bool, warn: Callable[[str], None]) -> None:
        """No error, since one value may serve many tasks through `module_defaults`."""
        known = {name for resource in resources for name in _names(resource)}
        unused = [key for key in self._keys if key.lower() not in known]
        if self._keys and not waits:
            warn("ready_when does nothing without wait: true.")
        elif unused:
            warn(f"ready_when names {', '.join(unused)}, and the input holds no object of such a kind.")


def _names(resource: Resource) -> tuple[str, str]:
    return f"{resource.kind}.{resource.group}".lower(), resource.kind.lower()


def _entry(kind: str, entry: Any) -> WaitCondition:
    try:
        _check(entry)
        return condition_from(entry)
    except InputError as error:
        raise InputError(f"In ready_when, for {kind}: {error.message}") from None


def _check(entry: Any) -> None:
    if not isinstance(entry, dict) or not entry:
        raise InputError("give a dict, such as {condition: Ready} or {field: status.phase, value: Bound}.")
    for key, value in entry.items():
        if key not in _KEYS:
            raise InputError(f"{key} is none of {', '.join(_KEYS)}.")
        if value in (None, ""):
            raise InputError(f"{key} must not be empty.")
        if key in ("condition", "field") and not isinstance(value, str):
            raise InputError(f"{key} must be a string: put it in quotes.")
    for key, needed in (("value", "field"), ("condition_status", "condition")):
        if key in entry and needed not in entry:
            raise InputError(f"{key} needs {needed}.")
    if isinstance(entry.get("condition_status"), (dict, list)):
        raise InputError("condition_status must be True, False or Unknown.")
    if entry.get("state") not in (None, "ready", "present"):
        raise InputError("state must be ready or present.")


def _has_condition(kind: str, status: str) -> Rule:
    def test(obj: Object) -> NotReady | None:
        not_ready = await_condition(obj, kind, status)
        return stale(obj) or (not_ready and _unless_hopeless(obj, not_ready, kind))

    return test


def _has_value(path: FieldPath, wanted: Any) -> Rule:
    """Every field that the path leads to must have it. With no value wanted, any but an empty one will do."""
    is_status = bool(path.steps[0]({"status": True}) == [True])

    def test(obj: Object) -> NotReady | None:
        if is_status and stale(obj):
            return stale(obj)
        found = path.find(obj)
        wrong = [value for value in found if (value in _EMPTY if wanted is None else as_text(value) != as_text(wanted))]
        if found and not wrong:
            return None
        is_secret = path.find(masked(obj)) != found
        shown = "not set" if not found else "another value" if is_secret else as_text(wrong[0])[:200] or "empty"
        not_ready = NotReady(f"{path.text} is {shown}")
        # Anyone may still label a Job that has ended.
        return _unless_hopeless(obj, not_ready) if is_status else not_ready

    return test


def _unless_hopeless(obj: Object, not_ready: NotReady, awaited: str = "") -> NotReady:
    """`not_ready`, made final if the object's status can no longer come to what is wanted."""
    if is_terminating(obj):  # A pod ends as it goes, and its successor may be the one that is meant.
        return not_ready
    verdict = readiness(obj)
    if has_ended(obj):
        return NotReady(f"it has ended{f' ({verdict.reason})' if verdict else ''}, and {not_ready.reason}", final=True)
    # A Job knows that it will fail before its pods are gone, and only then gets Failed and its last counts.
    if has(obj, "FailureTarget") and awaited.lower() not in ("complete", "successcriteriamet"):
        return not_ready
    return verdict if verdict and verdict.final else not_ready


BY_THE_RULES = ReadyWhen(None)
