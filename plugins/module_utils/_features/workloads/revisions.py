# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The pod templates that a workload has had: in ReplicaSets for a Deployment, else in ControllerRevisions."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._objects.fields import Object, dig
from ..._objects.kinds import well_known
from ..._objects.selectors import pod_selector
from ..._objects.workloads import comparable, template_of

_REPLICA_SETS = well_known("ReplicaSet")
_CONTROLLER_REVISIONS = well_known("ControllerRevision")
_NUMBER = "deployment.kubernetes.io/revision"
_FORMER_NUMBERS = "deployment.kubernetes.io/revision-history"
# Stored in clusters, as NUMBER=NAME. A restored revision gets a new number, and only a ReplicaSet recalls its old ones.
RESTORED = "kubeapi.ops/restored-revision"


@dataclass(frozen=True)
class Revision:
    number: int
    former_numbers: tuple[str, ...]
    name: str
    created: str
    annotations: dict[str, str]
    template: Object
    # Whether the controller says that this is the workload's template, however an older server spelt it.
    is_latest: bool = False

    def is_current(self, workload: Object) -> bool:
        return self.is_latest or self.template == comparable(workload["spec"]["template"])


def revisions(client: Client, workload: Object) -> list[Revision]:
    """Oldest first."""
    is_deployment = workload["kind"] == "Deployment"
    history = Endpoint(
        client, _REPLICA_SETS if is_deployment else _CONTROLLER_REVISIONS, workload["metadata"]["namespace"]
    )
    found = [
        _revision(item, workload)
        for item in history.list({"labelSelector": pod_selector(workload)})[1]
        if any(owner["uid"] == workload["metadata"]["uid"] for owner in item["metadata"].get("ownerReferences", ()))
    ]
    found = sorted((revision for revision in found if revision.number), key=lambda revision: revision.number)
    # A Deployment may report a generation before it has a ReplicaSet for it. The server respells those itself.
    if (
        found
        and not is_deployment
        and dig(workload, "status", "observedGeneration") == workload["metadata"]["generation"]
    ):
        found[-1] = replace(found[-1], is_latest=True)
    return found


def _revision(item: Object, workload: Object) -> Revision:
    metadata = item["metadata"]
    annotations = metadata.get("annotations") or {}
    if item["kind"] == "ReplicaSet":
        number = annotations.get(_NUMBER, "")
        number, former = int(number) if number.isdecimal() else 0, annotations.get(_FORMER_NUMBERS, "").split(",")
        template = template_of(item)
    else:
        restored, dummy, name = (dig(workload, "metadata", "annotations", RESTORED) or "").partition("=")
        number, former = item["revision"], [restored] if name == metadata["name"] else []
        template = comparable(dig(item, "data", "spec", "template") or {})
    return Revision(number, tuple(former), metadata["name"], metadata["creationTimestamp"], annotations, template)
