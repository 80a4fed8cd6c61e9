# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a command in a container, and knows whether it really ended.

Version 4 of the protocol passes on the runtime's own verdict, but cannot end a command's input. Version 5 can, but
the API server translates it, and reports success when it loses the kubelet. So a command without input goes over
version 4. One with input goes over version 5, inside a shell that signs off when the command has ended.

A gateway without version 5 may start that shell and only then let us know. So the shell waits for a first line of input
before it runs the command, and trying again with version 4 cannot run it twice.
"""

from __future__ import annotations

import json
import math
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Callable

from ..._client.api.container import Container
from ..._client.net.api_errors import ApiError
from ..._client.net.client import request_target
from ..._client.net.gate import Write
from ..._client.net.handshake import NoSubprotocol, open_websocket
from ..._client.net.websocket import Dropped, WebSocket, exchange
from ..._deadline import current
from ..._errors import KubeError
from .container import EXEC

V4, V5 = "v4.channel.k8s.io", "v5.channel.k8s.io"
_STDOUT, _STDERR, _STATUS = 1, 2, 3
_STDIN, _END_OF_STDIN = b"\x00", b"\xff\x00"
_FRAME_BYTES = 128 * 1024
_NOT_FOUND = re.compile(r"executable file .*not found|exec: .*no such file or directory")
_NOT_STARTED = re.compile(r"failed to (start|create) exec|OCI runtime exec failed|unable to upgrade|error dialing")


class Interrupted(KubeError):
    """The command may have started, and its end was not seen."""


class NoProgram(KubeError):
    """The container lacks a program, so nothing ran."""

    def __init__(self, doing: str, program: str) -> None:
        super().__init__(f"Cannot {doing}: the container has no executable {program!r}.")


@dataclass(frozen=True)
class Input:
    size: int
    # Only the input of `sh` itself may be an iterator: any other is read again if the container has no shell.
    chunks: Iterable[bytes]

    @classmethod
    def of(cls, data: bytes | None) -> Input | None:
        return cls(len(data), [data]) if data else None


@dataclass
class Command:
    """One run. `stdout` and `stderr` fill as it goes, so they also hold what came before a failure."""

    container: Container
    argv: Sequence[str]
    # Completes "Cannot ..." in errors.
    doing: str
    stdin: Input | None = None
    timeout: float | None = None
    # Takes the output in place of `stdout`.
    sink: Callable[[bytes], object] | None = None
    # Whether it only reads, so that starting it twice does no harm.
    harmless: bool = False
    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)

    def run(self) -> int:
        """The exit code."""
        if self.stdin is None:
            return self._converse(self._open(V4, self.argv), iter(()), self.argv[0])
        mark = f"kubeapi-{os.urandom(8).hex()}"
        go_ahead = _STDIN + f"{mark}\n".encode()
        try:
            stream = self._open(V5, _in_shell(self.argv, mark))
        except (ApiError, NoSubprotocol) as error:
            # A server without version 5 says 403, even to an admin. A true refusal comes again for version 4.
            if isinstance(error, ApiError) and error.status_code not in (400, 403):
                raise
            stream = self._open(V4, _in_shell(self.argv, mark, self.stdin.size))
            return self._signed(self._converse(stream, _messages(self.stdin), "sh"), mark)
        try:
            code = self._converse(stream, chain([go_ahead], _messages(self.stdin, _END_OF_STDIN)), "sh")
        except NoProgram:
            if self.argv[0] == "sh":
                raise
            return self._run_without_shell(self.stdin)
        return self._signed(code, mark)

    def _run_without_shell(self, stdin: Input) -> int:
        code = self._converse(self._open(V5, self.argv), _messages(stdin, _END_OF_STDIN), self.argv[0])
        if code == 0:
            said = "so with stdin, success cannot be told from a connection to the node that broke"
            self.container.client.warn(f"The {self.container} has no sh, {said}.")
        return code

    def _open(self, protocol: str, argv: Sequence[str]) -> WebSocket:
        container = self.container
        container.client.admit(Write("POST", EXEC, container.namespace, container.pod, is_real=not self.harmless))
        streams = {"stdin": self.stdin is not None, "stdout": True, "stderr": True}
        target = request_target(container.path("exec"), {"container": container.name, "command": argv, **streams})
        return open_websocket(container.client, target, protocol, self.doing, harmless=self.harmless)

    def _converse(self, stream: WebSocket, messages: Iterator[bytes], program: str) -> int:
        deadline = time.monotonic() + min(self.timeout or math.inf, current().left)
        timeout = self.container.client.connection.request_timeout
        status = bytearray()
        takers = {_STDOUT: self.sink or self.stdout.extend, _STDERR: self.stderr.extend, _STATUS: status.extend}
        try:
            with closing(stream):
                for channel, data in exchange(stream, messages, deadline, timeout):
                    if data and channel in takers:
                        takers[channel](data)
                    if channel == _STATUS and (verdict := _parsed(status)):
                        return self._exit_code(verdict, program)
        except Dropped as error:
            raise self._dropped(str(error)) from None
        limit = f"before {current().name} ran out" if current().is_over else f"within {self.timeout:g} s (timeout)"
        raise Interrupted(f"Cannot {self.doing}: it did not end {limit}, and may still be running.")

    def _exit_code(self, status: dict[str, Any], program: str) -> int:
        if status.get("status") == "Success":
            return 0
        for cause in (status.get("details") or {}).get("causes") or []:
            if cause.get("reason") == "ExitCode":
                return int(cause["message"])
        said = " ".join(str(status.get("message")).replace("Internal error occurred: ", "").split()).rstrip(".")
        if _NOT_FOUND.search(said):
            raise NoProgram(self.doing, program)
        if _NOT_STARTED.search(said):
            raise KubeError(f"Cannot {self.doing}: {said}.")
        raise self._dropped(said)

    def _signed(self, code: int, mark: str) -> int:
        """Take the shell's last word out of the command's errors."""
        signature = re.search(rf"{mark}:(\w+);".encode(), self.stderr)
        if signature is None:
            if code == 0:
                raise self._dropped("the API server lost the node")
            return code
        word = signature[1].decode()
        del self.stderr[signature.start() : signature.end()]
        if word != "ended":
            raise NoProgram(self.doing, self.argv[0] if word == "program" else word)
        return code

    def _dropped(self, why: str) -> Interrupted:
        outcome = "" if self.harmless else "; it may have run in part or in full, and was not started again"
        return Interrupted(f"Cannot {self.doing}: the stream was dropped before the end ({why}){outcome}.")


def _in_shell(argv: Sequence[str], mark: str, size: int | None = None) -> list[str]:
    """The shell never interprets `argv`. With a `size`, `head` ends the input. Without, `mark` is its first line."""

    def need(program: str, word: str) -> str:
        return f"command -v {program} >/dev/null || {{ printf '{mark}:{word};' >&2; exit 127; }}\n"

    gate = f'read -r kubeapi_mark && [ "$kubeapi_mark" = {mark} ] || exit 1\n' if size is None else ""
    feed = "" if size is None else f"{need('head', 'head')}head -c {size} | "
    # A server that closes with input unread resets the connection, which can lose the exit code: hence `cat`.
    run = f"""{{ (exec "$@"); code=$?; cat >/dev/null 2>&1; printf '{mark}:ended;' >&2; exit $code; }}"""
    return ["sh", "-c", gate + need('"$1"', "program") + feed + run, "sh", *argv]


def _messages(stdin: Input, *last: bytes) -> Iterator[bytes]:
    for chunk in stdin.chunks:
        for start in range(0, len(chunk), _FRAME_BYTES):
            yield _STDIN + chunk[start : start + _FRAME_BYTES]
    yield from last


def _parsed(status: bytearray) -> dict[str, Any] | None:
    try:
        value = json.loads(status)
    except ValueError:
        return None  # More is to come.
    return value if isinstance(value, dict) else None
