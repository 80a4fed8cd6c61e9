# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The lines of a container's log as they come, without gap or repeat across dropped connections and restarts."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Mapping
from typing import Any

from .._client.api.container import LOG_OR_STATUS, Container
from .._client.api.endpoint import Endpoint
from .._deadline import current
from .._errors import KubeError
from .._objects.kinds import PODS
from .._objects.readiness.pods import status_of
from .timeout import OVERTIME, WaitTimeout

# The kubelet sends this in place of a log, as a success.
NO_LOG = "unable to retrieve container logs"
_PAUSE = 0.25
_STAMP = re.compile(rb"(\d{4}-\d\d-\d\dT\S+) ")


class LogStream:
    def __init__(
        self, container: Container, query: Mapping[str, Any], timeout: WaitTimeout, longest: int | None = None
    ) -> None:
        """Of a line with more than `longest` bytes, the rest is dropped as it comes."""
        self.container, self._timeout, self._longest = container, timeout, longest
        self._shows_stamps = bool(query.get("timestamps"))
        self._query = {**query, "container": container.name, "timestamps": True}
        # How far the log has been read: the last timestamp, and how many lines had it.
        self._stamp, self._count = b"", 0

    def lines(self, run: str | None) -> Generator[str, None, None]:
        """Until the container of that id has ended. A stream also ends when a server, a kubelet or a proxy restarts."""
        container, follows = self.container, True
        pods = Endpoint(container.client, PODS, container.namespace)
        while True:
            if self._stamp:
                self._query.update(sinceTime=self._stamp.decode(), sinceSeconds=None, tailLines=None)
            try:
                yield from self._unseen(self._stream({**self._query, "follow": follows}))
                status = status_of(pods.find(container.pod) or {}, container.name)
            except KubeError as error:
                if not self._timeout.pause_after(container.client, error):
                    raise
            else:
                if not follows or status.get("containerID") != run:
                    self._query["tailLines"] = None  # All that a later run writes is new.
                    return
                # If it has ended, one last read: it may have written more after the stream stopped.
                follows = "running" in status["state"]
                current().sleep(_PAUSE if follows else 0)

    def _stream(self, query: Mapping[str, Any]) -> Iterator[bytes]:
        container, begun = self.container, bytearray()
        doing, timeout = f"follow the log of {container}", self._timeout.left + OVERTIME
        path, longest = container.path("log"), self._longest
        for chunk in container.client.stream(path, doing=doing, query=query, timeout=timeout, accept=LOG_OR_STATUS):
            *lines, rest = chunk.split(b"\n")
            if lines:
                lines[0], begun = bytes(begun) + lines[0], bytearray()
                yield from (line[:longest] + b"\n" for line in lines)
            if longest is None or len(begun) < longest:
                begun += rest
        if begun:
            yield bytes(begun[:longest])

    def _unseen(self, lines: Iterator[bytes]) -> Iterator[str]:
        """The server starts again at a whole second, so it repeats some lines."""
        known, repeats = self._stamp, self._count
        for line in lines:
            found = _STAMP.match(line)
            stamp = found[1] if found else self._stamp
            if not found and line.startswith(NO_LOG.encode()):
                continue
            if repeats and stamp <= known:
                repeats -= stamp == known
                continue
            repeats = 0
            self._stamp, self._count = stamp, self._count + 1 if stamp == self._stamp else 1
            yield line[found.end() if found and not self._shows_stamps else 0 :].decode(errors="replace")
