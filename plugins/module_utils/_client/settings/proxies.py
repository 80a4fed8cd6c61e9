# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which proxy, if any, leads to a server. The variables are read by kubectl's rules."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import replace

from ..._errors import InputError
from .address import Address, parse_address

SSH = "ssh"

_SSH_USER = re.compile(r"\w[\w.@+-]*")
_SCHEMES = ("http", "https", "socks5", "socks5h")
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):([0-9]+)")


def choose_proxy(server: Address, named: str | None, environ: Mapping[str, str]) -> Address | None:
    """`named` comes from an option or a kubeconfig, and NO_PROXY has no say over it."""
    if _exempt(server, environ.get("K8S_AUTH_NO_PROXY", "")):
        return None
    if named:
        proxy = parse_address(named, "proxy", (*_SCHEMES, SSH))
        return _by_ssh(proxy, named, environ) if proxy.scheme == SSH else proxy
    variable = f"{server.scheme.upper()}_PROXY"
    url = _either_case(environ, variable)
    if not url or server.is_loopback or _exempt(server, _either_case(environ, "NO_PROXY")):
        return None
    return parse_address(url, variable, _SCHEMES)


def _by_ssh(proxy: Address, text: str, environ: Mapping[str, str]) -> Address:
    """Both names go to the program, and from there perhaps into a ProxyCommand."""
    user, password = proxy.login or ("", "")
    if password or proxy.prefix or proxy.host.startswith("-") or (user and not _SSH_USER.fullmatch(user)):
        raise InputError("proxy must be like ssh://user@host:22, with no password: ssh logs in by a key or an agent.")
    spelt = re.findall(re.escape(proxy.host), text.rpartition("@")[2], re.IGNORECASE)  # An alias has its case.
    return replace(proxy, host=spelt[-1] if spelt else proxy.host, environ=tuple(sorted(environ.items())))


def _either_case(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name) or environ.get(name.lower(), "")


def _exempt(server: Address, no_proxy: str) -> bool:
    return any(_matches(server, entry.strip()) for entry in no_proxy.lower().split(",") if entry.strip())


def _matches(server: Address, entry: str) -> bool:
    if entry == "*":
        return True
    if with_port := _WITH_PORT.fullmatch(entry):
        if with_port[2] != str(server.port):
            return False
        entry = with_port[1]
    if server.ip is not None:
        try:
            return server.ip in ipaddress.ip_network(entry.strip("[]"), strict=False)
        except ValueError:
            return False
    if entry.startswith((".", "*.")):
        return server.host.endswith(entry.removeprefix("*"))
    return server.host == entry or server.host.endswith(f".{entry}")
