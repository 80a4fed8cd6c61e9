# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The URLs of servers and proxies, checked once."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from ..._errors import InputError

_PORTS = {"https": 443, "http": 80, "socks5": 1080, "socks5h": 1080, "ssh": 0}  # The port of ssh is its own affair.
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    prefix: str = ""
    login: tuple[str, str] | None = field(default=None, repr=False)
    # What else a proxy is to be sent.
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    # For the program that leads to a proxy, as ssh does.
    environ: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def authority(self) -> str:
        return self.host_and_port.removesuffix(f":{_PORTS[self.scheme]}")

    @property
    def url(self) -> str:
        """Without the login, so that it can be shown."""
        return f"{self.scheme}://{self.authority}{self.prefix}"

    @property
    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None

    @property
    def is_loopback(self) -> bool:
        return self.host == "localhost" or (self.ip is not None and self.ip.is_loopback)


def parse_address(text: str, source: str, schemes: tuple[str, ...]) -> Address:
    """The first scheme is the default. Errors never repeat the text, which may hold a password."""
    text = text.strip()
    invalid = InputError(f"{source} is not a valid URL: write it like {schemes[0]}://host.example.org:6443.")
    if not text.isprintable() or any(character in text for character in " ?#"):
        raise invalid
    try:
        parts = urlsplit(text if "://" in text else f"{schemes[0]}://{text}")
        host = (parts.hostname or "").encode("idna").decode("ascii")
        port = parts.port
    except ValueError:
        raise invalid from None
    if parts.scheme not in schemes:
        raise InputError(f"{source} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}.")
    if not _HOST.fullmatch(host) or port == 0 or "@" in parts.path or "//" in parts.path.rstrip("/"):
        raise invalid
    login = None if parts.username is None else (unquote(parts.username), unquote(parts.password or ""))
    prefix = quote(parts.path.rstrip("/"), safe="/%:!$&'()*+,;=")
    return Address(parts.scheme, host, port or _PORTS[parts.scheme], prefix, login)
