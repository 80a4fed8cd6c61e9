# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The WebSocket handshake. websocket-client's own would keep cookies, follow redirects and lose a chunked refusal."""

from __future__ import annotations

import base64
import http.client
import os
import socket
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace
from typing import Any

from .api_errors import Unreachable, refusal
from .client import Client
from .sockets import DeadlineGuard
from .unreachable import network_errors, unreachable
from .websocket import WebSocket, require_library

_LONGEST_REFUSAL = 65536


class NoSubprotocol(Unreachable):
    """A WebSocket opened, but not in the protocol that was asked for. The server may have acted on the request."""


def open_websocket(client: Client, target: str, protocol: str, doing: str, *, harmless: bool) -> WebSocket:
    """The request itself starts a command. So unless that is `harmless`, it is repeated only if it never arrived."""
    require_library()
    attempt = partial(_attempt, client, target, protocol, doing)
    return client.retrying(lambda: client.transport.renewing(attempt), harmless)


def _attempt(client: Client, target: str, protocol: str, doing: str) -> WebSocket:
    connection = client.connection
    try:
        with ExitStack() as on_failure:
            request = _request(client, target, protocol)
            sock = client.transport.open_socket(connection.request_timeout)
            on_failure.callback(sock.close)
            guard = DeadlineGuard(sock)
            sock.sendall(request)
            _read_reply(client, sock, protocol, doing)
            guard.release()
            on_failure.pop_all()
    except network_errors() as error:
        raise unreachable(error, doing, connection.server, connection.request_timeout) from None
    return WebSocket(sock)


def _request(client: Client, target: str, protocol: str) -> bytes:
    address = client.connection.address
    headers = [
        ("Host", address.authority),
        *client.transport.headers(),
        ("Connection", "Upgrade"),
        ("Upgrade", "websocket"),
        ("Sec-WebSocket-Version", "13"),
        ("Sec-WebSocket-Key", base64.b64encode(os.urandom(16)).decode()),
        ("Sec-WebSocket-Protocol", protocol),
    ]
    lines = [f"GET {address.prefix}{target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers)]
    return "\r\n".join([*lines, "", ""]).encode()


def _read_reply(client: Client, sock: socket.socket, protocol: str, doing: str) -> None:
    # A buffer of more than one byte would swallow the first frames.
    bytewise: Any = SimpleNamespace(makefile=lambda mode: sock.makefile(mode, 1))
    with http.client.HTTPResponse(bytewise) as reply:
        reply.begin()
        if reply.status >= 300:
            raise refusal(doing, reply.status, reply.read(_LONGEST_REFUSAL), reply.getheader("Retry-After"))
        if reply.status != 101:
            said = f"the reply ({reply.status}) is no WebSocket; check that every proxy on the way lets them through"
            raise Unreachable(f"Cannot {doing}: {said}.", sent=True, passing=False)
        if reply.getheader("Sec-WebSocket-Protocol") != protocol:
            said = f"the WebSocket does not speak {protocol}; check that every proxy passes on Sec-WebSocket-Protocol"
            raise NoSubprotocol(f"Cannot {doing}: {said}.", sent=True, passing=False)
