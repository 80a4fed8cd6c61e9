# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands between helm and the proxy of an Ansible operator, through which helm alone does not work.

That proxy refuses the protobuf in which helm creates a release's Secret, and answers from a cache that may lag.
It is itself open to the whole pod, so this port gives nobody more rights.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from ...._client.api.operator_proxy import read_again, uncached, without_name
from ...._client.net.api_errors import ApiError
from ...._client.net.client import Client, request_target
from ...._client.net.gate import JSON
from ...._client.net.transport import Transport
from ...._client.settings.connection import RestConfig
from ...._client.settings.credentials import Identity
from ...._errors import KubeError
from ...._formats.values import encode

_PASSED_ON = ("Accept", "Content-Type", "User-Agent")
_PASSED_BACK = ("Content-Type", "Retry-After", "Warning")
_CHUNK = 65536
# helm ends its own requests in time.
_LONGEST_SILENCE = 24 * 3600


@contextmanager
def operator_relay(connection: RestConfig) -> Iterator[RestConfig]:
    client = Client(connection, Transport(connection), lambda warning: None)
    handler = type("Handler", (_RelayHandler,), {"client": client})
    with closing(client.transport), ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            address = replace(connection.address, host="127.0.0.1", port=server.server_port, prefix="")
            yield replace(connection, address=address, identity=Identity())
        finally:
            server.shutdown()


class _RelayHandler(BaseHTTPRequestHandler):
    client: Client

    def log_message(self, *arguments: Any) -> None:
        """A module's output is its result."""

    def _serve(self) -> None:
        with suppress(OSError, ValueError, KubeError):  # helm sees the connection end, and says so.
            self._relay()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _relay(self) -> None:
        path, dummy, text = self.path.partition("?")
        query: dict[str, Any] = dict(parse_qsl(text))
        headers = {name: self.headers[name] for name in _PASSED_ON if name in self.headers}
        if is_watch := query.get("watch") == "true":
            (query, is_meant), headers["Accept"] = without_name(query), JSON
        elif self.command == "GET":
            query = uncached(query)
        if "protobuf" in headers.get("Content-Type", ""):
            headers["Authorization"] = ""  # With no owner to add, the proxy does not read the body.
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        target = request_target(path, query)
        with closing(self.client.transport.send(self.command, target, headers, body, _LONGEST_SILENCE)) as reply:
            back = {name: reply.headers.get(name) for name in _PASSED_BACK}
            if reply.headers.get("X-Cache") == "HIT" and "items" not in (stale := reply.json()):
                self._answer(*self._fresh(path, stale), back)
            elif is_watch and reply.ok:
                events = filter(None, reply.iter_lines(_CHUNK, delimiter=b"\n"))
                self._answer(200, (one + b"\n" for one in events if is_meant(json.loads(one)["object"])), back)
            else:
                self._answer(reply.status_code, reply.iter_content(_CHUNK), back)

    def _fresh(self, path: str, stale: dict[str, Any]) -> tuple[int, list[bytes]]:
        try:
            return 200, [encode(read_again(self.client, path, stale, doing="read it").value)]
        except ApiError as error:
            status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": error.said}
            return error.status_code, [encode({**status, "code": error.status_code, "reason": error.fields["reason"]})]

    def _answer(self, status: int, chunks: Iterable[bytes], headers: dict[str, str | None]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)
