# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets one run at a time write to a stack. A run takes the lock at its first write, so one without any takes none."""

from __future__ import annotations

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context, copy_context
from dataclasses import replace
from typing import Callable

from ..._client.net.client import Client
from ..._deadline import Deadline, current
from ..._errors import KubeError
from ..._objects.fields import version_of
from ..._system.parallel import in_background
from ..._system.shutdown import SECONDS_FOR_A_STEP, on_shutdown
from ..._verbs.delete import delete
from ..._verbs.request import Request
from ..._waiting.progress import Progress
from ..._waiting.timeout import WaitTimeout
from ..lock import Lock, holder_of

# A run that dies without a last step holds up the next for this long.
_DURATION = 30
_SECONDS_BETWEEN_RENEWALS = 3


class StackLock:
    def __init__(self, client: Client, request: Request, timeout: float, progress: Progress) -> None:
        self._client, self._request, self._timeout, self._progress = client, request, timeout, progress
        self._holder = f"{socket.gethostname()}-{os.urandom(4).hex()}"
        self._lock = Lock(client, request, self._holder, _DURATION)
        self._mutex = threading.Lock()
        self._has_tried = self.is_held = False
        self._failure: KubeError | None = None
        # Whether the Lease is to go with the stack.
        self.is_last_use = False

    @contextmanager
    def available(self, once_held: Callable[[], None]) -> Iterator[Callable[[], None]]:
        """Gives what any thread is to call before each write."""
        context = copy_context()  # A write's own deadline may be short.

        def before_write() -> None:
            with self._mutex:
                if not self._has_tried:
                    self._has_tried = True
                    context.run(self._acquire, once_held)
            if self._failure:
                raise KubeError(self._failure.message, **self._failure.fields)

        with on_shutdown(self._release):
            try:
                with in_background([self._renew]):
                    yield before_write
            finally:
                Context().run(self._release)  # Also when the task's time is up.

    def _acquire(self, once_held: Callable[[], None]) -> None:
        try:
            lease = self._lock.acquire(WaitTimeout(self._timeout, "lock_timeout"), self._progress).after
            if holder_of(lease) != self._holder:
                why = f"{holder_of(lease)} still holds {self._request.subject}"
                raise KubeError(
                    f"Another run is changing the stack: {why}; let it end, or raise lock_timeout.", reason="Locked"
                )
            self.is_held = True
            once_held()
        except KubeError as error:
            self._failure = error

    def _renew(self) -> None:
        while current().sleep(_SECONDS_BETWEEN_RENEWALS):
            with suppress(KubeError):  # While the server is away, nobody else can take it either.
                if self.is_held and holder_of(self._lock.renew().after) != self._holder:
                    self.is_held = False
                    self._failure = KubeError(f"Another run has taken {self._request.subject}.", reason="LockLost")

    def _release(self) -> None:
        client = self._client.quietly()
        client.before_request = lambda: None
        if self._has_tried:
            self.is_held = False
            with Deadline(SECONDS_FOR_A_STEP), suppress(KubeError):  # Else it expires.
                freed = Lock(client, self._request, self._holder, _DURATION).release()
                if self.is_last_use and freed.changed:
                    only_this = {"preconditions": {"resourceVersion": version_of(freed.after)}}
                    delete(client, replace(self._request, body=only_this), freed.after)
