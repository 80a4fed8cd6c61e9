# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that choose a pod and a container."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The namespace of the pod. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  label_selector:
    description:
      - Choose one pod by its labels, such as V(app=web).
      - Of several, a running and ready one is preferred, and then the newest.
    type: str
  workload:
    description:
      - Choose one pod of a workload, such as V(deployment/web), V(sts/db) or V(job/migrate), as with O(label_selector).
      - Any kind with a selector will do, a Service too.
    type: str
  container:
    description:
      - The container, which may be an init container or an ephemeral one.
      - Defaults to the one named in the pod's annotation C(kubectl.kubernetes.io/default-container), or to its only
        one. Otherwise the task fails and lists them.
    type: str
"""
