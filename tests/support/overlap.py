"""Two or three playbooks at once, each of which may be killed, cancelled or lose its server at a drawn request.

KUBEAPI_TEST_SEEDS, such as 0:40, makes a long run. A seed fixes the tasks and the mishaps, but not their timing.
"""

import contextlib
import json
import os
import random
import threading
from functools import partial

from . import faults
from .background import Background
from .driver import CRASH, UNCAUGHT
from .proxy import FaultyProxy
from .waiting import eventually

SEEDS = range(*map(int, os.environ.get("KUBEAPI_TEST_SEEDS", "0:1").split(":")))
MISHAPS = ("kill", "kill", "ctrl-c", "restart", None)


class Overlap:
    def __init__(self, cluster, folder, seed):
        self.cluster, self.folder, self.chance = cluster, folder, random.Random(seed)
        # The arguments of each task, by the user whom it impersonates, which is how its requests are told apart.
        self.tasks, self.requests = {}, []
        self._deletions, self._rounds, self._restarting = [], 0, threading.Lock()

    def task(self, module, proxy, args):
        user = f"task-{len(self.tasks)}"
        identity = {"impersonate_user": user, "impersonate_groups": ["system:masters"]}
        self.tasks[user] = {**proxy.connection, **identity, "retries": 12, **args}
        return {"name": user, f"kubeapi.ops.{module}": self.tasks[user]}

    def play(self, draw_tasks, most_requests):
        """The results of the tasks that came to an end. `draw_tasks` takes the proxy of a run."""
        self._rounds += 1
        with contextlib.ExitStack() as stack:
            runs, proxies = [], []
            for index in range(self.chance.choice((2, 3))):
                proxies.append(proxy := stack.enter_context(contextlib.closing(FaultyProxy(self.cluster))))
                tasks = draw_tasks(proxy)
                strike = partial(self._strike, partial(runs.__getitem__, index), self.chance.choice(MISHAPS))
                proxy.inject(faults.Fault("mishap", strike), skip=self.chance.randrange(most_requests))
                proxy.inject(faults.Fault("witness", self._witness), times=None)
                runs.append(stack.enter_context(Background(self.folder / f"run-{self._rounds}-{index}", tasks)))
            results = [result for run in runs for result in run.results()]
            eventually(lambda: not any(run.processes() for run in runs))
        self.requests += [request for proxy in proxies for request in proxy.seen]
        with self._restarting:
            eventually(lambda: self.cluster.peek("/readyz"))
        messages = [str(result["msg"]) for result in results if result["failed"]]
        print(
            f"Round {self._rounds}: {len(results)} tasks, {len(self._deletions)} deletions so far", *messages, sep="\n"
        )
        assert not [message for message in messages if CRASH.search(message) or UNCAUGHT.match(message)]
        return results

    def deletions(self):
        """For each that the server may have made: the task, the path, and the object as it was just before."""
        for request, live in self._deletions:
            is_json = request.body.startswith(b"{")  # helm may send Protobuf.
            conditions = json.loads(request.body).get("preconditions", {}) if is_json else {}
            task = self.tasks.get(request.headers.get("Impersonate-User"))
            if task and all(live["metadata"][key] == value for key, value in conditions.items()):
                yield task, request.path, live

    def _strike(self, run, mishap, exchange):
        if mishap == "kill":
            run().kill()
        elif mishap == "ctrl-c":
            run().press_ctrl_c()
        elif mishap == "restart":
            with self._restarting:
                self.cluster.restart_apiserver(until_ready=False)
        self._witness(exchange)

    def _witness(self, exchange):
        if exchange.seen.method == "DELETE":
            response = self.cluster.request("GET", exchange.seen.path)  # If this fails, the deletion is not sent.
            if response.status_code != 404:
                response.raise_for_status()
                self._deletions.append((exchange.seen, response.json()))
        exchange.pass_through()
