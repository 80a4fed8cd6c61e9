# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells what people put into a namespace from what the cluster, a controller or a tool's bookkeeping put there."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Callable

from ..._objects.fields import Object, controller_of, dig, is_terminating
from ..._objects.managed_fields import owners_at, owners_of
from ..._objects.managers import control_plane_of, is_by_people
from ..._objects.portable import as_manifest
from ..._objects.resource import Resource
from ..._objects.server_owned import NAMESPACE_DEFAULTS

_FOLLOWS_A_SELECTOR = "endpoints.kubernetes.io/managed-by"


def is_event(resource: Resource) -> bool:
    return resource.kind == "Event" and resource.group in ("", "events.k8s.io")


def belongs_in_export(resource: Resource, live: Object) -> bool:
    rule = _LEFT_OUT.get((resource.group, resource.kind))
    return not (is_terminating(live) or _has_a_maker(live) or _is_by_the_control_plane(live) or (rule and rule(live)))


def may_be_from_a_claim_template(live: Object) -> bool:
    is_numbered = live["kind"] == "PersistentVolumeClaim" and re.search(r"-\d+$", live["metadata"]["name"])
    return bool(is_numbered) and not any(map(is_by_people, _writers(live)))


def is_from_a_claim_template(live: Object, stateful_sets: Iterable[Object]) -> bool:
    """Whether a StatefulSet would make this very claim again. Until it is bound, nothing else tells who made it."""
    if not may_be_from_a_claim_template(live):
        return False
    stem, claim = live["metadata"]["name"].rpartition("-")[0], as_manifest(live)
    return any(
        _gives(template, one["spec"]["selector"], claim)
        for one in stateful_sets
        for template in one["spec"].get("volumeClaimTemplates") or ()
        if stem == f"{dig(template, 'metadata', 'name')}-{one['metadata']['name']}"
    )


def _gives(template: Object, selector: Object, claim: Object) -> bool:
    labels = {**(template["metadata"].get("labels") or {}), **(selector.get("matchLabels") or {})}
    given = labels, template["metadata"].get("annotations"), template["spec"]
    return given == (claim["metadata"].get("labels") or {}, claim["metadata"].get("annotations"), claim["spec"])


def _writers(live: Object) -> set[str]:
    """The managers of its content."""
    return {owner.manager for owner, fields in owners_of(live).items() if set(fields) - {"f:metadata", "f:status"}}


def _has_a_maker(live: Object) -> bool:
    """An owner that is no controller may only have been added, so that the object goes with it."""
    if not live["metadata"].get("ownerReferences"):
        return False
    owners, writers = owners_of(live), _writers(live)
    adders = {owner.manager for owner in owners_at(owners, "f:metadata", "f:ownerReferences")}
    was_added = adders and writers and adders.isdisjoint(writers)
    return bool(controller_of(live)) or not (was_added or any(is_by_people(owner.manager) for owner in owners))


def _is_by_the_control_plane(live: Object) -> bool:
    """The Endpoints of a Service and the claims of a StatefulSet name no owner."""
    writers = _writers(live)
    # Of a ServiceAccount, people may have written only the metadata, and an older cluster the name of its token.
    return bool(writers) and writers <= control_plane_of(live) and live["kind"] != "ServiceAccount"


def _is_the_api_server(live: Object) -> bool:
    return (live["metadata"].get("namespace"), live["metadata"]["name"]) == ("default", "kubernetes")


def _is_bare(live: Object) -> bool:
    manifest = as_manifest(live)
    return set(manifest) <= {"apiVersion", "kind", "metadata"} and set(manifest["metadata"]) <= {"name", "namespace"}


def _is_default(live: Object) -> bool:
    return (live["kind"], live["metadata"]["name"]) in NAMESPACE_DEFAULTS


def _is_record(live: Object) -> bool:
    """Of a prune set, or of a Helm release. Restored elsewhere, the second would still act on the old namespace."""
    labels = live["metadata"].get("labels") or {}
    is_release = labels.get("owner") == "helm" and live["metadata"]["name"].startswith("sh.helm.release.")
    return is_release or ("applyset.kubernetes.io/id" in labels and not live.get("data"))


def _is_a_run(live: Object) -> bool:
    return any(owner["kind"] == "CronJob" for owner in live["metadata"].get("ownerReferences") or ())


def _job_has_ended(live: Object) -> bool:
    """A restore would run it again."""
    conditions = {one["type"] for one in dig(live, "status", "conditions") or () if one["status"] == "True"}
    return not conditions.isdisjoint(("Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"))


def _pod_has_ended(live: Object) -> bool:
    """One that was to run for ever ends only when it is evicted, and is wanted back."""
    return dig(live, "status", "phase") in ("Succeeded", "Failed") and live["spec"].get("restartPolicy") != "Always"


_LEFT_OUT: dict[tuple[str, str], Callable[[Object], object]] = {
    ("", "ConfigMap"): lambda live: _is_default(live) or _is_record(live),
    ("", "Endpoints"): lambda live: dig(live, "metadata", "labels", _FOLLOWS_A_SELECTOR) or _is_the_api_server(live),
    ("", "Pod"): _pod_has_ended,
    ("", "Secret"): _is_record,
    ("", "Service"): _is_the_api_server,
    ("", "ServiceAccount"): lambda live: _is_default(live) and _is_bare(live),
    ("batch", "Job"): lambda live: _is_a_run(live) or _job_has_ended(live),
    # It is the state of an election or a lock.
    ("coordination.k8s.io", "Lease"): lambda live: dig(live, "spec", "renewTime"),
    ("discovery.k8s.io", "EndpointSlice"): _is_the_api_server,
}
