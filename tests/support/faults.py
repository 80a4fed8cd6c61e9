"""The faults that FaultyProxy can inject. With `forwarded=True` the real server acts on the request first."""

import gzip
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus

JSON = ("Content-Type", "application/json")


@dataclass(frozen=True)
class Fault:
    name: str
    act: Callable  # is given the proxy's Exchange
    fits: Callable = lambda seen: True  # which requests it can happen to


def reply(code, body=b"", headers=None, forwarded=False):
    """Any reply at all, such as a redirect."""
    content = body if isinstance(body, bytes) else body.encode()
    return _after(forwarded, f"reply {code}", lambda exchange: exchange.reply(code, (headers or {}).items(), content))


def status(code, retry_after=None, forwarded=False, reason=None, message="the proxy refused this request"):
    """A failure in the API server's own format."""
    headers = dict([JSON] if retry_after is None else [JSON, ("Retry-After", str(retry_after))])
    reason = reason or {500: "InternalError", 504: "Timeout"}.get(code) or HTTPStatus(code).phrase.replace(" ", "")
    return reply(code, json.dumps(_status(code, reason, message)), headers, forwarded)


def if_real(fault):
    """It spares the dry runs that come before a write."""
    return replace(fault, fits=lambda seen: "dryRun" not in seen.query)


def not_listed_yet(cluster, crd):
    """For a discovery request: 404 although the CRD at this path is there."""
    return replace(status(404), fits=lambda seen: cluster.get(crd) is not None)


def unready(*checks):
    """For /readyz: these checks fail."""
    lines = ["[+]ping ok", *(f"[-]{check} failed: reason withheld" for check in checks), "readyz check failed"]
    return reply(500, "\n".join(lines), {"Content-Type": "text/plain"})


def unlisted(group):
    """An API group is missing from /apis, and all its paths are answered with 404."""

    def act(exchange):
        if exchange.seen.path != "/apis":
            exchange.reply(404, [("Content-Type", "text/plain")], b"404 page not found")
            return
        response = exchange.forward()
        body = response.read()
        document = json.loads(gzip.decompress(body) if response.getheader("Content-Encoding") else body)
        entries = document.get("items") or document["groups"]
        entries[:] = [entry for entry in entries if entry.get("metadata", entry)["name"] != group]
        exchange.reply(200, [JSON], json.dumps(document).encode())

    return Fault("unlisted", act, lambda seen: seen.path == "/apis" or f"/apis/{group}/" in f"{seen.path}/")


def starting(group, looks=math.inf):
    """A server that has not got to this group yet. It is ready once /readyz has been read `looks` times."""
    missing, left = unlisted(group), looks

    def act(exchange):
        nonlocal left
        is_look = exchange.seen.path == "/readyz"
        left -= is_look
        (unready("poststarthook/crd-informer-synced") if is_look else missing).act(exchange)

    return Fault("starting", act, lambda seen: left > 0 and (seen.path == "/readyz" or missing.fits(seen)))


def html_page(code=502, forwarded=False):
    """A load balancer's error page."""
    title = f"{code} {HTTPStatus(code).phrase}"
    page = f"<html>\r\n<head><title>{title}</title></head>\r\n<body><h1>{title}</h1></body>\r\n</html>\r\n"
    return reply(code, page, {"Content-Type": "text/html"}, forwarded)


def reset(forwarded=False):
    return _after(forwarded, "reset", lambda exchange: exchange.reset())


def stall(forwarded=False):
    """No reply, until the client gives up."""
    return _after(forwarded, "stall", lambda exchange: exchange.hang())


def cut(then_stall=False):
    """Half of the real reply, or of a watch's first event. Then the connection ends, or goes silent."""

    def act(exchange):
        response = exchange.forward()
        body = response.readline() if exchange.is_endless else response.read()
        half = body[: len(body) // 2]
        exchange.send_head(response.status, response.getheaders(), None if exchange.is_endless else len(body))
        (exchange.send_chunk if exchange.is_endless else exchange.wfile.write)(half)
        exchange.close_connection = True
        if then_stall:
            exchange.hang()

    return Fault("cut", act, lambda seen: "Upgrade" not in seen.headers)


def cut_stream(after_bytes):
    """A WebSocket that ends when this many bytes have passed, both ways and the handshake's reply counted."""
    return Fault("cut stream", lambda exchange: exchange.tunnel(after_bytes), lambda seen: "Upgrade" in seen.headers)


def no_subprotocol():
    """A gateway that knows only version 4: it opens that to the server, and tells the client of no subprotocol."""

    def act(exchange):
        exchange.headers.replace_header("Sec-WebSocket-Protocol", "v4.channel.k8s.io")
        with exchange.forward() as response:
            # The first frame shows that the server has taken up the command.
            response.fp.read(1)
            exchange.wfile.write(
                b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
            )
            exchange.rfile.read()
        exchange.close_connection = True

    return Fault("no subprotocol", act, lambda seen: "Upgrade" in seen.headers)


def before(callback):
    """Call `callback()` and then forward the request, as when another writer gets in first."""

    def act(exchange):
        callback()
        exchange.pass_through()

    return Fault("before", act)


def expired_continue():
    """410 for a page other than the first. As from a real server, it holds a token with which to go on regardless."""

    def act(exchange):
        body = _status(410, "Expired", "the continue token is too old")
        body["metadata"] = {"continue": exchange.seen.query["continue"]}
        exchange.reply(410, [JSON], json.dumps(body).encode())

    return Fault("expired continue", act, lambda seen: "continue" in seen.query)


def expired_watch():
    """A watch that opens with 200 and then reports, in an ERROR event, that its resource version is too old."""

    def act(exchange):
        event = {"type": "ERROR", "object": _status(410, "Expired", "too old resource version")}
        exchange.send_head(200, [JSON], length=None)
        exchange.send_chunk(json.dumps(event).encode() + b"\n")
        exchange.send_chunk(b"")

    return Fault("expired watch", act, lambda seen: seen.query.get("watch") in ("true", "1"))


def _after(forwarded, name, act):
    def forward_first(exchange):
        exchange.forward_and_discard()
        act(exchange)

    return Fault(f"{name} after forwarding", forward_first) if forwarded else Fault(name, act)


def _status(code, reason, message):
    return {
        "kind": "Status",
        "apiVersion": "v1",
        "status": "Failure",
        "code": code,
        "reason": reason,
        "message": message,
    }
