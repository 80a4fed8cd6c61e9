# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which cluster a client talks to. One may have several addresses, and 127.0.0.1 may be another on each host."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from typing import NamedTuple

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import Forbidden
from .._client.net.client import Client
from .._objects.fields import dig
from .._objects.kinds import NAMESPACES
from .._system.shared_memory import recall, remember


class ClusterId(NamedTuple):
    server: str
    # A digest of the certificates by which the server is trusted.
    authority: str
    # That of the namespace kube-system. Empty if the user may not read it.
    uid: str = ""

    def is_same(self, other: ClusterId) -> bool:
        return self.uid == other.uid if self.uid and other.uid else self[:2] == other[:2]


def address_of(client: Client) -> ClusterId:
    """As far as it can be told without a request."""
    authorities = "".join((client.connection.trust.authorities or "").split())
    return ClusterId(client.connection.server, hashlib.sha256(authorities.encode()).hexdigest()[:16])


def identify(client: Client) -> ClusterId:
    address, connection = address_of(client), client.connection
    key = repr(("cluster", address, connection.proxy and connection.proxy.url, connection.epoch)).encode()
    uid = (recall(key) or b"").decode()
    if not uid:
        with suppress(Forbidden):
            uid = dig(Endpoint(client.optionally(), NAMESPACES).find("kube-system"), "metadata", "uid") or ""
        remember(key, uid.encode())
    return address._replace(uid=uid)
