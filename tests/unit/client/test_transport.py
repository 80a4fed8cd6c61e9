"""What reaches a server is exactly what was asked for, and a failure tells whether anything was sent."""

import socket
import socketserver
import sys

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.api_errors import Forbidden, Unreachable
from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.gate import Write
from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.handshake import open_websocket
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.kinds import PODS
from sandbox.processes import free_ports
from tests.support.clients import client_of
from tests.support.connecting import gateway, serving

TARGET = "/api/a/../%2E%2E//b%2Fc?d=%7E%20"
OPENERS = {
    "request": lambda client: client.send(Write("POST", PODS, None, None), doing="ask"),
    "stream": lambda client: open_websocket(client, "/api", "v4", "ask", harmless=False),
}


def impatient_client(url, **options):
    return client_of(kube_api=url, retries=0, **options)


def saying(reply):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.wfile.write(reply)

    return Handler


@pytest.mark.parametrize("is_proxy", [False, True], ids=["server", "proxy"])
def test_the_path_and_repeated_headers_arrive_as_they_are(is_proxy):
    with serving(gateway(lambda request, body: (200, {}, b"{}"))) as server:
        url = f"http://127.0.0.1:{server.port}"
        options = {"impersonate_user": "me", "impersonate_groups": ["a, b", "é"], "proxy": url if is_proxy else None}
        impatient_client(f"{url}/c-1", **options).get(TARGET, doing="ask")
    (seen,) = server.seen
    assert seen.requestline == f"GET {url if is_proxy else ''}/c-1{TARGET} HTTP/1.1"
    assert [group.encode("latin-1").decode() for group in seen.headers.get_all("Impersonate-Group")] == ["a, b", "é"]
    assert seen.headers.get_all("Host") == [f"127.0.0.1:{server.port}"]


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
def test_a_failure_to_connect_names_its_cause_and_has_sent_nothing(opener):
    closed = f"127.0.0.1:{free_ports(1)[0]}"
    with serving(saying(b"HTTP/1.1 400 Bad Request\r\n\r\n")) as plain, serving(saying(b"")) as mute:
        for client, said, passing in (
            (impatient_client(closed), r"is unreachable \(Connection refused\)", True),
            (impatient_client(f"127.0.0.1:{mute.port}"), "is unreachable", True),
            (impatient_client(f"127.0.0.1:{plain.port}"), "TLS with .* failed", False),
            (impatient_client(f"127.0.0.1:{plain.port}", proxy=closed), "the proxy did not connect", True),
        ):
            with pytest.raises(Unreachable, match=said) as caught:
                opener(client)
            assert (caught.value.sent, caught.value.passing) == (False, passing)


def test_a_handshake_leaves_the_first_frame_unread():
    reply = b"HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Protocol: v4\r\n\r\n\x82\x02hi"
    with serving(saying(reply)) as server:
        stream = OPENERS["stream"](impatient_client(f"http://127.0.0.1:{server.port}"))
        assert stream.receive().data == b"hi"
        stream.close()


def test_a_handshake_reads_a_refusal_in_chunks():
    reply = b"HTTP/1.1 403 Forbidden\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nnot \r\n3\r\nyou\r\n0\r\n\r\n"
    with serving(saying(reply)) as server, pytest.raises(Forbidden, match="not you"):
        OPENERS["stream"](impatient_client(f"http://127.0.0.1:{server.port}"))


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
def test_on_macos_another_process_resolves_the_name(opener, monkeypatch):
    with serving(saying(b"HTTP/1.1 403 Forbidden\r\n\r\n")) as server:
        monkeypatch.setattr(sys, "platform", "darwin")
        monkeypatch.delattr(socket, "getaddrinfo")
        with pytest.raises(Forbidden):
            opener(impatient_client(f"http://localhost:{server.port}"))
    with pytest.raises(Unreachable, match="Connection refused"):
        opener(impatient_client(f"http://localhost:{server.port}"))
