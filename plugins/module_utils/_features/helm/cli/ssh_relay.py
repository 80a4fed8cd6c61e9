# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Leads helm into an SSH tunnel. It takes no Unix socket, so it gets a SOCKS5 port with a password of its own."""

from __future__ import annotations

import hmac
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from socketserver import BaseRequestHandler, ThreadingTCPServer

from ...._client.net.sockets import NotConnected
from ...._client.net.ssh_tunnel import SshTunnel
from ...._client.settings.address import Address
from ...._client.settings.connection import RestConfig
from ...._errors import KubeError

_CHUNK = 65536


@contextmanager
def ssh_relay(connection: RestConfig, proxy: Address) -> Iterator[RestConfig]:
    password, tunnel = secrets.token_hex(), SshTunnel(proxy, connection.address)

    class SocksHandler(BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError, IndexError, KubeError, NotConnected):
                self.request.settimeout(connection.request_timeout)
                if _is_admitted(self.request, password):
                    with tunnel.connect(connection.request_timeout) as far:
                        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
                        threading.Thread(target=_carry, args=(far, self.request), daemon=True).start()
                        _carry(self.request, far)

    with ThreadingTCPServer(("127.0.0.1", 0), SocksHandler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            port = server.server_address[1]
            yield replace(connection, proxy=Address("socks5", "127.0.0.1", port, login=("helm", password)))
        finally:
            server.shutdown()


def _is_admitted(client: socket.socket, password: str) -> bool:
    """Whatever it then asks for, it is led to the one server."""
    with client.makefile("rb") as asked:
        asked.read(asked.read(2)[1])  # Its ways to log in.
        client.sendall(b"\x05\x02")
        asked.read(asked.read(2)[1])  # Its name.
        if not hmac.compare_digest(asked.read(asked.read(1)[0]), password.encode()):
            return False
        client.sendall(b"\x01\x00")
        asked.read(({1: 4, 4: 16}.get(asked.read(4)[3]) or asked.read(1)[0]) + 2)  # The address and the port.
    return True


def _carry(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        source.settimeout(None)
        while data := source.recv(_CHUNK):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
