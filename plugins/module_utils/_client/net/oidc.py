# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Trades an OIDC refresh token for new tokens. The provider gets nothing of the cluster's connection."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote_plus

from ..._errors import InputError, KubeError
from ..._formats.terminal import printable, shortened
from ..settings.address import parse_address
from ..settings.auth_provider import AuthProvider, Tokens
from ..settings.credentials import clean_token
from ..settings.tls import Trust
from .download import DownloadOptions, send
from .libraries import requests
from .sockets import ProxyRefusal
from .unreachable import network_errors, root_cause

_LONGEST_ANSWER = 200
# To give up early would lose the new refresh token.
_SECONDS_TO_ANSWER = 60


def refresh(provider: AuthProvider, timeout: float, token: str) -> Tokens:
    timeout = max(timeout, _SECONDS_TO_ANSWER)
    issuer = str(provider.issuer).rstrip("/")
    endpoint = str(_ask(provider, timeout, f"{issuer}/.well-known/openid-configuration").get("token_endpoint"))
    form = {"grant_type": "refresh_token", "refresh_token": token, "client_id": provider.client_id}
    secret = {"client_secret": provider.client_secret} if provider.client_secret else {}
    answer = _ask(provider, timeout, endpoint, data={**form, **secret})
    if secret and answer.get("error") == "invalid_client":  # It takes the secret in a header only.
        login = quote_plus(provider.client_id), quote_plus(provider.client_secret)
        answer = _ask(provider, timeout, endpoint, data=form, auth=login)
    if not isinstance(answer.get("id_token"), str):
        said = shortened(printable(str(answer.get("error") or "no id_token")), _LONGEST_ANSWER)
        raise _failure(provider, f"it answered {said}; log in again")
    return Tokens(clean_token(answer["id_token"], "The new id-token"), str(answer.get("refresh_token") or token))


def _ask(provider: AuthProvider, timeout: float, url: str, **request: Any) -> dict[str, Any]:
    """Once only, since a refresh token that has arrived may be spent."""
    address = parse_address(url.partition("?")[0], "The OIDC provider's address", ("https", "http"))
    if address.scheme != "https" and not address.is_loopback:
        raise InputError(f"The refresh token would reach {address.url} unencrypted: use https://.")
    options = DownloadOptions(Trust(authorities=provider.authorities) if provider.authorities else None)
    try:
        with requests.Session() as session:
            session.trust_env = False
            reply = send(
                session, "POST" if request else "GET", url, dict(provider.environ), timeout, options, **request
            )
            return dict(reply.json())
    except (ValueError, TypeError):
        raise _failure(provider, f"{address.url} did not answer with a JSON object") from None
    except ProxyRefusal as error:
        raise _failure(provider, f"the proxy {error.problem}") from None
    except network_errors() as error:
        raise _failure(provider, root_cause(error)) from None


def _failure(provider: AuthProvider, why: str) -> KubeError:
    return KubeError(f"Cannot refresh the id-token at {provider.issuer}: {why}.", reason="Unauthorized")
