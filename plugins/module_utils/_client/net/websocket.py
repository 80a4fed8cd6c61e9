# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A WebSocket that sends and receives at once, in one thread: a TLS socket may not be shared by two."""

from __future__ import annotations

import os
import selectors
import socket
import ssl
import struct
import sys
import time
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

from ..._errors import KubeError

# Not in libraries.py: only tasks that stream should need it, or spend time on importing it.
try:
    import websocket
except ImportError:
    websocket = None  # type: ignore[assignment]

_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
CONTINUATION, BINARY, CLOSE, PING, PONG = 0, 2, 8, 9, 10
# Pings keep load balancers from closing the stream of a quiet command.
QUIET_SECONDS = 5.0
_ALL_SENT = b"all sent"


class Dropped(Exception):
    """The connection is gone."""


class Closed(Dropped):
    """The server ended it in good order."""


def require_library() -> None:
    if not hasattr(websocket, "ABNF"):  # Another package installs a module of the same name.
        raise KubeError(
            f"Streams to a pod need the Python library websocket-client on {socket.gethostname()}: "
            f"install it with `{sys.executable} -m pip install websocket-client`."
        )


class _Outbox:
    """A socket that never blocks: what cannot be sent yet waits here."""

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        self.recv, self.close, self.fileno, self._send = sock.recv, sock.close, sock.fileno, sock.send
        self.gettimeout = sock.gettimeout
        self.waiting: deque[memoryview] = deque()
        self.is_open = True

    def sendall(self, data: bytes) -> None:
        if data and self.is_open:
            self.waiting.append(memoryview(data))

    def flush(self) -> None:
        try:
            while self.waiting:
                self.waiting[0] = self.waiting[0][self._send(self.waiting[0]) :]
                if not self.waiting[0]:
                    self.waiting.popleft()
        except _NOT_YET:
            return
        except OSError:  # What the server said before it closed can still be read.
            self.is_open = False
            self.waiting.clear()


def _put_outbox_under(nested: Any) -> _Outbox:
    """urllib3's TLS inside TLS loses data on a socket that does not block, and has no public way to change sockets."""
    outbox = nested.socket = _Outbox(nested.socket)
    return outbox


def _frame(data: bytes, opcode: int) -> bytes:
    """RFC 6455, section 5.2. The library takes three times as long to mask, which would halve an upload's speed."""
    size, key, masked = len(data), os.urandom(4), bytearray(data)
    for offset, byte in enumerate(key):
        masked[offset::4] = masked[offset::4].translate(_xor_table(byte))
    code, length = (
        (size, b"")
        if size < 126
        else (126, struct.pack("!H", size))
        if size < 65536
        else (127, struct.pack("!Q", size))
    )
    return b"".join((bytes((0x80 | opcode, 0x80 | code)), length, key, masked))


@cache
def _xor_table(byte: int) -> bytes:
    return bytes(other ^ byte for other in range(256))


class WebSocket:
    """Takes a socket that is past the handshake. No method blocks: the caller selects on `fileno`."""

    def __init__(self, sock: Any) -> None:
        is_nested = not isinstance(sock, socket.socket)
        self._outbox = _put_outbox_under(sock) if is_nested else _Outbox(sock)
        self._socket: Any = sock if is_nested else self._outbox
        self._reader: Any = websocket.WebSocket(skip_utf8_validation=True)
        self._reader.sock = cast(socket.socket, self._socket)

    @property
    def can_send(self) -> bool:
        return self._outbox.is_open

    @property
    def has_unsent(self) -> bool:
        return bool(self._outbox.waiting)

    def fileno(self) -> int:
        return self._outbox.fileno()

    def close(self) -> None:
        self._outbox.close()

    def send(self, data: bytes, opcode: int = BINARY) -> None:
        """Queue a frame for `flush`."""
        self._socket.sendall(_frame(data, opcode))

    def keep_alive(self, data: bytes = b"") -> None:
        """Queue a ping, and an empty message. The server cuts a stream after four hours without a message."""
        self.send(data, PING)
        self.send(b"")

    def flush(self) -> None:
        self._outbox.flush()

    def receive(self) -> Any:
        """The next frame, or None until all of it has come."""
        try:
            frame = self._reader.recv_frame()
        except _NOT_YET:
            return None
        except websocket.WebSocketConnectionClosedException:
            raise Dropped("the connection ended") from None
        except (OSError, websocket.WebSocketException) as error:
            raise Dropped(getattr(error, "strerror", None) or str(error)) from None
        if frame.opcode == CLOSE:
            raise Closed("the server closed it")
        if frame.opcode == PING:
            self.send(frame.data, PONG)
        return frame


def exchange(
    stream: WebSocket, outgoing: Iterator[bytes], deadline: float, timeout: float
) -> Iterator[tuple[int, bytes]]:
    """Send the messages, and yield each that comes as its first byte and the rest, until the deadline.

    `timeout` is how long a ping may go unanswered.
    """
    message = next(outgoing, None)
    # The server reads no pings while a command leaves its input unread.
    expects_pongs = message is None
    channel = pings = 0
    heard = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(stream, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0:
            if message is not None and not stream.has_unsent:
                stream.send(message)
                message = next(outgoing, None) if stream.can_send else None
            stream.flush()
            frame = stream.receive()
            if frame is None:
                quiet = time.monotonic() - heard
                if pings and expects_pongs and quiet > QUIET_SECONDS + timeout:
                    raise Dropped(f"no sign of life for {quiet:.0f} s")
                if quiet > QUIET_SECONDS * (pings + 1):
                    pings += 1
                    stream.keep_alive(_ALL_SENT if message is None else b"")
                has_more = message is not None or stream.has_unsent
                selector.modify(stream, selectors.EVENT_READ | (selectors.EVENT_WRITE if has_more else 0))
                selector.select(min(left, 1))
                continue
            if frame.opcode == PONG:
                expects_pongs = expects_pongs or frame.data == _ALL_SENT
            elif frame.opcode == CONTINUATION:
                yield channel, frame.data
            elif frame.opcode != PING and frame.data:
                channel = frame.data[0]
                yield channel, frame.data[1:]
            heard, pings = time.monotonic(), 0
