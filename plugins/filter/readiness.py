# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tell whether a Kubernetes object is ready."""

from __future__ import annotations

DOCUMENTATION = r"""
name: readiness
short_description: Tell whether a Kubernetes object is ready
version_added: 1.1.0
description:
  - Judges an object by the rules that a wait follows, and asks no cluster.
  - So it cannot know that a claim waits for its first pod, or that a kind never has a status. It calls the first not
    ready, and the second unknown.
options:
  _input:
    description: An object as the server returned it, with C(apiVersion) and C(kind).
    type: dict
    required: true
notes:
  - Where C(Ready), C(Available), C(Succeeded), C(Complete) or C(Completed) is reported, it sums up the lesser
    conditions and fields. They then count only if they name a failure or work under way. A paused or suspended object
    that reports no failure is unknown.
  - The kinds of the projects below have exact rules. They are not ready while they have no status, unless the rule says
    otherwise.
  - In Gateway API, a class must be accepted, and a Gateway programmed with no fault in a listener. Every parent must
    accept a route and resolve its references.
  - In Argo CD, an Application must be healthy, have no error, and not be syncing or due for an automated sync. An
    ApplicationSet must be up to date.
  - An Argo Rollout must be healthy, and not paused at a step. A run, experiment or Workflow must have succeeded, and
    any other end is final.
  - In Flux, C(Ready) must be true, and C(Stalled) is final. Alerts, providers and OCI Helm repositories need no status.
  - In Crossplane, a package must be installed and healthy, a definition established, and a managed resource ready and
    synced. Compositions and provider configs need no status.
  - In cert-manager, C(Ready) must be true, and an order or challenge valid. A request, order or challenge that is
    denied or has failed is final.
  - The workloads of prometheus-operator must be available and reconciled. Monitors and rules need no status.
  - In CloudNativePG, a Cluster must be healthy with all its instances, a Database applied, and a Backup completed. A
    failed Backup is final.
  - A volume snapshot must be ready to use.
  - In OpenShift, every router that reports on a Route must admit it. A DeploymentConfig must have rolled out, or have
    no replicas.
  - In Tekton and Velero, a run, backup or restore must have succeeded, and a failure is final.
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Read the Deployments
  kubeapi.ops.k8s_info:
    kind: Deployment
    namespace: shop
  register: found

- name: Say what each one lacks
  ansible.builtin.debug:
    msg: "{{ found.resources | map('kubeapi.ops.readiness') | rejectattr('ready') | map(attribute='reason') }}"
"""

RETURN = r"""
_value:
  description: The verdict.
  type: dict
  contains:
    ready:
      description: True, false, or null if nothing in the object shows it.
      type: bool
    reason:
      description: Why it is not ready, or why that is unknown. Empty for an object that is ready.
      type: str
    final:
      description: Whether it has failed for good, so that waiting cannot help.
      type: bool
"""

from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._objects.readiness import status
from ..plugin_utils._filters import plain_filter


@plain_filter
def readiness(obj: Any) -> dict[str, Any]:
    if not isinstance(obj, dict) or not all(isinstance(obj.get(key), str) for key in ("apiVersion", "kind")):
        raise InputError("readiness takes one object that has apiVersion and kind; for a list, use it with map.")
    try:
        not_ready = status.readiness(obj)
    except (AttributeError, KeyError, TypeError):  # The rules of built-in kinds count on the server's validation.
        raise InputError(f"readiness takes a {obj['kind']} as the server returns it, and this is none.") from None
    if not_ready is None:
        return {"ready": True, "reason": "", "final": False}
    return {"ready": None if not_ready.unknown else False, "reason": not_ready.reason, "final": not_ready.final}


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {"readiness": readiness}
