# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetches a manifest or a chart from a URL. It shares nothing with the cluster's transport, nor its credentials."""

from __future__ import annotations

import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

from ..._errors import InputError
from ..._formats.limits import MAX_BYTES, TOO_LARGE
from ..settings.address import parse_address
from ..settings.proxies import choose_proxy
from ..settings.tls import Certificate, Trust, bundled_roots
from .adapter import make_adapter, pool_config
from .libraries import MISSING, requests
from .retry import Backoff
from .sockets import DialTarget, ProxyRefusal
from .unreachable import network_errors, root_cause

_REDIRECTS = 10
_RETRIES = 3
_CHUNK = 65536
_FOR_AN_ARCHIVE = {"Accept": "application/gzip,application/octet-stream,*/*", "Accept-Encoding": "identity"}


def shown_url(url: str) -> str:
    """Without the login and the query, which may be secret."""
    scheme, dummy, rest = url.partition("?")[0].partition("://")
    return f"{scheme}://{rest.rpartition('@')[2] if '@' in rest.partition('/')[0] else rest}"


@dataclass(frozen=True)
class DownloadOptions:
    # Without it, the system's roots count.
    trust: Trust | None = None
    certificate: Certificate | None = None
    # Some servers call an archive's own compression its Content-Encoding, so none is asked for or undone.
    is_archive: bool = False


def download(
    url: str, environ: Mapping[str, str], timeout: float, option: str = "src", options: DownloadOptions | None = None
) -> bytes:
    """A login in the URL follows a redirect only to the same server."""
    try:
        if "requests" in MISSING:
            raise InputError("a URL needs the Python library requests on the machine that fetches it.")
        return _retried(url, environ, timeout, options or DownloadOptions())
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def system_trust(environ: Mapping[str, str]) -> Trust:
    system = ssl.get_default_verify_paths().cafile or bundled_roots()
    # A file or a folder.
    roots = environ.get("SSL_CERT_FILE") or environ.get("REQUESTS_CA_BUNDLE") or system
    return Trust(roots_file=roots, roots_directory=roots)


def _retried(url: str, environ: Mapping[str, str], timeout: float, options: DownloadOptions) -> bytes:
    backoff = Backoff(_RETRIES)
    while True:
        try:
            status, data = _follow(url, environ, timeout, options)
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


def _follow(url: str, environ: Mapping[str, str], timeout: float, options: DownloadOptions) -> tuple[int, bytes]:
    with requests.Session() as session:
        session.trust_env = False  # No netrc.
        for _redirect in range(_REDIRECTS):
            parts = urlsplit(url)
            if parts.username is not None:
                session.auth = unquote_to_bytes(parts.username), unquote_to_bytes(parts.password or "")  # type: ignore[assignment]
            with send(session, "GET", url, environ, timeout, options) as response:
                if not response.is_redirect:
                    return response.status_code, _body(response, url, time.monotonic() + timeout, options)
                target = urljoin(url, response.headers["Location"])
            if url.startswith("https:") and not target.startswith("https:"):
                raise InputError(f"{shown_url(url)} redirects to an address without TLS, which is not followed.")
            if session.should_strip_auth(url, target):  # type: ignore[no-untyped-call]
                session.auth = None
            url = target
    raise InputError(f"{shown_url(url)} redirects more than {_REDIRECTS} times.")


def send(
    session: requests.Session,
    method: str,
    url: str,
    environ: Mapping[str, str],
    timeout: float,
    options: DownloadOptions,
    **request: Any,
) -> requests.Response:
    """By the sockets that reach a cluster, so that the same proxies work."""
    parts = urlsplit(url)
    server = parse_address(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "the address", ("https", "http"))
    trust = options.trust or system_trust(environ)
    config = pool_config(DialTarget(server, choose_proxy(server, None, environ), trust, options.certificate))
    session.mount(f"{server.scheme}://", make_adapter(config))
    headers = {"Host": server.authority, **(_FOR_AN_ARCHIVE if options.is_archive else {})}
    # The route verifies the server.
    return session.request(
        method, url, headers=headers, stream=True, timeout=timeout, verify=False, allow_redirects=False, **request
    )


def _body(response: requests.Response, url: str, deadline: float, options: DownloadOptions) -> bytes:
    data = bytearray()
    for chunk in (
        response.raw.stream(_CHUNK, decode_content=False) if options.is_archive else response.iter_content(_CHUNK)
    ):
        data += chunk
        if len(data) > MAX_BYTES:
            raise InputError(f"{shown_url(url)} {TOO_LARGE}.")
        if time.monotonic() > deadline:
            raise TimeoutError("timed out")
    return bytes(data)
