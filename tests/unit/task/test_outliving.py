"""What a port forward does on systems, and after lengths of time, that the tests on the real node do not have."""

import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.settings.address import Address
from ansible_collections.kubeapi.ops.plugins.module_utils._client.settings.connection import RestConfig
from ansible_collections.kubeapi.ops.plugins.module_utils._errors import KubeError
from ansible_collections.kubeapi.ops.plugins.module_utils._features.pods.choose import Choice
from ansible_collections.kubeapi.ops.plugins.module_utils._features.pods.forwarding import commands, forwarder, route
from ansible_collections.kubeapi.ops.plugins.module_utils._system.processes import detach, is_running
from devtools.checkout import COLLECTIONS
from tests.support import eventually
from tests.support.connecting import script
from tests.support.forwarding import is_open, owner_of, processes_with

# A run whose other host is a shell on this machine, with frequent heartbeats. Each line asks for a stand-in.
RUN = """
import os, subprocess, sys, types
from ansible_collections.kubeapi.ops.plugins.plugin_utils._hooks import stand_in

def execute(command, sudoable):
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    print(file=open(os.path.expanduser("~/commands"), "a"))
    return {"rc": done.returncode, "stdout": done.stdout, "stderr": done.stderr}

stand_in._SECONDS_BETWEEN_HEARTBEATS = 0.2
connection = types.SimpleNamespace(transport="ssh", close=lambda: None)
action = types.SimpleNamespace(_connection=connection, _task=types.SimpleNamespace(delegate_to="far"))
action._low_level_execute_command = execute
for line in sys.stdin:
    if line.strip():
        stand_in.remember(b"stand-in far", line.strip().encode())
    print(stand_in.pid_on_host(action, {}), flush=True)
"""


class Clock:
    """The other host's `sleep`, for which a second passes only when the test says so."""

    def __init__(self, folder):
        self._pipe, self._passed, self._granted = folder / "seconds", folder / "passed", 0
        os.mkfifo(self._pipe)
        self._passed.touch()
        self._seconds = os.open(self._pipe, os.O_RDWR)
        script(folder / "sleep", f"read second < {self._pipe} && echo >> {self._passed}")

    def grant(self, seconds):
        self._granted += os.write(self._seconds, b"\n" * seconds)

    def advance(self, seconds):
        self.grant(seconds)
        eventually(lambda: self._passed.stat().st_size == self._granted)

    def close(self):
        """From now on nothing sleeps, so a stand-in that is left runs out."""
        self._pipe.unlink()
        os.close(self._seconds)


@pytest.fixture
def clock(tmp_path):
    with contextlib.closing(Clock(tmp_path)) as clock:
        yield clock


@pytest.fixture
def run(tmp_path):
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PYTHONPATH": str(COLLECTIONS), "HOME": str(tmp_path), "PATH": path}
    command = [sys.executable, "-c", RUN]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        yield process


def stand_in(run, remembered=""):
    print(remembered, file=run.stdin, flush=True)
    return int(run.stdout.readline())


def test_a_stand_in_lasts_while_it_is_wound_up_and_gives_up_when_the_controller_is_lost(run, clock, tmp_path):
    def await_a_heartbeat():
        """Of the next two, the second has begun after now."""
        before = (tmp_path / "commands").stat().st_size
        eventually(lambda: (tmp_path / "commands").stat().st_size >= before + 2)

    pid = stand_in(run)
    for _ in range(3):
        clock.advance(50)
        await_a_heartbeat()
    assert stand_in(run) == pid
    for keeper in processes_with(f"HOME={tmp_path}\0"):
        with contextlib.suppress(OSError):
            if "stand_in" in (keeper / "cmdline").read_text() and int(keeper.name) != run.pid:
                os.kill(int(keeper.name), signal.SIGKILL)
    clock.grant(120)  # A last heartbeat may be under way.
    eventually(lambda: not is_running(pid))


def test_a_process_that_has_got_the_number_of_a_stand_in_is_not_taken_for_it(run):
    assert stand_in(run, remembered=run.pid) != run.pid


@pytest.fixture
def forwards(monkeypatch):
    """A forwarder that has no pod, and so must get no connection."""
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield forwarder.Forwarder(folder, Path(folder).exists, detach)


def start(forwards):
    nowhere = RestConfig(Address("https", "cluster.invalid", 443))
    way = route.Route(Choice("shop", "web"), "80", "shop", "web", 80, was_ready=True)
    return forwards.ask(commands.StartCommand(nowhere, way, None, None, dry_run=False))[0].local_port


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_without_abstract_sockets_the_file_is_private_goes_at_the_end_and_is_no_obstacle_after_a_kill(
    forwards, monkeypatch
):
    monkeypatch.setattr(forwarder, "_IS_ABSTRACT", False)
    port = start(forwards)
    [door] = Path(forwards.run).iterdir()
    assert start(forwards) == port and door.stat().st_mode & 0o777 == 0o600
    os.kill(int(owner_of(port).name), signal.SIGKILL)
    eventually(lambda: not is_open(port))
    assert is_open(start(forwards))
    forwards.ask(commands.StopCommand(commands.Match(), dry_run=False))
    eventually(lambda: not door.exists())


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_task_that_is_cut_off_while_it_asks_does_not_end_the_forwards(forwards):
    port = start(forwards)
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(forwards._address)
        line.sendall(pickle.dumps("an order", 4)[:-4])
    assert start(forwards) == port


def test_no_credentials_go_to_a_socket_of_another_user(forwards, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with socket.create_server(forwards._address, family=socket.AF_UNIX) as door:
        with pytest.raises(KubeError, match="another user holds its socket"):
            start(forwards)
        with door.accept()[0] as line:
            assert line.recv(1) == b""
