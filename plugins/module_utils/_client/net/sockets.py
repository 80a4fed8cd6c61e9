# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The one way to a server's socket, for requests and streams alike: TCP, a proxy's tunnel, then TLS."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
import sys
import weakref
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from ..._deadline import current
from ..._errors import KubeError
from ..._system.parallel import unless_late
from ..settings.address import Address
from ..settings.credentials import basic
from ..settings.proxies import SSH
from ..settings.tls import Certificate, Trust, make_context, make_proxy_context

if TYPE_CHECKING:
    from .ssh_tunnel import SshTunnel

_LOGIN_ADVICE = "put the right user:password@ in the proxy's URL"
_RESOLVER = """
import json, socket, sys
try:
    print(json.dumps([entry[4] for entry in socket.getaddrinfo(*sys.argv[1:], type=socket.SOCK_STREAM)]))
except OSError as error:
    sys.exit(error.strerror)
"""


class NotConnected(Exception):
    """No socket came about, so nothing was sent. Not an `OSError`, which the HTTP libraries would wrap."""


class ProxyFailure(NotConnected):
    """The proxy, not the server, is at fault, and may recover."""


class ProxyRefusal(KubeError):
    """Trying again will not help."""

    def __init__(self, proxy: Address, problem: str) -> None:
        self.problem = f"{proxy.url} {problem}"
        super().__init__(f"The proxy {self.problem}.")


class DeadlineGuard:
    """Ties a socket to the current deadline, at which whatever blocks on it returns."""

    def __init__(self, sock: Any) -> None:
        self._deadline = current()
        if self._deadline.is_over:
            raise NotConnected
        # Weak, since the libraries drop a broken connection without a word. TLS inside TLS only wraps a socket.
        self._socket = weakref.ref(sock if isinstance(sock, socket.socket) else sock.socket)
        self._is_cut = False
        self._deadline.hold(self._cut)

    def release(self) -> bool:
        """Whether the socket is still whole."""
        self._deadline.release(self._cut)
        return not self._is_cut

    def _cut(self) -> None:
        self._is_cut = True
        if sock := self._socket():
            with suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # Below TLS, whose state another thread is using.


@dataclass(frozen=True)
class DialTarget:
    """All that makes one connection differ from another."""

    server: Address
    proxy: Address | None
    trust: Trust
    certificate: Certificate | None = None
    # Without it, an HTTP proxy is left to forward each request.
    tunnel: bool = True

    def dial(self, timeout: float) -> socket.socket:
        server, proxy, trust, context = self.server, self.proxy, self.trust, self._context
        ssh = self.ssh_tunnel(timeout)

        def steps() -> socket.socket:
            with ExitStack() as on_failure:
                if ssh:
                    sock = ssh.connect(timeout)
                else:
                    sock = _through(proxy, server, trust, timeout, self.tunnel) if proxy else connect(server, timeout)
                on_failure.callback(sock.close)
                if context:
                    sock = _secure(sock, context, trust.server_name or server.host)
                on_failure.pop_all()
                return sock

        try:
            return unless_late(steps, lambda sock: sock.close())  # No timeout reaches the look-up of a name.
        except OSError as error:
            if ssh and isinstance(error, (ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError)):
                ssh.explain()
            raise NotConnected from error

    def ssh_tunnel(self, timeout: float) -> SshTunnel | None:
        """Opened, if the proxy is one."""
        if not self.proxy or self.proxy.scheme != SSH:
            return None
        from .ssh_tunnel import SshTunnel

        tunnel = SshTunnel(self.proxy, self.server)
        tunnel.open(timeout)
        return tunnel

    @cached_property
    def _context(self) -> ssl.SSLContext | None:
        return make_context(self.trust, self.certificate) if self.server.scheme == "https" else None


def proxy_headers(proxy: Address) -> list[tuple[str, str]]:
    login = [("Proxy-Authorization", f"Basic {basic(*proxy.login)}")] if proxy.login else []
    return [*login, *proxy.headers]


def _secure(sock: socket.socket, context: ssl.SSLContext, name: str) -> socket.socket:
    if not isinstance(sock, ssl.SSLSocket):
        return context.wrap_socket(sock, server_hostname=name)
    # The ssl module cannot put TLS inside TLS.
    from urllib3.util.ssltransport import SSLTransport

    return cast(socket.socket, SSLTransport(sock, context, name))


def _through(proxy: Address, server: Address, trust: Trust, timeout: float, tunnel: bool) -> socket.socket:
    with ExitStack() as on_failure:
        try:
            sock = on_failure.enter_context(connect(proxy, timeout))
            if proxy.scheme == "https":
                sock = on_failure.enter_context(_secure(sock, make_proxy_context(trust), proxy.host))
            if proxy.scheme.startswith("socks"):
                _socks_tunnel(sock, proxy, server)
            elif tunnel:
                _http_tunnel(sock, proxy, server)
        except ssl.SSLCertVerificationError as error:
            why = error.verify_message.rstrip(".")
            raise ProxyRefusal(proxy, f"has a certificate that is not trusted ({why}): add its CA to ca_file") from None
        except OSError as error:
            raise ProxyFailure(f"{proxy.url}: {error.strerror or error}") from None
        on_failure.pop_all()
        return sock


def _http_tunnel(sock: socket.socket, proxy: Address, server: Address) -> None:
    headers = [("Host", server.host_and_port), *proxy_headers(proxy)]
    lines = [f"CONNECT {server.host_and_port} HTTP/1.1", *(f"{name}: {value}" for name, value in headers)]
    sock.sendall("\r\n".join([*lines, "", ""]).encode())
    with http.client.HTTPResponse(sock, method="CONNECT") as reply:
        try:
            reply.begin()
        except http.client.HTTPException:
            raise OSError("it did not answer in HTTP") from None
    status = f"{reply.status} {http.client.responses.get(reply.status, '')}".rstrip()
    if reply.status == 407:
        raise ProxyRefusal(proxy, f"answered {status}: {_LOGIN_ADVICE}")
    if reply.status >= 500 or reply.status in (408, 429):
        raise OSError(f"it answered {status}")
    if reply.status // 100 != 2:
        raise ProxyRefusal(proxy, f"refused a tunnel to {server.host_and_port} ({status}): check proxy and NO_PROXY")


def _socks_tunnel(sock: socket.socket, proxy: Address, server: Address) -> None:
    """RFC 1928, with the login of RFC 1929. The proxy resolves the name."""
    sock.sendall(b"\x05\x02\x00\x02" if proxy.login else b"\x05\x01\x00")
    method = _receive(sock, 2)
    if method == b"\x05\x02" and proxy.login:
        sock.sendall(b"\x01" + b"".join(map(_counted, proxy.login)))
        if _receive(sock, 2)[1]:
            raise ProxyRefusal(proxy, f"refused the login: {_LOGIN_ADVICE}")
    elif method != b"\x05\x00":
        raise ProxyRefusal(proxy, f"wants a login, or does not speak SOCKS5: {_LOGIN_ADVICE}")
    ip = server.ip
    target = b"\x03" + _counted(server.host) if ip is None else (b"\x01" if ip.version == 4 else b"\x04") + ip.packed
    sock.sendall(b"\x05\x01\x00" + target + server.port.to_bytes(2, "big"))
    reply = _receive(sock, 4)
    if reply[1]:
        raise OSError(f"it could not reach the server (SOCKS error {reply[1]})")
    _receive(sock, ({1: 4, 4: 16}.get(reply[3]) or _receive(sock, 1)[0]) + 2)


def _counted(text: str) -> bytes:
    data = text.encode()
    if len(data) > 255:
        raise OSError("SOCKS5 takes no name or password over 255 bytes")
    return bytes([len(data)]) + data


def _receive(sock: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        chunk = sock.recv(size - len(data))
        if not chunk:
            raise OSError("it closed the connection")
        data += chunk
    return data


def connect(address: Address, timeout: float) -> socket.socket:
    """On macOS getaddrinfo can crash or hang a forked process, as Ansible's workers are. So there a fresh Python
    resolves each name.
    """
    if sys.platform == "darwin":
        sock = _first_to_answer(_resolve_elsewhere(address, timeout), timeout)
    else:
        sock = socket.create_connection((address.host, address.port), timeout)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return sock


def _resolve_elsewhere(address: Address, timeout: float) -> list[tuple[Any, ...]]:
    if address.ip:
        return [(address.host, address.port)]
    import subprocess

    command = [sys.executable, "-I", "-S", "-c", _RESOLVER, address.host, str(address.port)]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise OSError("the name was not resolved in time") from None
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").strip())
    return [tuple(peer) for peer in json.loads(done.stdout)]


def _first_to_answer(peers: list[tuple[Any, ...]], timeout: float) -> socket.socket:
    """Not create_connection, which calls getaddrinfo even for an address."""
    failure = OSError("the name has no address")
    for peer in peers:
        sock = socket.socket(socket.AF_INET6 if ":" in peer[0] else socket.AF_INET)
        try:
            sock.settimeout(timeout)
            sock.connect(peer)
            return sock
        except OSError as error:
            sock.close()
            failure = error
    raise failure
