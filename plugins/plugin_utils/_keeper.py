# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The process that keeps connections from one task to the next. `_client/net/loans.py` is the borrower's side."""

from __future__ import annotations

import pickle
import selectors
import socket
import ssl
import threading
import time
from contextlib import closing, suppress

from ..module_utils._client.net.loans import LONGEST_IDLE, YES
from ..module_utils._client.net.parallel import start
from ..module_utils._client.net.sockets import NotConnected, Way
from ..module_utils._errors import KubeError
from ..module_utils._task.processes import detach

_CHUNK = 1 << 16
_SECONDS_BETWEEN_SWEEPS = 5


def start_keeper(door: socket.socket) -> None:
    detach(lambda: Keeper().serve(door), door.fileno())


class Keeper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Each with when it came back, the latest last. That is by the wall clock, which runs on while a laptop sleeps.
        self._idle: dict[Way, list[tuple[float, socket.socket]]] = {}
        # A relay cannot pass on a TLS alert, such as for a refused certificate. On these ways a task hears it itself.
        self._alerted: set[Way] = set()

    def serve(self, door: socket.socket) -> None:
        """Until the last process of the run has ended, which closes the door."""
        door.settimeout(_SECONDS_BETWEEN_SWEEPS)
        while True:
            with suppress(socket.timeout):
                knock, descriptors = socket.recv_fds(door, 1, 2)[:2]
                if not knock:
                    return
                start(lambda descriptors=descriptors: self._attend(descriptors))  # type: ignore[misc]
            self._sweep()

    def _attend(self, descriptors: list[int]) -> None:
        """Whatever goes wrong, the borrower sees its socket close."""
        ends = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError, NotConnected, KubeError):
                if len(ends) == 2:  # With too many open files, some are lost.
                    self._lend(*ends)
        finally:
            for end in ends:
                end.close()

    def _lend(self, borrower: socket.socket, token: socket.socket) -> None:
        with borrower.makefile("rb") as request:
            way, timeout, longest_idle = pickle.load(request)
        if way in self._alerted:
            return
        borrower.sendall(YES)
        server = self._take(way, longest_idle) or way.dial(timeout)
        is_whole = False
        try:
            borrower.sendall(YES)
            is_whole = _relay(borrower, server, timeout) and token.recv(1, socket.MSG_DONTWAIT) == YES
        except ssl.SSLError as error:
            if "ALERT" in str(error.reason):
                self._alerted.add(way)
        finally:
            if is_whole:
                with self._lock:
                    self._idle.setdefault(way, []).append((time.time(), server))
            else:
                server.close()

    def _take(self, way: Way, longest_idle: float) -> socket.socket | None:
        with self._lock:
            idle = self._idle.get(way, [])
            while idle and abs(time.time() - idle[-1][0]) < longest_idle:
                server = idle.pop()[1]
                with suppress(OSError):
                    if _received(server) is None:  # A server that speaks unasked is saying goodbye.
                        return server
                server.close()
        return None

    def _sweep(self) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle and abs(time.time() - idle[0][0]) > LONGEST_IDLE:
                    idle.pop(0)[1].close()


def _relay(borrower: socket.socket, server: socket.socket, timeout: float) -> bool:
    """Until one side closes. Tells whether that was the borrower, with the server still listening."""
    is_listening = True
    with closing(selectors.DefaultSelector()) as selector:
        selector.register(borrower, selectors.EVENT_READ, False)
        selector.register(server, selectors.EVENT_READ, True)
        while True:
            if any(key.data for key, events in selector.select()):
                while data := _received(server):  # TLS may hold more than the selector can see.
                    borrower.sendall(data)
                if data is not None:
                    return False
            elif not (data := borrower.recv(_CHUNK)):
                return is_listening
            elif is_listening:
                try:
                    server.settimeout(timeout)
                    server.sendall(data)
                except OSError:  # Its reason may be waiting to be read.
                    is_listening = False


def _received(server: socket.socket) -> bytes | None:
    """None if nothing has come."""
    server.settimeout(0)
    try:
        return server.recv(_CHUNK)
    except (BlockingIOError, ssl.SSLWantReadError):
        return None
