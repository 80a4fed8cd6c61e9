# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Sends requests, and sends them again only where that cannot do a thing twice."""

from __future__ import annotations

import copy
import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, Callable, Protocol, TypeVar
from urllib.parse import quote, urlencode

from ..._deadline import current
from ..._errors import InputError, KubeError
from ..._formats.values import encode
from ..._objects.resource import ObjectKey, Resource
from ..settings.connection import RestConfig
from .api_errors import ApiError, NotServed, UnconfirmedWrite, Unreachable, refusal
from .gate import JSON, Gate, Write
from .libraries import requests
from .redaction import Redactor
from .retry import Backoff
from .transport import Transport
from .unreachable import network_errors, too_late, unreachable

MAX_BODY = 3 * 1024 * 1024
_CHUNK = 65536
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')

T = TypeVar("T")
_SECONDS_TO_START = 30


@dataclass(frozen=True)
class Reply:
    status: int
    # Parsed if the server sent JSON, else text.
    value: Any
    # The Date header: the time by the server's clock.
    date: str | None = None
    # Whether the proxy of an operator has answered from its cache.
    is_cached: bool = False


class Need(Protocol):
    def __call__(
        self, verbs: str, resource: Resource, namespace: str | None, name: str | None = None, body: Any = None
    ) -> None:
        """Names rights that only a real run comes to use."""


def _unheeded(verbs: str, resource: Resource, namespace: str | None, name: str | None = None, body: Any = None) -> None:
    """Only a plan asks for rights."""


class Client:
    """One task's way to one cluster. Threads may share it."""

    def __init__(self, connection: RestConfig, transport: Transport, warn: Callable[[str], None]) -> None:
        self.connection = connection
        self.transport = transport
        self.warn = warn
        self.secrets = Redactor(transport.secrets)
        self.outages = OutageTracker()
        # What the server has told of its API, by path, for the length of the task.
        self.documents: dict[str, Any] = {}
        self.before_request: Callable[[], None] = lambda: None
        self.before_write: Callable[[], None] = lambda: None
        self.gate = Gate()
        # Told of each right that the task may need, in any run: the verbs, the resource, its namespace and its name.
        self.need: Need = _unheeded
        # The objects whose dry run was forbidden, and has been worked out here.
        self.unchecked: set[ObjectKey] = set()
        # While it is set, a dry run that was sent before is answered from it, with the warnings of that time.
        self.dry_runs: dict[tuple[str, str, bytes], tuple[Reply, list[str]]] | None = None

    def quietly(self) -> Client:
        """For requests that the user did not ask for, whose deprecation warnings would only puzzle them."""
        quiet = copy.copy(self)
        quiet.warn = lambda message: None
        return quiet

    def optionally(self) -> Client:
        """For requests that the task gets by without, so that nobody need grant the right to them."""
        modest = copy.copy(self)
        modest.need = _unheeded
        return modest

    def backoff(self) -> Backoff:
        return Backoff(self.connection.retries)

    def get(self, path: str, *, doing: str, query: Mapping[str, Any] | None = None, accept: str = JSON) -> Reply:
        """`doing` completes "Cannot ..." in errors. It is retried after any passing fault."""
        return self._request("GET", request_target(path, query), doing, accept=accept, harmless=True)

    def admit(self, write: Write) -> None:
        if write.is_real and not self.gate.is_read_only:
            self.before_write()
        self.gate.admit(self, write)

    def send(self, write: Write, *, doing: str, harmless: bool = False) -> Reply:
        """Unless it is `harmless`, it is retried only if the server surely did not act, or raises UnconfirmedWrite."""
        self.admit(write)
        to_collection = write.method == "POST" and not write.resource.subresource
        path = write.resource.path(write.namespace, None if to_collection else write.name)
        target = request_target(path, write.query)

        def sent_by(client: Client) -> Reply:
            options: dict[str, Any] = {"body": write.body, "content_type": write.content_type}
            return client._request(write.method, target, doing, harmless=harmless or not write.is_real, **options)

        if self.dry_runs is None:
            return sent_by(self)
        if write.is_real:
            self.dry_runs.clear()  # It may change what the server would answer.
            return sent_by(self)
        key = write.method, target, encode(write.body)
        if not (known := self.dry_runs.get(key)):
            listener, heard = copy.copy(self), list[str]()
            listener.warn = heard.append
            known = self.dry_runs[key] = sent_by(listener), heard
        for warning in known[1]:
            self.warn(warning)
        return known[0]

    def _request(
        self,
        method: str,
        target: str,
        doing: str,
        *,
        body: Any = None,
        content_type: str = JSON,
        accept: str = JSON,
        harmless: bool,
    ) -> Reply:
        headers = {"Accept": accept}
        data = None
        if body is not None:
            data = encode(body)
            headers["Content-Type"] = content_type
            if len(data) > MAX_BODY:
                raise InputError(f"Cannot {doing}: it takes {len(data):,} bytes, and the server's limit is 3 MiB.")
        timeout = self.connection.request_timeout

        def attempt() -> Reply:
            deadline = time.monotonic() + timeout
            response = self._open(method, target, headers, data, doing, timeout)
            return self._reply(response, self._read(response, doing, deadline), doing, "*/*" not in accept)

        return self.retrying(attempt, harmless)

    def stream(
        self, path: str, *, doing: str, query: Mapping[str, Any], timeout: float, accept: str = JSON
    ) -> Iterator[bytes]:
        """The chunks of a GET as they come. `timeout` is the longest silence."""
        target = request_target(path, query)
        response = self.retrying(lambda: self._open("GET", target, {"Accept": accept}, None, doing, timeout), True)
        with closing(response), self.network(doing, timeout):
            yield from _chunks(response)

    def retrying(self, attempt: Callable[[], T], harmless: bool) -> T:
        backoff = self.backoff()
        while True:
            self.before_request()
            try:
                return attempt()
            except (ApiError, Unreachable) as error:
                if not error.passing:
                    raise
                may_have_acted = error.sent if isinstance(error, Unreachable) else error.status_code >= 500
                if may_have_acted and not harmless:
                    self.outages.has_lost_a_write = True
                    raise UnconfirmedWrite(error) from None
                if not backoff.pause(error.retry_after):
                    raise

    def _open(
        self, method: str, target: str, headers: dict[str, str], data: bytes | None, doing: str, timeout: float
    ) -> requests.Response:
        if current().is_over:
            raise too_late(doing, self.connection.server, sent=False)
        with self.network(doing, timeout):
            response = self.transport.send(method, target, headers, data, timeout)
        for text in _WARNING.findall(response.headers.get("Warning", "")):
            self.warn(re.sub(r"\\(.)", r"\1", text).encode("latin-1").decode(errors="replace"))
        if response.status_code in (502, 503, 504):
            self.outages.note()
        if response.status_code >= 300:
            said = self._read(response, doing, time.monotonic() + timeout)
            raise refusal(doing, response.status_code, said, response.headers.get("Retry-After"))
        return response

    def _read(self, response: requests.Response, doing: str, deadline: float) -> bytes:
        """The whole body. A socket's timeout alone would let a trickle go on for ever."""
        chunks = []
        with closing(response), self.network(doing, self.connection.request_timeout):
            for chunk in _chunks(response):
                chunks.append(chunk)
                if time.monotonic() > deadline:
                    raise TimeoutError
        return b"".join(chunks)

    def _reply(self, response: requests.Response, data: bytes, doing: str, needs_json: bool) -> Reply:
        labelled = "json" in response.headers.get("Content-Type", "")
        if not labelled and not needs_json:
            return Reply(response.status_code, data.decode(errors="replace"))
        try:
            # Old servers label some JSON as text.
            headers = response.headers
            return Reply(response.status_code, json.loads(data), headers.get("Date"), headers.get("X-Cache") == "HIT")
        except ValueError:
            said = "cut its reply short" if labelled else "did not answer with JSON; check that it is an API server"
            raise Unreachable(
                f"Cannot {doing}: {self.connection.server} {said}.", sent=True, passing=labelled
            ) from None

    @contextmanager
    def network(self, doing: str, timeout: float) -> Iterator[None]:
        """Around a use of the transport: its faults become `Unreachable`."""
        try:
            yield
        except network_errors() as error:
            if not current().is_over:
                self.outages.note()
            raise unreachable(error, doing, self.connection.server, timeout) from None


def _chunks(response: requests.Response) -> Iterator[bytes]:
    yield from response.iter_content(_CHUNK)
    if current().is_over:  # A body that the deadline cut off may seem to have ended.
        raise TimeoutError


def request_target(path: str, query: Mapping[str, Any] | None) -> str:
    # The server reads any word but "false" and "0" as true.
    values = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in (query or {}).items()
        if value is not None
    }
    return f"{path}?{urlencode(values, doseq=True, quote_via=quote)}" if values else path


class OutageTracker:
    """Tells the failures that a wait should sit out from those that will stay."""

    def __init__(self) -> None:
        self._last = -math.inf
        # Whether any write went without a clear answer.
        self.has_lost_a_write = False

    def note(self) -> None:
        """The server is away."""
        self._last = time.monotonic()

    def explain(self, error: KubeError) -> bool:
        cause = error.cause if isinstance(error, UnconfirmedWrite) else error
        if not isinstance(cause, (ApiError, Unreachable)):
            return False
        # A server that is starting refuses everyone until it has loaded its accounts, roles and CRDs.
        may_be_early = isinstance(cause, NotServed) or cause.fields.get("status_code") in (401, 403)
        return cause.passing or (may_be_early and time.monotonic() < self._last + _SECONDS_TO_START)
