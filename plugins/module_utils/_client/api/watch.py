# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Follows changes to objects as they happen."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Callable, NamedTuple, Optional

from ..._deadline import current
from ..._errors import KubeError
from ..._objects.fields import Object, version_of
from ..net.api_errors import ApiError, Forbidden, Unreachable, refusal
from .endpoint import Endpoint
from .operator_proxy import without_name


class NamespacedName(NamedTuple):
    namespace: str
    name: str


Snapshot = dict[NamespacedName, Object]
# The objects that have changed, with None for those that are gone.
WatchEvent = dict[NamespacedName, Optional[Object]]

POLL_SECONDS = 0.5
_RECONNECT_SECONDS = 0.2
# Short watches notice a dead connection.
_LONGEST_WATCH = 30
_GRACE_SECONDS = 3


def key_of(obj: Object) -> NamespacedName:
    return NamespacedName(obj["metadata"].get("namespace", ""), obj["metadata"]["name"])


def events(endpoint: Endpoint, query: Mapping[str, Any], seconds: float) -> Iterator[tuple[str, Object]]:
    """The events of one watch request."""
    doing = endpoint.doing("watch", None)
    seconds = max(1, math.ceil(seconds))
    endpoint.client.need("watch", endpoint.resource, endpoint.namespace)
    query, is_meant = without_name(query) if endpoint.client.connection.in_operator else (query, bool)
    chunks = endpoint.client.stream(
        endpoint.resource.path(endpoint.namespace),
        doing=doing,
        query={**query, "watch": True, "timeoutSeconds": seconds},
        timeout=seconds + _GRACE_SECONDS,
    )
    for line in _lines(chunks):
        try:
            event = json.loads(line)
            kind, obj = event["type"], event["object"]
        except (ValueError, KeyError, TypeError):
            raise Unreachable(f"Cannot {doing}: the reply is no watch event.", sent=True, passing=True) from None
        if kind == "ERROR":  # It comes inside an HTTP 200.
            raise refusal(doing, obj.get("code", 500), json.dumps(obj).encode())
        if is_meant(obj):
            yield kind, obj


class ListWatch:
    """The objects that match a query. A failure that a restart of the server explains is given as an event.

    Without the right to watch it polls, and without the right to list it reads the `names` one by one.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        query: Mapping[str, Any],
        names: Collection[str] = (),
        matters: Callable[[NamespacedName], bool] = lambda key: True,
    ) -> None:
        self._endpoint, self._query, self._names, self._matters = endpoint, query, names, matters
        self._may_list = self._may_watch = True
        self._has_looked = False
        self._known: Snapshot = {}
        # Of the last list, if a watch can go on from it.
        self._version: str | None = None

    def look(self) -> WatchEvent | KubeError:
        """What has changed since the last event."""
        self._version = None
        try:
            found = {key_of(item): item for item in self._read()}
        except (ApiError, Unreachable) as error:
            return self._if_passing(error)
        known, self._known, self._has_looked = self._known, found, True
        event: WatchEvent = {key: None for key in known if key not in found}
        return {**event, **{key: obj for key, obj in found.items() if not _is_same(obj, known.get(key))}}

    def follow(self) -> Iterator[WatchEvent | KubeError]:
        """The first look, and then each change until the deadline."""
        while True:
            yield self.look()
            is_watching = self._may_watch and self._version
            if is_watching:
                yield from self._watch()
            if not current().sleep(_RECONNECT_SECONDS if is_watching else POLL_SECONDS):
                return

    def _read(self) -> Iterable[Object]:
        if self._may_list:
            try:
                page, items = self._endpoint.list(
                    self._query, keep=lambda obj: obj if self._matters(key_of(obj)) else {}
                )
                self._version = page["metadata"].get("resourceVersion")
                return filter(None, items)
            except Forbidden:
                if self._has_looked or not self._names:
                    raise
        named = [found for found in map(self._endpoint.find, self._names) if found]
        self._may_list = False
        return named

    def _watch(self) -> Iterator[WatchEvent | KubeError]:
        query = {**self._query, "resourceVersion": self._version}
        try:
            for kind, obj in events(self._endpoint, query, min(current().left, _LONGEST_WATCH)):
                if kind == "BOOKMARK" or not self._matters(key := key_of(obj)):
                    continue
                if kind == "DELETED":
                    self._known.pop(key, None)
                else:
                    self._known[key] = obj
                yield {key: self._known.get(key)}
        except (ApiError, Unreachable) as error:
            if isinstance(error, ApiError) and error.status_code in (403, 405):
                self._may_watch = False
            else:
                yield self._if_passing(error)

    def _if_passing(self, error: KubeError) -> KubeError:
        is_hiccup = self._has_looked and isinstance(error, ApiError) and error.status_code in (403, 410)
        if not is_hiccup and not self._endpoint.client.outages.explain(error):
            raise error
        return error


def _is_same(obj: Object, known: Object | None) -> bool:
    return known is not None and bool(version_of(obj)) and version_of(obj) == version_of(known)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Split as bytes: as text, U+0085 inside an event would count as the end of a line."""
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from filter(None, lines)
