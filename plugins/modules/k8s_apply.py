#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Applies, prunes or deletes whole manifests."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_apply
short_description: Apply, prune or delete manifests of any kinds
version_added: 1.0.0
description:
  - Makes the cluster hold the objects of a manifest, by server-side apply. A field that leaves the manifest leaves the
    object. A repeat sends no write, and still mends drift.
  - The order is worked out. Namespaces and CRDs go first and webhooks last, and objects that do not depend on each other
    go side by side. After a failure the later stages are skipped.
  - The annotation C(kubeapi.ops/wave), an integer that is 0 by default, puts objects into waves. Each wave is ready before
    the next begins, also without O(wait). Deletion goes in reverse.
  - O(src), O(template), O(kustomize) and O(definition) can be combined.
options:
  namespace:
    description:
      - The namespace for objects that name none, and for the record of O(prune).
      - Defaults to the kubeconfig context's, then to V(default).
      - An object's own namespace wins, and the task warns if that leaves this option without an object.
    type: str
  override_namespace:
    description:
      - Put every namespaced object into O(namespace), whichever it names itself.
      - The subjects of role bindings that name one of the old namespaces move too, and so does a Namespace of that name.
      - A ClusterRoleBinding whose subjects move is named C(NAME:NAMESPACE), so that the old namespace keeps its rights.
      - Nothing else is rewritten, such as a host name in a ConfigMap.
    type: bool
    default: false
    version_added: 1.1.0
  state:
    description: Whether the objects are to be there or not.
    type: str
    choices: [present, absent]
    default: present
  field_manager:
    description:
      - The name under which the server records the fields applied. Keep it the same from run to run.
      - A manager of another name owns only what it applies, so it can look after a part of an object.
    type: str
    default: kubeapi.ops
  force_conflicts:
    description: Take over fields that another manager has set to other values. Otherwise that fails the object.
    type: bool
    default: false
  take_over:
    description:
      - Make other field managers' fields this task's own, so that those which the manifest lacks are removed.
      - V(true) stands for kubectl in all its forms, Helm, and the Python client behind C(kubernetes.core). It never takes
        from a controller. A list names the managers, and may hold V(true) too.
      - Without it such fields stay, and a warning names them.
      - The fields of C(kubectl apply) on the client, and of this collection's create and replace modules, are taken
        without it.
      - Where the server kept no record, the manager is C(before-first-apply). Only a list can name it, since its fields
        may include a controller's.
      - A manifest of metadata alone takes over only metadata. To empty an object, write the field with an empty value.
      - Unless the manifest has them, it never takes a count set by C(kubectl scale), the mark of a rollout restart, the
        label of a prune set, the annotations that protect from pruning, or a C(caBundle).
    type: raw
    default: false
    version_added: 1.1.0
  ignore_fields:
    description:
      - Fields that are set when the object is created, and left to others from then on. They are neither reset nor removed.
      - An entry is a path such as V(spec.replicas), or a dictionary of C(path) or C(paths) and, to narrow it, C(kind) and C(name).
      - The rules of an aggregated ClusterRole need no entry. Nor does an injected C(caBundle), if the manifest has a
        placeholder or asks cert-manager or OpenShift for it.
    type: list
    elements: raw
    version_added: 1.1.0
  create_namespace:
    description: Create the namespaces that the objects need and the input lacks. They belong to no prune set, so no later task deletes them.
    type: bool
    default: false
    version_added: 1.1.0
  return_objects:
    description: Give each entry of RV(objects) its live object.
    type: bool
    default: false
    version_added: 1.1.0
  recreate_kinds:
    description: Limit O(recreate) to these kinds, such as V(Job).
    type: list
    elements: str
    version_added: 1.1.0
  recreate:
    description:
      - Delete an object and create it again when a field that cannot change differs.
      - Never done to a Namespace, a CRD, a claim, a volume or a volume snapshot, nor to an object that would take one along.
      - What others had added to the object is lost, with a warning. If the server refuses the new object, the old one
        is made again, unless it is a Job or a finished Pod.
    type: bool
    default: false
  prune:
    description:
      - A name for this set of objects. What the set applied before and no longer holds is deleted.
      - The set is recorded in the ConfigMap C(applyset-NAME) in O(namespace). Nothing is pruned after a failure.
      - With O(state=absent), the whole set and its record are deleted.
      - 'The annotation C(kubeapi.ops/prune: "false") or C(helm.sh/resource-policy: keep) protects an object from both.'
      - A task that runs several times, for hosts or in a loop, fails if it gives one set different objects.
      - Any value of C(kubeapi.ops/prune) protects, except V(true), V(yes), V(y), V(on), V(1) and V(enabled).
      - To prune a custom resource, the task must be allowed to list the claims of its namespace and to read their
        owners. Otherwise it keeps the object.
    type: str
  allow_data_loss:
    description:
      - Let O(prune) and O(rollback_on_failure) delete claims, volumes and volume snapshots, and the objects that would take one along.
      - Without it they are kept, with a warning, and their action is V(skipped).
    type: bool
    default: false
    version_added: 1.2.0
  preflight:
    description:
      - If the task has several writes to make, and one changes or deletes what exists, try them all as dry runs first.
        It then reports every refusal at once, and has written nothing.
      - What cannot be tried before an earlier object has been written is not refused.
      - Nor is an object whose webhook is down or takes no dry runs.
    type: bool
    default: true
    version_added: 1.2.0
  rollback_on_failure:
    description:
      - After a refused write or a failed wait, take back what the task has written, and wait for that. The task still fails.
      - It leaves an object that someone else has changed since, and one whose data O(allow_data_loss) protects.
      - Implies O(wait). It does nothing with O(state=absent).
      - It does not bring back a Job that was recreated or pruned, since that would run again. The wait after a rollback
        has O(wait_timeout) anew.
    type: bool
    default: false
    version_added: 1.2.0
  wait:
    description: Return only when every object is ready, or gone.
    type: bool
    default: false
  wait_timeout:
    description:
      - How many seconds O(wait) and the waits between waves may take, all together. It also takes a time such as
        V(10m).
      - A CRD or a deletion that the next step depends on gets at least 30 seconds.
    type: int
    default: 120
  ready_when:
    description:
      - What O(wait) and a wave wait for, by kind, in place of the rules. A key is a kind, such as V(Till) or V(Till.shop.example.org).
      - A value has C(condition) and C(condition_status), or C(field) and C(value), as M(kubeapi.ops.k8s_wait) takes them.
        With C(state) set to V(present), it is enough that the object exists.
    type: dict
    version_added: 1.1.0
  log_lines:
    description: How many lines of each container's log a failed wait returns in RV(pods). V(0) reads no logs.
    type: int
    default: 20
    version_added: 1.1.0
  convert:
    description: Convert objects in API versions that the server no longer has. With V(false) they fail the task.
    type: bool
    default: true
  dry_run:
    description: V(All) puts this one task in check mode.
    type: str
    choices: [All]
notes:
  - A deletion waits for the finalizers of custom resources even without O(wait), since their operator may be the next
    to go. Each wave is gone, with its pods, before the next is deleted.
  - Whatever C(kubectl apply) can change, this module can. Where server-side apply refuses an edit, as when a default is
    in the way or a volume changes its type, the task merges the object itself and sends a patch.
  - The server records no owner for an empty list of keyed items, so in a custom resource such a list stays when it
    leaves the manifest.
  - Where admission replaces a value, other than an image's registry or digest, a repeat sends a write that stores
    nothing, and is ok.
  - Objects that are only Helm hooks for a delete, a rollback or a test are skipped with a warning. Other hooks are
    applied as ordinary objects.
  - An OpenShift Project that the user may not create is asked for with a ProjectRequest. It then gets none of its
    labels, and is never pruned.
  - Only this module reads waves. The Helm and C(kubernetes.core) modules ignore the annotation.
  - A Service that you rename cannot keep its node port or cluster IP, because the old one is pruned only after the new
    one is written. Delete the old one in an earlier task.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._sources
  - kubeapi.ops._template_syntax
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Install the shop, delete what it no longer has, and wait until it runs
  kubeapi.ops.k8s_apply:
    src: manifests/shop
    namespace: shop
    prune: shop
    wait: true

- name: Take an application over from Helm, and leave its size to the autoscaler
  kubeapi.ops.k8s_apply:
    src: manifests/shop
    namespace: shop
    take_over: true
    ignore_fields:
      - {kind: Deployment, path: spec.replicas}

- name: Apply one object
  kubeapi.ops.k8s_apply:
    definition:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings, namespace: shop}
      data: {colour: blue}
"""

RETURN = r"""
objects:
  description: What became of each object, in the order of the input, and then of the pruned ones.
  returned: always, and empty if the input is refused
  type: list
  elements: dict
  contains:
    api_version:
      description: The API version, as the input has it.
      type: str
    kind:
      description: The kind.
      type: str
    namespace:
      description: The namespace, or null for a kind that has none.
      type: str
    name:
      description: The name.
      type: str
    action:
      description: One of V(created), V(configured), V(unchanged), V(deleted), V(pruned), V(failed) and V(skipped).
      type: str
    msg:
      description: Why it failed.
      returned: for a failed object
      type: str
    rolled_back:
      description: Whether the task has taken its write back. If not, RV(objects[].msg) says why.
      returned: for an object that was written before O(rollback_on_failure) acted
      type: bool
      version_added: 1.2.0
    object:
      description: The object as the task last saw it, after any wait, or null if there is none. A Secret's values are masked.
      returned: with O(return_objects)
      type: dict
      version_added: 1.1.0
pods:
  description:
    - Up to ten containers of the objects that were not ready, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
  returned: when a wait fails
  type: list
  elements: dict
  version_added: 1.1.0
"""

from ..module_utils._features.manifests.task.apply import INSTEAD, OPTIONS, ApplyTask
from ..module_utils._features.manifests.task.sources import Sources, read_sources
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task


def run(task: Task, sources: Sources) -> None:
    ApplyTask(task, sources).run()


MODULE = ModuleWithInputs(OPTIONS, read_sources, run, instead=INSTEAD, always={"objects": []})


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
