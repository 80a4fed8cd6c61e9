# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The process that owns the listeners of one Ansible run and one user on a machine, and how tasks talk to it.

A task's own process ends with the task, so the first one forks the forwarder. Tasks find it by a Unix socket that is
named after the run, and hand it their credentials there. On Linux that name is in no file system, and so has no
permissions: each side checks instead that the other is the same user.
"""

from __future__ import annotations

import errno
import hashlib
import os
import pickle
import socket
import struct
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Callable

from ...._client.net.retry import Backoff

# A shipped module's files are deleted when its task ends, and a later task's connection may have a plugin.
from ...._client.settings import exec_plugin  # noqa: F401  pylint: disable=unused-import
from ...._errors import KubeError
from .commands import Forward, StartCommand, StopCommand
from .listener import Listener

_IS_ABSTRACT = sys.platform == "linux"
_UCRED = struct.Struct("iII")  # process, user, group
# Fixed, since the tasks of a run may use different Pythons.
_PICKLE_VERSION = 4
_TICK = 0.2
_SECONDS_TO_ANSWER = 30


@dataclass(frozen=True)
class Forwarder:
    # Tells this run from every other.
    run: str
    run_goes_on: Callable[[], bool]
    # Runs a function in a process that outlives this one, and that inherits only the file with this number.
    detach: Callable[[Callable[[], None], int], None]

    def ask(self, command: StartCommand | StopCommand) -> list[Forward]:
        """Other tasks may start the forwarder at the same moment, and it may be about to end."""
        backoff = Backoff(20, first=0.01, longest=0.5)
        while True:
            try:
                return self._attempt(command)
            except (OSError, EOFError) as error:
                is_race = isinstance(error, (ConnectionError, EOFError)) or error.errno == errno.EADDRINUSE
                if not is_race or not backoff.pause():
                    raise KubeError(f"Cannot reach the process that forwards ports: {error}.") from None

    @property
    def _address(self) -> str:
        name = "kubeapi-" + hashlib.sha256(f"{self.run} {os.geteuid()}".encode()).hexdigest()[:32]
        return f"\0{name}" if _IS_ABSTRACT else os.path.join(tempfile.gettempdir(), name)

    def _attempt(self, command: StartCommand | StopCommand) -> list[Forward]:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(_SECONDS_TO_ANSWER)
            try:
                client.connect(self._address)
            except (ConnectionRefusedError, FileNotFoundError):
                if command.dry_run or isinstance(command, StopCommand):
                    return command.carry_out([])
                self._start()
                raise ConnectionError("it has not begun to answer") from None
            self._check_peer(client)
            client.sendall(pickle.dumps(command, _PICKLE_VERSION))
            answer: list[Forward] | str = _receive(client)
        if isinstance(answer, str):
            raise KubeError(answer)
        return answer

    def _start(self) -> None:
        with socket.socket(socket.AF_UNIX) as server:
            if not _IS_ABSTRACT:
                with suppress(FileNotFoundError):  # A forwarder that was killed leaves it. A new one is not yet open.
                    if time.time() - os.lstat(self._address).st_mtime > 1:
                        os.unlink(self._address)
            server.bind(self._address)
            if not _IS_ABSTRACT:
                os.chmod(self._address, 0o600)
            server.listen(socket.SOMAXCONN)
            self.detach(lambda: self._serve(server), server.fileno())

    def _check_peer(self, client: socket.socket) -> None:
        if _IS_ABSTRACT:
            user = _UCRED.unpack(client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _UCRED.size))[1]
        else:
            user = os.lstat(self._address).st_uid
        if user != os.geteuid():
            raise PermissionError("another user holds its socket")

    def _serve(self, server: socket.socket) -> None:
        """Until the run ends, or nothing is left to forward."""
        listeners: list[Listener] = []
        first_order_by = time.monotonic() + _SECONDS_TO_ANSWER
        server.settimeout(_TICK)
        try:
            while self.run_goes_on() and (listeners or time.monotonic() < first_order_by):
                with suppress(OSError, EOFError, pickle.UnpicklingError), server.accept()[0] as client:
                    self._check_peer(client)
                    first_order_by = 0
                    _answer(client, listeners)
                _drop_ended(listeners)
        finally:
            if not _IS_ABSTRACT:
                os.unlink(self._address)
            server.close()
            for listener in listeners:
                listener.stop()


def _answer(client: socket.socket, listeners: list[Listener]) -> None:
    client.settimeout(_SECONDS_TO_ANSWER)
    command = _receive(client)
    _drop_ended(listeners)
    try:
        answer = command.carry_out(listeners)
    except KubeError as error:
        answer = error.message
    client.sendall(pickle.dumps(answer, _PICKLE_VERSION))


def _drop_ended(listeners: list[Listener]) -> None:
    for listener in [each for each in listeners if each.is_over]:
        listener.stop()
        listeners.remove(listener)


def _receive(client: socket.socket) -> Any:
    with client.makefile("rb") as file:
        return pickle.load(file)
