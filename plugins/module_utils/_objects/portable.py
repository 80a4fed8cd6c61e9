# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A live object as a manifest that another namespace or cluster accepts: without what its own cluster gave it."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from typing import Any, Callable

from . import server_owned
from .annotations import LAST_APPLIED
from .fields import Object, clone, dig
from .managed_fields import Fields, owners_at, owners_of, union
from .managers import UNTRACKED, control_plane_of, is_by_people
from .workloads import built_in_kind

_APPLYSET = "applyset.kubernetes.io/"
# What tools note about one copy of an object.
_RECORDS = (
    _APPLYSET,
    LAST_APPLIED,
    "kubeapi.ops/restored-revision",
)
_JOB_LABELS = [prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")]
_TIES = (*server_owned.SERVER_SET, "generateName", "ownerReferences")
_DEFAULT_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{trouble}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    for trouble in ("not-ready", "unreachable")
]


def as_manifest(live: Object) -> Object:
    """Defaults stay, since they are the same everywhere."""
    obj: Object = clone({key: value for key, value in live.items() if key != "status"})
    metadata = obj["metadata"]
    _drop(metadata, _TIES)
    _drop_prefixed(metadata, "annotations", (*server_owned.ANNOTATIONS, *_RECORDS))
    _drop_prefixed(metadata, "labels", (_APPLYSET, "kubernetes.io/legacy-token"))
    _keep_items(metadata, "finalizers", lambda name: _is_from_a_manifest(live, name))
    if built_in_kind(obj):
        _tidy_templates(obj.get("spec"))
        if obj["kind"] in _BY_KIND:
            _BY_KIND[obj["kind"]](obj, _chosen_spec(live))
    return obj


def _is_from_a_manifest(live: Object, finalizer: str) -> bool:
    """A controller adds its own again, and where it does not run, that would hold the object for good."""
    owners = owners_at(owners_of(live), "f:metadata", "f:finalizers", f"v:{json.dumps(finalizer)}")
    return any(is_by_people(owner.manager) for owner in owners)


def _chosen_spec(live: Object) -> Fields:
    """The fields that someone asked for. What admission or an allocator fills in has no manager."""
    owners, others = owners_at(owners_of(live), "f:spec"), {*control_plane_of(live), UNTRACKED}
    chosen = union(*(fields for owner, fields in owners.items() if owner.manager not in others))
    is_matched = dig(live, "metadata", "annotations", "pv.kubernetes.io/bound-by-controller")
    if is_matched and not any(is_by_people(owner.manager) for owner in owners_at(owners, "f:volumeName")):
        chosen.pop("f:volumeName", None)  # The claim itself says that nobody named its volume.
    return chosen


def _drop(holder: Object, fields: Iterable[str]) -> None:
    for field in fields:
        holder.pop(field, None)


def _drop_unchosen(holder: Object, chosen: Fields, *fields: str) -> None:
    _drop(holder, (field for field in fields if f"f:{field}" not in chosen))


def _drop_prefixed(holder: Object, field: str, prefixes: tuple[str, ...]) -> None:
    _drop_keys(holder, field, [key for key in holder.get(field) or () if key.startswith(prefixes)])


def _drop_keys(holder: Object, field: str, keys: Collection[str]) -> None:
    if kept := {key: value for key, value in (holder.pop(field, None) or {}).items() if key not in keys}:
        holder[field] = kept


def _keep_items(holder: Object, field: str, keep: Callable[[Any], bool]) -> None:
    if kept := list(filter(keep, holder.pop(field, None) or ())):
        holder[field] = kept


def _tidy_templates(spec: Any) -> None:
    """Servers before 1.34 give each template a null creationTimestamp, and all give that of a claim a status."""
    for template in filter(None, (dig(spec, "template"), dig(spec, "jobTemplate"))):
        _tidy_template(template)
    for template in dig(spec, "volumeClaimTemplates") or ():
        _tidy_template(template)
    for volume in dig(spec, "volumes") or ():
        _tidy_template(dig(volume, "ephemeral", "volumeClaimTemplate") or {})


def _tidy_template(template: Object) -> None:
    _drop(template, ["status"])
    _drop_keys(template, "metadata", ["creationTimestamp"])
    _tidy_templates(template.get("spec"))


def _service(obj: Object, chosen: Fields) -> None:
    spec = obj["spec"]
    _drop_unchosen(spec, chosen, "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")
    if spec.get("clusterIP") != "None":
        _drop_unchosen(spec, chosen, "clusterIP")
    for port in spec.get("ports") or ():
        key = json.dumps({"port": port["port"], "protocol": port["protocol"]}, separators=(",", ":"))
        _drop_unchosen(port, dig(chosen, "f:ports", f"k:{key}") or {}, "nodePort")


def _claim(obj: Object, chosen: Fields) -> None:
    _drop_unchosen(obj["spec"], chosen, "volumeName")
    if chosen:  # With no record of who asked for what, the class is too important to lose.
        _drop_unchosen(obj["spec"], chosen, "storageClassName")


def _ingress(obj: Object, chosen: Fields) -> None:
    if chosen:
        _drop_unchosen(obj["spec"], chosen, "ingressClassName")


def _job(obj: Object, chosen: Fields) -> None:
    spec = obj["spec"]
    if not spec.get("manualSelector") and "selector" in spec:
        _drop(spec, ["selector"])
        for metadata in (obj["metadata"], spec["template"].get("metadata") or {}):
            _drop_keys(metadata, "labels", _JOB_LABELS)
        _tidy_template(spec["template"])


def _pod(obj: Object, chosen: Fields) -> None:
    def is_own(volume: Object) -> bool:
        return not volume["name"].startswith(server_owned.TOKEN_VOLUMES)

    spec = obj["spec"]
    _drop(spec, ["ephemeralContainers"])
    if "f:serviceAccount" not in chosen:  # The older name of serviceAccountName, which the server keeps equal.
        _drop(spec, ["serviceAccount"])
    _drop_unchosen(spec, chosen, *(server_owned.POD_FIELDS if chosen else ["nodeName"]))
    _keep_items(spec, "tolerations", lambda toleration: toleration not in _DEFAULT_TOLERATIONS)
    _keep_items(spec, "volumes", is_own)
    for container in (*spec["containers"], *spec.get("initContainers", ())):
        _keep_items(container, "volumeMounts", is_own)


def _secret(obj: Object, chosen: Fields) -> None:
    if obj.get("type") == "kubernetes.io/service-account-token":
        _drop_keys(obj, "data", server_owned.TOKEN_KEYS)


def _service_account(obj: Object, chosen: Fields) -> None:
    """Servers before 1.24 made a token for each."""
    generated = re.compile(re.escape(obj["metadata"]["name"]) + "-token-[a-z0-9]{5}")
    _keep_items(obj, "secrets", lambda secret: not generated.fullmatch(secret.get("name", "")))


_BY_KIND: dict[str, Callable[[Object, Fields], None]] = {
    "Ingress": _ingress,
    "Job": _job,
    "PersistentVolumeClaim": _claim,
    "Pod": _pod,
    "Secret": _secret,
    "Service": _service,
    "ServiceAccount": _service_account,
}
