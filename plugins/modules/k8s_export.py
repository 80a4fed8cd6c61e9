#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Exports the objects of a namespace as manifests."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_export
short_description: Export a namespace as manifests
version_added: 1.1.0
description:
  - Reads the objects of a namespace, without their status, without what the server assigned, and without the objects that
    controllers made and the Jobs and pods that have ended.
    M(kubeapi.ops.k8s_apply) restores them, into another namespace or cluster too.
  - With O(dest) it writes one file for each object, and touches no file that it did not write. It never changes the cluster.
options:
  namespace:
    description: The namespace. Defaults to the kubeconfig context's, then to V(default).
    type: str
  kinds:
    description:
      - Only these kinds, each as a kind, its plural or a short name. One that cannot be listed then fails the task.
      - Without it all kinds are read, and one that cannot be listed is named in a warning and in RV(unread_kinds).
    type: list
    elements: str
  exclude_kinds:
    description: Kinds to leave out, named as in O(kinds). They are not read, so they are never in RV(unread_kinds).
    type: list
    elements: str
    default: []
  label_selector:
    description: Only the objects whose labels match, such as V(app=web,tier!=cache).
    type: str
  field_selector:
    description: Only the objects whose fields match, such as V(metadata.name!=scratch). Every kind must know the fields.
    type: str
  secrets:
    description: Export Secrets too. Their values are then in RV(resources), and their files have the mode 0600.
    type: bool
    default: false
  dest:
    description:
      - A folder for this namespace alone, on the host that runs the task. It is created if need be.
      - For a local task, a relative path starts at the playbook's folder.
      - A file that you encrypt, or whose first line you change, is yours from then on. The task fails before it writes
        if such a file has a name that it needs, or if the folder holds another namespace's export.
      - It may be a link, but no link inside it is followed. Each file is replaced whole, and exports from one machine
        take turns.
    type: str
  remove_stale:
    description:
      - Move the file that an earlier export wrote for an object that has since been deleted to C(.removed/) in O(dest),
        which no restore reads.
      - A file stays if its kind was not read, or if only a selector leaves its object out.
      - No export empties C(.removed/), and you may do so at any time. A C(.gitignore) keeps the Secrets' files there
        out of git.
    type: bool
    default: true
  allow_mass_removal:
    description:
      - Move the stale files even if they are more than half of the export's files in O(dest).
      - Without it such a task fails and changes no file, since the cause is often an accident or the wrong cluster.
    type: bool
    default: false
    version_added: 1.2.0
notes:
  - Also left out are Events, Leases that have been held, C(kube-root-ca.crt), the Service C(kubernetes), an unchanged
    ServiceAccount C(default), the Endpoints of a Service with a selector, the claims of a StatefulSet, and objects that
    are being deleted.
  - A Service's addresses and node ports, a claim's volume and class, an Ingress's class, and a pod's node, account and
    priority stay only if someone chose them. Defaults such as C(imagePullPolicy) stay.
  - An operator's object that names no owner cannot be told from yours. Leave it out with O(label_selector).
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Keep the shop in a folder
  kubeapi.ops.k8s_export:
    namespace: shop
    dest: backup/shop

- name: Read the web tier
  kubeapi.ops.k8s_export:
    namespace: shop
    kinds: [Deployment, Service]
    label_selector: app=web
  register: web
"""

RETURN = r"""
resources:
  description: The manifests, sorted by API group, kind and name.
  returned: success
  type: list
  elements: dict
unread_kinds:
  description: The kinds that could not be listed, such as V(Role.rbac.authorization.k8s.io), and the API versions that did not answer.
  returned: success
  type: list
  elements: str
files:
  description: The path of each object's file, in the order of RV(resources).
  returned: with O(dest)
  type: list
  elements: str
removed_files:
  description: The files that moved to C(.removed/), by the paths that they had.
  returned: with O(dest)
  type: list
  elements: str
stale_files:
  description: The files of an earlier export that were neither brought up to date nor removed.
  returned: with O(dest)
  type: list
  elements: str
"""

from ..module_utils._features.export.collect import Export, Selection
from ..module_utils._features.export.task import write_files
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: options.Options = {
    **options.NAMESPACE,
    **options.SELECTORS,
    "kinds": {"type": "list", "elements": "str"},
    "exclude_kinds": {"type": "list", "elements": "str", "default": []},
    "secrets": {"type": "bool", "default": False},
    "dest": {"type": "str"},
    "remove_stale": {"type": "bool", "default": True},
    "allow_mass_removal": {"type": "bool", "default": False},
}


def run(task: Task) -> None:
    params, selectors = task.params, options.selectors(task.params)
    selection = Selection(task.namespace, params["kinds"], params["exclude_kinds"], selectors, params["secrets"])
    export = Export(task.client, selection)
    export.collect()
    if export.unread:
        unread = ", ".join(f"{kind} ({reason})" for kind, reason in sorted(export.unread.items()))
        task.warn(
            f"The export lacks what could not be listed: {unread}. To do without a kind, add it to exclude_kinds."
        )
    if params["dest"]:
        write_files(task, export)
    task.result.update(resources=list(export.manifests.values()), unread_kinds=sorted(export.unread))


def check_mode_result(task: Task) -> None:
    task.result.update(resources=[], unread_kinds=[])
    if task.params["dest"]:
        task.result.update(changed=True, files=[], removed_files=[], stale_files=[])


MODULE = Module(OPTIONS, run, if_missing=check_mode_result, instead={"kind": "it takes a list, in kinds"})


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
