# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that a task waits for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from .._client.net.client import Client
from .._objects.fields import Object, dig
from .._objects.readiness.conditions import condition, dicts, stale
from .._objects.readiness.not_ready import NotReady, Rule
from .._objects.readiness.pods import await_containers, await_resize
from .._objects.readiness.status import has_rule, is_built_in
from .._objects.resource import Resource
from .._verbs.change import Action, Change
from .conditions import BY_THE_RULES, ReadyWhen
from .ready import ready


@dataclass(frozen=True)
class WaitTarget:
    """One object by its name, or with no name all that the selectors choose."""

    resource: Resource
    namespace: str | None
    name: str | None
    test: Rule
    selectors: Mapping[str, Any] = field(default_factory=dict)
    # Whether the target is met when there is no such object.
    absent: bool = False
    # Whether the object is known to have been there, so that its absence is final.
    existed: bool = False
    # Whether this task has just changed it.
    changed: bool = False
    # Whether it cannot be met while a new pod of the object does not run.
    needs_pods: bool = False


class UnmetTarget(NamedTuple):
    target: WaitTarget
    # The object in the way, if there is one.
    obj: Object | None
    why: NotReady

    @property
    def subject(self) -> str:
        if self.obj is None:
            return self.target.resource.describe(self.target.namespace, self.target.name)
        return self.target.resource.describe(self.obj["metadata"].get("namespace"), self.obj["metadata"]["name"])


def targets_after(client: Client, changes: Iterable[Change], ready_when: ReadyWhen = BY_THE_RULES) -> list[WaitTarget]:
    """What was written is to be ready, and what was deleted gone."""
    targets, ready_test = [], cache(partial(ready, client))
    for change in changes:
        request, resource = change.request, change.request.resource.parent
        target = partial(WaitTarget, resource, request.namespace, request.name, changed=change.changed)
        if change.after is not None:
            wanted = ready_when.of(resource)
            if wanted or has_rule(resource) or not is_built_in(resource):  # A ConfigMap is ready once it is written.
                test = wanted.test(client, resource) if wanted else _of_part(change, ready_test(resource))
                needs_pods = wanted.needs_pods if wanted else request.resource.subresource != "ephemeralcontainers"
                targets.append(target(_past_an_old_failure(test, change.after), existed=True, needs_pods=needs_pods))
        elif change.before is not None or change.action == Action.DELETED:
            targets.append(target(gone(dig(change.before, "metadata", "uid")), absent=True))
    return targets


def gone(uid: str | None = None) -> Rule:
    """With a uid, a new object of the same name does not count."""

    def test(obj: Object) -> NotReady | None:
        if uid and obj["metadata"].get("uid") != uid:
            return None
        finalizers = obj["metadata"].get("finalizers") or dig(obj, "spec", "finalizers")
        held = obj["metadata"].get("deletionTimestamp") and finalizers
        return NotReady(f"the finalizers {', '.join(finalizers)} hold it" if held else "it is still there")

    return test


def _of_part(change: Change, is_ready: Rule) -> Rule:
    """A pod's readiness does not show whether a write to one of these subresources has taken effect."""
    if change.request.resource.subresource == "ephemeralcontainers":
        # Only the new ones count: a pod is often debugged because it is not ready, and broken ones cannot be removed.
        before, after = _ephemeral(change.before), _ephemeral(change.after)
        names = [name for name in after if name not in before] or (_ephemeral(change.request.body) or after)[-1:]
        return lambda pod: await_containers(pod, names)
    if change.request.resource.subresource == "resize":
        return lambda pod: is_ready(pod) or await_resize(pod)
    return is_ready


def _ephemeral(obj: Any) -> list[str]:
    """Old servers have them in a kind of their own, which has no spec."""
    containers = dig(obj, "spec", "ephemeralContainers") or dig(obj, "ephemeralContainers")
    return [container["name"] for container in dicts(containers) if "name" in container]


def _past_an_old_failure(test: Rule, written: Object) -> Rule:
    """A Deployment's controller reports the new generation before it takes back the last rollout's passed deadline."""
    old = condition(written, "Progressing")
    if not stale(written) or old.get("status") != "False":
        return test

    def lenient(obj: Object) -> NotReady | None:
        not_ready = test(obj)
        is_old = not_ready and not_ready.final and condition(obj, "Progressing") == old
        return NotReady(not_ready.reason) if not_ready and is_old else not_ready

    return lenient
