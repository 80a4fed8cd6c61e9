# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the conditions and the generation of a status. A custom resource may hold anything there."""

from __future__ import annotations

import re
from typing import Any

from ..fields import Object, dig
from .not_ready import NotReady

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_LONGEST_EXPLANATION = 1000


def number(value: Any) -> int | None:
    """Some operators write their numbers as text."""
    return int(value) if isinstance(value, (int, str)) and _WHOLE_NUMBER.fullmatch(str(value)) else None


def dicts(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def is_outdated(report: Any, obj: Object) -> bool:
    """Whether a status or a condition describes an older generation, and so says nothing about this one."""
    observed, generation = number(dig(report, "observedGeneration")), number(dig(obj, "metadata", "generation"))
    return observed is not None and generation is not None and observed < generation


def unseen(obj: Object) -> NotReady:
    return NotReady(f"its controller has not seen generation {dig(obj, 'metadata', 'generation')} yet")


def stale(obj: Object) -> NotReady | None:
    return unseen(obj) if is_outdated(obj.get("status"), obj) else None


def conditions_in(report: Any) -> list[Object]:
    """Those of a status or of a part of one, oldest first."""
    found = dig(report, "conditions")
    if isinstance(found, dict):
        found = [{"type": kind, **item} for kind, item in found.items() if isinstance(item, dict)]
    return sorted((item for item in dicts(found) if isinstance(item.get("type"), str)), key=changed_at)


def changed_at(found: Object) -> str:
    return str(found.get("lastTransitionTime") or "")


def conditions(obj: Object) -> list[Object]:
    return conditions_in(obj.get("status"))


def condition(obj: Object, kind: str) -> Object:
    """The newest condition of a type, or {} if there is none for this generation."""
    found = (item for item in reversed(conditions(obj)) if item["type"].lower() == kind.lower())
    return next((item for item in found if not is_outdated(item, obj)), {})


def has(obj: Object, kind: str, status: str = "True") -> Object:
    """The condition, if it has that status."""
    found = condition(obj, kind)
    return found if str(found.get("status")).lower() == status.lower() else {}


def explain(found: Any) -> str:
    texts = (str(text).rstrip().rstrip(".:") for key in ("reason", "message") if (text := dig(found, key)))
    return ": ".join(texts)[:_LONGEST_EXPLANATION]


def because(statement: str, found: Any) -> str:
    why = explain(found)
    return f"{statement} ({why})" if why else statement


def describe(found: Object) -> str:
    return because(f"{found['type']} is {found.get('status', 'True')}", found)


def await_condition(obj: Object, kind: str, status: str = "True") -> NotReady | None:
    found = condition(obj, kind)
    if not found:
        is_old = any(item["type"].lower() == kind.lower() for item in conditions(obj))
        return unseen(obj) if is_old else NotReady(f"it has no {kind} condition yet")
    return None if has(obj, kind, status) else NotReady(because(f"{kind} is {found.get('status')}", found))
