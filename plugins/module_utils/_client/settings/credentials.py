# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Who the client is, and keeping that fresh as tokens rotate and expire."""

from __future__ import annotations

import base64
import math
import re
import threading
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Callable
from urllib.parse import quote

from ..._errors import InputError
from ..._formats.text import read_text
from .tls import Certificate

if TYPE_CHECKING:
    from .auth_provider import AuthProvider, Tokens
    from .exec_plugin import ExecPlugin

# That of an Ansible operator's kubeconfig, which is no secret.
NO_PASSWORD = "unused"

_TOKEN = re.compile(r"[!-~]+")
# An id token that ends sooner may have ended by the server's clock.
_SECONDS_OF_SKEW = 10


@dataclass(frozen=True)
class Identity:
    """Where credentials come from. With none of these the client is anonymous."""

    token: str | None = field(default=None, repr=False)
    token_file: str | None = None
    login: tuple[str, str] | None = field(default=None, repr=False)
    certificate: Certificate | None = None
    plugin: ExecPlugin | None = None
    provider: AuthProvider | None = None


@dataclass(frozen=True)
class Impersonation:
    user: str | None = None
    groups: tuple[str, ...] = ()
    uid: str | None = None
    extra: tuple[tuple[str, str], ...] = ()

    def headers(self) -> list[tuple[str, str]]:
        headers = [("Impersonate-User", self.user), ("Impersonate-Uid", self.uid)]
        headers += [("Impersonate-Group", group) for group in self.groups]
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for key, value in self.extra]
        return [(name, value) for name, value in headers if value is not None]


@dataclass(frozen=True)
class Credential:
    """What one request shows."""

    authorization: str | None = field(default=None, repr=False)
    certificate: Certificate | None = None


def clean_token(token: str, source: str) -> str:
    """Checked here, because the HTTP libraries quote a bad header in their errors."""
    token = token.strip()
    if not token:
        raise InputError(f"{source} is empty.")
    if not _TOKEN.fullmatch(token):
        raise InputError(f"{source} is not a bearer token: it holds a space, a line break or a non-ASCII character.")
    return token


def basic(user: str, password: str) -> str:
    return base64.b64encode(f"{user}:{password}".encode()).decode()


class Credentials:
    """The current credential of one identity, shared by threads."""

    def __init__(
        self, identity: Identity, server: str, timeout: float, refresh: Callable[[str], Tokens] | None
    ) -> None:
        """`refresh` gives new tokens for the refresh token of the identity's provider."""
        self._identity, self._refresh = identity, refresh
        self.warnings: list[str] = []
        self._server = server
        self._timeout = timeout
        self._lock = threading.Lock()
        self._current: Credential | None = None
        self._expiry = -math.inf
        self._secrets = frozenset(identity.plugin.secrets() if identity.plugin else ())
        self._static = self._credential(identity.token, identity.certificate)

    def secrets(self) -> set[str]:
        return set(self._secrets)

    def get(self, rejected: Credential | None = None) -> Credential:
        """Of the threads that had the same credential `rejected`, only the first renews it."""
        with self._lock:
            if self._current is None or self._current is rejected or time.time() >= self._expiry:
                self._current, self._expiry = self._renew(rejected)
            return self._current

    def id_token(self, seconds: float, rejected: str | None = None) -> Tokens | None:
        """The provider's, which is to last so long."""
        if not ((provider := self._identity.provider) and self._refresh):
            return None
        tokens = provider.lasting(seconds, rejected, self._refresh, self.warnings.append)
        self._secrets = self._secrets.union(filter(None, (*tokens, provider.client_secret)))
        return tokens

    def _renew(self, rejected: Credential | None) -> tuple[Credential, float]:
        identity = self._identity
        refused = (rejected.authorization or "").removeprefix("Bearer ") if rejected else None
        if tokens := self.id_token(_SECONDS_OF_SKEW, refused):
            return self._credential(tokens.id, None), tokens.expiry - _SECONDS_OF_SKEW
        if identity.plugin:
            issued = identity.plugin.issue(self._server, self._timeout, anew=rejected is not None)
            token = clean_token(issued.token, "The credential plugin's token") if issued.token else None
            return self._credential(token, issued.certificate), issued.expiry
        if identity.token_file:
            return self._from_file(identity.token_file), -math.inf
        return self._static, math.inf

    def _from_file(self, path: str) -> Credential:
        try:
            return self._credential(clean_token(read_text(path), f"The token file {path}"), self._identity.certificate)
        except InputError:
            # The file may be missing or empty for a moment while it is rotated.
            if self._current or self._identity.token:
                return self._current or self._static
            raise

    def _credential(self, token: str | None, certificate: Certificate | None) -> Credential:
        authorization = None
        secrets = [certificate.key.strip(), base64.b64encode(certificate.key.encode()).decode()] if certificate else []
        if token:
            authorization = f"Bearer {token}"
            secrets.append(token)
        elif login := self._identity.login:
            authorization = f"Basic {basic(*login)}"
            secrets += [] if login[1] == NO_PASSWORD else [login[1], basic(*login)]
        self._secrets = self._secrets.union(filter(None, secrets))
        return Credential(authorization, certificate)
