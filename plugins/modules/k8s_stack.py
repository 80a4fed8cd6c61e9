# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs many charts and manifests as one."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_stack
short_description: Run many charts and manifests in order
version_added: 1.2.0
description:
  - Runs each entry as M(kubeapi.ops.helm_release) or M(kubeapi.ops.k8s_apply) would, as soon as the entries that it needs are ready.
  - All entries are checked, and all charts fetched, before the first write. A failure skips only the entries that need the failed one.
  - An entry that has left the list is removed, after all the others have succeeded.
options:
  name:
    description: The name of the stack. Its record is the ConfigMap C(stack-NAME), and its lock the Lease of that name.
    type: str
    required: true
  namespace:
    description:
      - Where the record is, and the namespace of the entries that name none.
      - Defaults to the kubeconfig context's, then to V(default).
    type: str
  entries:
    description:
      - Each has a C(name), and may have C(needs), which names other entries. Required unless O(state=absent).
      - One with C(chart) takes the options of M(kubeapi.ops.helm_release). Its release has the entry's name, unless it has C(release_name).
      - Any other takes those of M(kubeapi.ops.k8s_apply), and has a prune set of its own. Its C(prune) names an earlier set whose objects it may take.
      - An entry that another needs is waited for, whatever its C(wait) says. One with C(state) set to V(absent) counts as having left the list.
    type: list
    elements: dict
  defaults:
    description:
      - Options for every entry whose module takes them. An entry's own option replaces the default whole.
      - They also count when an entry is removed.
    type: dict
  only:
    description: Run just these entries, and those that they need. Nothing is removed.
    type: list
    elements: str
  parallel:
    description: How many entries may be under way at once.
    type: int
    default: 8
  state:
    description: V(absent) removes all that the record names, with its data, and then the record. It does not read O(entries).
    type: str
    choices: [present, absent]
    default: present
  allow_data_loss:
    description:
      - Let the removal of an entry that has left the list delete claims, volumes and volume snapshots, and what would take one along.
      - It is also the default of that option for the entries.
    type: bool
    default: false
  lock_timeout:
    description: How many seconds to wait for another run that is changing the stack. It also takes a time such as V(10m).
    type: int
    default: 900
notes:
  - Beyond the rights of its entries, a stack needs those to ConfigMaps and Leases in its namespace.
  - An unchanged run takes no lock. If a killed run could not free the lock, the next one waits for half a minute.
  - An entry that uses another's CRD without needing that entry fails in check mode even where the CRD exists, because
    on a new cluster the stack would work only by luck.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
attributes:
  check_mode:
    details: It knows the CRDs and namespaces of the entries that one needs, and fails an entry that uses another's CRD without needing it.
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Install the shop, and then its till
  kubeapi.ops.k8s_stack:
    name: store
    namespace: shop
    defaults: {rollback_on_failure: true}
    entries:
      - {name: shop, src: manifests/shop}
      - {name: till, chart: charts/till, values: {greeting: Good morning}, needs: [shop]}

- name: Remove all that the stack has installed
  kubeapi.ops.k8s_stack:
    name: store
    namespace: shop
    state: absent
"""

RETURN = r"""
entries:
  description: What became of each entry, in the order of the list, and then of those that have left it.
  returned: always, and empty if the input is refused
  type: list
  elements: dict
  contains:
    name:
      description: Its name.
      type: str
    type:
      description: V(release) or V(manifests).
      type: str
    action:
      description:
        - V(unchanged), V(removed), V(failed) or V(skipped).
        - Or for manifests V(applied), and for a release V(installed), V(upgraded), V(mended) or V(joined).
      type: str
    changed:
      description: Whether it has changed anything, also if it then failed.
      type: bool
    started:
      description: How many seconds after the first entry it began, or null if it was skipped.
      type: float
    seconds:
      description: How long it took, with its wait.
      type: float
    objects:
      description: Its objects that are not unchanged, as in M(kubeapi.ops.k8s_apply). With C(return_objects), all of them.
      type: list
      elements: dict
    msg:
      description: Why it failed or was skipped. A failed entry may also have C(reason) and C(pods).
      returned: for such an entry
      type: str
    release:
      description: As in M(kubeapi.ops.helm_release), and so are C(because) and C(drift) beside it.
      returned: for a release that is there
      type: dict
"""

from ..module_utils._features.stack.task.entries import read_stack
from ..module_utils._features.stack.task.stack import run_stack
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: options.Options = {
    "name": {"type": "str", "required": True},
    **options.NAMESPACE,
    "entries": {"type": "list", "elements": "dict"},
    "defaults": {"type": "dict"},
    "only": {"type": "list", "elements": "str"},
    "parallel": {"type": "int", "default": 8},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "allow_data_loss": {"type": "bool", "default": False},
    "lock_timeout": {"type": "int", "default": 900},
    **options.LIVE_WAIT,
}
MODULE = ModuleWithInputs(OPTIONS, read_stack, run_stack, always={"entries": []})


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
