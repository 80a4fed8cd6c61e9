# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The Gateway API and OpenShift's Route, which report for each listener, parent or router."""

from __future__ import annotations

from typing import Any

from ..fields import Object, dig
from .condition_signals import condition_signals
from .conditions import await_condition, condition, dicts
from .conventions import weigh
from .not_ready import NotReady, first


def gateway(obj: Object) -> NotReady | None:
    # Before Programmed, the API had Ready.
    is_old = condition(obj, "Ready") and not condition(obj, "Programmed")
    listeners = dicts(dig(obj, "status", "listeners"))
    return (
        _objection(obj, obj.get("status"))
        or await_condition(obj, "Ready" if is_old else "Programmed")
        or first(_about(f"listener {item.get('name')}", _objection(obj, item)) for item in listeners)
    )


def route(obj: Object) -> NotReady | None:
    """The status may still hold a parent that has left the spec."""
    reports = dicts(dig(obj, "status", "parents"))
    parents = dicts(dig(obj, "spec", "parentRefs")) or dicts([report.get("parentRef", {}) for report in reports])
    if not parents:
        return NotReady("it names no parent", unknown=True)
    verdicts = []
    for parent in parents:
        name = f"parent {parent.get('name')}"
        own = [report for report in reports if _is_about(report.get("parentRef"), parent, obj)]
        verdicts += [_about(name, _part(obj, report, "Accepted")) for report in own]
        if not own:  # Only a Gateway's controller is bound to answer. A mesh, whose parent is a Service, may not.
            verdicts.append(
                NotReady(f"its {name} has not accepted it", unknown=parent.get("kind", "Gateway") != "Gateway")
            )
    return first(verdict for verdict in verdicts if verdict and not verdict.unknown) or first(verdicts)


def openshift_route(obj: Object) -> NotReady | None:
    routers = dicts(dig(obj, "status", "ingress"))
    if not routers:
        return NotReady("no router has admitted it yet")
    return first(_about(f"router {item.get('routerName')}", _part(obj, item, "Admitted")) for item in routers)


def _is_about(reported: Any, parent: Object, obj: Object) -> bool:
    """Controllers differ in which parts of the reference they repeat."""
    home = dig(obj, "metadata", "namespace")
    return (
        dig(reported, "name") == parent.get("name")
        and (home is None or (dig(reported, "namespace") or home) == parent.get("namespace", home))
        and all(dig(reported, key) in (None, parent.get(key)) or key not in parent for key in ("sectionName", "port"))
    )


def _part(obj: Object, report: Object, needed: str) -> NotReady | None:
    return await_condition({**obj, "status": report}, needed) or _objection(obj, report)


def _objection(obj: Object, report: Any) -> NotReady | None:
    not_ready = weigh(condition_signals(report, obj))
    return None if not_ready and not_ready.unknown else not_ready


def _about(part: str, not_ready: NotReady | None) -> NotReady | None:
    return not_ready and NotReady(f"for its {part}, {not_ready.reason}")
