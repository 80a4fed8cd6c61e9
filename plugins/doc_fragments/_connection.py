# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The connection options, which are the same on every module."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kube_api:
    description:
      - The URL of the API server, such as V(https://cluster.example.org:6443).
      - Required, unless a kubeconfig or the service account of the pod that runs the task names a server.
      - Defaults to E(KUBE_API), then E(K8S_AUTH_HOST).
      - It may have a path prefix. Without a scheme, it is taken to be C(https).
    type: str
    aliases: [host]
  token:
    description:
      - A bearer token to authenticate with.
      - Defaults to E(KUBE_TOKEN), then E(K8S_AUTH_API_KEY).
    type: str
    aliases: [api_key]
  ca_file:
    description:
      - The path of the PEM certificates that the server's certificate is verified against, in place of the system's.
      - It may also be PEM text. Defaults to E(KUBE_CA_FILE), then E(K8S_AUTH_SSL_CA_CERT) or E(K8S_AUTH_CA_CERT).
    type: str
    aliases: [ca_cert]
  client_cert:
    description:
      - The path of a PEM client certificate to authenticate with.
      - It may also be PEM text, and may hold the key too. Defaults to E(K8S_AUTH_CERT_FILE) or E(K8S_AUTH_CLIENT_CERT).
    type: str
  client_key:
    description:
      - The path of the private key of O(client_cert).
      - It may also be PEM text, and must have no passphrase. Defaults to E(K8S_AUTH_KEY_FILE) or
        E(K8S_AUTH_CLIENT_KEY).
    type: str
  validate_certs:
    description:
      - Set to V(false) to accept any server certificate. Certificates are verified by default.
      - E(K8S_AUTH_VERIFY_SSL) and E(K8S_AUTH_VALIDATE_CERTS) set it too. V(true), or a O(ca_file), overrides a
        kubeconfig's C(insecure-skip-tls-verify).
    type: bool
  kubeconfig:
    description:
      - A kubeconfig, as a path, a list of paths to merge, or a dictionary.
      - Defaults to E(KUBECONFIG), then C(~/.kube/config). The credentials in those two are never sent to a O(kube_api)
        that the task names.
      - It may also be YAML or JSON text, or paths joined with colons. E(K8S_AUTH_KUBECONFIG) stands for this option.
    type: raw
  context:
    description:
      - The kubeconfig's context to use in place of its current one.
      - Defaults to E(K8S_AUTH_CONTEXT). Beside O(kube_api), it needs O(kubeconfig).
    type: str
  proxy:
    description:
      - The URL of a proxy to reach the server through. With V(ssh://user@host), that is the program C(ssh) and its
        configuration.
      - Defaults to E(K8S_AUTH_PROXY). E(K8S_AUTH_NO_PROXY) lists exceptions with commas, as hosts with their
        subdomains, addresses or CIDR ranges. Names are not resolved for the match.
      - An C(https) proxy is verified against the cluster's CA and the system's roots.
    type: str
  impersonate_user:
    description:
      - Act as this user. The credentials need the right to impersonate.
      - Defaults to E(K8S_AUTH_IMPERSONATE_USER). It replaces all of the kubeconfig's impersonation.
    type: str
  impersonate_groups:
    description:
      - The groups to act as a member of, together with O(impersonate_user).
      - Defaults to E(K8S_AUTH_IMPERSONATE_GROUPS), with commas.
    type: list
    elements: str
  request_timeout:
    description:
      - How many seconds to wait for the server to answer one request. It also takes a time such as V(10m).
      - Defaults to 30.
    type: float
  retries:
    description:
      - How many times to repeat a request that failed for a passing reason and is safe to send again.
      - Defaults to 5.
    type: int
requirements:
  - requests
  - urllib3
  - PyYAML
notes:
  - A connection option that the task and C(module_defaults) leave out is taken from the dictionary variable
    C(kubeapi_connection), and after that from the environment.
  - For a local task, a relative path in a connection option is found as M(ansible.builtin.copy) finds files. One in an
    environment variable starts at the playbook's folder.
"""
