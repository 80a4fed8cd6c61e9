# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Authenticated HTTP to one server. With no `Session`, netrc, cookies, redirects and CA variables have no say."""

from __future__ import annotations

import functools
import socket
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Callable, TypeVar

from ..settings.connection import RestConfig
from ..settings.credentials import Credential, Credentials, Identity, basic
from ..settings.proxies import SSH
from ..settings.tls import Certificate
from .adapter import PoolConfig, make_adapter, pool_config
from .api_errors import ApiError
from .broker_client import BrokerClient
from .libraries import requests
from .sockets import DialTarget

if TYPE_CHECKING:
    from ..settings.auth_provider import Tokens

T = TypeVar("T")


class Transport:
    """A pool of connections and the credentials for them. Threads may share it; processes may not."""

    def __init__(self, connection: RestConfig, broker: BrokerClient | None = None) -> None:
        self.connection, self._broker = connection, broker
        self._credentials = Credentials(
            connection.identity, connection.server, connection.request_timeout, _refresh(connection)
        )
        self._lock = threading.Lock()
        self._adapters: dict[Certificate | None, requests.adapters.HTTPAdapter] = {}

    def send(
        self, method: str, path_and_query: str, headers: Mapping[str, str], data: bytes | None, timeout: float
    ) -> requests.Response:
        """The reply, with its body unread. A 401 is sent once more if there is a newer credential."""
        credential = self._credentials.get()
        response = self._send(credential, method, path_and_query, headers, data, timeout)
        if response.status_code != 401:
            return response
        try:
            renewed = self._credentials.get(rejected=credential)
        except BaseException:
            response.close()
            raise
        if renewed == credential:
            return response
        response.close()
        return self._send(renewed, method, path_and_query, headers, data, timeout)

    def renewing(self, attempt: Callable[[], T]) -> T:
        """For a request that is made with `headers` and `open_socket`: after a 401, the same second chance."""
        credential = self._credentials.get()
        try:
            return attempt()
        except ApiError as error:
            if error.status_code != 401 or self._credentials.get(rejected=credential) == credential:
                raise
        return attempt()

    def headers(self) -> list[tuple[str, str]]:
        """What identifies the client, as text. A name may repeat."""
        return [*self._identifying(self._credentials.get()).items(), *self.connection.impersonation.headers()]

    def open_socket(self, timeout: float) -> socket.socket:
        """A socket to the server, past the proxy and the TLS handshake."""
        return self._target(self._credentials.get().certificate).dial(timeout)

    def secrets(self) -> set[str]:
        """Every token, password and key seen so far."""
        proxy = self.connection.proxy
        login = proxy.login if proxy and proxy.scheme != SSH else None
        return self._credentials.secrets().union(filter(None, (login[1], basic(*login)) if login else ()))

    @property
    def warnings(self) -> list[str]:
        return self._credentials.warnings

    def for_a_program(self, seconds: float) -> RestConfig:
        """It gets no refresh token, which it might spend, and so an id token that lasts so long."""
        tokens = self._credentials.id_token(seconds)
        return replace(self.connection, identity=Identity(token=tokens.id)) if tokens else self.connection

    def close(self) -> None:
        with self._lock:
            while self._adapters:
                self._adapters.popitem()[1].close()

    def _send(
        self,
        credential: Credential,
        method: str,
        target: str,
        headers: Mapping[str, str],
        data: bytes | None,
        timeout: float,
    ) -> requests.Response:
        address = self.connection.address
        fields = {"Host": address.authority, **self._identifying(credential), **headers}
        if self.connection.compress:
            fields["Accept-Encoding"] = "gzip"
        request = requests.PreparedRequest()
        # Preparing the URL would decode %2E and then resolve dots, so that the path could name another object.
        request.method, request.url = method, address.url + target
        request.prepare_headers(fields)
        request.prepare_body(data, files=None)
        # Our TLS context verifies the server, so requests is to look for no CA bundle.
        return self._adapter(credential.certificate).send(request, stream=True, timeout=timeout, verify=False)

    def _identifying(self, credential: Credential) -> dict[str, str]:
        authorization = {"Authorization": credential.authorization} if credential.authorization else {}
        return {"User-Agent": self.connection.user_agent, **authorization}

    def _adapter(self, certificate: Certificate | None) -> requests.adapters.HTTPAdapter:
        with self._lock:
            if certificate not in self._adapters:
                # A connection keeps the certificate of its handshake, so a new one needs a new pool. Other threads
                # may still be using the old one, which closes when they drop it.
                self._adapters = {certificate: make_adapter(self._config(certificate))}
            return self._adapters[certificate]

    def _config(self, certificate: Certificate | None) -> PoolConfig:
        headers, retries = self.connection.impersonation.headers(), self.connection.retries
        return pool_config(self._target(certificate), headers, self._broker, repeats_reads=retries > 0)

    def _target(self, certificate: Certificate | None) -> DialTarget:
        return DialTarget(self.connection.address, self.connection.proxy, self.connection.trust, certificate)


def _refresh(connection: RestConfig) -> Callable[[str], Tokens] | None:
    if not connection.identity.provider:
        return None
    from .oidc import refresh

    return functools.partial(refresh, connection.identity.provider, connection.request_timeout)
