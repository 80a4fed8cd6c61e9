# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A `RestConfig` written back as a kubeconfig, for programs that read nothing else."""

from __future__ import annotations

import base64
import json
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from .address import Address
from .connection import RestConfig

if TYPE_CHECKING:
    from .exec_plugin import ExecPlugin

_NAME = "kubeapi.ops"


def as_kubeconfig(connection: RestConfig) -> dict[str, Any]:
    """It holds the credentials. A token file or a plugin stays one, so that a long run can renew its token."""
    cluster, plugin = cluster_entry(connection), connection.identity.plugin
    if plugin and plugin.cluster and (config := json.loads(plugin.cluster)["config"]):
        cluster["extensions"] = [{"name": "client.authentication.k8s.io/exec", "extension": config}]
    if connection.proxy:
        cluster["proxy-url"] = _proxy_url(connection.proxy)
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": _NAME, "cluster": cluster}],
        "users": [{"name": _NAME, "user": _user_entry(connection)}],
        "contexts": [{"name": _NAME, "context": {"cluster": _NAME, "user": _NAME}}],
        "current-context": _NAME,
    }


def cluster_entry(connection: RestConfig) -> dict[str, Any]:
    """The server and whom to trust. It holds no secret, and so no proxy, whose URL may have a login."""
    trust = connection.trust
    return _those_set(
        {
            "server": connection.server,
            "certificate-authority-data": trust.authorities and _encoded(trust.authorities),
            "insecure-skip-tls-verify": not trust.verify,
            "tls-server-name": trust.server_name,
        }
    )


def _user_entry(connection: RestConfig) -> dict[str, Any]:
    identity, impersonation = connection.identity, connection.impersonation
    certificate = identity.certificate
    login = identity.login if not identity.token and not identity.token_file else None
    return _those_set(
        {
            "token": identity.token,
            "tokenFile": identity.token_file,
            "username": login and login[0],
            "password": login and login[1],
            "client-certificate-data": certificate and _encoded(certificate.chain),
            "client-key-data": certificate and _encoded(certificate.key),
            "exec": identity.plugin and _exec_entry(identity.plugin),
            "as": impersonation.user,
            "as-uid": impersonation.uid,
            "as-groups": list(impersonation.groups),
            "as-user-extra": {
                key: [value for name, value in impersonation.extra if name == key] for key in dict(impersonation.extra)
            },
        }
    )


def _exec_entry(plugin: ExecPlugin) -> dict[str, Any]:
    return {
        "apiVersion": plugin.api_version,
        "command": plugin.command,
        "args": list(plugin.args),
        "env": [{"name": name, "value": value} for name, value in plugin.env],
        "interactiveMode": "Never",
        "provideClusterInfo": plugin.cluster is not None,
    }


def _proxy_url(proxy: Address) -> str:
    login = ":".join(quote(part, safe="") for part in proxy.login) + "@" if proxy.login else ""
    # client-go knows only socks5, and always lets the proxy resolve the name.
    return f"{proxy.scheme.removesuffix('h')}://{login}{proxy.host_and_port}"


def _encoded(pem: str) -> str:
    return base64.b64encode(pem.encode()).decode()


def _those_set(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
