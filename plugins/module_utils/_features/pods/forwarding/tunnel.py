# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One TCP connection to a port of a pod, over a WebSocket of its own.

Each message begins with its channel: 0 for data, 1 for the kubelet's errors. The first on each channel only repeats the
port. The protocol cannot close one direction alone.
"""

from __future__ import annotations

import select
import socket
import time
from contextlib import closing, suppress
from dataclasses import replace

from ...._client.net.client import Client, request_target
from ...._client.net.handshake import open_websocket
from ...._client.net.websocket import BINARY, CONTINUATION, PING, PONG, QUIET_SECONDS, Closed, Dropped
from ...._deadline import current
from ...._errors import KubeError, NotThere
from ...._objects.kinds import PODS
from .route import Route

_PROTOCOL = "v4.channel.k8s.io"
_DATA, _ERRORS = 0, 1
# The container runtime's reading of frames limits an upload, and is fastest from about this size.
_CHUNK = 192 * 1024
_ALL_SENT = b"all sent"
# The runtime words a refusal just after it has failed to connect, so that takes no round trip more.
_SECONDS_TO_REFUSE = 0.3
# How long the pod may pause in its answer to a client that will send no more. containerd gives kubectl's as long.
_SECONDS_TO_ANSWER = 1.0
_TICK = 0.1
_PROBES = 4


class _StreamDropped(KubeError):
    """It ended without a word."""


class Tunnel:
    def __init__(self, client: Client, route: Route) -> None:
        self._route, self._timeout = route, client.connection.request_timeout
        path = replace(PODS, subresource="portforward").path(route.namespace, route.pod)
        target = request_target(path, {"ports": route.pod_port})
        self._stream = open_websocket(client, target, _PROTOCOL, f"forward to {route}", harmless=True)
        self._channel = _DATA
        self._unannounced = {_DATA, _ERRORS}
        self._has_all = False
        self._opened = self._heard = self._pinged = self._last_word = time.monotonic()

    def close(self) -> None:
        self._stream.close()

    def relay(self, local: socket.socket) -> None:
        """Until either side ends. To bound memory, neither is read before the other has taken the last chunk."""
        stream, is_sending, for_local = self._stream, True, memoryview(b"")
        is_answer_due = False
        local.setblocking(False)
        while not current().is_over:
            has_moved = False
            if is_sending and not stream.has_unsent:
                with suppress(BlockingIOError):
                    data = local.recv(_CHUNK)
                    has_moved, is_sending, is_answer_due = True, bool(data), is_answer_due or bool(data)
                    # The answer to a ping comes only when all before it has been passed to the pod.
                    stream.send(*((b"\0" + data, BINARY) if data else (_ALL_SENT, PING)))
            stream.flush()
            if not for_local:
                try:
                    received = self._receive()
                except Closed:
                    return
                is_answer_due = is_answer_due and not received
                if received is None and self._has_all and self._has_given_up(is_answer_due):
                    return
                has_moved, for_local = has_moved or received is not None, received or for_local
            if for_local:
                with suppress(BlockingIOError):
                    for_local, has_moved = for_local[local.send(for_local) :], True
            if not has_moved:
                wants_input = is_sending and not stream.has_unsent
                _wait(
                    (local.fileno(), wants_input, bool(for_local)), (stream.fileno(), not for_local, stream.has_unsent)
                )
        raise ConnectionAbortedError

    def await_refusal(self) -> None:
        """The runtime takes no data, not even none at all, until it has connected to the pod or failed to."""
        self._stream.send(b"\0")
        self._stream.send(_ALL_SENT, PING)
        with suppress(Closed):  # Something took the connection and ended it.
            while not current().is_over:
                self._stream.flush()
                received = self._receive()
                if received or (self._has_all and not self._unannounced and self._silence > _SECONDS_TO_REFUSE):
                    return
                if time.monotonic() - self._opened > self._timeout:
                    raise self._failure(f"the node did not answer within request_timeout ({self._timeout:g} s)")
                if received is None:
                    _wait((self._stream.fileno(), True, False))

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._heard

    def _has_given_up(self, is_answer_due: bool) -> bool:
        """An answer may be long in coming. Pings, which keep the stream alive meanwhile, are no word from the pod."""
        return time.monotonic() - self._last_word > (self._timeout if is_answer_due else _SECONDS_TO_ANSWER)

    def _receive(self) -> memoryview | None:
        """The pod's data in the next frame, which may be empty. None until a frame has come."""
        try:
            frame = self._stream.receive()
        except Closed:
            raise
        except Dropped as error:
            raise _StreamDropped(self._failure(f"the stream was dropped ({error})").message) from None
        if frame is None:
            self._keep_alive()
            return None
        self._heard, data = time.monotonic(), memoryview(frame.data)
        if frame.opcode in (PING, PONG) or not data:
            if data == _ALL_SENT:
                self._has_all, self._last_word = True, self._heard
            return data[:0]
        self._last_word = self._heard
        if frame.opcode != CONTINUATION:
            self._channel, data = data[0], data[1:]
        if self._channel in self._unannounced:
            self._unannounced.remove(self._channel)
            data = data[2:]
        if self._channel == _ERRORS and data:
            raise self._failure(bytes(data).decode(errors="replace"))
        return data

    def _keep_alive(self) -> None:
        """Only a stream with nothing to read: a ping to a server that has closed would discard what is on its way."""
        if min(self._silence, time.monotonic() - self._pinged) > QUIET_SECONDS and not self._stream.has_unsent:
            self._pinged = time.monotonic()
            self._stream.keep_alive()
            self._stream.flush()

    def _failure(self, said: str) -> KubeError:
        if "connection refused" in said.lower():
            advice = "check the port, and that the program has started and listens on localhost or on all addresses"
            return NotThere(f"Nothing listens on {self._route}: {advice}.")
        return KubeError(f"Cannot forward to {self._route}: {' '.join(said.split()).rstrip('.')}.")


def check_listening(client: Client, route: Route) -> None:
    """Connects, and sends nothing. A refusal can be lost as the runtime hangs up, so a drop is asked about again."""
    for probes_left in reversed(range(_PROBES)):
        with suppress(*([_StreamDropped] if probes_left else [])), closing(Tunnel(client, route)) as tunnel:
            tunnel.await_refusal()
            return


def _wait(*sockets: tuple[int, bool, bool]) -> None:
    """For any of them to be readable or writable, as each asks. `select` itself takes no more than 1024 files."""
    poll = select.poll()
    for number, reads, writes in sockets:
        if reads or writes:
            poll.register(number, select.POLLIN * reads | select.POLLOUT * writes)
    poll.poll(_TICK * 1000)
