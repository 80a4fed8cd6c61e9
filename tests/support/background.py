"""A playbook that runs while the test goes on, and that the test may cancel or kill."""

import contextlib
import os
import signal
import subprocess

from .forwarding import processes_with
from .workspace import LOCAL, Workspace


class Background:
    """Leaving its `with` block kills whatever is left of it."""

    def __init__(self, folder, tasks, host_vars=LOCAL, **installation):
        folder.mkdir()
        self._workspace = Workspace(folder, host_vars, **installation)
        play = {"hosts": "all", "gather_facts": False, "ignore_errors": True, "tasks": tasks}
        with (folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [self._workspace.bin / "ansible-playbook", self._workspace.write("play.yml", [play])],
                env=self._workspace.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for left in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(left.name), signal.SIGKILL)
        self.process.wait()

    def kill(self):
        """Only the first process, as `kill -9` or a lack of memory would."""
        self.process.kill()
        self.process.wait()

    def press_ctrl_c(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGINT)

    def processes(self):
        """Those that it has started on this side of ssh, less ssh's shared connection, which has no environment."""
        return processes_with(f"RECORD_RESULTS_TO={self._workspace.folder}/")

    def results(self):
        self.process.wait(600)
        return self._workspace.take_results((self._workspace.folder / "output").read_text())
