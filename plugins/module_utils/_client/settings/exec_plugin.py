# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Credential plugins: the programs that a kubeconfig's `exec` names."""

from __future__ import annotations

import json
import math
import os
import re
import time
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from datetime import datetime
from typing import IO, TYPE_CHECKING, Any, Callable

from ..._deadline import current
from ..._errors import KubeError
from ..._formats.terminal import printable
from ..._formats.values import SURROGATE
from ..._system import terminal
from ..._system.epoch import epoch
from ..._system.shared_memory import recall, remember, turn
from .tls import Certificate

if TYPE_CHECKING:
    import subprocess

API_VERSIONS = ("client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1")

_SECRET_NAME = re.compile(r"(?:secret|password|token|key)$", re.IGNORECASE)
_SHOWN_STDERR = 2000
# Short, because a plugin may answer from files that something outside the run changes.
_SHARED_SECONDS = 60
# A plugin that answers sooner has asked nobody for anything, and its chatter is not shown.
_QUIET_SECONDS = 1
# How many times as long a plugin may take once it has sent the user to an address.
_PATIENCE_WITH_A_PERSON = 10


@dataclass(frozen=True)
class ExecCredential:
    token: str = field(repr=False)
    certificate: Certificate | None
    expiry: float


@dataclass(frozen=True)
class ExecPlugin:
    command: str
    api_version: str
    directory: str
    args: tuple[str, ...] = field(default=(), repr=False)
    # The task's environment, and what the kubeconfig adds to it.
    inherited: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    # JSON, when the kubeconfig asks for provideClusterInfo.
    cluster: str | None = field(default=None, repr=False)
    install_hint: str | None = None
    # In another epoch, the same program may answer for another account.
    epoch: str = field(default_factory=epoch)

    def secrets(self) -> set[str]:
        """What the kubeconfig passes under a name like --client-secret, which a failing plugin may print."""
        joined = [(name, value) for name, equals, value in (arg.partition("=") for arg in self.args) if equals]
        apart = [(name, value) for name, value in zip(self.args, self.args[1:]) if name.startswith("-")]
        named = (*self.env, *joined, *apart)
        return {value for name, value in named if value and value[0] != "-" and _SECRET_NAME.search(name)}

    def issue(self, server: str, timeout: float, *, anew: bool) -> ExecCredential:
        """The credential that an earlier task was lately given, if the plugin promised that it lasts, or a new one."""
        key = json.dumps([server, *astuple(self)]).encode()
        with turn(key, timeout * _PATIENCE_WITH_A_PERSON):  # So that many hosts ask for one login.
            until, dummy, output = (recall(key) or b"0").partition(b" ")
            if not anew and time.time() < float(until):
                return self._parse(output)
            output = self._output(timeout)
            issued = self._parse(output)
            lasts = 0 if issued.expiry == math.inf else min(issued.expiry, time.time() + _SHARED_SECONDS)
            remember(key, b"%f %s" % (lasts, output))
            return issued

    def _parse(self, output: bytes) -> ExecCredential:
        try:
            reply = json.loads(output)
        except (ValueError, RecursionError):
            raise self._error("did not print JSON") from None
        if not isinstance(reply, dict) or not isinstance(reply.get("status"), dict):
            raise self._error("did not print an ExecCredential with a status")
        if reply.get("apiVersion") != self.api_version:
            raise self._error(f"did not answer in {self.api_version}: correct the kubeconfig's exec.apiVersion")
        names = ("token", "clientCertificateData", "clientKeyData", "expirationTimestamp")
        token, chain, key, expires = values = [reply["status"].get(name) or "" for name in names]
        if not all(isinstance(value, str) and not SURROGATE.search(value) for value in values):
            raise self._error("printed a status whose values are not text")
        if bool(chain) != bool(key) or not (token or key):
            raise self._error("printed neither a token nor a certificate with its key")
        return ExecCredential(token, Certificate(chain, key) if key else None, self._expiry(expires))

    def _output(self, timeout: float) -> bytes:
        import signal
        import tempfile

        # Not a pipe, which would kill an agent that the plugin leaves running as soon as that logs a line.
        with tempfile.TemporaryFile() as stderr, self._start(stderr) as process:
            output, prompt = None, _Prompt(self.command, stderr, self._excerpt, timeout)
            try:
                output = _answer(process, prompt)
            finally:
                if output is None:
                    # The whole group, since a plugin is often a script around the real program.
                    with suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)
            if output is not None and not process.returncode:
                return output
            stderr.seek(0)
            complaint = self._excerpt(stderr.read())
        if output is None and current().is_over:
            raise self._error(f"did not finish before {current().name} ran out", complaint, reason="Timeout")
        if output is None:
            raise self._error(f"did not finish within {prompt.limit}", complaint)
        raise self._error(f"failed with exit code {process.returncode}", complaint)

    def _start(self, stderr: IO[bytes]) -> subprocess.Popen[bytes]:
        import shutil
        import subprocess

        spec = {"interactive": False, **({"cluster": json.loads(self.cluster)} if self.cluster else {})}
        request = json.dumps({"apiVersion": self.api_version, "kind": "ExecCredential", "spec": spec})
        try:
            return subprocess.Popen(
                [self.command, *self.args],
                # As kuberc's policy has found it: not by a PATH that the kubeconfig sets.
                executable=shutil.which(self.command, path=dict(self.inherited).get("PATH")),
                env={**dict(self.inherited), **dict(self.env), "KUBERNETES_EXEC_INFO": request},
                cwd=self.directory if os.path.isdir(self.directory) else None,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise self._error("was not found", self.install_hint or "install it, or add its folder to PATH") from None
        except OSError as error:
            raise self._error("could not be started", error.strerror or "") from None
        except ValueError:
            raise self._error("could not be started", "its args or env hold a character that is not allowed") from None

    def _expiry(self, timestamp: str) -> float:
        if not timestamp:
            return math.inf
        try:
            return datetime.strptime(re.sub(r"\.[0-9]+", "", timestamp), "%Y-%m-%dT%H:%M:%S%z").timestamp()
        except ValueError:
            raise self._error("printed an expirationTimestamp that is not an RFC 3339 time") from None

    def _excerpt(self, stderr: bytes) -> str:
        # Masked before it is cut, or half a secret could be left.
        text = stderr.decode("utf-8", "replace")
        for secret in self.secrets():
            text = text.replace(secret, "********")
        return text[-_SHOWN_STDERR:]

    def _error(self, problem: str, detail: str = "", **fields: Any) -> KubeError:
        detail = " ".join(detail.split()).rstrip(".")
        return KubeError(f"The credential plugin {self.command} {problem}{': ' if detail else ''}{detail}.", **fields)


class _Prompt:
    """Shows what a plugin writes to its standard error while it waits, such as a device code."""

    def __init__(self, command: str, stderr: IO[bytes], masked: Callable[[bytes], str], timeout: float) -> None:
        self._name, self._stderr, self._masked, self._timeout = os.path.basename(command), stderr, masked, timeout
        self._start, self._shown, self._size, self._is_login = time.monotonic(), 0, 0, False

    @property
    def limit(self) -> str:
        return f"{f'{_PATIENCE_WITH_A_PERSON} times ' * self._is_login}request_timeout ({self._timeout:g} s)"

    @property
    def left(self) -> float:
        return self._start + self._timeout * (_PATIENCE_WITH_A_PERSON if self._is_login else 1) - time.monotonic()

    def show(self) -> None:
        """Only once the plugin pauses, so that no secret is cut in two. A prompt may lack the end of its line."""
        before, self._size = self._size, os.fstat(self._stderr.fileno()).st_size
        is_due = self._shown < before == self._size and time.monotonic() > self._start + _QUIET_SECONDS
        if is_due and self._shown < 5 * _SHOWN_STDERR:
            text = self._masked(os.pread(self._stderr.fileno(), before - self._shown, self._shown))
            lines, self._shown = [f"{self._name}: {printable(line)}" for line in text.splitlines() if line], before
            self._is_login |= bool(lines) and terminal.show("\n".join(lines)) and "://" in text


def _answer(process: subprocess.Popen[bytes], prompt: _Prompt) -> bytes | None:
    """What the plugin printed, or None if it is late. A child that it leaves running may never close the pipe."""
    import subprocess

    while (left := min(prompt.left, current().left)) > 0:
        try:
            return process.communicate(timeout=min(left, 0.05))[0]
        except subprocess.TimeoutExpired as waiting:
            output = waiting.output or b""
        if process.poll() is not None and (process.returncode or _is_json(output)):
            return output
        prompt.show()
    return None


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
