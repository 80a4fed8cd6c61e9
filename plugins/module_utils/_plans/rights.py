# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The rights that a task may need: in this run, and in one that finds the cluster otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._objects.fields import Object, dig
from .._objects.kinds import EVENTS, PODS, well_known
from .._objects.readiness.status import has_rule, is_built_in
from .._objects.resource import CRD, Resource
from .._verbs.change import Action, ChangeSet

_RBAC = "rbac.authorization.k8s.io"
_WRITING = {"create", "patch", "update", "delete", "deletecollection"}
# For an object that check mode could not hand to its verb.
_VERBS = {Action.CREATED: "get create patch", Action.CONFIGURED: "get patch"}
_HAVE_PODS = ("Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "ReplicationController", "Pod")


class Right(NamedTuple):
    verb: str
    # None for a path that is no resource.
    group: str | None
    # Empty for a kind that the server does not have yet.
    plural: str
    subresource: str = ""
    # None for the whole cluster.
    namespace: str | None = None
    # None for every object.
    name: str | None = None
    kind: str = ""


class Rights(set[Right]):
    def need(
        self, verbs: str, resource: Resource, namespace: str | None, name: str | None = None, body: Any = None
    ) -> None:
        """Within a namespace it is for all names, which change from one version of an application to the next."""
        namespace = namespace if resource.namespaced else None
        if resource.group == _RBAC and "create" in verbs and isinstance(body, dict):
            self.update(_to_grant(namespace, name, body))
        for verb in verbs.split():
            is_for_one = not resource.namespaced and verb in ("get", "patch", "update", "delete")
            place = resource.group, resource.plural, resource.subresource, namespace
            self.add(Right(verb, *place, name if is_for_one else None, "" if resource.plural else resource.kind))

    def complete(self, changes: ChangeSet, *, waits: bool) -> None:
        """Adds what a real run needs, and check mode never comes to."""
        written = {right[1:3] for right in self if right.verb in _WRITING and right.plural}
        deleted = {right[1:3] for right in self if right.verb == "delete"}
        for change in changes:
            request, resource = change.request, change.request.resource
            kind = resource.group, resource.plural
            if not change.is_checked and kind not in written:
                self.need(_VERBS.get(change.action, ""), resource, request.namespace, request.name)
            has_status = has_rule(resource.parent) or not is_built_in(resource.parent)
            if (waits and (has_status or kind in deleted)) or (resource.kind == CRD and kind in written):
                self.need_to_wait(resource.parent, request.namespace, request.name)
            if resource.group == _RBAC and change.after and (kind in written or not change.is_checked):
                self.update(_to_grant(request.namespace, request.name, change.after))

    def need_to_wait(self, resource: Resource, namespace: str | None, name: str | None) -> None:
        """A wait that fails says why, by the pods and their events."""
        self.need("get list watch", resource, namespace, name)
        if resource.kind in _HAVE_PODS and is_built_in(resource):
            owners = [well_known("ReplicaSet")] if resource.kind == "Deployment" else []
            for other in (*owners, PODS):
                self.need("list watch", other, namespace)
            self.need("list", EVENTS, namespace)


def _to_grant(namespace: str | None, role_name: str | None, obj: Object) -> Iterator[Right]:
    """Nobody may hand out a right that they lack. `escalate` would allow any, so a role's own rules are narrower."""
    if role := obj.get("roleRef"):
        yield Right("bind", _RBAC, f"{str(dig(role, 'kind')).lower()}s", "", namespace, dig(role, "name"))
    elif obj.get("aggregationRule"):
        yield Right("escalate", _RBAC, "clusterroles", name=role_name)
    else:
        for rule in obj.get("rules") or ():
            for verb in _texts(rule, "verbs"):
                yield from (Right(verb, None, url) for url in _texts(rule, "nonResourceURLs"))
                yield from (
                    Right(verb, group, plural, "", namespace, name)
                    for group in _texts(rule, "apiGroups")
                    for plural in _texts(rule, "resources")
                    for name in _texts(rule, "resourceNames") or (None,)
                )


def _texts(rule: object, key: str) -> list[str]:
    """No server may have checked the rule."""
    found = dig(rule, key)
    return [str(one) for one in found] if isinstance(found, list) else []
