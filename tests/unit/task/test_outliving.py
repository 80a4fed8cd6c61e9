"""What a port forward does on systems, and after lengths of time, that the tests on the real node do not have."""

import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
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
from tests.support.forwarding import is_open, owner_of, processes_with

# A run whose other host is a shell on this machine, with three seconds for the minute. Each line asks for a stand-in.
RUN = """
import subprocess, sys, types
from ansible_collections.kubeapi.ops.plugins.plugin_utils._hooks import ansible_run as _ansible_run

def execute(command, sudoable):
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    return {"rc": done.returncode, "stdout": done.stdout, "stderr": done.stderr}

_ansible_run._COUNTDOWN, _ansible_run._SECONDS_BETWEEN_HEARTBEATS = 3, 0.2
connection = types.SimpleNamespace(transport="ssh", close=lambda: None)
action = types.SimpleNamespace(_connection=connection, _task=types.SimpleNamespace(delegate_to="far"))
action._low_level_execute_command = execute
for line in sys.stdin:
    if line.strip():
        _ansible_run.remember(b"stand-in far", line.strip().encode())
    print(_ansible_run.pid_on_host(action, {}), flush=True)
"""


@pytest.fixture
def run(tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(COLLECTIONS), "HOME": str(tmp_path)}
    command = [sys.executable, "-c", RUN]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        yield process


def stand_in(run, remembered=""):
    print(remembered, file=run.stdin, flush=True)
    return int(run.stdout.readline())


@pytest.mark.slow
def test_a_stand_in_lasts_while_it_is_wound_up_and_gives_up_when_the_controller_is_lost(run, tmp_path):
    pid = stand_in(run)
    time.sleep(5)
    assert stand_in(run) == pid
    for keeper in processes_with(f"HOME={tmp_path}\0"):
        with contextlib.suppress(OSError):
            if "_ansible_run" in (keeper / "cmdline").read_text() and int(keeper.name) != run.pid:
                os.kill(int(keeper.name), signal.SIGKILL)
    eventually(lambda: not is_running(pid), timeout=20)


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
