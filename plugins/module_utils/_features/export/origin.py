# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells what people put into a namespace from what the cluster, a controller or a tool's bookkeeping put there."""

from __future__ import annotations

from typing import Callable

from ..._objects.fields import Object, controller_of, dig, is_terminating
from ..._objects.managed_fields import owners_of
from ..._objects.managers import CONTROL_PLANE
from ..._objects.portable import as_manifest, is_by_people
from ..._objects.resource import Resource
from ..._objects.server_owned import NAMESPACE_DEFAULTS


def is_event(resource: Resource) -> bool:
    return resource.kind == "Event" and resource.group in ("", "events.k8s.io")


def belongs_in_export(resource: Resource, live: Object) -> bool:
    rule = _LEFT_OUT.get((resource.group, resource.kind))
    return not (is_terminating(live) or _has_a_maker(live) or _is_by_the_control_plane(live) or (rule and rule(live)))


def _has_a_maker(live: Object) -> bool:
    """An owner that is no controller may only have been added, so that the object goes with it."""
    if not live["metadata"].get("ownerReferences"):
        return False
    return bool(controller_of(live)) or not any(is_by_people(owner.manager) for owner in owners_of(live))


def _is_by_the_control_plane(live: Object) -> bool:
    """The Endpoints of a Service and the claims of a StatefulSet name no owner."""
    writers = {owner.manager for owner, fields in owners_of(live).items() if set(fields) - {"f:metadata", "f:status"}}
    # Of a ServiceAccount, people may have written only the metadata, and an older cluster the name of its token.
    return bool(writers) and writers <= set(CONTROL_PLANE) and live["kind"] != "ServiceAccount"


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


_LEFT_OUT: dict[tuple[str, str], Callable[[Object], object]] = {
    ("", "ConfigMap"): lambda live: _is_default(live) or _is_record(live),
    ("", "Endpoints"): lambda live: dig(live, "metadata", "labels", "endpoints.kubernetes.io/managed-by"),
    ("", "Secret"): _is_record,
    ("", "ServiceAccount"): lambda live: _is_default(live) and _is_bare(live),
    ("batch", "Job"): _is_a_run,
    # It is the state of an election or a lock.
    ("coordination.k8s.io", "Lease"): lambda live: dig(live, "spec", "renewTime"),
}
