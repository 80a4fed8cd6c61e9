# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the numbers of a status show: replicas, shares of other things, and revisions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..fields import Object, dig
from .condition_signals import HealthSignal
from .conditions import is_outdated, number, unseen
from .words import Health, words

_WANTED = (
    ("status", "desiredReplicas"),
    ("status", "desiredNumberScheduled"),
    ("spec", "replicas"),
    ("spec", "instances"),
    ("spec", "size"),
    ("spec", "count"),
    ("status", "replicas"),
    ("status", "desired"),
    ("status", "size"),
    ("status", "expectedMachines"),
)
_READY = (
    *("readyReplicas", "availableReplicas", "readyInstances", "numberReady", "numberAvailable", "ready"),
    *("availableNodes", "currentHealthy"),
)
_UPDATED = ("updatedReplicas", "upToDateReplicas", "updatedNumberScheduled", "updatedReadyReplicas", "upToDateNodes")
_UNAVAILABLE = ("unavailableReplicas", "numberUnavailable")
_SEEN = ("lastObservedGeneration", "reconciledGeneration", "lastReconciledGeneration")


def count_signals(status: Object, spec: Any = None) -> Iterator[HealthSignal]:
    """Of the object's status, or of a part of it."""
    keys = (*_READY, *_UPDATED, *_UNAVAILABLE)
    counts = {key: found for key in keys if (found := number(status.get(key))) is not None}
    both = {"status": status, "spec": spec}
    wanted = next((found for path in _WANTED if (found := number(dig(both, *path))) is not None), None)
    if wanted is None:
        return
    if counts.get("updatedReplicas") and not counts.keys() & _READY:  # A count of zero is often left out.
        yield HealthSignal(Health.UNMET, "no replica is ready")
    for key, found in counts.items():
        if key in _UNAVAILABLE:
            yield HealthSignal(Health.UNMET if found else Health.NEUTRAL, f"{key} is {found}")
        elif found < wanted and not (key in _UPDATED and _keeps_old_replicas(spec)):
            yield HealthSignal(Health.UNMET, f"{key} is {found} of {wanted}")
        elif key in _READY and wanted:
            yield HealthSignal(Health.GOOD, f"{key} is {found}")
    present = number(status.get("replicas")) or 0
    if 0 < present < wanted and not counts:
        yield HealthSignal(Health.UNMET, f"replicas is {present} of {wanted}")
    if present > counts.get("updatedReplicas", present) >= wanted and not _keeps_old_replicas(spec):
        yield HealthSignal(Health.UNMET, "old replicas are still there")


def share_signals(status: Object) -> Iterator[HealthSignal]:
    """Of other things than replicas, such as readyMachineCount beside machineCount."""
    # A bool is no count.  pylint: disable-next=unidiomatic-typecheck
    numbers = {" ".join(words(key)): value for key, value in status.items() if type(value) is int}
    for name, found in numbers.items():
        first, dummy, what = name.partition(" ")
        totals = (f"desired {what}", f"expected {what}", f"total {what}", what)
        total = next((numbers[key] for key in totals if key in numbers), 0)
        if not total or what == "replicas":
            continue
        reason = f"its {name} is {found} of {total}"
        if first in ("ready", "healthy"):
            yield HealthSignal(Health.GOOD if found >= total else Health.UNMET, reason)
        elif (first == "updated" and found < total) or (first in ("degraded", "unavailable") and found):
            yield HealthSignal(Health.UNMET, reason)


def revision_signals(status: Object, obj: Object) -> Iterator[HealthSignal]:
    if any(is_outdated({"observedGeneration": status.get(key)}, obj) for key in _SEEN):
        yield HealthSignal(Health.UNMET, unseen(obj).reason)
    current, coming = status.get("currentRevision"), status.get("updateRevision")
    # Where replicas are counted, the counts tell more surely.
    is_counted = any(key in status for key in _UPDATED)
    if current and coming and current != coming and not is_counted and not _keeps_old_replicas(obj.get("spec")):
        yield HealthSignal(Health.UNMET, "its new revision is not the current one yet")


def _keeps_old_replicas(spec: Any) -> bool:
    """A partition does so on purpose, and so does a strategy that waits for deletes."""
    return bool(re.search(r"'partition': (?!0\b)|OnDelete|Manual", str(dig(spec, "updateStrategy"))))
