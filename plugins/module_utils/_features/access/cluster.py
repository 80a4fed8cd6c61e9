# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How someone else is to reach this cluster, and whom to trust for it."""

from __future__ import annotations

import ssl
from contextlib import suppress
from dataclasses import replace

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Forbidden
from ..._client.net.client import Client
from ..._client.net.sockets import NotConnected
from ..._client.net.transport import Transport
from ..._client.net.unreachable import unreachable
from ..._client.settings.address import parse_address
from ..._client.settings.as_kubeconfig import cluster_entry
from ..._client.settings.connection import RestConfig
from ..._client.settings.credentials import Identity
from ..._client.settings.tls import Trust, certificates_in
from ..._errors import InputError
from ..._objects.fields import Object, dig
from ..._objects.kinds import CONFIG_MAPS

_PUBLISHED_CA = "kube-root-ca.crt"


def cluster_for_others(client: Client, namespace: str, server: str | None) -> Object:
    """A kubeconfig's cluster. It always verifies the server, even if this task does not."""
    own = client.connection
    address = parse_address(server, "server", ("https",)) if server else own.address
    if address.login:
        raise InputError("server must not hold a user name or password.")
    if address.scheme != "https":
        raise InputError(f"No client would send a token to {address.url}: set server to the cluster's https:// URL.")
    # The file behind ca_file may hold a private key too.
    authorities = own.trust.authorities or _published_authorities(client, namespace)
    trust = Trust(
        authorities=authorities and certificates_in(authorities), server_name=None if server else own.trust.server_name
    )
    return cluster_entry(RestConfig(address, trust=trust))


def _published_authorities(client: Client, namespace: str) -> str | None:
    """None for a server that the system's roots vouch for. The CA that a cluster gives its pods may not be that one."""
    own = client.connection
    is_secure = own.address.scheme == "https"
    if is_secure and own.trust.verify and not (own.trust.roots_file or own.trust.roots_directory):
        return None
    published = _published_in(client, namespace) or _published_in(client, "default")  # A new namespace has none yet.
    if published and (not is_secure or _vouches(published, own)):
        return published
    problem = "did not sign the server's certificate" if published else "cannot be read"
    said = f"The CA in the ConfigMap {_PUBLISHED_CA} {problem}"
    if not is_secure or not own.trust.verify:
        raise InputError(f"{said}, so the cluster's CA is unknown: set ca_file.")
    client.warn(
        f"{said}, so the kubeconfig has no CA, and relies on its user's own roots. To give it one, set ca_file."
    )
    return None


def _published_in(client: Client, namespace: str) -> str | None:
    with suppress(Forbidden):
        return dig(Endpoint(client, CONFIG_MAPS, namespace).find(_PUBLISHED_CA), "data", "ca.crt") or None
    return None


def _vouches(authorities: str, own: RestConfig) -> bool:
    trust = replace(own.trust, verify=True, authorities=authorities)
    try:
        Transport(replace(own, trust=trust, identity=Identity())).open_socket(own.request_timeout).close()
    except NotConnected as error:
        if isinstance(error.__cause__, ssl.SSLCertVerificationError):
            return False
        raise unreachable(error, "check the cluster's CA", own.server, own.request_timeout) from None
    return True
