#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a kubeconfig for a service account."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_kubeconfig
short_description: Make a kubeconfig for a service account
version_added: 1.1.0
description:
  - Gets a token for a service account, and makes a cluster, a user and a context for it, with the cluster's CA.
  - With O(dest), a repeat keeps the token while more than half of its life is left.
  - Without O(dest), every run returns a new token. Give such a task C(no_log=true), or C(-v) shows the token.
options:
  service_account:
    description: The name of the service account, which must exist.
    type: str
    required: true
  namespace:
    description:
      - The namespace of the service account, and of the new context.
      - Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  duration:
    description:
      - How many seconds the token is to last, at least 600. The server may give less, and then the task warns.
      - It also takes a time such as V(10m).
    type: int
    default: 3600
  dest:
    description:
      - The file to write, on the task's host. It gets the mode 0600.
      - Its other entries and its comments stay. An entry that this module did not write is never replaced.
    type: str
  context_name:
    description: The name of the new context, cluster and user. Defaults to C(ACCOUNT.NAMESPACE@HOST:PORT).
    type: str
  make_current:
    description: Whether to make the new context the current one in O(dest). By default, only if the file has none.
    type: bool
  server:
    description: The URL at which the kubeconfig's user reaches the API server. Defaults to the one that this task uses.
    type: str
notes:
  - The caller needs C(get) on the service account, and C(create) on C(serviceaccounts/token).
  - Another O(duration), or a service account that was made again, gets a new token at once.
  - O(dest) is replaced in one step, under the lock that kubectl uses. It keeps its owner, and a link is followed.
  - The kubeconfig gets the task's CA, or none if the task trusts the system's roots. It never gets the task's proxy, or
    C(insecure-skip-tls-verify).
  - With E(SSL_CERT_FILE), E(SSL_CERT_DIR) or O(validate_certs=false), it gets the CA of the ConfigMap
    C(kube-root-ca.crt), if that signed the server's certificate. Otherwise the task warns, or with
    O(validate_certs=false) fails.
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Let the pipeline in for a day
  kubeapi.ops.k8s_kubeconfig:
    namespace: shop
    service_account: deployer
    duration: 86400
    dest: deployer.kubeconfig

- name: Get access for this run alone
  kubeapi.ops.k8s_kubeconfig:
    namespace: shop
    service_account: deployer
    duration: 600
  register: deployer
  no_log: true

- name: Use it
  kubeapi.ops.k8s_cluster_info:
    kubeconfig: "{{ deployer.kubeconfig }}"
"""

RETURN = r"""
kubeconfig:
  description: The kubeconfig, which the option of that name takes as it is. In check mode its token is empty.
  returned: without O(dest)
  type: dict
dest:
  description: The absolute path of the file.
  returned: with O(dest)
  type: str
context:
  description: The name of the context.
  returned: success
  type: str
expires:
  description: When the token expires. It is null for one that check mode did not get.
  returned: success
  type: str
  sample: "2030-01-31T12:00:00Z"
"""

import hashlib
from dataclasses import replace

from ..module_utils._client.settings.kubeconfig import Place
from ..module_utils._errors import InputError
from ..module_utils._features.access.cluster import cluster_for_others
from ..module_utils._features.access.entries import Access, held_access
from ..module_utils._features.access.file import PRIVATE, KubeconfigFile, Update, store, with_token
from ..module_utils._features.access.tokens import LONGEST, SHORTEST, ServiceAccount, Token
from ..module_utils._formats.yaml_writer import write_yaml
from ..module_utils._objects.fields import Object
from ..module_utils._objects.known_values import MASK
from ..module_utils._objects.resource import segment
from ..module_utils._task.options import NAMESPACE, Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {
    "service_account": {"type": "str", "required": True},
    **NAMESPACE,
    "duration": {"type": "int", "default": 3600},
    "dest": {"type": "str"},
    "context_name": {"type": "str"},
    "make_current": {"type": "bool"},
    "server": {"type": "str"},
}
INSTEAD = {
    "name": "set service_account, and context_name to name the entries",
    "mode": "the file holds a token, so its mode is always 0600",
    "state": "to end the access, delete the service account",
}


def run(task: Task) -> None:
    params = task.params
    segment("service_account", params["service_account"])
    if not SHORTEST <= params["duration"] <= LONGEST:
        raise InputError(f"duration must be from {SHORTEST} to {LONGEST} seconds, as Kubernetes allows no other.")
    file = _file(task)
    account = ServiceAccount(task.client, task.namespace, params["service_account"])
    wanted = _wanted(task)
    if file:
        _report(task, with_token(account, wanted, file, dry_run=task.check_mode))
    else:
        _report(task, replace(wanted, token=account.issue(wanted.duration, dry_run=task.check_mode)))


def check_mode_result(task: Task) -> None:
    _report(task, _wanted(task))


def _file(task: Task) -> KubeconfigFile | None:
    dest = task.params["dest"]
    return KubeconfigFile(Place(task.base_dir, task.environ.get("HOME")).path(dest)) if dest else None


def _wanted(task: Task) -> Access:
    cluster = cluster_for_others(task.client, task.namespace, task.params["server"])
    usual = f"{task.params['service_account']}.{task.namespace}@{cluster['server'].removeprefix('https://')}"
    return Access(task.params["context_name"] or usual, cluster, task.namespace, task.params["duration"], Token())


def _report(task: Task, access: Access) -> None:
    if file := _file(task):
        update = store(access, file, make_current=task.params["make_current"], dry_run=task.check_mode)
        task.result.update(changed=update.is_needed, dest=file.path)
        if task.diff_mode and update.is_needed:
            task.result["diff"] = {"before_header": file.path, "after_header": file.path, **_diff(update)}
    else:
        task.result.update(changed=True, kubeconfig=access.written_into({}, make_current=True))
    task.result.update(context=access.name, expires=access.token.expiry)


def _diff(update: Update) -> dict[str, str]:
    """Only the task's own fields: the rest of the file has other credentials."""
    before, new = update.before, update.access
    old = held_access(before.config, new.name)

    def shown(access: Access, config: Object, mode: int | None, age: str) -> str:
        cluster = dict(access.cluster)
        if authorities := cluster.get("certificate-authority-data"):
            cluster["certificate-authority-data"] = (
                f"sha256 {hashlib.sha256(str(authorities).encode()).hexdigest()[:16]}"
            )
        token = MASK if old.token == new.token and new.token.text else f"{MASK} ({age} value)"
        user = {"token": token, "duration": access.duration, "expires": access.token.expiry}
        entries = {access.name: {"cluster": cluster, "namespace": access.namespace, "user": user}} if cluster else {}
        file = (
            {"current-context": config.get("current-context") or "", "mode": f"{mode:04o}"} if mode is not None else {}
        )
        return "".join(write_yaml(part) for part in (file, entries) if part)

    return {"before": shown(old, before.config, before.mode, "old"), "after": shown(new, update.config, PRIVATE, "new")}


MODULE = Module(OPTIONS, run, if_missing=check_mode_result, instead=INSTEAD)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
