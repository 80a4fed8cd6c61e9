# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells what a failure below HTTP means, and whether the request may have got through."""

from __future__ import annotations

import http.client
import socket
import ssl

from ..._deadline import current
from .api_errors import Unreachable
from .libraries import urllib3
from .sockets import NotConnected, ProxyFailure


def network_errors() -> tuple[type[Exception], ...]:
    return (NotConnected, OSError, http.client.HTTPException, urllib3.exceptions.HTTPError)


def too_late(doing: str, server: str, *, sent: bool) -> Unreachable:
    said = f"no answer came from {server} before {current().name} ran out"
    return Unreachable(f"Cannot {doing}: {said}.", sent=sent, passing=True, reason="Timeout")


def unreachable(error: BaseException, doing: str, server: str, timeout: float) -> Unreachable:
    if current().is_over:
        return too_late(doing, server, sent=not isinstance(error, NotConnected))
    chain = _chain(error)

    def found(*kinds: type[BaseException]) -> BaseException | None:
        return next((link for link in reversed(chain) if isinstance(link, kinds)), None)

    def failure(said: str, *, sent: bool = False, passing: bool = True) -> Unreachable:
        return Unreachable(f"Cannot {doing}: {said}.", sent=sent, passing=passing)

    root = root_cause(error)
    untrusted = found(ssl.SSLCertVerificationError)
    if untrusted:
        why = str(getattr(untrusted, "verify_message", None) or untrusted).rstrip(".")
        advice = "use a name that it lists in kube_api" if "match" in why else "set ca_file to the cluster's CA"
        return failure(f"the TLS certificate of {server} is not trusted ({why}); {advice}", passing=False)
    handshake = str(getattr(found(ssl.SSLError), "reason", None) or "")
    if any(word in handshake for word in ("VERSION", "CERTIFICATE", "UNKNOWN_CA", "HANDSHAKE", "RECORD_LAYER")):
        return failure(f"TLS with {server} failed ({handshake}); check kube_api and client_cert", passing=False)
    if isinstance(error, ProxyFailure):
        return failure(f"the proxy did not connect to {server} ({root}); check proxy, HTTPS_PROXY and NO_PROXY")
    if isinstance(error, NotConnected):
        return failure(f"{server} is unreachable ({root}); check kube_api and the network")
    if found(socket.timeout, TimeoutError, urllib3.exceptions.ReadTimeoutError):
        return failure(f"{server} did not answer within {timeout:g} s (request_timeout)", sent=True)
    return failure(f"the connection to {server} broke ({root})", sent=True)


def root_cause(error: BaseException) -> str:
    root = _chain(error)[-1]
    return getattr(root, "strerror", None) or str(root) or type(root).__name__


def _chain(error: BaseException) -> list[BaseException]:
    """The error and those that it wraps, outermost first."""
    chain = [error]
    while True:
        last = chain[-1]
        wrapped = (getattr(last, "reason", None), *last.args, last.__cause__)
        inner = next((item for item in wrapped if isinstance(item, BaseException) and item not in chain), None)
        if inner is None:
            return chain
        chain.append(inner)
