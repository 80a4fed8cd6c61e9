"""Deadlines, and the threads and connections under them."""

import signal
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.api_errors import UnconfirmedWrite, Unreachable
from ansible_collections.kubeapi.ops.plugins.module_utils._deadline import Deadline, current
from ansible_collections.kubeapi.ops.plugins.module_utils._system.parallel import parallel_map
from ansible_collections.kubeapi.ops.plugins.module_utils._task.connect import connect


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.ports.append(self.client_address[1])
        self.send_response(429 if self.path == "/busy" else 200)
        self.send_header("Retry-After", "30")
        if self.path != "/unframed":
            self.send_header("Content-Length", "10000" if self.path == "/trickle" else "2")
        self.end_headers()
        self.wfile.write(b"{}")
        with suppress(OSError):
            while self.path in ("/trickle", "/unframed"):
                self.close_connection = True
                self.wfile.write(b" ")
                time.sleep(0.02)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.ports = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def send(server):
    client = connect({"kube_api": f"http://127.0.0.1:{server.server_port}"}, {}, ".", print)
    started = time.monotonic()
    yield lambda path, method="GET": client._request(method, path, "ask", accept="*/*", harmless=method == "GET").value
    assert time.monotonic() - started < 20  # Each test would take 30 s without its deadline.


def test_an_inner_deadline_cannot_outlast_the_outer():
    with Deadline(0.05, "outer"), Deadline(100, "inner") as inner:
        assert not inner.sleep(100) and inner.name == "outer"
    assert current().sleep(0)


@pytest.mark.parametrize("path", ["/trickle", "/unframed"])
def test_a_reply_that_was_cut_off_is_no_reply_and_its_connection_is_not_used_again(server, send, path):
    send("/")
    with Deadline(1), pytest.raises(UnconfirmedWrite, match="ran out"):
        send(path, "POST")
    assert send("/") == "{}"
    assert server.ports[0] == server.ports[1] != server.ports[2]


def test_a_connection_that_was_given_back_outlives_its_deadline(server, send):
    with Deadline(20):
        send("/")
    send("/")
    assert len(set(server.ports)) == 1


def test_nothing_is_sent_after_the_deadline(server, send):
    with Deadline(0), pytest.raises(Unreachable) as caught:
        send("/", "POST")
    assert not caught.value.sent and not server.ports


def test_a_pause_between_attempts_ends_with_the_deadline(server, send):
    with Deadline(1), pytest.raises(Exception, match="429"):
        send("/busy")
    assert len(server.ports) == 1


def test_the_look_up_of_a_name_is_not_waited_for(send, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: time.sleep(30) or [])
    with Deadline(0.1), pytest.raises(Unreachable, match="ran out"):
        send("/", "POST")


def test_an_interrupt_stops_the_threads(server, send):
    def interrupt():
        while len(server.ports) < 16:
            time.sleep(0.01)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def work(item):
        with suppress(Unreachable):
            send("/trickle")
        ended.append(item)

    ended, handler = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            parallel_map(work, range(100))
    finally:
        signal.signal(signal.SIGINT, handler)
    while len(ended) < 16:
        time.sleep(0.01)
    assert len(server.ports) == 16
