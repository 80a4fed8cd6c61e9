"""What a gateway may do to a WebSocket, and a real API server does not."""

import math
import os
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from urllib3.util.ssltransport import SSLTransport

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net import websocket
from sandbox.certificates import Authority


@pytest.fixture
def ends():
    near, far = socket.socketpair()
    with far, closing(websocket.WebSocket(near)) as client:
        yield websocket.exchange(client, iter(()), math.inf, timeout=0.01), far


def test_a_message_in_fragments_keeps_its_channel_and_a_ping_is_answered(ends):
    messages, server = ends
    server.sendall(b"\x02\x03\x02ab" + b"\x89\x00" + b"\x80\x02cd")
    assert [next(messages), next(messages)] == [(2, b"ab"), (2, b"cd")]
    assert server.recv(1) == b"\x8a"


def test_a_peer_that_answers_no_ping_is_given_up(ends, monkeypatch):
    monkeypatch.setattr(websocket, "QUIET_SECONDS", 0.01)
    messages, server = ends
    with pytest.raises(websocket.Dropped, match="no sign of life"):
        next(messages)
    assert server.recv(1) == b"\x89"


def test_a_frame_may_come_in_pieces_and_the_end_is_noticed():
    near, far = socket.socketpair()
    with closing(websocket.WebSocket(near)) as client:
        with far:
            for byte in b"\x82\x7e\x00\x02a":
                far.sendall(bytes([byte]))
                assert client.receive() is None
            far.sendall(b"b")
        assert client.receive().data == b"ab"
        with pytest.raises(websocket.Dropped, match="the connection ended"):
            client.receive()


@pytest.mark.parametrize("size", [0, 1, 5, 125, 126, 65535, 65536])
def test_the_library_reads_our_frames_at_each_change_of_their_header(size):
    near, far = socket.socketpair()
    data = os.urandom(size)
    with closing(websocket.WebSocket(near)) as client, closing(websocket.WebSocket(far)) as server:
        client.send(data)
        while (frame := server.receive()) is None:
            client.flush()
    assert (frame.fin, frame.opcode, frame.data) == (1, websocket.BINARY, data)


def test_urllib3s_nested_tls_sends_more_than_a_socket_holds_without_blocking(tmp_path):
    """This fails if urllib3 changes what `_put_outbox_under` relies on."""
    authority, data = Authority.create(tmp_path), os.urandom(2_000_000)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(*authority.server(tmp_path / "server"))
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(authority.ca_file)
    near, far = socket.socketpair()
    near.settimeout(20)
    far.settimeout(20)
    with ThreadPoolExecutor(1) as pool:
        accepted = pool.submit(serving.wrap_socket, far, server_side=True)
        client = websocket.WebSocket(SSLTransport(near, trusting, "localhost"))
        with closing(client), accepted.result() as server, server.makefile("rb") as incoming:
            client.send(data)
            client.flush()
            assert client.has_unsent
            # The header of a long, masked frame takes 14 bytes.
            frame = pool.submit(incoming.read, 14 + len(data))
            frame.add_done_callback(lambda done: server.sendall(b"\x82\x03\x01ok"))
            assert next(websocket.exchange(client, iter(()), time.monotonic() + 20, timeout=20)) == (1, b"ok")
    assert websocket.websocket.ABNF.mask(frame.result()[10:14], frame.result()[14:]) == data
