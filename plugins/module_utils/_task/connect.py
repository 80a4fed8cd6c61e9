# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The client for a set of connection options. Plugins use it too, and they have no task."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Callable

from .._client.net.broker_client import BrokerClient, broker
from .._client.net.client import Client
from .._client.net.transport import Transport
from .._client.settings.connection import RestConfig, resolve
from .options import CONNECTION


def connect(
    params: Mapping[str, Any], environ: Mapping[str, str], base_dir: str, warn: Callable[[str], None]
) -> Client:
    return client_for(resolve({name: params.get(name) for name in CONNECTION}, environ, base_dir), environ, warn)


def client_for(connection: RestConfig, environ: Mapping[str, str], warn: Callable[[str], None]) -> Client:
    return Client(connection, _transport(connection, broker(environ), os.getpid()), warn)


@lru_cache(maxsize=16)
def _transport(connection: RestConfig, broker: BrokerClient | None, process: int) -> Transport:
    """A task's loop items share a process, and so one TLS connection and one run of a credential plugin.

    Workers must not share the socket of an inventory or lookup plugin that ran before they were forked.
    """
    return Transport(connection, broker)
