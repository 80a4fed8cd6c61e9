# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads objects and all that lies below them, and judges each. What cannot be read is noted, and stops nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from ..._client.api import discovery
from ..._client.api.endpoint import Endpoint
from ..._client.api.informers import Listing
from ..._client.net.api_errors import ApiError, NotFound, NotServed
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.events import in_order_of_time
from ..._objects.fields import Object, dig
from ..._objects.groups import is_built_in_group
from ..._objects.kinds import CLAIMS, EVENTS, PODS, well_known
from ..._objects.readiness.not_ready import NotReady
from ..._objects.readiness.status import has_ended, readiness
from ..._objects.resource import Resource
from ..._objects.selectors import pod_selector
from ..._objects.workloads import built_in_kind, deployment_of
from ..._system.parallel import parallel_map
from ..._waiting.dependents import Dependents, may_have_pods
from ..._waiting.diagnosis import Obstacle, obstacle_of
from ..._waiting.ready import ready

# The built-in kinds that can be unwell. A Secret or ConfigMap is never read for this.
_KINDS = (
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "CronJob",
    "Job",
    "ReplicaSet",
    "ReplicationController",
    "Pod",
    "PersistentVolumeClaim",
    "Service",
)
_MAKES = {"Deployment": "ReplicaSet", "CronJob": "Job"}
_METRICS = Resource("metrics.k8s.io/v1beta1", "PodMetrics", "pods", True)
_NODE_METRICS = Resource(_METRICS.api_version, "NodeMetrics", "nodes", False)


@dataclass(frozen=True)
class Finding:
    obj: Object
    verdict: NotReady | None
    # The most telling cause, if it is not ready.
    obstacle: Obstacle | None
    # What it owns, itself or through others, except pods.
    owned: Sequence[Object]
    pods: Sequence[Object]

    @property
    def is_unwell(self) -> bool:
        return bool(self.verdict and not self.verdict.unknown)


class Survey:
    def __init__(self, client: Client, namespace: str | None, *, is_of_many: bool) -> None:
        self._client, self._namespace = client.quietly(), namespace
        self.unread: list[KubeError] = []
        self._lists: dict[Listing, list[Object] | None] = {}
        self._dependents = Dependents(self._listed, [namespace] if is_of_many else ())
        self.is_of_many = is_of_many
        self._rule, self._children = cache(partial(ready, self._client)), cache(self._by_owner)

    def top_level(self, labels: str | None) -> list[Object]:
        """The namespace's objects that match, except those that another of them owns."""
        listings = [Listing(resource, self._namespace, labels) for resource in self._all_kinds]
        lists = parallel_map(self._listed, listings)
        if all(found is None for found in lists):
            raise self.unread[0]
        objects = [obj for found in lists for obj in found or ()]
        uids = {obj["metadata"]["uid"] for obj in objects}
        # The caller may not see the ReplicaSets between a Deployment and its pods.
        deployments = {obj["metadata"]["name"] for obj in objects if built_in_kind(obj) == "Deployment"}
        free = (obj for obj in objects if uids.isdisjoint(_owners(obj)) and deployment_of(obj) not in deployments)
        return [obj for obj in free if not _is_retired(obj)]

    def finding(self, obj: Object, resource: Resource | None = None) -> Finding:
        owned = list({one["metadata"]["uid"]: one for one in self._owned(obj)}.values())
        kind, subject, pods = built_in_kind(obj), obj, self._dependents.pods(obj)
        verdict = self.verdict(obj, resource)
        if kind == "CronJob":
            pods = [pod for job in owned for pod in self._dependents.pods(job)]
            subject, verdict = self._last_run(owned) or (obj, verdict)
        elif kind == "Service" and (selector := pod_selector(obj)):
            selected = self._listed(Listing(PODS, self._namespace, selector))
            pods, verdict = selected or [], verdict or _without_backends(selected, selector)
        obstacle = obstacle_of(subject, verdict.reason, self._dependents) if verdict else None
        return Finding(obj, verdict, obstacle, owned, pods)

    def verdict(self, obj: Object, resource: Resource | None = None) -> NotReady | None:
        kinds = (listing.resource for listing in self._lists if listing.resource.type_fields.items() <= obj.items())
        return self._rule(resource or next(kinds))(obj)

    def events(self, about: Sequence[Object] | None) -> list[Object]:
        """The oldest first. Those of the claims that pods wait for count as theirs."""
        found = self._listed(Listing(EVENTS, self._namespace or "default")) or []
        if about is not None:
            uids = {obj["metadata"]["uid"] for obj in about}
            # The kubelet names its node by its name alone.
            named = {(obj["kind"], obj["metadata"]["name"]) for obj in about if obj["kind"] == "Node"}
            named.update((CLAIMS.kind, name) for obj in about for name in _claims(obj))
            subjects = ((event, event.get("involvedObject") or {}) for event in found)
            found = [one for one, of in subjects if of.get("uid") in uids or (of.get("kind"), of.get("name")) in named]
        return sorted(found, key=in_order_of_time)

    def usage(self, kind: str) -> Mapping[tuple[str, str], Object]:
        """By pod and container, or by node and an empty name. There is none without a metrics server."""
        resource = _NODE_METRICS if kind == "Node" else _METRICS
        try:
            is_served = discovery.serves(self._client, resource)
        except ApiError as error:
            self.unread.append(error)
            return {}
        found = self._listed(Listing(resource, self._namespace)) if is_served else None
        return {
            (one["metadata"]["name"], part.get("name", "")): part.get("usage") or {}
            for one in found or ()
            for part in one.get("containers") or [one]
        }

    @cached_property
    def _all_kinds(self) -> list[Resource]:
        built_in = (self._built_in(kind) for kind in _KINDS)
        custom: dict[tuple[str, str], Resource] = {}
        for offer in discovery.seen(self._client):
            resource = offer.resource
            if resource.namespaced and not is_built_in_group(resource.group) and "watch" in offer.verbs:
                custom.setdefault((resource.group, resource.kind), resource)
        return [*filter(None, built_in), *custom.values()]

    def _built_in(self, kind: str) -> Resource | None:
        """An old server has CronJobs in another version."""
        known = well_known(kind)
        found = discovery.lookup(self._client, known.api_version, kind)
        return found or discovery.kind_in_group(self._client, known.group, kind)

    def _owned(self, obj: Object, above: Sequence[str] = ()) -> Iterator[Object]:
        kind, uid = built_in_kind(obj), obj["metadata"]["uid"]
        if kind in _MAKES:
            labels = None if self.is_of_many else pod_selector(obj)
            listings = [Listing(one, self._namespace, labels) for one in [self._built_in(_MAKES[kind])] if one]
        elif not kind and may_have_pods(obj) and uid not in above:
            listings = [Listing(one, self._namespace) for one in self._all_kinds if one != PODS]
        else:
            return
        parallel_map(self._listed, [listing for listing in listings if listing not in self._lists])
        for one in (one for listing in listings for one in self._children(listing).get(uid, ())):
            if not _is_retired(one):
                yield one
                yield from self._owned(one, (*above, uid))

    def _by_owner(self, listing: Listing) -> dict[str, list[Object]]:
        children: dict[str, list[Object]] = {}
        for obj in self._listed(listing) or ():
            for owner in _owners(obj):
                children.setdefault(owner, []).append(obj)
        return children

    def _last_run(self, jobs: Sequence[Object]) -> tuple[Object, NotReady] | None:
        """A CronJob is unwell if the run that ended last has failed, or one is stuck."""
        jobs = sorted(jobs, key=lambda job: job["metadata"]["creationTimestamp"], reverse=True)
        last_ended = next(filter(has_ended, jobs), None)
        for job in jobs:
            why = readiness(job)
            if why and (
                job is last_ended or (not has_ended(job) and obstacle_of(job, "", self._dependents).is_trouble)
            ):
                return job, replace(why, reason=f"its Job {job['metadata']['name']}: {why.reason}")
        return None

    def _listed(self, listing: Listing) -> list[Object] | None:
        if listing.fields:  # The warnings are among all the events.
            return [one for one in self._listed(listing._replace(fields=None)) or () if one.get("type") == "Warning"]
        if listing not in self._lists:
            found: list[Object] | None
            try:
                found = Endpoint(self._client, listing.resource, listing.namespace).list(listing.query)[1]
            except (NotFound, NotServed):
                found = []
            except ApiError as error:
                self.unread.append(error)
                found = None
            self._lists[listing] = found
        return self._lists[listing]


def _owners(obj: Object) -> list[str]:
    return [reference["uid"] for reference in obj["metadata"].get("ownerReferences") or ()]


def _is_retired(obj: Object) -> bool:
    """A ReplicaSet that is kept only for an undo."""
    has_pods = dig(obj, "spec", "replicas") or dig(obj, "status", "replicas")
    return built_in_kind(obj) == "ReplicaSet" and bool(_owners(obj)) and not has_pods


def _claims(obj: Object) -> Iterator[str]:
    volumes = dig(obj, "spec", "volumes") if built_in_kind(obj) == "Pod" else None
    return filter(None, (dig(volume, "persistentVolumeClaim", "claimName") for volume in volumes or ()))


def _without_backends(pods: list[Object] | None, selector: str) -> NotReady | None:
    if pods is None or any(not readiness(pod) and not has_ended(pod) for pod in pods):
        return None
    return NotReady(f"none of its {len(pods)} pods is ready" if pods else f"no pod matches its selector {selector}")
