"""A long-lived ansible-playbook process that runs tasks as they are handed to it, sparing each the start-up."""

import socket
import time

from sandbox.processes import Processes

from .workspace import SELDOM_POLLING, Workspace

STEPS = 1000
TASK_TIMEOUT = 600
PLAY = {"hosts": "all", "gather_facts": False, "ignore_errors": True, "ignore_unreachable": True}
SETTINGS = {
    "ANSIBLE_CALLBACKS_ENABLED": "next_step",
    # At the end of a play, Ansible would kill a worker that has handed in its result and is still tidying up.
    "ANSIBLE_WORKER_SHUTDOWN_POLL_COUNT": 2000,
    "ANSIBLE_WORKER_SHUTDOWN_POLL_DELAY": 0.005,
}


class Player:
    """Each step is a playbook of its own, which Ansible reads only when its turn has come.

    After each, the next_step callback knocks at a socket and waits. So a knock says that the results are recorded.
    """

    def __init__(self, host_vars, **installation):
        self._processes = Processes("ansible")
        folder = self._processes.folder
        self._workspace = Workspace(folder, host_vars, **installation)
        self._workspace.write("ansible.cfg", SELDOM_POLLING)
        self._door = socket.socket(socket.AF_UNIX)
        self._door.bind(str(folder / "door"))
        self._door.listen()
        self._door.settimeout(0.1)
        playbooks = [self._workspace.write(f"{step}.yml", "") for step in range(STEPS + 1)]
        self._workspace.write("0.yml", [PLAY])
        environment = self._workspace.environment({"NEXT_STEP_SOCKET": folder / "door", **SETTINGS})
        self._process = self._processes.start(
            "ansible", [self._workspace.bin / "ansible-playbook", *playbooks], environment
        )
        self._output = self._processes.log("ansible").open(encoding="utf-8", errors="replace")
        self._step, self._waiting = 0, None

    @property
    def is_used_up(self):
        return self._step == STEPS

    def play(self, tasks):
        """Run a list of tasks, and return their results."""
        waiting = self._waiting or self._next_knock()
        self._step += 1
        self._workspace.write(f"{self._step}.yml", [{**PLAY, "tasks": tasks}])
        waiting.close()
        self._waiting = self._next_knock()
        return self._workspace.take_results(self._output.read())

    def close(self):
        self._processes.close()
        for resource in filter(None, (self._waiting, self._door, self._output)):
            resource.close()

    def _next_knock(self):
        deadline = time.monotonic() + TASK_TIMEOUT
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self._door.accept()[0]
            except TimeoutError:
                continue
        raise AssertionError(f"ansible-playbook ended or hangs:\n{self._output.read()}")


class Players:
    """One player, and more only while tasks run side by side. Takes the `bin` and `env` of a Workspace."""

    def __init__(self, host_vars, **installation):
        self._host_vars, self._installation = host_vars, installation
        self._idle, self._all = [], []

    def play(self, tasks):
        player = self._take()
        try:
            results = player.play(tasks)
        except BaseException:
            player.close()
            raise
        if player.is_used_up:
            player.close()
        else:
            self._idle.append(player)
        return results

    def close(self):
        for player in self._all:
            player.close()

    def _take(self):
        try:
            return self._idle.pop()
        except IndexError:
            player = Player(self._host_vars, **self._installation)
            self._all.append(player)
            return player
