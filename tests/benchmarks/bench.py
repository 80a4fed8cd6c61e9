"""What every benchmark works with: a cluster, and one Ansible installation that holds both collections."""

import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from devtools.environments import peer_bin
from sandbox.programs import program
from tests.support.objects import config_map, core
from tests.support.workspace import Workspace

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Timing:
    seconds: float  # from start to end
    megabytes: float  # the peak of the largest process
    events: list

    def times(self, event):
        return [entry["time"] for entry in self.events if entry["event"] == event]

    def each_further(self, event):
        """The mean time from one result to the next. The first bears the costs that come once."""
        times = self.times(event)
        return (times[-1] - times[0]) / (len(times) - 1)

    @property
    def task_seconds(self):
        return self.times("end")[-1] - self.times("start")[-1]


class Bench:
    def __init__(self, cluster, folder, collections=None):
        """`collections` has an earlier release of ours, to be measured in the place of the working tree."""
        self.is_earlier = bool(collections)
        self.cluster, self.folder, self.bin = cluster, folder, peer_bin()
        # As Ansible sets up its implicit localhost.
        self.local = {"ansible_connection": "local", "ansible_python_interpreter": self.bin / "python"}
        self.workspace = Workspace(folder, self.local, env=collections and {"ANSIBLE_COLLECTIONS_PATH": collections})
        self._numbers = itertools.count()
        self._filled = {}

    def connection(self, url=None):
        """Under the names that both collections take."""
        return {"host": url or self.cluster.url, "api_key": self.cluster.token, "ca_cert": self.cluster.ca_file}

    def play(self, tasks, *cli_args, **keywords):
        play = {"hosts": "all", "gather_facts": False, "tasks": tasks, **keywords}
        return self.time(self.bin / "ansible-playbook", self.workspace.write("play.yml", [play]), *cli_args)

    def kubectl(self, url, *args):
        return self.time(program("kubectl"), f"--kubeconfig={self.cluster.kubeconfig}", f"--server={url}", *args)

    def time(self, *command, env=None):
        log, output = (self.folder / f"{name}-{next(self._numbers)}" for name in ("stopwatch", "output"))
        log.touch()
        stopwatch = {"ANSIBLE_CALLBACK_PLUGINS": HERE / "callback", "STOPWATCH": log}
        environment = self.workspace.environment({**stopwatch, **(env or {})})
        with output.open("w") as sink:
            command = [sys.executable, HERE / "measure.py", *command]
            code = subprocess.call(command, env=environment, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink)
        text = output.read_text()
        assert code == 0, text[-3000:]
        seconds, megabytes = map(float, text.splitlines()[-1].split())
        return Timing(seconds, megabytes, [json.loads(line) for line in log.read_text().splitlines()])

    def count(self, namespace, *paths):
        """How many objects the server holds: the proof that a contender did its work."""
        paths = paths or ("/api/v1/namespaces/{}/configmaps",)
        return sum(len(self.cluster.get(path.format(namespace))["items"]) for path in paths)

    def filled(self, size):
        """A namespace with this many ConfigMaps of about 1 kB."""
        if size not in self._filled:
            namespace = self._filled[size] = self.cluster.new_namespace()
            data = {f"key-{number}": "x" * 90 for number in range(8)}
            with ThreadPoolExecutor(4) as pool:
                bodies = (config_map(f"item-{number}", **data) for number in range(size))
                list(pool.map(lambda body: bool(self.cluster.post(core(namespace, "configmaps"), body)), bodies))
        return self._filled[size]
