# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets a process on a task's host see when the Ansible run ends, however it ends.

On the controller it can watch Ansible's own process. Another host gets a stand-in for that: a shell that counts down a
minute. A process on the controller restarts that with heartbeats over the task's connection, and ends it with the run.
If that process is lost too, with the controller or the network, the minute runs out.

Mitogen runs one command at a time on a host, so a long task would hold the heartbeats up. There the stand-in watches
Mitogen's interpreter instead.
"""

from __future__ import annotations

import os
import re
import shlex
import signal
import time
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._errors import KubeError
from ...module_utils._system.processes import detach, is_running
from ...module_utils._system.shared_memory import recall, remember
from .._internals.mitogen import interpreter_pid
from .._internals.run import run_pid

_COUNTDOWN = 60
_SECONDS_BETWEEN_HEARTBEATS = 10
_TICK = 0.2
_NAME = "kubeapi-run"
# The first is ignored by default, so it does no harm before the shell has set its trap.
_HEARTBEAT, _END = "URG", "TERM"


def pid_on_host(action: ActionBase, task_vars: dict[str, Any]) -> int:
    ansible = run_pid()
    if action._connection.transport == "local":
        return ansible
    key = f"stand-in {action._task.delegate_to or task_vars.get('inventory_hostname')}".encode()
    known = recall(key)
    if known and _signal(action, int(known), _HEARTBEAT):
        return int(known)
    if interpreter := interpreter_pid(action):
        stand_in = _start_stand_in(action, f"while kill -0 {interpreter}; do sleep 1; done")
    else:
        stand_in = _start_stand_in(action, 'while [ "$left" -gt 0 ]; do sleep 1; left=$((left - 1)); done')
        action._connection.close()  # Both processes open it again, since they cannot share a socket.
        detach(lambda: _send_heartbeats(action, stand_in, ansible))
    remember(key, b"%d" % stand_in)
    return stand_in


def _start_stand_in(action: ActionBase, loop: str) -> int:
    script = f"trap '' HUP; trap 'left={_COUNTDOWN}' {_HEARTBEAT}; trap exit {_END}; left={_COUNTDOWN}; cd /; {loop}"
    done = _shell(action, f'sh -c {shlex.quote(script)} {_NAME} </dev/null >/dev/null 2>&1 & echo "{_NAME} $!"')
    found = re.search(rf"{_NAME} (\d+)", done["stdout"])
    if not found:
        raise KubeError(f"Cannot start sh on the task's host: {' '.join(done['stderr'].split()) or 'no answer'}.")
    return int(found[1])


def _signal(action: ActionBase, pid: int, name: str) -> bool:
    """Whether the stand-in was there. After a reboot, another process may have its number."""
    words = f"{{ cat /proc/{pid}/cmdline || ps -ww -p {pid} -o args=; }} 2>/dev/null"
    return not _shell(action, f"{words} | grep -q {_NAME} && kill -s {name} {pid}")["rc"]


def _shell(action: ActionBase, script: str) -> dict[str, Any]:
    return dict(action._low_level_execute_command(f"sh -c {shlex.quote(script)}", sudoable=False))


def _send_heartbeats(action: ActionBase, stand_in: int, ansible: int) -> None:
    Display().verbosity = 0
    # A connection that hangs must not keep this process, or its ssh, after the stand-in has given up.
    signal.signal(signal.SIGALRM, lambda *args: os.killpg(0, signal.SIGKILL))
    signal.alarm(_COUNTDOWN)
    while _goes_on(ansible, _SECONDS_BETWEEN_HEARTBEATS):
        with suppress(AnsibleError):  # The host may be back in time.
            if not _signal(action, stand_in, _HEARTBEAT):
                return
            signal.alarm(_COUNTDOWN)
    _signal(action, stand_in, _END)


def _goes_on(pid: int, seconds: float) -> bool:
    end = time.monotonic() + seconds
    while is_running(pid):
        if time.monotonic() >= end:
            return True
        time.sleep(_TICK)
    return False
