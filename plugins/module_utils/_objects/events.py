# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Events, in either of the two API groups that serve them."""

from __future__ import annotations

from .fields import Object, dig
from .groups import api_group


def is_event(obj: Object) -> bool:
    return obj.get("kind") == "Event" and api_group(str(obj.get("apiVersion"))) in ("", "events.k8s.io")


def last_seen(event: Object) -> str:
    """Each reporter fills other fields."""
    stamps = (dig(event, "series", "lastObservedTime"), *map(event.get, ("lastTimestamp", "deprecatedLastTimestamp")))
    return str(next(filter(None, (*stamps, event.get("eventTime"))), dig(event, "metadata", "creationTimestamp") or ""))


def times_seen(event: Object) -> int:
    return int(dig(event, "series", "count") or event.get("count") or 1)


def in_order_of_time(event: Object) -> tuple[str, int, str]:
    """A key for sorting. Most stamps have whole seconds, so within one the order of writing decides."""
    version = str(dig(event, "metadata", "resourceVersion"))
    return last_seen(event)[:19], len(version), version
