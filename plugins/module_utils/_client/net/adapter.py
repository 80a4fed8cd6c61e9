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

from .broker_client import BrokerClient, BrokeredSocket
from .libraries import requests, urllib3
from .sockets import DeadlineGuard, DialTarget, proxy_headers

_POOL_SIZE = 32
# Inside `one_connection`: the connection that each pool has set aside.
_SET_ASIDE: ContextVar[dict[Any, Any] | None] = ContextVar("set aside", default=None)


@dataclass(frozen=True)
class PoolConfig:
    """What all connections of one pool share."""

    target: DialTarget
    # Sent with every request. A name may repeat, which requests has no way to say.
    headers: Sequence[tuple[str, str]] = field(repr=False)
    broker: BrokerClient | None = None
    # Whether a GET that meets a dead connection will be sent again.
    repeats_reads: bool = False

    def connect(self, timeout: Any, method: str) -> socket.socket:
        """Its errors reach the sender as they are, unless they are `OSError`s."""
        if self.broker is None:
            return self.target.dial(timeout)
        self.target.ssh_tunnel(timeout)  # If the broker were refused the login, it would be tried again here.
        return self.broker.connect(self.target, timeout, self.repeats_reads and method == "GET")


def pool_config(
    target: DialTarget,
    headers: Sequence[tuple[str, str]] = (),
    broker: BrokerClient | None = None,
    *,
    repeats_reads: bool = False,
) -> PoolConfig:
    # An HTTP proxy takes plain HTTP as whole URLs, and may well refuse a tunnel to it.
    if (proxy := target.proxy) and "http" in proxy.scheme and target.server.scheme == "http":
        target, headers = replace(target, tunnel=False), [*headers, *proxy_headers(proxy)]
    return PoolConfig(target, headers, broker, repeats_reads)


def make_adapter(config: PoolConfig) -> requests.adapters.HTTPAdapter:
    """Send with a Host header, and with `verify=False`: the route verifies the server, so requests needs no CAs."""
    adapter = requests.adapters.HTTPAdapter()
    adapter.poolmanager = pool_manager_class()(config)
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
def pool_manager_class() -> Any:
    """Defined late, because urllib3 may be missing when this file is imported."""

    class RoutedConnection(urllib3.connection.HTTPConnection):
        def __init__(self, *args: Any, config: PoolConfig, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self._config, self._verb = config, ""
            self.guard: DeadlineGuard | None = None

        def connect(self) -> None:
            self.sock = self._config.connect(self.timeout, self._verb)
            self.guard = DeadlineGuard(self.sock)

        def putrequest(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
            if self.sock:
                self.guard = DeadlineGuard(self.sock)
            if isinstance(self.sock, BrokeredSocket):
                self.sock.mark_busy()
            config, self._verb = self._config, method
            origin = "" if config.target.tunnel else f"http://{config.target.server.authority}"
            super().putrequest(method, origin + url, *args, **kwargs)
            for name, value in config.headers:
                # http.client writes Latin-1, and the server reads UTF-8.
                self.putheader(name, value.encode().decode("latin-1"))

    class RoutedPool(urllib3.HTTPConnectionPool):
        ConnectionCls = RoutedConnection

        def _get_conn(self, timeout: float | None = None) -> Any:
            return (_SET_ASIDE.get() or {}).pop(self, None) or super()._get_conn(timeout)

        def _put_conn(self, conn: Any) -> None:
            """Every connection comes back through here. One that was cut off is closed, and so never used again."""
            if conn and conn.guard and not conn.guard.release():
                conn.close()
            if conn and isinstance(
                conn.sock, BrokeredSocket
            ):  # One whose reply was not read to its end has no socket now.
                conn.sock.mark_idle()
            self.give_back(conn)

        def give_back(self, conn: Any) -> None:
            if conn and (set_aside := _SET_ASIDE.get()) is not None:
                set_aside[self] = conn
            else:
                super()._put_conn(conn)

    class OnePool(urllib3.PoolManager):
        def __init__(self, config: PoolConfig) -> None:
            super().__init__()
            self._pool = RoutedPool(
                config.target.server.host, config.target.server.port, maxsize=_POOL_SIZE, config=config
            )

        def connection_from_host(self, *args: Any, **kwargs: Any) -> RoutedPool:
            return self._pool

        def clear(self) -> None:
            self._pool.close()

    return OnePool
