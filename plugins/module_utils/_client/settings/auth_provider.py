# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The OIDC tokens of a kubeconfig's `auth-provider`, and where new ones are kept.

A provider may take each refresh token only once. So they are renewed under a lock, and stored also if the task is
cancelled meanwhile.
"""

from __future__ import annotations

import base64
import json
import math
import os
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, NamedTuple

from ..._errors import InputError, KubeError
from ..._formats.text import read_text
from ..._formats.yaml_editor import edited
from ..._formats.yaml_writer import write_yaml
from ..._objects.fields import dig
from ..._system.files import FileWriter, locked
from ..._system.processes import undisturbed
from ..._system.shared_memory import recall, remember, turn
from .credentials import clean_token
from .kubeconfig import Profile, Section, checked_config

_SECONDS_FOR_A_TURN = 120


class Tokens(NamedTuple):
    id: str = ""
    refresh: str = ""

    @property
    def expiry(self) -> float:
        """Of a token that does not tell, only the server's refusal does."""
        with suppress(ValueError, LookupError, TypeError):
            return float(json.loads(base64.urlsafe_b64decode(self.id.split(".")[1] + "=="))["exp"])
        return math.inf if self.id else -math.inf


@dataclass(frozen=True)
class AuthProvider:
    tokens: Tokens = field(repr=False)
    issuer: str | None
    client_id: str
    client_secret: str = field(repr=False)
    authorities: str | None = field(repr=False)
    environ: tuple[tuple[str, str], ...] = field(repr=False)
    # The kubeconfig, and the name of the user in it.
    origin: tuple[str, str] | None

    def lasting(
        self, seconds: float, rejected: str | None, refresh: Callable[[str], Tokens], warn: Callable[[str], None]
    ) -> Tokens:
        """Those with an id token that is good for so long, if they can be had."""

        def is_good(tokens: Tokens) -> bool:
            return tokens.id != rejected and tokens.expiry > time.time() + seconds

        if is_good(self.tokens) or not (self.issuer and self.tokens.refresh):
            return self.tokens
        key = json.dumps(self.tokens).encode()

        def renew() -> bytes:
            try:
                return json.dumps(self._renewed(key, is_good, refresh)).encode()
            except KubeError as error:
                return json.dumps(error.message).encode()

        with turn(key, _SECONDS_FOR_A_TURN):
            answer = json.loads(undisturbed(renew) or "null")
        if not isinstance(answer, list):
            raise KubeError(answer or f"Cannot refresh the id-token at {self.issuer} in time.", reason="Unauthorized")
        tokens, is_unsaved = answer
        if is_unsaved:
            warn(
                "The OIDC provider has replaced the refresh token, and the kubeconfig is no plain file that can be "
                "written. So the new one lasts only for this run: log in again before the next."
            )
        return Tokens(*tokens)

    def _renewed(
        self, key: bytes, is_good: Callable[[Tokens], bool], refresh: Callable[[str], Tokens]
    ) -> tuple[Tokens, bool]:
        """And whether a new refresh token is in memory only."""
        path = self.origin and Path(os.path.realpath(self.origin[0]))
        with ExitStack() as held:
            with suppress(PermissionError):
                held.enter_context(locked(path.parent) if path else ExitStack())
            # Another task may have renewed them meanwhile.
            old = Tokens(*json.loads(unsaved)) if (unsaved := recall(key)) else self._stored() or self.tokens
            if is_good(old):
                return old, False
            new = refresh(old.refresh)
            is_saved = bool(path and self._store(path, old, new))
            remember(key, b"" if is_saved else json.dumps(new).encode())
        return new, not is_saved and new.refresh != old.refresh

    def _stored(self) -> Tokens | None:
        with suppress(KubeError, LookupError):
            path = self.origin[0] if self.origin else ""
            config = self._config_in(checked_config(read_text(path), path))
            return Tokens(str(config.get("id-token") or ""), str(config["refresh-token"]))
        return None

    def _store(self, path: Path, old: Tokens, new: Tokens) -> bool:
        with suppress(KubeError, LookupError, OSError), FileWriter(path.parent) as writer:
            text = read_text(str(path))
            document = checked_config(text, str(path))
            # Several users may share one login.
            others = (dig(one, "user", "auth-provider", "config") for one in document["users"])
            for config in [
                self._config_in(document),
                *(one for one in others if dig(one, "refresh-token") == old.refresh),
            ]:
                config.update({"id-token": new.id, "refresh-token": new.refresh})
            try:
                text = edited(text, str(path), document)
            except InputError:  # The login matters more than the comments, which kubectl drops too.
                text = write_yaml(document)
            writer.write(path.name, text.encode(), keep_owner=True)
            return True
        return False

    def _config_in(self, document: dict[str, Any]) -> dict[str, Any]:
        users = (one for one in document.get("users") or () if self.origin and one.get("name") == self.origin[1])
        config = dig(next(users, None), "user", "auth-provider", "config")
        if dig(config, "idp-issuer-url") != self.issuer:
            raise LookupError
        found: dict[str, Any] = config
        return found


def auth_provider(section: Section, profile: Profile, environ: Mapping[str, str]) -> AuthProvider:
    config = section.section("config")
    token, refresh, issuer = map(config.text, ("id-token", "refresh-token", "idp-issuer-url"))
    if not (token or (refresh and issuer)):
        raise InputError(f"{section.source} has no id-token: change the user to an exec credential plugin.")
    return AuthProvider(
        Tokens(clean_token(token, f"{section.source}: id-token") if token else "", refresh or ""),
        issuer,
        config.text("client-id") or "",
        config.text("client-secret") or "",
        config.pem("idp-certificate-authority") if refresh else None,
        tuple(sorted(environ.items())),
        profile.user_origin,
    )
