#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Any verb on any kind."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_request
short_description: Do any verb on any kind, or get a raw path
version_added: 1.0.0
description:
  - Behaves as the C(swagger_k8s_*) module of the same verb does, for any kind that the server has, custom resources included.
  - An option that means nothing to the verb is an error.
options:
  verb:
    description: What to do. V(get) is V(read). Required, except with O(path).
    type: str
    choices: [create, replace, patch, delete, delete_collection, read, get, list]
  kind:
    description: A kind, its plural or a short name. Defaults to the one in O(body).
    type: str
  api_version:
    description: The API version. Defaults to the one in O(body), then to the one that the server prefers.
    type: str
    aliases: [apiVersion]
  subresource:
    description: A part of the object, or an action on it, such as V(status), V(scale), V(token) or V(eviction).
    type: str
  name:
    description: The name of the object. It can come from C(metadata) instead.
    type: str
  namespace:
    description: Defaults to the one in C(metadata), then to the kubeconfig context's. V(list) without it reads all namespaces.
    type: str
  path:
    description: A path to get as it is, such as V(/readyz?verbose). It goes with no other option of this list.
    type: str
  body:
    description: The object, the patch or the DeleteOptions, as a dictionary or list, as JSON or YAML text, or as the
      path of such a file.
    type: raw
  remote_src:
    description: Read the file that O(body) names on the host that runs the task, not on the controller.
    type: bool
    default: false
  metadata:
    description: The C(metadata) of the object, merged over O(body).
    type: dict
  spec:
    description: The C(spec) of the object, merged over O(body).
    type: dict
  status:
    description: The C(status) of the object, merged over O(body).
    type: dict
  data:
    description: The field C(data) of a ConfigMap or a Secret.
    type: dict
    version_added: 1.2.0
  binary_data:
    description: The field C(binaryData) of a ConfigMap.
    type: dict
    aliases: [binaryData]
    version_added: 1.2.0
  string_data:
    description: The field C(stringData) of a Secret.
    type: dict
    aliases: [stringData]
    version_added: 1.2.0
  type:
    description: The field C(type) of a Secret or an Event.
    type: str
    version_added: 1.2.0
  immutable:
    description: The field C(immutable) of a ConfigMap or a Secret.
    type: bool
    version_added: 1.2.0
  rules:
    description: The field C(rules) of a role.
    type: list
    elements: dict
    version_added: 1.2.0
  role_ref:
    description: The field C(roleRef) of a role's binding.
    type: dict
    aliases: [roleRef]
    version_added: 1.2.0
  subjects:
    description: The field C(subjects) of a role's binding.
    type: list
    elements: dict
    version_added: 1.2.0
  webhooks:
    description: The field C(webhooks) of a configuration of webhooks.
    type: list
    elements: dict
    version_added: 1.2.0
  if_exists:
    description: For V(create), what to do when the name is taken. V(compare) succeeds only if the object has every value
      asked for.
    type: str
    choices: [compare, ignore, fail]
    default: compare
  patch_type:
    description: Defaults to V(json) for a list, else to V(strategic), or V(merge) for a kind that has no strategic merge.
    type: str
    choices: [strategic, merge, json, apply]
  force:
    description: With O(patch_type=apply), take over fields that others own.
    type: bool
  field_manager:
    description: The name that the server records as the owner of the fields written.
    type: str
  field_validation:
    description: Whether an unknown field fails the task, gives a warning or is dropped silently.
    type: str
    choices: [Strict, Warn, Ignore]
    default: Strict
  dry_run:
    description: V(All) puts this one task in check mode.
    type: str
    choices: [All]
  label_selector:
    description:
      - Only the objects whose labels match, such as V(app=web,tier!=cache).
      - For V(patch), this or O(field_selector) stands in place of O(name), and each object that matches is patched.
    type: str
  field_selector:
    description: Only the objects whose fields match, such as V(status.phase=Running).
    type: str
  limit:
    description: At most this many objects. A list then gives one page and its RV(continue).
    type: int
  continue:
    description: Go on after the page that returned this value.
    type: str
  resource_version:
    description: The version of the collection to list, or to watch from.
    type: str
  watch:
    description: For V(list), return the events up to O(timeout_seconds).
    type: bool
  timeout_seconds:
    description: How long to watch. Defaults to 30. It also takes a time such as V(10m).
    type: int
  grace_period_seconds:
    description: How long a deleted pod gets to shut down. It also takes a time such as V(10m).
    type: int
  propagation_policy:
    description: Whether the dependents of a deleted object go after it (the default), before it or not at all.
    type: str
    choices: [Background, Foreground, Orphan]
  preconditions:
    description: Delete only if the object still has this C(uid) or C(resourceVersion).
    type: dict
  missing_ok:
    description: For V(delete) and V(delete_collection), succeed if the server has no such kind, as after its CRD was removed.
    type: bool
    default: false
    version_added: 1.1.0
  wait:
    description: Return only when what was written is ready, or what was deleted is gone.
    type: bool
    default: false
  wait_timeout:
    description: How many seconds O(wait) may take. It also takes a time such as V(10m).
    type: int
    default: 120
  log_lines:
    description: How many lines of each container's log a failed wait returns in RV(pods). V(0) reads no logs.
    type: int
    default: 20
    version_added: 1.1.0
notes:
  - A file in O(body) is found as M(ansible.builtin.copy) finds it, may be vaulted, and is not templated. It may be
    UTF-8, or UTF-16 with a byte order mark. Other options are merged over it, dictionaries key by key and anything else
    as a whole.
  - A JSON patch skips the removal of a path that is gone. An eviction or a binding is ok if the pod is gone or going,
    or already bound to that node.
  - A replace of a missing object fails, except for kinds that the server creates on a PUT, such as a Lease.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._any_kind
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Set the status of a custom resource
  kubeapi.ops.k8s_request:
    verb: replace
    kind: Till
    subresource: status
    namespace: shop
    name: front
    status: {phase: Bound}

- name: Ask whether the server is ready
  kubeapi.ops.k8s_request:
    path: /readyz
"""

RETURN = r"""
result:
  description: The server's reply, as a dictionary or as text.
  returned: success, except for V(patch) with a selector
  type: raw
resources:
  description: The objects listed or deleted.
  returned: for V(list) and V(delete_collection)
  type: list
  elements: dict
continue:
  description: The way to the next page, or null on the last.
  returned: for V(list) with O(limit)
  type: str
events:
  description: The events, each with C(type) and C(object).
  returned: for V(list) with O(watch)
  type: list
  elements: dict
objects:
  description: What became of each object that matched, by name.
  returned: for V(patch) with a selector
  version_added: 1.1.0
  type: list
  elements: dict
  contains:
    name:
      description: Its name.
      type: str
    action:
      description: One of V(configured), V(unchanged) and V(failed).
      type: str
    msg:
      description: Why it failed.
      returned: for a failed object
      type: str
    object:
      description: The object, or its subresource.
      returned: unless it failed
      type: dict
pods:
  description:
    - Up to ten containers of the objects that were not ready, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
  returned: when a wait fails
  type: list
  elements: dict
  version_added: 1.1.0
"""

from ..module_utils._features.operation.any_kind import INSTEAD, OPTIONS, check_mode_result, request_any
from ..module_utils._task.files import read_body
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

MODULE = ModuleWithInputs(
    OPTIONS, read_body, request_any, {"required_one_of": [("verb", "path")]}, check_mode_result, instead=INSTEAD
)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
