# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Carries helm's requests to the server, and so can stop its first write.

The port is on loopback, and serves only below a path that no other program knows.
"""

from __future__ import annotations

import hmac
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING, Any

from ...._client.net.client import Client
from ...._client.net.gate import JSON
from ...._client.settings.address import Address
from ...._client.settings.connection import RestConfig
from ...._errors import KubeError
from ...._formats.values import encode

if TYPE_CHECKING:
    from requests import Response

CHUNK = 65536
_PASSED_ON = ("Accept", "Content-Type", "User-Agent")
_PASSED_BACK = ("Content-Type", "Retry-After", "Warning")
# helm ends its own requests in time.
_LONGEST_SILENCE = 24 * 3600


@contextmanager
def http_relay(
    client: Client, handler: type[RelayHandler], before_writing: Callable[[], None] | None
) -> Iterator[RestConfig]:
    """If `before_writing` raises, helm writes nothing, and the error is raised again when the block is left."""
    with _Relay(client, handler, before_writing) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield RestConfig(Address("http", "127.0.0.1", relay.server_address[1], f"/{relay.password}"))
        finally:
            relay.shutdown()
    if relay.refusal:
        raise relay.refusal


class _Relay(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, client: Client, handler: type[RelayHandler], before_writing: Callable[[], None] | None) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.client = client.quietly()
        self.password = secrets.token_hex(16)
        self.refusal: KubeError | None = None
        self._check, self._lock = before_writing, threading.Lock()

    def admit_write(self) -> None:
        """An uninstall goes on after a refused write, so a refusal holds for all that follow."""
        with self._lock:
            try:
                if self._check and not self.refusal:
                    self._check()
                    self._check = None
            except KubeError as error:
                self.refusal = error
        if self.refusal:
            raise self.refusal


class RelayHandler(BaseHTTPRequestHandler):
    server: _Relay

    def log_message(self, *arguments: Any) -> None:
        """A module's output is its result."""

    def relay(self, target: str, headers: dict[str, str]) -> None:
        with self.send(target, headers) as reply:
            self.answer(reply.status_code, reply.iter_content(CHUNK), reply)

    @contextmanager
    def send(self, target: str, headers: dict[str, str]) -> Iterator[Response]:
        client, body = self.server.client, self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        if self.command != "GET":
            self.server.admit_write()
        with client.network("pass on helm's request", _LONGEST_SILENCE):
            reply = client.transport.send(self.command, target, headers, body, _LONGEST_SILENCE)
        with closing(reply):
            yield reply

    def answer(self, status: int, chunks: Iterable[bytes], reply: Response) -> None:
        self._answer(status, chunks, {name: reply.headers[name] for name in _PASSED_BACK if name in reply.headers})

    def refuse(self, status: int, message: str, reason: str = "") -> None:
        failure = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status}
        self._answer(status, [encode({**failure, "message": message, "reason": reason})], {"Content-Type": JSON})

    def _serve(self) -> None:
        password, dummy, target = self.path[1:].partition("/")
        with suppress(OSError, ValueError):  # helm sees the connection end, and says so.
            if hmac.compare_digest(password.encode(), self.server.password.encode()):
                try:
                    self.relay(f"/{target}", {name: self.headers[name] for name in _PASSED_ON if name in self.headers})
                except KubeError as error:
                    self.refuse(502, error.message)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _answer(self, status: int, chunks: Iterable[bytes], headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)
