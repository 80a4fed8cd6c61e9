# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Gets connections from the broker, the process that holds them for the length of an Ansible run.

The way to it is a socket pair that is made before Ansible forks, so it has no name by which others could reach it.
A client sends over it one end of a new pair, and the broker relays between that and the server.
"""

from __future__ import annotations

import os
import pickle
import socket
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Callable

from ..settings.environment import BOOLEANS
from .sockets import DeadlineGuard, DialTarget, NotConnected

SWITCH = "KUBEAPI_KEEP_CONNECTIONS"
# The broker answers twice: when it has heard, and when it has a connection.
YES = b"y"
# Less than the minute after which load balancers commonly drop an idle connection.
LONGEST_IDLE = 45
# What cannot be sent twice goes only on a connection that has just been seen to work.
_JUST_USED = 1
_SECONDS_TO_HEAR = 2
# Each address of a name gets the whole timeout, and so do a proxy and the handshake.
_STEPS_OF_A_DIAL = 10


class BrokeredSocket(socket.socket):
    """Between two requests a token lies ready. The broker hands the connection out again only if it finds that."""

    def __init__(self, end: socket.socket) -> None:
        super().__init__(fileno=end.detach())
        self._slot, self.token = socket.socketpair()
        self.token.setblocking(False)

    def mark_idle(self) -> None:
        self._slot.send(YES)

    def mark_busy(self) -> None:
        self.token.recv(1)

    def close(self) -> None:
        super().close()
        self._slot.close()
        self.token.close()


class BrokerClient:
    def __init__(self, start_broker: Callable[[socket.socket], None]) -> None:
        self._start_broker, self._maker, self._is_deaf = start_broker, os.getpid(), False
        self._socket, far_end = socket.socketpair()
        self._socket.setblocking(False)
        # The broker's end waits inside the pair. So just one process can take it, and when that one ends, all see it.
        with far_end:
            socket.send_fds(far_end, [YES], [far_end.fileno()])

    def is_for_this_process(self) -> bool:
        """Starts the broker if nobody has. Ansible's own process takes no part: workers would inherit its sockets."""
        if os.getpid() == self._maker:
            return False
        with suppress(OSError):
            for descriptor in socket.recv_fds(self._socket, 1, 1)[1]:
                with socket.socket(fileno=descriptor) as far_end:
                    self._start_broker(far_end)
        return True

    def connect(self, target: DialTarget, timeout: float, may_repeat: bool) -> socket.socket:
        """On any trouble it dials by itself, in the time that is left, and so also learns what is wrong."""
        end = time.monotonic() + timeout
        if not self._is_deaf:
            with suppress(OSError):
                return self._request(target, timeout, LONGEST_IDLE if may_repeat else _JUST_USED)
        if time.monotonic() >= end:
            raise NotConnected from socket.timeout("timed out")
        sock = target.dial(end - time.monotonic())
        sock.settimeout(timeout)
        return sock

    def _request(self, target: DialTarget, timeout: float, longest_idle: float) -> BrokeredSocket:
        ours, theirs = socket.socketpair()
        with ExitStack() as on_failure:
            with ours, theirs:
                sock = on_failure.enter_context(BrokeredSocket(ours))
                socket.send_fds(self._socket, [YES], [theirs.fileno(), sock.token.fileno()])
            guard = DeadlineGuard(sock)
            try:
                sock.settimeout(min(_SECONDS_TO_HEAR, timeout / 2))
                sock.sendall(pickle.dumps((replace(target), timeout, longest_idle)))  # The copy lacks the TLS context.
                self._await_hearing(sock)
                sock.settimeout(timeout * _STEPS_OF_A_DIAL)
                if sock.recv(1) != YES:
                    raise ConnectionError
                sock.settimeout(timeout)
            finally:
                guard.release()
            on_failure.pop_all()
        return sock

    def _await_hearing(self, sock: BrokeredSocket) -> None:
        try:
            sock.recv(1)
        except socket.timeout:
            self._is_deaf = True
            raise


_clients: list[BrokerClient] = []


def open_broker(start_broker: Callable[[socket.socket], None]) -> None:
    """For Ansible's own process, before it forks."""
    with suppress(OSError):
        _clients.append(BrokerClient(start_broker))


def broker(environ: Mapping[str, str]) -> BrokerClient | None:
    """None in a shipped module."""
    is_wanted = BOOLEANS.get(environ.get(SWITCH, "").strip().lower(), True)
    return next((one for one in _clients if is_wanted and one.is_for_this_process()), None)
