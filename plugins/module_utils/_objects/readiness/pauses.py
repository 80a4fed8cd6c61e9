# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether an object was told to rest. Its controller then leaves its status as it was."""

from __future__ import annotations

from ..fields import Object, dig
from .condition_signals import current_conditions, is_true
from .conditions import is_outdated
from .words import PAUSED, words

_RESTING = PAUSED | {"halted", "hibernate", "shutdown", "stopped"}
_WISHES = (("state",), ("desiredState",), ("powerState",), ("runStrategy",), ("job", "state"))


def pause_of(obj: Object) -> str | None:
    """What tells it to."""
    for key, value in _items(obj, "spec"):
        if (key in _RESTING and value is True) or (key == "running" and value is False):
            return f"spec.{key}"
    for path in _WISHES:
        if str(dig(obj, "spec", *path)).lower() in _RESTING:
            return ".".join(("spec", *path))
    for key, value in _items(obj, "metadata", "annotations"):
        name = words(key.rpartition("/")[2])
        if name and PAUSED.intersection((name[0], name[-1])) and str(value).lower() in ("true", "on", ""):
            return f"the annotation {key}"
    for found in current_conditions(obj.get("status")):
        name = words(found["type"])
        if name and name[-1] in PAUSED and "not" not in name and is_true(found) and not _is_old(found, obj):
            return f"the condition {found['type']}"
    return None


def _is_old(found: Object, obj: Object) -> bool:
    """The change that its controller has not seen yet may be the one that resumes it."""
    return is_outdated(found, obj) or is_outdated(obj.get("status"), obj)


def _items(obj: Object, *path: str) -> list[tuple[str, object]]:
    found = dig(obj, *path)
    return list(found.items()) if isinstance(found, dict) else []
