#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a ConfigMap or Secret from files and literals."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_config
short_description: Make a ConfigMap or Secret from files and literals
version_added: 1.0.0
description:
  - Builds the object as C(kubectl create configmap) and C(kubectl create secret) do, and applies it. A repeat changes
    nothing, and a key that has left the input leaves the object.
  - Files are found on the controller as M(ansible.builtin.copy) finds them, and vaulted ones are decrypted.
  - A Secret's values show in no result, diff or error, and nor do those of a vaulted file. Of a ConfigMap, only the keys
    that the task gives from literals or unencrypted files show their values.
options:
  kind:
    description: What to make.
    type: str
    required: true
    choices: [ConfigMap, Secret]
  name:
    description: The name of the object.
    type: str
    required: true
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  state:
    description:
      - V(absent) deletes the object, or with O(append_hash) all objects of this O(name) and a hash. It reads no source and
        ignores O(keep).
      - An object stays, with a warning, if something names it, such as a pod, a workload's template, a PersistentVolume
        or a custom resource. It also stays if those cannot be listed, or if it was not made under O(field_manager) alone.
      - The task first waits up to two minutes for users that are on their way out, such as the pods of a deleted Deployment.
    type: str
    choices: [present, absent]
    default: present
    version_added: 1.1.0
  files:
    description:
      - Paths. A file gives the key of its own name, or another when written as V(key=path). It may be binary.
      - A directory gives a key for each regular file in it. Its subdirectories and symbolic links are left out.
    type: list
    elements: str
  env_files:
    description:
      - Paths of files with a line C(NAME=value) for each key.
      - As with kubectl, quotes, spaces and a C(#) are part of the value. Where a shell would drop them, the task warns.
      - A line with only a name takes the value of that environment variable, which must be set.
    type: list
    elements: str
  literals:
    description:
      - Values by key. They must be strings, or in a ConfigMap whole numbers.
      - Sources that give no key at all are an error. For an empty object, give an empty dictionary here.
    type: dict
  type:
    description: The type of a Secret. Defaults to the one that O(tls_cert) or O(registry_server) implies, else V(Opaque).
    type: str
  tls_cert:
    description: The certificate chain of a TLS Secret, as a path or PEM text.
    type: str
  tls_key:
    description: The private key of O(tls_cert), as a path or PEM text. The two are checked to belong together.
    type: str
  registry_server:
    description: The image registry that a pull Secret is for.
    type: str
  registry_username:
    description: The user at O(registry_server).
    type: str
  registry_password:
    description: That user's password or access token.
    type: str
  registry_email:
    description: That user's email address, for a registry that wants one.
    type: str
  labels:
    description: The object's labels.
    type: dict
  annotations:
    description: The object's annotations.
    type: dict
  immutable:
    description: Forbid later changes to the values. Goes well with O(append_hash).
    type: bool
    default: false
  append_hash:
    description: End the name with the hash of the content that kubectl would use, so that new content is a new object
      and rolls out the workloads that name it. Earlier objects stay, unless O(keep) is set.
    type: bool
    default: false
  keep:
    description:
      - With O(append_hash), delete the earlier objects, except this many of the newest.
      - Those that something names stay too, as for O(state=absent), also where only an undo would bring that back.
      - So do those that the annotation C(kubeapi.ops/prune) or C(helm.sh/resource-policy) protects.
      - A run under a plan leaves those that the plan does not delete to a later run.
    type: int
    version_added: 1.1.0
  field_manager:
    description: The name under which the server records who owns the keys.
    type: str
    default: kubeapi.ops-config
  force_conflicts:
    description: Overwrite values that another manager has set, such as C(kubectl create) or C(kubectl edit).
    type: bool
    default: false
  remote_src:
    description: Read the files on the host that runs the module, not on the controller. They cannot be vaulted then.
    type: bool
    default: false
notes:
  - Keys that another manager has set stay in the object.
  - Before it deletes, the task lists the pods, workloads, ReplicaSets, ControllerRevisions, PodTemplates and custom
    resources of the namespace, and the custom resources that have none. For a Secret it also lists ServiceAccounts,
    Ingresses, PersistentVolumes and StorageClasses.
  - It needs the right to list those in its namespace, and warns if it may not list the others. Without that right,
    delete the object with M(kubeapi.ops.k8s_request), which does not search.
  - A name with a hash counts as a use wherever it stands. Any other counts in a field or annotation that is named after
    the kind, such as C(secretName), and in a custom resource also as a C(name) beside the C(kind) or a C(key). A pod
    that is shutting down still counts.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Settings from a folder, a file under another key, and a literal
  kubeapi.ops.k8s_config:
    kind: ConfigMap
    namespace: shop
    name: web
    files: [conf.d, nginx.conf=nginx-production.conf]
    literals:
      LOG_LEVEL: info
    append_hash: true
    keep: 3
  register: settings  # settings.name is what the pods mount

- name: A TLS Secret, with a vaulted key
  kubeapi.ops.k8s_config:
    kind: Secret
    namespace: shop
    name: web-tls
    tls_cert: web.crt
    tls_key: web.key.vault

- name: A pull Secret
  kubeapi.ops.k8s_config:
    kind: Secret
    namespace: shop
    name: pull
    registry_server: images.example.org
    registry_username: shop
    registry_password: "{{ vault_registry_password }}"
"""

RETURN = r"""
name:
  description: The name of the object, with its hash if O(append_hash=true).
  returned: success
  type: str
  sample: web-5f7kg2h8cb
result:
  description: The object, or for O(state=absent) an empty dictionary. A Secret's values are masked, and so are
    those of a ConfigMap that the task does not give from literals or unencrypted files.
  returned: success
  type: dict
deleted:
  description: The names of the objects that were deleted.
  returned: with O(keep) or O(state=absent)
  type: list
  elements: str
  version_added: 1.1.0
kept:
  description: The objects that were not safe to delete, each with its C(name), and why as C(msg).
  returned: with O(keep) or O(state=absent)
  type: list
  elements: dict
  version_added: 1.1.0
"""

from dataclasses import replace

from ..module_utils._features.config.contents import Config, apply_config, concealed, hashed_name
from ..module_utils._features.config.task import ConfigValues, read_values
from ..module_utils._objects.kinds import well_known
from ..module_utils._objects.managers import CONFIG_MANAGER
from ..module_utils._task.options import NAMESPACE, REMOTE_SRC, Options
from ..module_utils._task.report import report_change
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task
from ..module_utils._verbs.change import Change
from ..module_utils._verbs.request import Request

OPTIONS: Options = {
    "kind": {"type": "str", "required": True, "choices": ["ConfigMap", "Secret"]},
    "name": {"type": "str", "required": True},
    **NAMESPACE,
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "files": {"type": "list", "elements": "str"},
    "env_files": {"type": "list", "elements": "str"},
    "literals": {"type": "dict"},
    "type": {"type": "str"},
    "tls_cert": {"type": "str"},
    "tls_key": {"type": "str", "no_log": True},
    "registry_server": {"type": "str"},
    "registry_username": {"type": "str"},
    "registry_password": {"type": "str", "no_log": True},
    "registry_email": {"type": "str"},
    "labels": {"type": "dict"},
    "annotations": {"type": "dict"},
    "immutable": {"type": "bool", "default": False},
    "append_hash": {"type": "bool", "default": False},
    "keep": {"type": "int"},
    "field_manager": {"type": "str", "default": CONFIG_MANAGER},
    "force_conflicts": {"type": "bool", "default": False},
    **REMOTE_SRC,
}
RULES = {
    "required_together": [("tls_cert", "tls_key"), ("registry_server", "registry_username", "registry_password")],
    "required_by": {"registry_email": "registry_server"},
    "mutually_exclusive": [("tls_cert", "registry_server")],
}
IMPLIED_TYPES = {"tls_cert": "kubernetes.io/tls", "registry_server": "kubernetes.io/dockerconfigjson"}


def run(task: Task, inputs: ConfigValues) -> None:
    params = task.params
    request = Request(well_known(params["kind"]), task.namespace, params["name"], dry_run=task.check_mode)
    if params["state"] == "absent":
        task.result.update(name=params["name"], result={})
        _delete(task, request, None)
        return
    applied = _apply(task, request, inputs)
    report_change(task, applied)
    if params["keep"] is not None:
        _delete(task, request, applied)


def _apply(task: Task, request: Request, inputs: ConfigValues) -> Change:
    params = task.params
    for warning in inputs["warnings"]:
        task.warn(warning)
    secret_type = params["type"] or next((name for option, name in IMPLIED_TYPES.items() if params[option]), None)
    config = Config(
        params["kind"], inputs["values"], secret_type, params["labels"], params["annotations"], params["immutable"]
    )
    body = config.manifest()
    name = task.result["name"] = hashed_name(params["name"], body) if params["append_hash"] else params["name"]
    query = {"fieldManager": params["field_manager"], "force": params["force_conflicts"]}
    task.client.secrets.note([inputs["values"][key] for key in inputs["vaulted"]])
    applied = apply_config(task.client, replace(request, name=name, body=body, query=query))
    return concealed(applied, inputs["values"].keys() - inputs["vaulted"])


def _delete(task: Task, request: Request, applied: Change | None) -> None:
    """The objects before the one that was applied, or without one all of them."""
    from ..module_utils._features.config.cleanup import Cleanup

    cleanup = Cleanup(task.client, request, task.params["field_manager"])
    if task.is_planning:
        cleanup.need_rights()
    try:
        if applied:
            cleanup.trim(applied.request.name, task.params["keep"])
        else:
            cleanup.remove(task.wait_options, hashed=task.params["append_hash"])
    finally:
        deleted = [concealed(change) for change in cleanup.changes if change.changed]
        for change in deleted:
            task.changes.add(change)
        task.result.update(
            deleted=sorted(change.request.name for change in deleted),
            kept=[{"name": name, "msg": why} for name, why in sorted(cleanup.kept.items())],
        )


MODULE = ModuleWithInputs(OPTIONS, read_values, run, RULES)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
