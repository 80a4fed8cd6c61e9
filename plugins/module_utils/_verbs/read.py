# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Read, list and watch."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Callable

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.api.table import Table, read_table
from .._client.api.watch import events
from .._client.net.api_errors import ApiError, Forbidden, Unreachable
from .._client.net.client import Client
from .._client.net.gate import JSON
from .._deadline import Deadline
from .._errors import InputError
from .._objects.fields import Object
from .._objects.selectors import narrowed
from .request import CollectionRequest, Request

_ANY = "application/json, */*"
# The server is to end a watch. It gets this much longer to do so.
_SECONDS_TO_END = 4
_WATCH_SECONDS = 30
_WATCH_ONLY = ("allowWatchBookmarks", "sendInitialEvents")


def read(client: Client, request: Request) -> Object | str:
    if request.resource.subresource == "log" and request.query.get("follow"):
        return _followed_log(client, request)
    accept = _ANY if request.resource.subresource == "log" else JSON
    found: Object | str = request.endpoint(client).send("GET", request.name, query=request.query, accept=accept).value
    return found


def list_objects(
    client: Client, request: CollectionRequest, keep: Callable[[Object], Object]
) -> tuple[Object, list[Object]]:
    query = {key: value for key, value in request.query.items() if key not in _WATCH_ONLY}
    if "limit" in query and query.get("resourceVersion") == "0":
        raise InputError("limit does not go with resource_version 0, for which the server sends everything.")
    return request.endpoint(client).list(query, keep=keep)


def find_objects(
    endpoint: Endpoint,
    name: str | None,
    selectors: Mapping[str, str],
    metadata_only: bool = False,
    keep: Callable[[Object], Object] = dict,
) -> list[Object]:
    """The objects that have this name, if one is given, and match the selectors."""

    def trimmed(obj: Object) -> Object:
        return keep({key: obj[key] for key in ("apiVersion", "kind", "metadata")} if metadata_only else obj)

    with _choosing(endpoint, name, selectors) as (name, query):
        if name:
            found = endpoint.find(name)
            return [trimmed(found)] if found else []
        return endpoint.list(query, accept=METADATA_ONLY if metadata_only else JSON, keep=trimmed)[1]


def find_rows(endpoint: Endpoint, name: str | None, selectors: Mapping[str, str]) -> Table:
    """The same objects, in the server's columns."""
    with _choosing(endpoint, name, selectors) as (name, query):
        return read_table(endpoint, name, query)


@contextmanager
def _choosing(
    endpoint: Endpoint, name: str | None, selectors: Mapping[str, str]
) -> Iterator[tuple[str | None, Mapping[str, str]]]:
    """A name to get, which needs no right to list, or else the query of a list."""
    is_everywhere = endpoint.resource.namespaced and endpoint.namespace is None
    try:
        yield (None, narrowed(selectors, name)) if name and (selectors or is_everywhere) else (name, selectors)
    except Forbidden as error:
        if is_everywhere:
            error.advise("set namespace, or grant that right in all of them")
        raise


def watch_events(client: Client, request: CollectionRequest) -> tuple[Object, list[tuple[str, Object]]]:
    """The events until the time is up, and a list's fields with the version to go on from."""
    query = {key: value for key, value in request.query.items() if key not in ("limit", "continue")}
    seconds = query.pop("timeoutSeconds", _WATCH_SECONDS)
    with Deadline(seconds + _SECONDS_TO_END, "timeout_seconds"):
        return _watched(client, request, query, time.monotonic() + seconds)


def _watched(
    client: Client, request: CollectionRequest, query: dict[str, Any], deadline: float
) -> tuple[Object, list[tuple[str, Object]]]:
    endpoint = request.endpoint(client)
    seen: list[tuple[str, Object]] = []
    if query.get("resourceVersion", "0") == "0" and "sendInitialEvents" not in query:
        # This is what the watch would begin with. But it sends these in no order of versions, so that it could not
        # go on after a drop, and with no version it can fail on a quiet resource.
        try:
            page, items = list_objects(client, replace(request, query=query), dict)
            seen += [("ADDED", item) for item in items]
            query["resourceVersion"] = page["metadata"].get("resourceVersion")
        except Forbidden:
            if "resourceVersion" not in query:  # From 0, the right to watch is enough.
                raise
    faults = client.backoff()
    while (left := deadline - time.monotonic()) > 0:
        try:
            for kind, obj in events(endpoint, query, left):
                seen.append((kind, obj))
                query.update(resourceVersion=_newer(obj["metadata"]["resourceVersion"], query.get("resourceVersion")))
                query.update(sendInitialEvents=None, resourceVersionMatch=None)
        except (ApiError, Unreachable) as error:
            if not error.passing or not faults.pause(error.retry_after):
                raise
        else:
            if deadline - time.monotonic() < 0.5 or not faults.pause():
                break
    fields = {"apiVersion": request.resource.api_version, "kind": f"{request.resource.kind}List"}
    return {**fields, "metadata": {"resourceVersion": query.get("resourceVersion")}}, seen


def _newer(version: str, known: str | None) -> str:
    """Versions that are no numbers, as an aggregated API may have, can only be taken in the order they come."""
    return known if known and f"{known}{version}".isdecimal() and int(known) > int(version) else version


def _followed_log(client: Client, request: Request) -> str:
    """The log until the container ends, or for as long as one request may take."""
    timeout = client.connection.request_timeout
    deadline = time.monotonic() + timeout
    path = request.resource.path(request.namespace, request.name)
    doing = request.endpoint(client).doing("follow", request.name)
    chunks = []
    try:
        for chunk in client.stream(path, doing=doing, query=request.query, timeout=timeout, accept=_ANY):
            chunks.append(chunk)
            if time.monotonic() > deadline:
                break
    except Unreachable as error:
        if not error.sent or time.monotonic() < deadline:
            raise
    if time.monotonic() > deadline:
        client.warn(f"The container still runs: its log was followed for {timeout:g} s (request_timeout).")
    return b"".join(chunks).decode(errors="replace")
