# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A service account's tokens: getting one, and telling whether an earlier one will still do."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

from ..._client.api.clock import ServerClock
from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._objects.fields import dig
from ..._objects.kinds import well_known

_ACCOUNTS = well_known("ServiceAccount")
_TOKENS = well_known("ServiceAccount", "token")
SHORTEST, LONGEST = 600, 2**32


@dataclass(frozen=True)
class Token:
    """What a JWT says of itself. One that cannot be read is of no account, and has expired."""

    text: str = field(default="", repr=False)
    account_uid: str | None = None
    issued: float = 0
    expires: float = 0

    @classmethod
    def read(cls, text: Any) -> Token:
        try:
            claims = json.loads(base64.urlsafe_b64decode(text.split(".")[1] + "=="))
            times = (datetime.fromtimestamp(claims[name], timezone.utc).timestamp() for name in ("iat", "exp"))
            return cls(text, dig(claims, "kubernetes.io", "serviceaccount", "uid"), *times)
        except (AttributeError, LookupError, OSError, OverflowError, TypeError, ValueError):
            return cls(text if isinstance(text, str) else "")

    @property
    def expiry(self) -> str | None:
        return f"{datetime.fromtimestamp(self.expires, timezone.utc):%Y-%m-%dT%H:%M:%SZ}" if self.expires else None


@dataclass(frozen=True)
class ServiceAccount:
    client: Client
    namespace: str
    name: str

    def can_keep(self, token: Token) -> bool:
        """An account that was made again under its name refuses the tokens of the earlier one."""
        self.client.need("get", _ACCOUNTS, self.namespace)
        self.client.need("create", _TOKENS, self.namespace)
        if token.account_uid is None:
            return False
        uid = Endpoint(self.client, _ACCOUNTS, self.namespace).get(self.name)["metadata"]["uid"]
        return token.account_uid == uid and ServerClock(self.client).now() < (token.issued + token.expires) / 2

    def issue(self, duration: int, *, dry_run: bool) -> Token:
        """No token is stored, so one whose reply was lost does no harm."""
        body = {**_TOKENS.type_fields, "spec": {"expirationSeconds": duration}}
        endpoint = Endpoint(self.client.quietly(), _TOKENS, self.namespace)
        self.client.need("create", _TOKENS, self.namespace)
        reply = endpoint.send("POST", self.name, body, dry_run=dry_run, harmless=True).value
        text = dig(reply, "status", "token") or ""
        self.client.secrets.note(text)
        token = Token.read(text)
        granted = dig(reply, "spec", "expirationSeconds") or duration
        if granted < duration:
            self.client.warn(f"The server shortened the token's duration from {duration} s to {granted} s.")
        return Token() if dry_run else token
