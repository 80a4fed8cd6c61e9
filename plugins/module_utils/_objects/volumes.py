# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What holds data, which no playbook can bring back. No task deletes it as a side effect without allow_data_loss."""

from __future__ import annotations

from .fields import Object, dig
from .kinds import CLAIMS
from .resource import Resource

# By group and kind.
DATA_KINDS = (
    ("", CLAIMS.kind),
    ("", "PersistentVolume"),
    ("snapshot.storage.k8s.io", "VolumeSnapshot"),
    ("snapshot.storage.k8s.io", "VolumeSnapshotContent"),
    ("groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot"),
    ("groupsnapshot.storage.k8s.io", "VolumeGroupSnapshotContent"),
)


def holds_data(resource: Resource) -> bool:
    return (resource.group, resource.kind) in DATA_KINDS


def deletes_its_claims(obj: Object) -> bool:
    """As a StatefulSet can, and the custom kinds that are modelled on it."""
    return bool(dig(obj, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete")


def is_scratch_space(claim: Object) -> bool:
    """The claim of an ephemeral volume goes with its pod, in every rollout too."""
    owners = claim["metadata"].get("ownerReferences") or ()
    return any((one["apiVersion"], one["kind"], one.get("controller")) == ("v1", "Pod", True) for one in owners)
