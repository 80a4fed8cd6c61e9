# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lists that keep themselves up to date, for as long as somebody asks for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Thread
from typing import Callable, NamedTuple

from ..._deadline import Deadline
from ..._errors import KubeError
from ..._objects.fields import Object
from ..._objects.resource import Resource
from ..._system.parallel import start
from ..net.client import Client
from .endpoint import Endpoint
from .watch import ListWatch, Snapshot

_MOST_WATCHES = 24


class Listing(NamedTuple):
    resource: Resource
    namespace: str | None
    labels: str | None = None
    fields: str | None = None

    @property
    def query(self) -> dict[str, str | None]:
        return {"labelSelector": self.labels, "fieldSelector": self.fields}

    def read(self, client: Client) -> list[Object] | None:
        """Once. None if the server does not tell."""
        with suppress(KubeError):
            return Endpoint(client, self.resource, self.namespace).list(self.query)[1]
        return None


Lister = Callable[[Listing], "list[Object] | None"]


@dataclass
class _Informer:
    life: Deadline = field(default_factory=Deadline)
    objects: Snapshot | None = None


class Informers:
    """Asking never blocks. A list that has not come yet, may not be read or is one too many gives None."""

    def __init__(self, client: Client, threads: list[Thread]) -> None:
        """`threads` are those of an `in_background` block, which ends the watches."""
        self._client, self._threads = client, threads
        self._informers: dict[Listing, _Informer] = {}

    @contextmanager
    def round(self) -> Iterator[Lister]:
        """What is not asked for in one round makes room for others."""
        asked: set[Listing] = set()

        def listed(listing: Listing) -> list[Object] | None:
            asked.add(listing)
            if listing not in self._informers and len(self._informers) < _MOST_WATCHES:
                self._informers[listing] = informer = _Informer()
                self._threads.append(start(partial(self._follow, listing, informer)))
            objects = self._informers[listing].objects if listing in self._informers else None
            return None if objects is None else list(objects.values())

        yield listed
        for listing in self._informers.keys() - asked:
            self._informers.pop(listing).life.end()

    def _follow(self, listing: Listing, informer: _Informer) -> None:
        endpoint = Endpoint(self._client, listing.resource, listing.namespace)
        with informer.life, suppress(KubeError):
            for event in ListWatch(endpoint, listing.query).follow():
                if not isinstance(event, KubeError):
                    merged = {**(informer.objects or {}), **event}
                    informer.objects = {key: obj for key, obj in merged.items() if obj}
        informer.objects = None
