#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Renders a Helm chart without a cluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_template
short_description: Render a Helm chart, without a cluster
version_added: 1.1.0
description:
  - Returns the objects of a chart, ready for the option C(definition) of M(kubeapi.ops.k8s_apply).
  - No cluster is asked, so C(lookup) finds nothing, and a chart that generates passwords makes new ones each time.
  - The result holds the values of the chart's Secrets. Set C(no_log) on the task if they matter.
  - The connection options are accepted, so that C(module_defaults) can set them, and have no effect.
options:
  name:
    description: The release's name, as the chart sees it.
    type: str
    default: release-name
    aliases: [release_name]
  namespace:
    description:
      - The release's namespace, as the chart sees it. Defaults to V(default).
      - If it is set, objects that need a namespace and name none get it, as they would in an install.
    type: str
    aliases: [release_namespace]
  chart:
    required: true
  kube_version:
    description: The version of Kubernetes that the chart is told, such as V(1.34.0). Defaults to Helm's own.
    type: str
  api_versions:
    description: More APIs that the chart is told are there, such as V(monitoring.coreos.com/v1).
    type: list
    elements: str
  disable_hooks:
    description: Leave out all hooks. Otherwise those of an install or an upgrade are returned, as ordinary objects are.
    type: bool
    default: false
    aliases: [disable_hook]
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.reads
  - kubeapi.ops._helm.program
  - kubeapi.ops._helm.chart
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Render the till
  kubeapi.ops.helm_template:
    name: till
    namespace: shop
    chart: charts/till
    values:
      greeting: Good evening
  register: till

- name: Apply it without making a release
  kubeapi.ops.k8s_apply:
    definition: "{{ till.resources }}"
"""

RETURN = r"""
resources:
  description: The CRDs of C(crds/), the other objects, and then the hooks.
  returned: success
  type: list
  elements: dict
"""

from ..module_utils._features.helm.storage.rendering import placed_in, rendering_of
from ..module_utils._features.helm.task.charts import CHART, LOGIN_RULES, ChartInputs, read_chart_inputs, renderer_for
from ..module_utils._features.helm.task.releases import BINARY, NAMESPACE, OPERATION, helm_for
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task

OPTIONS: options.Options = {
    **CHART,
    **NAMESPACE,
    **BINARY,
    "chart": {**CHART["chart"], "required": True},
    "name": {"type": "str", "default": "release-name", "aliases": ["release_name"]},
    "kube_version": {"type": "str"},
    "api_versions": {"type": "list", "elements": "str"},
    "disable_hooks": OPERATION["disable_hooks"],
}


def run(task: Task, inputs: ChartInputs) -> None:
    params = task.params
    with helm_for(task) as helm:
        renderer = renderer_for(task, inputs, helm, params["namespace"] or "default")
        flags = [] if params["skip_crds"] else ["--include-crds"]
        rendering = rendering_of(renderer.offline(params["kube_version"], params["api_versions"] or (), flags))
    objects = [*rendering.objects, *([] if params["disable_hooks"] else rendering.hooks_for("install", "upgrade"))]
    task.result["resources"] = placed_in(objects, params["namespace"]) if params["namespace"] else objects


MODULE = ModuleWithInputs(OPTIONS, read_chart_inputs, run, LOGIN_RULES)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
