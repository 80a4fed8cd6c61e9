#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kubernetes.core.k8s_cluster_info."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_k8s_cluster_info
short_description: Stand in for kubernetes.core.k8s_cluster_info
version_added: 1.1.0
description:
  - Takes the options of C(kubernetes.core.k8s_cluster_info) 6.6.0 and gives its results. For new tasks, prefer M(kubeapi.ops.k8s_cluster_info).
options:
  invalidate_cache:
    description: Has no effect, since nothing is cached between tasks.
    type: bool
    default: true
notes:
  - Unlike C(kubernetes.core), it gives the version of C(requests) as the client's, and lists only real kinds.
    C(ssl_ca_cert) and C(cert_file) are null unless the task names those files.
extends_documentation_fragment:
  - kubeapi.ops._compat_connection
  - kubeapi.ops._attributes.reads
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Ask the cluster about itself
  kubeapi.ops.compat_k8s_cluster_info:
  register: cluster
"""

RETURN = r"""
apis:
  description: By API version and kind, the C(name), C(singular_name), C(short_names), C(categories), C(namespaced) and C(preferred) of each resource.
  returned: success
  type: dict
version:
  description: The server's version under C(server.kubernetes). C(client) is the version of the HTTP library C(requests).
  returned: success
  type: dict
connection:
  description: The C(host), C(proxy), C(verify_ssl), C(username) and masked C(password). C(ssl_ca_cert) and C(cert_file) are set if options name those files.
  returned: success
  type: dict
"""

from ..module_utils._client.api import discovery
from ..module_utils._client.net.client import Client
from ..module_utils._client.net.libraries import requests
from ..module_utils._features.compat.task.dialect import KUBERNETES_CORE
from ..module_utils._features.compat.task.failures import failing
from ..module_utils._objects.fields import Object
from ..module_utils._objects.groups import api_group
from ..module_utils._task.options import Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: Options = {"invalidate_cache": {"type": "bool", "default": True}}


def run(task: Task) -> None:
    client = task.client
    with failing("Could not create API client", task):
        server = client.get("/version", doing="read the server's version").value
        apis = _apis(client)
    version = {"client": requests.__version__, "server": {"kubernetes": server}}
    task.result.update(apis=apis, version=version, connection=_connection(task))


def _apis(client: Client) -> Object:
    offers, broken = discovery.served(client)
    if broken:
        client.warn(f"{', '.join(broken)} did not answer, so apis leaves that out.")
    # The server lists a group's preferred version first.
    preferred = {api_group(version): version for version in reversed(discovery.api_versions(client))}
    apis: Object = {}
    for offer in offers:
        resource = offer.resource
        apis.setdefault(resource.api_version, {})[resource.kind] = {
            "name": resource.plural,
            "singular_name": offer.singular,
            "short_names": list(offer.short_names),
            "categories": list(offer.categories),
            "namespaced": resource.namespaced,
            "preferred": preferred[resource.group] == resource.api_version,
        }
    return apis


def _connection(task: Task) -> Object:
    connection = task.client.connection
    login = connection.identity.login
    return {
        "host": connection.server,
        "proxy": connection.proxy.url if connection.proxy else None,
        "verify_ssl": connection.trust.verify,
        "username": login[0] if login else None,
        "password": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER" if login else None,
        "ssl_ca_cert": task.params["ca_cert"] or task.environ.get("K8S_AUTH_SSL_CA_CERT"),
        "cert_file": task.params["client_cert"] or task.environ.get("K8S_AUTH_CERT_FILE"),
    }


MODULE = Module(OPTIONS, run, dialect=KUBERNETES_CORE)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
