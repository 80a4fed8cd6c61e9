# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The process that keeps connections from one task to the next. `_client/net/broker_client.py` is the client's side."""

from __future__ import annotations

import pickle
import selectors
import socket
import ssl
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial

from ..module_utils._client.net.broker_client import LONGEST_IDLE, YES
from ..module_utils._client.net.sockets import DialTarget, NotConnected
from ..module_utils._errors import KubeError
from ..module_utils._system.epoch import epoch
from ..module_utils._system.parallel import start
from ..module_utils._system.processes import detach

_CHUNK = 1 << 16
_SECONDS_BETWEEN_SWEEPS = 5


def start_broker(listener: socket.socket) -> None:
    detach(lambda: ConnectionBroker().serve(listener), listener.fileno())


class _PooledConnection:
    """One connection to a server."""

    def __init__(self, target: DialTarget, timeout: float) -> None:
        self.epoch = epoch()
        # By the wall clock, which runs on while a laptop sleeps.
        self.socket, self.heard_at = target.dial(timeout), time.time()

    @property
    def silence(self) -> float:
        return abs(time.time() - self.heard_at)

    def receive(self) -> bytes | None:
        """None if nothing has come."""
        self.socket.settimeout(0)
        try:
            data = self.socket.recv(_CHUNK)
        except (BlockingIOError, ssl.SSLWantReadError):
            return None
        if data:
            self.heard_at = time.time()
        return data

    def relay(self, client: socket.socket, timeout: float) -> bool:
        """Until one side closes. Tells whether that was the client, with the server still listening."""
        is_listening = True
        with selectors.DefaultSelector() as selector:
            selector.register(client, selectors.EVENT_READ, False)
            selector.register(self.socket, selectors.EVENT_READ, True)
            client.sendall(YES)  # Only now, since it can no longer turn back once it has sent its request.
            while True:
                if any(key.data for key, events in selector.select()):
                    while data := self.receive():  # TLS may hold more than the selector can see.
                        client.sendall(data)
                    if data is not None:
                        return False
                elif not (data := client.recv(_CHUNK)):
                    return is_listening
                elif is_listening:
                    try:
                        self.socket.settimeout(timeout)
                        self.socket.sendall(data)
                    except OSError:  # Its reason may be waiting to be read.
                        is_listening = False


class ConnectionBroker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The one that was heard from last is last.
        self._idle: dict[DialTarget, list[_PooledConnection]] = {}
        # A relay cannot pass on a TLS alert, such as for a refused certificate. There a task hears it itself.
        self._alerted: set[DialTarget] = set()

    def serve(self, listener: socket.socket) -> None:
        """Until the last process of the run has ended, which closes the other end."""
        listener.settimeout(_SECONDS_BETWEEN_SWEEPS)
        while True:
            with suppress(socket.timeout):
                request, descriptors = socket.recv_fds(listener, 1, 2)[:2]
                if not request:
                    return
                with suppress(RuntimeError):  # There may be no thread to be had.
                    start(partial(self._attend, [socket.socket(fileno=descriptor) for descriptor in descriptors]))
            self._close_idle(self._idle, LONGEST_IDLE)

    def _attend(self, ends: list[socket.socket]) -> None:
        """Whatever goes wrong, the client sees its socket close."""
        with ExitStack() as stack, suppress(OSError, EOFError, pickle.UnpicklingError, NotConnected, KubeError):
            for end in ends:
                stack.enter_context(end)
            if len(ends) == 2:  # With too many open files, some are lost.
                self._serve_one(*ends)

    def _serve_one(self, client: socket.socket, token: socket.socket) -> None:
        with client.makefile("rb") as request:
            target, timeout, longest_idle = pickle.load(request)
        if target in self._alerted:
            return
        client.sendall(YES)
        connection = self._take(target, longest_idle) or _PooledConnection(target, timeout)
        is_whole, heard_before = False, connection.heard_at
        try:
            is_whole = connection.relay(client, timeout) and token.recv(1, socket.MSG_DONTWAIT) == YES
        except ssl.SSLError as error:
            if "ALERT" in str(error.reason):
                self._alerted.add(target)
        finally:
            if is_whole:
                self._put(target, connection)
            else:
                connection.socket.close()
            if (
                connection.heard_at == heard_before
            ):  # A network that has forgotten one connection has forgotten the others.
                self._close_idle([target], 0)

    def _put(self, target: DialTarget, connection: _PooledConnection) -> None:
        with self._lock:
            self._idle[target] = sorted([*self._idle.get(target, ()), connection], key=lambda one: one.heard_at)

    def _take(self, target: DialTarget, longest_idle: float) -> _PooledConnection | None:
        with self._lock:
            idle = self._idle.get(target, [])
            while idle and idle[-1].silence < longest_idle:
                connection = idle.pop()
                with suppress(OSError):
                    # A server that speaks unasked is saying goodbye.
                    if connection.epoch == epoch() and connection.receive() is None:
                        return connection
                connection.socket.close()
        return None

    def _close_idle(self, targets: Iterable[DialTarget], longest_idle: float) -> None:
        with self._lock:
            for idle in (self._idle.get(target, []) for target in targets):
                while idle and idle[0].silence >= longest_idle:
                    idle.pop(0).socket.close()
