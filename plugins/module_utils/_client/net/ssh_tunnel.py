# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A way to a server through the user's own `ssh`, which the tasks of a run share and which ends with the run.

Its near end is a Unix socket in a private folder, so no other user can reach it.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from ..._deadline import current, polling
from ..._errors import KubeError
from ..._formats.terminal import printable
from ..._system.processes import detach, is_running
from ..._system.programs import run_program
from ..._system.shared_memory import OWNER, recall, remember, turn
from ..settings.address import Address
from .sockets import NotConnected, ProxyFailure, ProxyRefusal

# Whatever the user's configuration says: it asks nothing, stays in the foreground and opens none of their ports.
_OPTIONS = "BatchMode=yes ClearAllForwardings=yes ControlPersist=no LogLevel=INFO ServerAliveInterval=15"
_CONTROL, _LOG, _ENDED = "control", "log", "ended"
_FOR_GOOD = ("Permission denied", "Host key verification failed", "administratively prohibited", "Bad configuration")
_SECONDS_BETWEEN_LOOKS = 0.2
_starting = threading.Lock()


class SshTunnel:
    def __init__(self, proxy: Address, server: Address) -> None:
        self._proxy, self._server, self._environ = proxy, server, dict(proxy.environ)
        login = [self._environ.get(name) for name in ("PATH", "SSH_AUTH_SOCK")]
        self._key = repr((proxy.url, proxy.login, *login)).encode()
        self._name = hashlib.sha256(server.host_and_port.encode()).hexdigest()[:12]

    def open(self, timeout: float) -> Path:
        """Gives the socket. ssh is started again if it has ended."""
        if (folder := self._running()) and (folder / self._name).exists():
            return folder / self._name
        with _starting, turn(self._key, timeout):
            folder = self._running() or self._start(timeout)
            if not (folder / self._name).exists():
                forward = f"{folder / self._name}:{self._server.host_and_port}"
                command = ["-F", os.devnull, "-S", str(folder / _CONTROL), "-O", "forward", "-L", forward, "any"]
                if (done := run_program([self._program(), *command], self._environ)).code:
                    raise self._failure(done.errors)
        return folder / self._name

    def connect(self, timeout: float) -> socket.socket:
        path, sock = self.open(timeout), socket.socket(socket.AF_UNIX)
        try:
            sock.settimeout(timeout)
            sock.connect(str(path))
        except OSError:
            sock.close()
            raise
        return sock

    def explain(self) -> None:
        """After a connection has ended at once. Only ssh's log tells that the host could not reach the server."""
        said = _log_of(folder).rpartition("\n")[2] if (folder := self._running()) else ""
        if "open failed: " in said:
            raise self._failure(f"it cannot reach {self._server.host_and_port}: {said.partition('open failed: ')[2]}")

    def _running(self) -> Path | None:
        folder = Path(os.fsdecode(found)) if (found := recall(self._key)) else None
        return folder if folder and (folder / _CONTROL).exists() and not (folder / _ENDED).exists() else None

    def _start(self, timeout: float) -> Path:
        proxy = self._proxy
        command = [self._program(), "-M", "-N", *(f"-o{option}" for option in _OPTIONS.split())]
        command += [*(["-l", proxy.login[0]] if proxy.login else []), *(["-p", str(proxy.port)] if proxy.port else [])]
        # Not in TMPDIR, whose path may be longer than that of a socket can be.
        folder = Path(tempfile.mkdtemp(prefix="kubeapi-ssh-", dir="/tmp"))
        detach(lambda: _keep([*command, "-S", str(folder / _CONTROL), "--", proxy.host], self._environ, folder))
        remember(self._key, bytes(folder))
        for _look in polling(0.01, timeout):
            if (folder / _ENDED).exists():
                raise self._failure(_log_of(folder) or "ssh has ended")
            if self._running():
                return folder
        (folder / _ENDED).touch()
        raise ProxyFailure(f"{proxy.url}: ssh did not log in within request_timeout")

    def _program(self) -> str:
        if found := shutil.which("ssh", path=self._environ.get("PATH")):
            return os.path.abspath(found)
        raise ProxyRefusal(self._proxy, "needs the program ssh on the PATH")

    def _failure(self, said: str) -> ProxyRefusal | NotConnected:
        said = printable(" ".join(said.split()))[-500:].rstrip(".")
        if any(sign in said for sign in _FOR_GOOD):
            return ProxyRefusal(self._proxy, f"gives no tunnel: {said}")
        return ProxyFailure(f"{self._proxy.url}: {said}")


def _log_of(folder: Path) -> str:
    return (folder / _LOG).read_text(errors="replace").strip()


def _keep(command: list[str], environ: dict[str, str], folder: Path) -> None:
    control = folder / _CONTROL
    with open(folder / _LOG, "wb") as log, suppress(OSError), subprocess.Popen(command, env=environ, stderr=log) as ssh:
        # With ForkAfterAuthentication, which older releases cannot be told to leave, it goes on in the background.
        while ssh.poll() is None or (not ssh.returncode and control.exists()):
            if not is_running(OWNER) or (folder / _ENDED).exists():
                break
            current().sleep(_SECONDS_BETWEEN_LOOKS)
        with suppress(KubeError):  # The program may have been a wrapper in a folder that is gone by now.
            run_program([command[0], "-F", os.devnull, "-S", str(control), "-O", "exit", "any"], environ)
        ssh.terminate()
    (folder / _ENDED).touch()
    while is_running(OWNER):  # A task may yet read the log.
        current().sleep(_SECONDS_BETWEEN_LOOKS)
    shutil.rmtree(folder, ignore_errors=True)
