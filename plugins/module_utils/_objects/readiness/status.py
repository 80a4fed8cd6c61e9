# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether an object of any kind is ready, by the object alone."""

from __future__ import annotations

from ..fields import Object, is_terminating
from ..groups import api_group, is_built_in_group
from ..resource import Resource
from .built_in import RULES, without_rule
from .conditions import has, stale
from .not_ready import NotReady
from .pods import pod_has_ended

_SAME_AS = {"extensions": "apps"}


def readiness(obj: Object) -> NotReady | None:
    """None if it is ready."""
    if is_terminating(obj):
        return NotReady("it is being deleted")
    group = _group(obj)
    if is_built_in_group(group):
        return stale(obj) or RULES.get((group, obj["kind"]), without_rule)(obj)
    # A shipped module compiles what it imports, and most tasks meet no custom resource.
    from .conventions import by_conventions
    from .projects import project_rule

    return (project_rule(group, obj) or by_conventions)(obj)


def has_ended(obj: Object) -> bool:
    """Whether it has run to its end, well or badly, so that its status will stay as it is."""
    group = _group(obj)
    if is_built_in_group(group):
        is_over = obj["kind"] == "Job" and bool(has(obj, "Complete") or has(obj, "Failed"))
        return is_over or (obj["kind"] == "Pod" and pod_has_ended(obj))
    from .projects import Run, project_rule

    rule = project_rule(group, obj)
    return isinstance(rule, Run) and rule.has_ended(obj)


def has_rule(resource: Resource) -> bool:
    return (_SAME_AS.get(resource.group, resource.group), resource.kind) in RULES


def is_built_in(resource: Resource) -> bool:
    return is_built_in_group(resource.group)


def _group(obj: Object) -> str:
    group = api_group(str(obj["apiVersion"]))
    return _SAME_AS.get(group, group)
