"""Background processes and their scratch folder, none of which outlives this process."""

import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from .errors import SandboxError

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


class Processes:
    """A group of named processes, each with a log in `folder`.

    A reaper ends them when a pipe from this process closes. The kernel closes that pipe however this process
    ends, so no signal handler is needed.
    """

    def __init__(self, label: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"kubeapi-{label}-")).resolve()
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("_reaper.py"), self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(
        self, name: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        with self.log(name).open("ab") as log:
            self.running[name] = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"HOME": str(self.folder), "PATH": SYSTEM_PATH, **go_settings()} if env is None else env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=self._reaper.pid,
            )
        return self.running[name]

    def kill(self, name: str) -> None:
        process = self.running.pop(name)
        process.kill()
        process.wait()

    def log(self, name: str) -> Path:
        return self.folder / f"{name}.log"

    def wait_until(self, ready: Callable[[], object], name: str, timeout: float = 180) -> None:
        """Wait for the process `name` to be ready. Fails at once, with its log, if any process has ended."""
        deadline = time.monotonic() + timeout
        while not ready():
            for other, process in self.running.items():
                if process.poll() is not None:
                    raise self._failure(other, f"ended with status {process.returncode}")
            if time.monotonic() > deadline:
                raise self._failure(name, f"was not ready after {timeout:g} seconds")
            time.sleep(0.1)

    def close(self) -> None:
        if self._reaper.returncode is None:
            self._reaper.communicate()
        for name in list(self.running):
            self.kill(name)

    def _failure(self, name: str, what: str) -> SandboxError:
        lines = self.log(name).read_text(errors="replace").splitlines()
        # Kubernetes 1.17 prints its whole usage after the cause.
        causes = [line for line in lines[:-15] if line.startswith("Error:")]
        return SandboxError("\n".join([f"The sandbox's {name} {what}.", *causes, "Its log ends:", *lines[-15:]]))


def go_settings() -> dict[str, str]:
    """What a program in Go gets from our own environment."""
    return {name: os.environ[name] for name in ("GOMAXPROCS", "GOGC") if name in os.environ}


def free_ports(count: int) -> list[int]:
    """Free loopback ports from below the range of outgoing connections, which could take one before its server."""
    ports: set[int] = set()
    while len(ports) < count:
        port = random.SystemRandom().randrange(11000, 32000)  # Kubernetes' own components are near 10250.
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        ports.add(port)
    return list(ports)
