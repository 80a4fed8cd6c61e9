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
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial

from ..module_utils._client.net.loans import LONGEST_IDLE, YES
from ..module_utils._client.net.sockets import NotConnected, Way
from ..module_utils._errors import KubeError
from ..module_utils._system.epoch import epoch
from ..module_utils._system.parallel import start
from ..module_utils._system.processes import detach

_CHUNK = 1 << 16
_SECONDS_BETWEEN_SWEEPS = 5


def start_keeper(door: socket.socket) -> None:
    detach(lambda: Keeper().serve(door), door.fileno())


class _Line:
    """One connection to a server."""

    def __init__(self, way: Way, timeout: float) -> None:
        self.epoch = epoch()
        # By the wall clock, which runs on while a laptop sleeps.
        self.socket, self.heard_at = way.dial(timeout), time.time()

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

    def relay(self, borrower: socket.socket, timeout: float) -> bool:
        """Until one side closes. Tells whether that was the borrower, with the server still listening."""
        is_listening = True
        with selectors.DefaultSelector() as selector:
            selector.register(borrower, selectors.EVENT_READ, False)
            selector.register(self.socket, selectors.EVENT_READ, True)
            borrower.sendall(YES)  # Only now, since it can no longer turn back once it has sent its request.
            while True:
                if any(key.data for key, events in selector.select()):
                    while data := self.receive():  # TLS may hold more than the selector can see.
                        borrower.sendall(data)
                    if data is not None:
                        return False
                elif not (data := borrower.recv(_CHUNK)):
                    return is_listening
                elif is_listening:
                    try:
                        self.socket.settimeout(timeout)
                        self.socket.sendall(data)
                    except OSError:  # Its reason may be waiting to be read.
                        is_listening = False


class Keeper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The one that was heard from last is last.
        self._idle: dict[Way, list[_Line]] = {}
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
                with suppress(RuntimeError):  # There may be no thread to be had.
                    start(partial(self._attend, [socket.socket(fileno=descriptor) for descriptor in descriptors]))
            self._close_idle(self._idle, LONGEST_IDLE)

    def _attend(self, ends: list[socket.socket]) -> None:
        """Whatever goes wrong, the borrower sees its socket close."""
        with ExitStack() as stack, suppress(OSError, EOFError, pickle.UnpicklingError, NotConnected, KubeError):
            for end in ends:
                stack.enter_context(end)
            if len(ends) == 2:  # With too many open files, some are lost.
                self._lend(*ends)

    def _lend(self, borrower: socket.socket, token: socket.socket) -> None:
        with borrower.makefile("rb") as request:
            way, timeout, longest_idle = pickle.load(request)
        if way in self._alerted:
            return
        borrower.sendall(YES)
        line = self._take(way, longest_idle) or _Line(way, timeout)
        is_whole, heard_before = False, line.heard_at
        try:
            is_whole = line.relay(borrower, timeout) and token.recv(1, socket.MSG_DONTWAIT) == YES
        except ssl.SSLError as error:
            if "ALERT" in str(error.reason):
                self._alerted.add(way)
        finally:
            if is_whole:
                self._put(way, line)
            else:
                line.socket.close()
            if line.heard_at == heard_before:  # A network that has forgotten one connection has forgotten the others.
                self._close_idle([way], 0)

    def _put(self, way: Way, line: _Line) -> None:
        with self._lock:
            self._idle[way] = sorted([*self._idle.get(way, ()), line], key=lambda one: one.heard_at)

    def _take(self, way: Way, longest_idle: float) -> _Line | None:
        with self._lock:
            idle = self._idle.get(way, [])
            while idle and idle[-1].silence < longest_idle:
                line = idle.pop()
                with suppress(OSError):
                    # A server that speaks unasked is saying goodbye.
                    if line.epoch == epoch() and line.receive() is None:
                        return line
                line.socket.close()
        return None

    def _close_idle(self, ways: Iterable[Way], longest_idle: float) -> None:
        with self._lock:
            for idle in (self._idle.get(way, []) for way in ways):
                while idle and idle[0].silence >= longest_idle:
                    idle.pop(0).socket.close()
