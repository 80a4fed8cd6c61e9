# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A transport adapter for requests whose sockets come from us, with the proxy and TLS already behind them."""

from __future__ import annotations

import functools
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from .libraries import requests, urllib3
from .loans import Door, Loan
from .sockets import Tether, Way, proxy_headers

_POOL_SIZE = 32
# Inside `one_connection`: the connection that each pool has set aside.
_SET_ASIDE: ContextVar[dict[Any, Any] | None] = ContextVar("set aside", default=None)


@dataclass(frozen=True)
class Route:
    """What all connections of one pool share."""

    way: Way
    # Sent with every request. A name may repeat, which requests has no way to say.
    headers: Sequence[tuple[str, str]] = field(repr=False)
    door: Door | None = None
    # Whether a GET that meets a dead connection will be sent again.
    repeats_reads: bool = False

    def connect(self, timeout: Any, method: str) -> socket.socket:
        """Its errors reach the sender as they are, unless they are `OSError`s."""
        if self.door is None:
            return self.way.dial(timeout)
        return self.door.connect(self.way, timeout, self.repeats_reads and method == "GET")


def make_route(
    way: Way, headers: Sequence[tuple[str, str]] = (), door: Door | None = None, *, repeats_reads: bool = False
) -> Route:
    # An HTTP proxy takes plain HTTP as whole URLs, and may well refuse a tunnel to it.
    if (proxy := way.proxy) and "http" in proxy.scheme and way.server.scheme == "http":
        way, headers = replace(way, tunnel=False), [*headers, *proxy_headers(proxy)]
    return Route(way, headers, door, repeats_reads)


def make_adapter(route: Route) -> requests.adapters.HTTPAdapter:
    """Send with a Host header, and with `verify=False`: the route verifies the server, so requests needs no CAs."""
    adapter = requests.adapters.HTTPAdapter()
    adapter.poolmanager = _pool_manager_class()(route)
    return adapter


@contextmanager
def one_connection() -> Iterator[None]:
    """This thread's requests share a connection, and so reach the same server behind a load balancer."""
    set_aside: dict[Any, Any] = {}
    token = _SET_ASIDE.set(set_aside)
    try:
        yield
    finally:
        _SET_ASIDE.reset(token)
        for pool, conn in set_aside.items():
            pool.give_back(conn)


@functools.cache
def _pool_manager_class() -> Any:
    """Defined late, because urllib3 may be missing when this file is imported."""

    class RoutedConnection(urllib3.connection.HTTPConnection):
        def __init__(self, *args: Any, route: Route, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self._route, self._verb = route, ""
            self.tether: Tether | None = None

        def connect(self) -> None:
            self.sock = self._route.connect(self.timeout, self._verb)
            self.tether = Tether(self.sock)

        def putrequest(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
            if self.sock:
                self.tether = Tether(self.sock)
            if isinstance(self.sock, Loan):
                self.sock.mark_busy()
            route, self._verb = self._route, method
            origin = "" if route.way.tunnel else f"http://{route.way.server.authority}"
            super().putrequest(method, origin + url, *args, **kwargs)
            for name, value in route.headers:
                # http.client writes Latin-1, and the server reads UTF-8.
                self.putheader(name, value.encode().decode("latin-1"))

    class RoutedPool(urllib3.HTTPConnectionPool):
        ConnectionCls = RoutedConnection

        def _get_conn(self, timeout: float | None = None) -> Any:
            return (_SET_ASIDE.get() or {}).pop(self, None) or super()._get_conn(timeout)

        def _put_conn(self, conn: Any) -> None:
            """Every connection comes back through here. One that was cut off is closed, and so never used again."""
            if conn and conn.tether and not conn.tether.untie():
                conn.close()
            if conn and isinstance(conn.sock, Loan):  # One whose reply was not read to its end has no socket now.
                conn.sock.mark_idle()
            self.give_back(conn)

        def give_back(self, conn: Any) -> None:
            if conn and (set_aside := _SET_ASIDE.get()) is not None:
                set_aside[self] = conn
            else:
                super()._put_conn(conn)

    class OnePool(urllib3.PoolManager):
        def __init__(self, route: Route) -> None:
            super().__init__()
            self._pool = RoutedPool(route.way.server.host, route.way.server.port, maxsize=_POOL_SIZE, route=route)

        def connection_from_host(self, *args: Any, **kwargs: Any) -> RoutedPool:
            return self._pool

        def clear(self) -> None:
            self._pool.close()

    return OnePool
