"""A stand-in for the proxy through which the tasks of an Ansible operator reach their cluster.

It behaves as that of ansible-operator 1.42: it adds an owner to what is POSTed, and answers reads from informers.
"""

import base64
import http.client
import json
import re
import selectors
import socket
import ssl
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from .access import Access

Object = dict[str, Any]

_PATH = re.compile(
    r"(?P<root>/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/(?P<namespace>[^/]+)(?=/(?!status$|finalize$)))?"
    r"/(?P<plural>[^/]+)(?:/(?P<name>[^/]+)(?:/(?P<subresource>.+))?)?"
)
_EQUALITIES = re.compile(r"([\w./-]+=[\w.-]*,?)*")
_NOT_FORWARDED = ("authorization", "accept-encoding", "content-length", "host", "transfer-encoding")


class OperatorProxy:
    """Runs inside a `with` block. Its cache learns of each change `lag` seconds late, which may be altered."""

    def __init__(self, cluster: Access, lag: float = 0, injects_owners: bool = True) -> None:
        self.cluster, self.lag, self.injects_owners = cluster, lag, injects_owners
        # The kinds whose changes would start a reconcile.
        self.watched_kinds: set[str] = set()
        self._trust = ssl.create_default_context(cafile=cluster.ca_file)
        self._informers: dict[str, _Informer] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"proxy": self}))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        for informer in self._informers.values():
            informer.stop()

    def kubeconfig(self, owner: Object) -> Object:
        """As for one reconcile of this object."""
        names = {key: owner["metadata"][key] for key in ("name", "uid")}
        reference = {key: owner[key] for key in ("apiVersion", "kind")} | names
        text = json.dumps(reference | {"Namespace": owner["metadata"].get("namespace", "")})
        user = base64.urlsafe_b64encode(text.encode()).decode()
        cluster = {"server": f"http://{user}@localhost:{self._server.server_port}", "insecure-skip-tls-verify": True}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "proxy", "cluster": cluster}],
            "users": [{"name": "proxy", "user": {"username": user, "password": "unused"}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "proxy"}}],
            "current-context": "proxy",
        }

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", self.cluster.port, context=self._trust)

    def informer(self, root: str, plural: str) -> "_Informer | None":
        """None for a kind that cannot be watched."""
        path = f"{root}/{plural}"
        with self._lock:
            if path not in self._informers:
                offered = (self.cluster.peek(root) or {}).get("resources", ())
                if found := [one for one in offered if one["name"] == plural and "watch" in one["verbs"]]:
                    self._informers[path] = _Informer(self, path, found[0]["kind"])
            return self._informers.get(path)


class _Informer:
    def __init__(self, proxy: OperatorProxy, path: str, kind: str) -> None:
        listed = proxy.cluster.peek(path)
        self.type_fields = {"apiVersion": listed["apiVersion"], "kind": kind}
        self._proxy, self._lock, self._connection = proxy, threading.Lock(), proxy.connect()
        self._objects = {one["metadata"]["uid"]: self.type_fields | one for one in listed["items"]}
        self._events: deque[tuple[float, Object]] = deque()
        target = f"{path}?watch=true&resourceVersion={listed['metadata']['resourceVersion']}"
        self._connection.request("GET", target, headers={"Authorization": f"Bearer {proxy.cluster.token}"})
        self._socket = self._connection.sock
        threading.Thread(target=self._follow, daemon=True).start()

    def objects(self, namespace: str | None) -> list[Object]:
        with self._lock:
            while self._events and self._events[0][0] + self._proxy.lag <= time.monotonic():
                event = self._events.popleft()[1]
                self._objects[event["object"]["metadata"]["uid"]] = event["object"]
                if event["type"] == "DELETED":
                    del self._objects[event["object"]["metadata"]["uid"]]
            return [one for one in self._objects.values() if namespace in (None, one["metadata"].get("namespace"))]

    def stop(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _follow(self) -> None:
        with suppress(OSError, ValueError, http.client.HTTPException):
            for event in map(json.loads, self._connection.getresponse()):
                if event["type"] != "ERROR":
                    self._events.append((time.monotonic(), event))
        self._connection.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    proxy: OperatorProxy

    def handle(self) -> None:
        self._upstream = self.proxy.connect()
        with suppress(OSError, http.client.HTTPException):
            super().handle()
        self._upstream.close()

    def log_message(self, *arguments: Any) -> None:
        pass

    def _serve(self) -> None:
        body, path = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path).path
        parts = found.groupdict() if (found := _PATH.fullmatch(unquote(path))) else None
        if parts and self.command == "GET" and (cached := self._cached(parts)):
            self._reply(200, [("Content-Type", "application/json"), ("X-Cache", "HIT")], json.dumps(cached).encode())
            return
        may_own = parts and self.command == "POST" and not parts["subresource"] and self.proxy.injects_owners
        if parts and may_own and self._owner() and self.proxy.informer(parts["root"], parts["plural"]):
            try:
                body = json.dumps(self._owned(json.loads(body), parts["namespace"])).encode()
            except (ValueError, KeyError):  # It reads no protobuf, and no object without its kind.
                self._reply(400, [("Content-Type", "text/plain")], b"The body is no object in JSON.")
                return
        self._forward(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _owner(self) -> Object:
        scheme, _, login = self.headers.get("Authorization", "").partition(" ")
        user = base64.b64decode(login).partition(b":")[0] if scheme == "Basic" else b""
        return dict(json.loads(base64.urlsafe_b64decode(user))) if user else {}

    def _owned(self, obj: Object, namespace: str | None) -> Object:
        owner, metadata = self._owner(), obj.setdefault("metadata", {})
        home = owner.pop("Namespace")
        if home in ("", namespace):
            metadata["ownerReferences"] = [*(metadata.get("ownerReferences") or ()), owner]
        else:
            kind = f"{owner['kind']}.{owner['apiVersion'].rpartition('/')[0]}".rstrip(".")
            metadata["annotations"] = (metadata.get("annotations") or {}) | {
                "operator-sdk/primary-resource": f"{home}/{owner['name']}",
                "operator-sdk/primary-resource-type": kind,
            }
        self.proxy.watched_kinds.add(obj["kind"])
        return obj

    def _cached(self, parts: Object) -> Object | None:
        query = dict(parse_qsl(urlsplit(self.path).query))
        informer = parts["subresource"] in (None, "status") and self.proxy.informer(parts["root"], parts["plural"])
        if not informer:
            return None
        objects, name = informer.objects(parts["namespace"]), parts["name"]
        if query.get("watch", "").lower() in ("true", "1"):
            named = re.search(r"(?:^|,)metadata\.name==?([^,]+)", query.get("fieldSelector", ""))
            name = named[1] if named else ""
        if name is not None:
            found = next((one for one in objects if one["metadata"]["name"] == name), None)
            if found and any(
                one["kind"] == self._owner().get("kind") for one in found["metadata"].get("ownerReferences", ())
            ):
                self.proxy.watched_kinds.add(found["kind"])
            return found
        if query.get("fieldSelector") or not _EQUALITIES.fullmatch(selector := query.get("labelSelector", "")):
            return None
        wanted = dict(term.split("=") for term in selector.split(",") if term).items()
        return {
            "apiVersion": informer.type_fields["apiVersion"],
            "kind": f"{informer.type_fields['kind']}List",
            "metadata": {"continue": "continue-not-supported", "resourceVersion": ""},
            "items": [one for one in objects if wanted <= one["metadata"].get("labels", {}).items()],
        }

    def _forward(self, body: bytes) -> None:
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _NOT_FORWARDED}
        headers["Authorization"] = f"Bearer {self.proxy.cluster.token}"
        self._upstream.request(self.command, self.path, body or None, headers)
        if self.headers.get("Upgrade"):
            self._tunnel(self._upstream.sock)
            return
        reply = self._upstream.getresponse()
        passed = [(name, value) for name, value in reply.getheaders() if name.lower() not in _NOT_FORWARDED]
        if not reply.chunked:
            self._reply(reply.status, passed, reply.read())
            return
        self._reply(reply.status, [*passed, ("Transfer-Encoding", "chunked")], None)
        while chunk := reply.read1():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
        reply.close()

    def _reply(self, status: int, headers: list[tuple[str, str]], body: bytes | None) -> None:
        self.send_response_only(status)
        for name, value in (*headers, *([] if body is None else [("Content-Length", str(len(body)))])):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def _tunnel(self, upstream: socket.socket) -> None:
        self.close_connection = True
        with selectors.DefaultSelector() as ready:
            ready.register(self.connection, selectors.EVENT_READ, (self.connection, upstream))
            ready.register(upstream, selectors.EVENT_READ, (upstream, self.connection))
            while True:
                source, sink = ready.select()[0][0].data
                if not (data := source.recv(1 << 16)):
                    return
                sink.sendall(data)
