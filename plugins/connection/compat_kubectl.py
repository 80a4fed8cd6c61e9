# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for the connection kubernetes.core.kubectl."""

from __future__ import annotations

DOCUMENTATION = r"""
name: compat_kubectl
short_description: Run tasks inside a pod, with the variables of kubernetes.core.kubectl
version_added: 1.1.0
description:
  - Takes the variables of the connection C(kubernetes.core.kubectl) 6.6.0, and needs no kubectl.
  - It works as P(kubeapi.ops.pod#connection) does, which new inventories should prefer.
options:
  kubectl_pod:
    description: The pod, or a workload such as V(deployment/web). Defaults to the name of the host.
    type: str
    env:
      - name: K8S_AUTH_POD
    vars:
      - name: ansible_kubectl_pod
  kubectl_container:
    description: The container. Defaults to the pod's default container, or else its first.
    type: str
    env:
      - name: K8S_AUTH_CONTAINER
    vars:
      - name: ansible_kubectl_container
  kubectl_namespace:
    description: The pod's namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
    env:
      - name: K8S_AUTH_NAMESPACE
    vars:
      - name: ansible_kubectl_namespace
  kubectl_kubeconfig:
    description: The path of a kubeconfig, or its content as a dictionary.
    type: raw
    env:
      - name: K8S_AUTH_KUBECONFIG
    vars:
      - name: ansible_kubectl_kubeconfig
      - name: ansible_kubectl_config
  kubectl_context:
    description: The context of the kubeconfig to use.
    type: str
    env:
      - name: K8S_AUTH_CONTEXT
    vars:
      - name: ansible_kubectl_context
  kubectl_host:
    description: The API server's URL.
    type: str
    env:
      - name: K8S_AUTH_HOST
      - name: K8S_AUTH_SERVER
    vars:
      - name: ansible_kubectl_host
      - name: ansible_kubectl_server
  kubectl_token:
    description: A bearer token.
    type: str
    env:
      - name: K8S_AUTH_TOKEN
      - name: K8S_AUTH_API_KEY
    vars:
      - name: ansible_kubectl_token
      - name: ansible_kubectl_api_key
  kubectl_username:
    description: The user for basic authentication.
    type: str
    env:
      - name: K8S_AUTH_USERNAME
    vars:
      - name: ansible_kubectl_username
      - name: ansible_kubectl_user
  kubectl_password:
    description: The password for basic authentication.
    type: str
    env:
      - name: K8S_AUTH_PASSWORD
    vars:
      - name: ansible_kubectl_password
  client_cert:
    description: The file of a client certificate.
    type: str
    aliases: [kubectl_cert_file]
    env:
      - name: K8S_AUTH_CERT_FILE
    vars:
      - name: ansible_kubectl_cert_file
      - name: ansible_kubectl_client_cert
  client_key:
    description: The file of that certificate's key.
    type: str
    aliases: [kubectl_key_file]
    env:
      - name: K8S_AUTH_KEY_FILE
    vars:
      - name: ansible_kubectl_key_file
      - name: ansible_kubectl_client_key
  ca_cert:
    description: The file of the authorities that may sign the server's certificate.
    type: str
    aliases: [kubectl_ssl_ca_cert]
    env:
      - name: K8S_AUTH_SSL_CA_CERT
    vars:
      - name: ansible_kubectl_ssl_ca_cert
      - name: ansible_kubectl_ca_cert
  validate_certs:
    description: Whether to check the server's certificate. It is checked unless this or the kubeconfig says otherwise.
    type: raw
    aliases: [kubectl_verify_ssl]
    env:
      - name: K8S_AUTH_VERIFY_SSL
    vars:
      - name: ansible_kubectl_verify_ssl
      - name: ansible_kubectl_validate_certs
  kubectl_extra_args:
    description:
      - Flags of kubectl, which beat the other options. Those that mean one of the options here are understood.
      - So are C(--as), C(--as-group) and C(--request-timeout). C(-v) and C(--cache-dir) have no effect, and any other flag is an error.
    type: str
    env:
      - name: K8S_AUTH_EXTRA_ARGS
    vars:
      - name: ansible_kubectl_extra_args
  kubectl_local_env_vars:
    description: Variables that kubectl would have had, such as E(KUBECONFIG), E(HTTPS_PROXY) or those of a credential plugin.
    type: dict
    default: {}
    vars:
      - name: ansible_kubectl_local_env_vars
  host_name:
    description: The pod, if O(kubectl_pod) is not set.
    type: str
    vars:
      - name: inventory_hostname
      - name: ansible_host
  pipelining:
    description: Send a module as the input of Python, which takes one stream in place of five.
    type: bool
    default: true
    env:
      - name: ANSIBLE_PIPELINING
    ini:
      - section: defaults
        key: pipelining
      - section: connection
        key: pipelining
    vars:
      - name: ansible_pipelining
notes:
  - Of the flags in C(ansible_kubectl_extra_args), it takes those that choose the cluster, user, namespace and
    container, and C(--as), C(--as-group), C(--request-timeout), C(-v) and C(--cache-dir). It refuses others.
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Look inside a pod
  hosts: web-0
  connection: kubeapi.ops.compat_kubectl
  vars:
    ansible_kubectl_context: production
    ansible_kubectl_namespace: shop
  tasks:
    - name: Check the settings file
      ansible.builtin.stat:
        path: /etc/shop/settings.ini
"""

import os
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.utils.display import Display

from ..module_utils._client.api.container import Container
from ..module_utils._client.net.client import Client
from ..module_utils._features.compat.task.kubectl_settings import (
    OPTION_FLAGS,
    kubectl_client,
    kubectl_container,
    read_flags,
)
from ..module_utils._formats.values import plain
from ..module_utils._task.execute import require_libraries
from ..plugin_utils._plugin_client import ansible_errors
from . import pod


class Connection(pod.Connection):
    transport = "kubeapi.ops.compat_kubectl"

    def _settings(self) -> dict[str, Any]:
        names = (*OPTION_FLAGS, "kubectl_pod", "kubectl_extra_args", "kubectl_local_env_vars", "host_name")
        return {name: self.get_option(name) for name in names}

    def _find(self, settings: dict[str, Any]) -> Container:
        with ansible_errors():
            require_libraries()
            settings = plain(settings, "the connection's variables")
            flags = read_flags(settings)
            variables = {str(name): str(value) for name, value in (settings["kubectl_local_env_vars"] or {}).items()}
            client: Client = kubectl_client(
                flags, {**os.environ, **variables}, lambda text: Display().warning(client.secrets.mask(text))
            )
        with ansible_errors(client, AnsibleConnectionFailure):
            return kubectl_container(client, flags, settings["kubectl_pod"] or settings["host_name"])
