# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Argo CD's Application, and the Rollout of Argo Rollouts."""

from __future__ import annotations

from typing import Any

from ..fields import Object, dig
from .conditions import because, conditions, dicts, explain, stale
from .conventions import by_conventions
from .not_ready import NotReady, first

_SOURCE = ("repoURL", "path", "chart", "targetRevision")


def application(obj: Object) -> NotReady | None:
    """It has no observedGeneration, and its conditions are only errors and warnings."""
    errors = (
        NotReady(because(f"it has a {item['type']}", item)) for item in conditions(obj) if "Error" in item["type"]
    )
    return first(errors) or _sync(obj) or _health(dig(obj, "status", "health"))


def rollout(obj: Object) -> NotReady | None:
    phase = dig(obj, "status", "phase")
    if phase:
        return stale(obj) or (None if phase == "Healthy" else NotReady(because(f"its phase is {phase}", obj["status"])))
    # An old controller reports no phase.
    if dig(obj, "spec", "paused") or dig(obj, "status", "pauseConditions"):
        return NotReady("it is paused")
    not_ready = by_conventions(obj)
    if not_ready:
        return NotReady(not_ready.reason)
    is_promoted = dig(obj, "status", "stableRS") in (None, dig(obj, "status", "currentPodHash"))
    return None if is_promoted else NotReady("its new revision is not the stable one yet")


def _sync(obj: Object) -> NotReady | None:
    operation, sync = dig(obj, "status", "operationState"), dig(obj, "status", "sync")
    if obj.get("operation") or dig(operation, "phase") in ("Running", "Terminating"):
        return NotReady(because("it is syncing", operation))
    compared, wanted = _sources(dig(sync, "comparedTo")), _sources(obj.get("spec"))
    if compared and wanted and compared != wanted:
        return NotReady("its controller has not seen the new source yet")
    if dig(sync, "status") == "OutOfSync":
        if dig(operation, "phase") in ("Failed", "Error"):
            return NotReady(f"its sync failed ({explain(operation)})")
        automated = dig(obj, "spec", "syncPolicy", "automated")
        if automated is not None and dig(automated, "enabled") is not False:  # Otherwise it waits for a person.
            return NotReady("it is out of sync")
    return None


def _sources(holder: Any) -> list[list[Any]]:
    sources = dicts(dig(holder, "sources")) or dicts([dig(holder, "source")])
    return [[source.get(key) or None for key in _SOURCE] for source in sources if source.get("repoURL")]


def _health(health: Any) -> NotReady | None:
    state = dig(health, "status")
    if state == "Healthy":
        return None
    return NotReady(because(f"its health is {state or 'not reported yet'}", health), unknown=state == "Suspended")
