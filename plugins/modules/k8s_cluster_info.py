#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tell a cluster's version, APIs and health, and who the caller is."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_cluster_info
short_description: Tell a cluster's version, APIs and health
version_added: 1.0.0
description:
  - Needs no rights beyond those that every user has. A part that the server refuses is null, with a warning.
  - A server that is unhealthy does not fail the task. One that cannot be reached, or rejects the credentials, does.
options: {}
notes:
  - Servers before Kubernetes 1.28 have no request that tells the caller. There the module makes a dry run of a
    certificate signing request, and a caller who may not make one learns only the user name.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.reads]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Look at the cluster
  kubeapi.ops.k8s_cluster_info:
  register: cluster

- name: Stop unless it is fit for this release
  ansible.builtin.assert:
    that:
      - cluster.healthy
      - cluster.kubernetes_version is version('1.30', '>=')
      - "'gateway.networking.k8s.io/v1' in cluster.apis"
"""

RETURN = r"""
server:
  description: The URL of the API server.
  returned: success
  type: str
kubernetes_version:
  description: The release, without the C(v) and a vendor's suffix, for the C(version) test.
  returned: success
  type: str
  sample: 1.34.3
version:
  description: The server's whole answer about its version, with C(gitVersion), C(major), C(minor) and C(platform).
  returned: success
  type: dict
apis:
  description: For each API version that is served, its resources by kind, each with C(plural), C(namespaced) and C(verbs).
  returned: success
  type: dict
  sample: {"apps/v1": {"Deployment": {"plural": "deployments", "namespaced": true, "verbs": ["get", "list"]}}}
unavailable_apis:
  description: The API versions that are registered but do not answer.
  returned: success
  type: list
  elements: str
healthy:
  description: Whether the API server is ready.
  returned: success
  type: bool
health_checks:
  description: Each of the server's readiness checks, and whether it passes.
  returned: success
  type: dict
  sample: {"etcd": true, "ping": true}
user:
  description: Who the server takes the caller for, as C(username) and, where known, C(groups), C(uid) and C(extra).
  returned: success
  type: dict
"""

from ..module_utils._features.cluster_info import cluster_info
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task


def run(task: Task) -> None:
    task.result.update(cluster_info(task.client))


MODULE = Module({}, run)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
