# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A cluster's pods and nodes as hosts."""

from __future__ import annotations

DOCUMENTATION = r"""
name: cluster
short_description: A cluster's pods and nodes as hosts
version_added: 1.0.0
description:
  - Reads a YAML file whose name ends in C(kubeapi.yml) or C(kubeapi.yaml).
  - A pod becomes the host C(<pod>.<namespace>) in the group C(kubeapi_pods), reached by the connection plugin
    P(kubeapi.ops.pod#connection). A node becomes the host of its name in C(kubeapi_nodes), reached as any other host.
  - Every host has C(kubeapi_kind), C(kubeapi_labels), C(kubeapi_annotations), C(kubeapi_ready) and C(kubeapi_node).
  - Pods also have C(kubeapi_namespace), C(kubeapi_pod), C(kubeapi_images), C(kubeapi_pod_ip),
    C(kubeapi_phase), C(kubeapi_terminating) and C(kubeapi_owner).
  - Nodes also have C(ansible_host), C(kubeapi_addresses), C(kubeapi_roles), C(kubeapi_taints), C(kubeapi_unschedulable),
    C(kubeapi_node_info) and C(kubeapi_allocatable).
  - Every host gets this file's connection options as C(kubeapi_connection), less any token, inline key or inline
    kubeconfig. Give a token to the play through E(KUBE_TOKEN), or use a kubeconfig file.
  - The connection options may be templates or vaulted. What comes from the cluster is never treated as a template.
options:
  plugin:
    description: Marks the file as one for this plugin.
    type: str
    required: true
    choices: [kubeapi.ops.cluster]
  request_timeout:
    description: How long to wait for the server to answer one request, in seconds or as a time such as V(2m). Defaults to 30.
    type: raw
  include:
    description: What to make hosts of.
    type: list
    elements: str
    choices: [pods, nodes]
    default: [pods, nodes]
  namespaces:
    description: Take only the pods of these namespaces. Then no right to list pods everywhere is needed.
    type: list
    elements: str
  pod_selector:
    description: A label selector that the pods must match.
    type: str
  node_selector:
    description: A label selector that the nodes must match.
    type: str
  running_only:
    description: Leave out the pods that are pending, finished or shutting down.
    type: bool
    default: true
  host_prefix:
    description: Text to put before each host's name, so that the hosts of several clusters stay apart.
    type: str
notes:
  - A node is reached at its external address, or else at its internal one.
  - If the file has a token or an inline key beside a kubeconfig, hosts get only that kubeconfig's server and CA.
  - The cache holds no credentials and no pod's environment. Each server and each choice of selectors has its own entry.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
# production.kubeapi.yml
plugin: kubeapi.ops.cluster
kubeconfig: production.kubeconfig
namespaces: [shop]
keyed_groups:
  - key: kubeapi_labels.app
    prefix: app
groups:
  cordoned: kubeapi_unschedulable | default(false)
compose:
  ansible_host: kubeapi_addresses.InternalIP
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: ~/.cache/ansible-inventory
cache_timeout: 60
"""

import hashlib
import os
from typing import Any

from ansible.errors import AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ..module_utils._client.net.client import Client
from ..module_utils._errors import InputError
from ..module_utils._features.inventory import node_hosts, pod_hosts
from ..module_utils._task.arguments import validate_options
from ..module_utils._task.options import CONNECTION, Options
from ..plugin_utils._files import LoaderFiles
from ..plugin_utils._host_connection import host_connection
from ..plugin_utils._inspection import only_lists_tasks
from ..plugin_utils._internals.templating import literal
from ..plugin_utils._plugin_client import among, ansible_errors, names_in, plugin_client

_CHOICE: Options = {
    "include": {"type": "list", "elements": "str", "choices": ["pods", "nodes"], "default": ["pods", "nodes"]},
    "namespaces": {"type": "list", "elements": "str"},
    "pod_selector": {"type": "str"},
    "node_selector": {"type": "str"},
    "running_only": {"type": "bool", "default": True},
}
_GROUPS = {"Pod": "kubeapi_pods", "Node": "kubeapi_nodes"}

Hosts = dict[str, dict[str, Any]]


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "kubeapi.ops.cluster"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(("kubeapi.yml", "kubeapi.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        config = self._read_config_data(path)
        search_path = [os.path.dirname(os.path.abspath(path))]
        with ansible_errors(kind=AnsibleParserError):
            # A misspelt selector would choose every host.
            if unknown := sorted(set(config) - names_in(CONNECTION) - set(self.get_options())):
                raise InputError(f"{path} has no such option as {', '.join(unknown)}.")
            choice = validate_options(_CHOICE, self._templated(_CHOICE, config))
            if choice["namespaces"] == []:
                raise InputError("namespaces is empty, which would choose every pod: name some, or leave it out.")
            options = self._templated(CONNECTION, config)
        for group in _GROUPS.values():
            inventory.add_group(group)
        if only_lists_tasks():
            return
        client = plugin_client(options, {"ansible_search_path": search_path}, loader)
        with ansible_errors(client, AnsibleParserError):
            hosts = self._cached_hosts(client, choice, path, may_read=cache)
        connection = host_connection(options, client.connection, LoaderFiles(loader, search_path, os.environ))
        for name, variables in hosts.items():
            self._add(f"{self.get_option('host_prefix') or ''}{name}", variables, connection)

    def _templated(self, spec: Options, config: dict[str, Any]) -> dict[str, Any]:
        return among(spec, {name: self.templar.template(config[name]) for name in names_in(spec) & set(config)})

    def _cached_hosts(self, client: Client, choice: dict[str, Any], path: str, *, may_read: bool) -> Hosts:
        if not self.get_option("cache"):
            return _hosts(client, choice)
        # The same file means another cluster once the current context is switched.
        question = repr((client.connection.server, client.connection.impersonation, sorted(choice.items())))
        key = f"{self.get_cache_key(path)}_{hashlib.sha256(question.encode()).hexdigest()[:12]}"
        hosts: Hosts | None = self._cache.get(key) if may_read else None
        if hosts is None:
            hosts = self._cache[key] = _hosts(client, choice)
        return hosts

    def _add(self, host: str, found: dict[str, Any], connection: dict[str, Any]) -> None:
        self.inventory.add_host(host, _GROUPS[found["kubeapi_kind"]])
        given = {**found, **({"kubeapi_connection": connection} if connection else {})}
        variables = {name: literal(value) for name, value in given.items()}
        if found["kubeapi_kind"] == "Pod":
            variables["ansible_connection"] = "kubeapi.ops.pod"
        for name, value in variables.items():
            self.inventory.set_variable(host, name, value)
        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), variables, host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict)


def _hosts(client: Client, choice: dict[str, Any]) -> Hosts:
    hosts: Hosts = {}
    if "pods" in choice["include"]:
        hosts.update(pod_hosts(client, choice["namespaces"] or (), choice["pod_selector"], choice["running_only"]))
    if "nodes" in choice["include"]:
        hosts.update(node_hosts(client, choice["node_selector"]))
    return hosts
