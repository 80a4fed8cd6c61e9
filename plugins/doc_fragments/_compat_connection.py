# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The connection options of the modules that stand in for those of kubernetes.core."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description: A kubeconfig as a dict, or its path, or several paths with colons between them. The file may be vaulted.
    type: raw
  context:
    description: The kubeconfig's context, in place of the current one.
    type: str
  host:
    description: The API server's URL.
    type: str
  api_key:
    description: A bearer token.
    type: str
  username:
    description: The user for HTTP basic authentication.
    type: str
  password:
    description: That user's password.
    type: str
  validate_certs:
    description: Whether the server's certificate must be trusted.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The file of the authorities that may sign the server's certificate.
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The file of the client's certificate.
    type: path
    aliases: [cert_file]
  client_key:
    description: The file of that certificate's key.
    type: path
    aliases: [key_file]
  proxy:
    description: The URL of a proxy that leads to the server.
    type: str
  no_proxy:
    description: Hosts, domains and networks that are reached without the proxy, with commas between them.
    type: str
  proxy_headers:
    description: What to send to the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: V(USER:PASSWORD) for the header C(Proxy-Authorization).
        type: str
      basic_auth:
        description: V(USER:PASSWORD) for the header C(Authorization).
        type: str
      user_agent:
        description: The header C(User-Agent).
        type: str
  persist_config:
    description: With V(false), the renewed OIDC tokens of an C(auth-provider) are not written into the kubeconfig.
    type: bool
  impersonate_user:
    description: The user to act as.
    type: str
  impersonate_groups:
    description: The groups to act as.
    type: list
    elements: str
notes:
  - A connection option that is not set is read from C(K8S_AUTH_) and its name or alias in capitals, such as C(K8S_AUTH_HOST) or
    C(K8S_AUTH_PROXY_HEADERS_USER_AGENT). The variable C(kubeapi_connection) is not read.
  - With a host and a token, a password or a client certificate, no kubeconfig is read. Otherwise the first source is the given
    kubeconfig or context, the next the pod's service account, and the last the default kubeconfig. Options override the source.
  - The C(msg) of a failed task is that of C(kubernetes.core). Where there is more to say, the result has it in C(explanation).
"""
