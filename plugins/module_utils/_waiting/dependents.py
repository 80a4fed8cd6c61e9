# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One look at what lies below some objects: their pods, and the warnings about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Callable

from .._client.api.informers import Lister, Listing
from .._objects.events import in_order_of_time, last_seen
from .._objects.fields import Object, controller_of, dig, is_terminating, last_write
from .._objects.kinds import EVENTS, PODS, well_known
from .._objects.readiness.conditions import explain, has, stale
from .._objects.selectors import pod_selector
from .._objects.workloads import WORKLOADS, built_in_kind, comparable, deployment_of, is_of_template, template_of

_REPLICA_SETS = well_known("ReplicaSet")
_DEEPEST_OWNER = 4


def may_have_pods(obj: Object) -> bool:
    return built_in_kind(obj) in ("Pod", *WORKLOADS) or bool(not built_in_kind(obj) and _namespace(obj))


class Dependents:
    """What the caller may not read counts as not there."""

    def __init__(self, listed: Lister, crowded: Collection[str | None] = ()) -> None:
        """In the namespaces that are `crowded`, one list of all pods serves every workload."""
        self._listed, self._crowded = listed, crowded
        self._indexes: dict[object, dict[object, list[Object]]] = {}

    def pods(self, obj: Object) -> list[Object]:
        kind, metadata = built_in_kind(obj), obj["metadata"]
        if kind == "Pod" or not may_have_pods(obj):
            return [obj] * (kind == "Pod")
        if kind == "Deployment":
            return self._by(deployment_of, self._below(obj), metadata["name"])
        if kind:
            return self._by(_controller, self._below(obj), metadata["uid"])
        # A custom resource's selector may mean anything. Its pods are those that it owns, itself or through workloads.
        return [pod for pod in self._by(_all, Listing(PODS, _namespace(obj)), None) if self._owns(obj, pod)]

    def new_pods(self, obj: Object) -> list[Object]:
        """Those of its newest revision that are to stay. Of a custom resource, those made since it was last written."""
        pods, kind = [pod for pod in self.pods(obj) if not is_terminating(pod)], built_in_kind(obj)
        if kind not in WORKLOADS:
            return [pod for pod in pods if kind or pod["metadata"]["creationTimestamp"] >= last_write(obj)]
        maker = self.maker(obj)
        return [pod for pod in pods if maker and is_of_template(pod, maker)]

    def maker(self, obj: Object) -> Object | None:
        """The object that makes a workload's new pods. A Deployment's own status may still be about the ones before."""
        if built_in_kind(obj) != "Deployment":
            return obj
        wanted = comparable(obj["spec"]["template"])
        sets = self._by(_controller, self._below(obj)._replace(resource=_REPLICA_SETS), obj["metadata"]["uid"])
        return next((one for one in sets if template_of(one) == wanted), None)

    def refusal(self, obj: Object) -> str:
        """Why the server does not admit a workload's next pod, if it does not."""
        maker = self.maker(obj) if built_in_kind(obj) in WORKLOADS else None
        if maker is None or stale(obj) or stale(maker):
            return ""
        if maker["kind"] in ("ReplicaSet", "ReplicationController"):
            found = has(maker, "ReplicaFailure")
        else:  # An event stays when its cause has gone.
            found = next((one for one in reversed(self.warnings(obj)) if one.get("reason") == "FailedCreate"), {})
            if any(pod["metadata"]["creationTimestamp"] > last_seen(found) for pod in self.pods(obj)):
                return ""
        return explain(found) if found.get("reason") == "FailedCreate" else ""

    def warnings(self, obj: Object) -> list[Object]:
        """The oldest first. Those from before a change to the object are about another spec."""
        listing = Listing(EVENTS, _namespace(obj) or "default", fields="type=Warning")
        since = "" if built_in_kind(obj) == "Pod" else last_write(obj)[:19]
        found = self._by(_involved, listing, obj["metadata"].get("uid"))
        return sorted((event for event in found if last_seen(event) >= since), key=in_order_of_time)

    def _below(self, workload: Object) -> Listing:
        namespace = _namespace(workload)
        return Listing(PODS, namespace, None if namespace in self._crowded else pod_selector(workload))

    def _owns(self, obj: Object, dependent: Object, depth: int = _DEEPEST_OWNER) -> bool:
        references = dependent["metadata"].get("ownerReferences") or ()
        owners = (
            owner
            for reference in references
            if depth and built_in_kind(reference) in WORKLOADS
            for owner in self._by(_uid, Listing(well_known(reference["kind"]), _namespace(obj)), reference["uid"])
        )
        is_direct = any(reference["uid"] == _uid(obj) for reference in references)
        return is_direct or any(self._owns(obj, owner, depth - 1) for owner in owners)

    def _by(self, key: Callable[[Object], object], listing: Listing, wanted: object) -> list[Object]:
        if (key, listing) not in self._indexes:
            index = self._indexes[key, listing] = defaultdict(list)
            for obj in self._listed(listing) or ():
                index[key(obj)].append(obj)
        return self._indexes[key, listing].get(wanted, [])


def _namespace(obj: Object) -> str | None:
    namespace: str | None = obj["metadata"].get("namespace")
    return namespace


def _uid(obj: Object) -> object:
    return obj["metadata"].get("uid")


def _controller(obj: Object) -> object:
    return controller_of(obj).get("uid")


def _involved(event: Object) -> object:
    return dig(event, "involvedObject", "uid")


def _all(obj: Object) -> None:
    return None
