# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A port on loopback, whose connections each get a tunnel to the pod."""

from __future__ import annotations

import errno
import math
import os
import socket
import struct
import threading
import time
from contextlib import closing, suppress
from functools import partial

from ...._client.net.client import Client
from ...._client.net.sockets import DeadlineGuard, NotConnected
from ...._client.net.transport import Transport
from ...._client.settings.connection import RestConfig
from ...._deadline import current
from ...._errors import KubeError
from ...._system.parallel import in_background, start
from .route import Route, follow
from .tunnel import Tunnel

_TICK = 0.1
_SECONDS_TO_FINISH = 5


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port or 0), backlog=socket.SOMAXCONN)
    except OSError as error:
        advice = "choose another local_port, or leave it out to get a free one"
        raise KubeError(
            f"Cannot listen on 127.0.0.1:{port or 0} ({os.strerror(error.errno or 0)}): {advice}."
        ) from None


class Listener:
    """Serves in a thread of its own until it is stopped or its lifetime is over."""

    def __init__(self, port: int | None, connection: RestConfig, route: Route, lifetime: float | None) -> None:
        self._socket = listen(port)
        self._socket.settimeout(_TICK)
        self.port: int = self._socket.getsockname()[1]
        self.renew(connection, route, lifetime)
        self._thread = start(self._serve)

    @property
    def server(self) -> str:
        return self._client.connection.server

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._end

    def renew(self, connection: RestConfig, route: Route, lifetime: float | None) -> None:
        self.route = route
        # Why a connection failed last.
        self.trouble: str | None = None
        self._client = Client(connection, Transport(connection), lambda warning: None)
        self._end = time.monotonic() + (lifetime or math.inf)

    def stop(self) -> None:
        """When this returns, the port is free."""
        self._end = -math.inf
        self._thread.join()

    def _serve(self) -> None:
        with in_background(()) as threads, closing(self._socket):
            while not self.is_over:
                try:
                    local = self._socket.accept()[0]
                except OSError as error:
                    if error.errno in (errno.EMFILE, errno.ENFILE):  # The client waits in the backlog.
                        current().sleep(_TICK)
                    continue
                threads[:] = [*filter(threading.Thread.is_alive, threads), start(partial(self._carry, local))]

    def _carry(self, local: socket.socket) -> None:
        client, known = self._client, self.route
        with local, suppress(OSError, NotConnected):  # The client has gone, or the forward has.
            local.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            _reset_at_close(local, True)
            try:
                route = follow(client, known, client.connection.request_timeout)
                if self.route is known:  # Unless a repeat has chosen another pod meanwhile.
                    self.route = route
                with closing(Tunnel(client, route)) as tunnel:
                    tunnel.relay(local)
            except KubeError as error:
                if not current().is_over:
                    self.trouble = client.secrets.mask(error.message)
                return
            _reset_at_close(local, False)
            _finish(local)


def _reset_at_close(local: socket.socket, wanted: bool) -> None:
    """A client must be able to tell a connection that broke from one that ended, even if this process is killed."""
    local.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", wanted, 0))


def _finish(local: socket.socket) -> None:
    """To close with input unread would reset the connection, and discard what the client has yet to read."""
    local.shutdown(socket.SHUT_WR)
    local.settimeout(_SECONDS_TO_FINISH)
    end, guard = time.monotonic() + _SECONDS_TO_FINISH, DeadlineGuard(local)
    try:
        while local.recv(65536) and time.monotonic() < end:
            pass
    finally:
        guard.release()
