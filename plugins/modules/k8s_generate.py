#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a collection with a module for every operation of a cluster, or of CRD files."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_generate
short_description: Generate modules for your own CRDs and APIs
version_added: 1.1.0
description:
  - Reads the cluster's OpenAPI v3 documents, or the CRDs in O(src), and writes a collection whose modules work like the
    C(swagger_k8s_*) modules of this one. Their documentation shows the fields of your schemas.
  - A repeat changes nothing. The modules of kinds that have gone are removed, and a file that this module did not write is
    never changed.
options:
  collection:
    description: The name of the collection to write, such as V(acme.platform).
    type: str
    required: true
  dest:
    description:
      - The folder of collections to write into, on the host that runs the task. The collection goes into
        C(ansible_collections/NAMESPACE/NAME) below it.
      - For a local task, a relative path starts at the playbook's folder. Playbooks find V(collections) there with no setting.
    type: str
    required: true
  groups:
    description:
      - The API groups to take all operations of, such as V(gateway.networking.k8s.io). The core group is V(core).
      - By default, every operation is taken that C(kubeapi.ops) has no module for.
      - Built-in groups work too, and their modules then document the deeper fields with the cluster's own descriptions.
      - A group that the server lacks fails the task, unless the collection was made for it before. So does an API that
        does not answer, if it is named here or has modules already.
    type: list
    elements: str
  src:
    description:
      - Files, folders, globs or URLs of CRDs, found on the controller as M(kubeapi.ops.k8s_apply) finds them. No cluster is
        asked then. Objects of other kinds are passed over.
    type: list
    elements: raw
  recursive:
    description: Also read the folders inside the folders of O(src).
    type: bool
    default: false
notes:
  - Ansible reads a collection's routing once a run, so use the new modules in a later run.
  - Reading the cluster needs no rights beyond those that every user has.
  - The cluster must publish OpenAPI v3. Watches and streams get no module, and a warning names any other operation that
    is left out.
  - A module's name is C(swagger_k8s_) and the server's id of the operation. It ends in eight hexadecimal digits if
    several operations have one id, or if it would be longer than 140 characters.
  - The documentation shows six levels and 3,000 fields of a kind. Its examples keep to the types and bounds of the
    required fields, but not to patterns or CEL rules.
  - Each API group is also an action group. With thousands of modules, prefer those to C(all), which Ansible is slow to
    load.
  - The task fails before it writes if a file of yours, or a link, is where a generated file belongs.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Write modules for the Gateway API of the cluster
  kubeapi.ops.k8s_generate:
    collection: acme.platform
    dest: collections
    groups: [gateway.networking.k8s.io]

- name: Write modules for the CRDs in a folder, with no cluster
  kubeapi.ops.k8s_generate:
    collection: acme.shop
    dest: collections
    src: crds/
"""

RETURN = r"""
path:
  description: The folder of the collection.
  returned: success
  type: str
modules:
  description: The names of all its generated modules.
  returned: success
  type: list
  elements: str
  sample: [swagger_k8s_create_gateway_networking_v1_namespaced_http_route]
removed:
  description: The names of the modules that this run removed.
  returned: success
  type: list
  elements: str
"""

import os
from collections.abc import Mapping
from typing import Any

from ..module_utils._features.generate.task import GenerateInputs, generate, read_inputs
from ..module_utils._features.manifests.task.sources import FOLDERS, SOURCES
from ..module_utils._task.files import Files
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: Options = {
    "collection": {"type": "str", "required": True},
    "dest": {"type": "str", "required": True},
    "groups": {"type": "list", "elements": "str"},
    "src": SOURCES["src"],
    "recursive": FOLDERS["recursive"],
}


def read(params: Mapping[str, Any], files: Files) -> GenerateInputs:
    """This runs on the controller, where the collection's other modules lie beside this one."""
    return read_inputs(params, files, [name.removesuffix(".py") for name in os.listdir(os.path.dirname(__file__))])


MODULE = ModuleWithInputs(OPTIONS, read, generate)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
