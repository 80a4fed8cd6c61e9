"""Kubeconfigs, credential plugins and small servers for the tests of connecting."""

import base64
import contextlib
import http.server
import json
import select
import socket
import socketserver
import ssl
import threading
from pathlib import Path

WHOAMI = "swagger_k8s_create_authentication_v1_self_subject_review"
EXEC_V1 = "client.authentication.k8s.io/v1"


def user_of(result):
    return result["result"]["status"]["userInfo"]


def whoami(ansible, options=None, **keywords):
    """The name under which the server knows a task that has no kubeapi_connection."""
    return user_of(ansible.on(None).run(WHOAMI, options, **keywords))["username"]


def refusal(ansible, options=None, **keywords):
    return ansible.on(None).fail(WHOAMI, {"retries": 0, **(options or {})}, **keywords)["msg"]


def kubectl_user(cluster, path):
    return json.loads(cluster.kubectl("--kubeconfig", path, "auth", "whoami", "-o", "json"))["status"]["userInfo"]


def data_of(path):
    return base64.b64encode(Path(path).read_bytes()).decode()


def kubeconfig(cluster, user=None, server=None, namespace=None):
    """The administrator's, but for the `user` entry and the fields in `server`. None leaves a field out."""
    server = {"server": cluster.url, "certificate-authority": cluster.ca_file, **(server or {})}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "main",
        "contexts": [{"name": "main", "context": {"cluster": "main", "user": "main", "namespace": namespace}}],
        "clusters": [{"name": "main", "cluster": {key: value for key, value in server.items() if value is not None}}],
        "users": [{"name": "main", "user": {"token": cluster.token} if user is None else user}],
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return str(path)


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


class Plugin:
    """A credential plugin that prints each status in turn, then the last again, and records its runs."""

    def __init__(self, folder, *statuses, api_version=EXEC_V1):
        self._runs = folder / "runs"
        self._runs.touch()
        replies = ({"apiVersion": api_version, "kind": "ExecCredential", "status": status} for status in statuses)
        write(folder / "replies", "".join(json.dumps(reply) + "\n" for reply in replies))
        text = f"""cd '{folder}'; PATH=/usr/bin:/bin
            info=$(printenv KUBERNETES_EXEC_INFO)
            printf '[%s, "%s", "%s", "%s"]\\n' "$info" "$1" "$FROM_CONFIG" "$FROM_TASK" >> runs
            head -n $(wc -l < runs) replies | tail -n 1"""
        command = script(folder / "bin" / "plugin", text)
        self.config = {"apiVersion": api_version, "command": command, "interactiveMode": "Never"}

    @property
    def runs(self):
        """For each run: KUBERNETES_EXEC_INFO, the first argument, $FROM_CONFIG and $FROM_TASK."""
        return [json.loads(line) for line in self._runs.read_text().splitlines()]


@contextlib.contextmanager
def serving(handler, certificate=None):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads, server.seen, server.port = True, [], server.server_address[1]
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def gateway(answer):
    """A handler that records each request. `answer(request, body)` gives the status, headers and body."""

    class Gateway(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.seen.append(self)
            status, headers, body = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *args):
            pass

    return Gateway


class Socks(socketserver.BaseRequestHandler):
    """A SOCKS5 proxy for the login me:secret. It records the host asked for, and connects to loopback regardless."""

    def handle(self):
        self.read(1)
        self.read_counted()
        self.request.sendall(b"\x05\x02")
        self.read(1)
        welcome = (self.read_counted(), self.read_counted()) == (b"me", b"secret")
        self.request.sendall(b"\x01\x00" if welcome else b"\x01\x01")
        if not welcome:
            return
        self.server.seen.append(
            self.read_counted().decode() if self.read(4)[3] == 3 else socket.inet_ntoa(self.read(4))
        )
        with socket.create_connection(("127.0.0.1", int.from_bytes(self.read(2)))) as upstream:
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            other = {self.request: upstream, upstream: self.request}
            with contextlib.suppress(ConnectionError):
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    def read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)

    def read_counted(self):
        return self.read(self.read(1)[0])
