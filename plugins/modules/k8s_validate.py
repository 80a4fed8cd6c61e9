# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks manifests without a cluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_validate
short_description: Check manifests for mistakes, with no cluster
version_added: 1.2.0
description:
  - Finds unknown fields, wrong types, missing fields, wrong choices and quantities, and API versions that the release has removed.
  - Takes the sources of M(kubeapi.ops.k8s_apply), and fails with all their problems at once.
  - It connects to a cluster only with O(live).
requirements: [kubernetes-validate, jsonschema]
options:
  kubernetes_version:
    description: The release, such as V("1.36"), in quotes. Defaults to the newest that C(kubernetes-validate) has.
    type: str
  crds:
    description:
      - CRDs to check custom resources against, beside those in the input. They are not checked themselves.
      - Each is a file, folder, glob or URL as in O(src), or a CRD as M(kubeapi.ops.k8s_info) gives it.
    type: list
    elements: raw
  live:
    description:
      - Also name the Helm releases in the cluster, and the writers of its objects, that use a version which the release has removed.
      - It then needs no manifests.
    type: bool
    default: false
  namespace:
    description: With O(live), look only at this namespace.
    type: str
notes:
  - The published schemas call some fields required that the server does without, and lack most choices. The module
    corrects both. Of about 5,000 spoilt objects that a test also sends to a real 1.34 server, it refuses none that the
    server accepts.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.reads
  - kubeapi.ops._sources
  - kubeapi.ops._template_syntax
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check the manifests
  kubeapi.ops.k8s_validate:
    src: manifests/shop
    kubernetes_version: "1.36"

- name: Before an upgrade, find what still uses a version that 1.37 has removed
  kubeapi.ops.k8s_validate:
    live: true
    kubernetes_version: "1.37"
"""

RETURN = r"""
problems:
  description: All that is wrong.
  returned: always
  type: list
  elements: dict
  contains:
    file:
      description: The file, or C(definition). It is null for a problem in the cluster.
      type: str
    line:
      description: The line, which for a template or a kustomization is one of the rendered text. It is null if there is no text.
      type: int
    object:
      description: The kind and name.
      type: str
      sample: Deployment shop/web
    field:
      description: The field.
      type: str
      sample: spec.template.spec.containers[0].resources.limits.memory
    message:
      description: What is wrong with it.
      type: str
    suggestion:
      description: What to do, such as the nearest real name or the version that succeeds a removed one.
      type: str
    release:
      description: The Helm release whose manifest has the object, or null.
      returned: for a problem in the cluster
      type: str
    writer:
      description: The field manager that last wrote the object in that version, or null.
      returned: for a problem in the cluster
      type: str
unchecked:
  description: Custom resources without a schema or with rules in CEL, and what O(live) could not read. Each has C(file), C(line), C(object) and C(what).
  returned: always
  type: list
  elements: dict
checked:
  description: How many objects the input has.
  returned: unless the input is refused
  type: int
kubernetes_version:
  description: The release whose schemas were used.
  returned: unless the input is refused
  type: str
"""

from ..module_utils._features.manifests.task.sources import FOLDERS, SOURCES
from ..module_utils._features.validate.task import read_inputs, validate
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: options.Options = {
    **SOURCES,
    **FOLDERS,
    **options.NAMESPACE,
    "kubernetes_version": {"type": "str"},
    "crds": {"type": "list", "elements": "raw"},
    "live": {"type": "bool", "default": False},
}
MODULE = ModuleWithInputs(OPTIONS, read_inputs, validate, always={"problems": [], "unchecked": []})


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
