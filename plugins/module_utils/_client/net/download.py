# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetches a manifest or a chart from a URL. It shares nothing with the cluster's channel, nor its credentials."""

from __future__ import annotations

import ssl
import time
from collections.abc import Mapping
from urllib.parse import urljoin, urlsplit

from ..._errors import InputError
from ..._formats.limits import MAX_BYTES, TOO_LARGE
from ..settings.address import parse_address
from ..settings.proxies import choose_proxy
from ..settings.tls import Trust, bundled_roots
from .adapter import make_adapter, make_route
from .libraries import MISSING, requests
from .retry import Backoff
from .sockets import ProxyRefusal, Way
from .unreachable import network_errors, root_cause

_REDIRECTS = 10
_RETRIES = 3


def shown_url(url: str) -> str:
    """Without the login and the query, which may be secret."""
    scheme, dummy, rest = url.partition("?")[0].partition("://")
    return f"{scheme}://{rest.rpartition('@')[2] if '@' in rest.partition('/')[0] else rest}"


def download(
    url: str, environ: Mapping[str, str], timeout: float, option: str = "src", trust: Trust | None = None
) -> bytes:
    """Without `trust`, the system's roots count."""
    try:
        if "requests" in MISSING:
            raise InputError("a URL needs the Python library requests on the machine that fetches it.")
        return _retried(url, environ, timeout, trust or _system_trust(environ))
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _system_trust(environ: Mapping[str, str]) -> Trust:
    system = ssl.get_default_verify_paths().cafile or bundled_roots()
    # A file or a folder.
    roots = environ.get("SSL_CERT_FILE") or environ.get("REQUESTS_CA_BUNDLE") or system
    return Trust(roots_file=roots, roots_directory=roots)


def _retried(url: str, environ: Mapping[str, str], timeout: float, trust: Trust) -> bytes:
    backoff = Backoff(_RETRIES)
    while True:
        try:
            status, data = _follow(url, environ, timeout, trust)
            if status == 200:
                return data
            problem, passing = f"the server answered {status}", status == 429 or status >= 500
        except ValueError:
            problem, passing = "it is not a valid URL", False
        except network_errors() as error:
            is_tls = isinstance(error, requests.exceptions.SSLError) or isinstance(error.__cause__, ssl.SSLError)
            problem, passing = root_cause(error), not is_tls
        except ProxyRefusal as error:
            problem, passing = f"the proxy {error.problem}", False
        if not passing or not backoff.pause():
            raise InputError(f"cannot fetch {shown_url(url)}: {problem}.")


def _follow(url: str, environ: Mapping[str, str], timeout: float, trust: Trust) -> tuple[int, bytes]:
    with requests.Session() as session:
        session.trust_env = False  # No netrc.
        for _redirect in range(_REDIRECTS):
            with _get(session, url, environ, timeout, trust) as response:
                if not response.is_redirect:
                    return response.status_code, _body(response, url, time.monotonic() + timeout)
                target = urljoin(url, response.headers["Location"])
            if url.startswith("https:") and not target.startswith("https:"):
                raise InputError(f"{shown_url(url)} redirects to an address without TLS, which is not followed.")
            url = target
    raise InputError(f"{shown_url(url)} redirects more than {_REDIRECTS} times.")


def _get(
    session: requests.Session, url: str, environ: Mapping[str, str], timeout: float, trust: Trust
) -> requests.Response:
    """By the sockets that reach a cluster, so that the same proxies work."""
    parts = urlsplit(url)
    server = parse_address(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "the address", ("https", "http"))
    route = make_route(Way(server, choose_proxy(server, None, environ), trust))
    session.mount(f"{server.scheme}://", make_adapter(route))
    headers = {"Host": server.authority}
    # The route verifies the server.
    return session.get(url, headers=headers, stream=True, timeout=timeout, verify=False, allow_redirects=False)


def _body(response: requests.Response, url: str, deadline: float) -> bytes:
    data = bytearray()
    for chunk in response.iter_content(65536):
        data += chunk
        if len(data) > MAX_BYTES:
            raise InputError(f"{shown_url(url)} {TOO_LARGE}.")
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(data)
