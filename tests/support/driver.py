"""Runs single tasks through real Ansible."""

import json
import re
import threading
from concurrent.futures import Future

from .workspace import qualified

# How the releases of ansible-core word an exception that nothing caught.
CRASH = re.compile(r"Traceback \(most recent|MODULE FAILURE|Unexpected failure|Module result deserialization failed")
UNCAUGHT = re.compile(r"Task failed: (?!Finalization of task args)")


class Ansible:
    def __init__(self, players, way, connection):
        self.way = way  # local, shipped or ssh
        self._players = players
        self._connection = connection  # a function, so that a cluster starts only when a task needs it

    def on(self, target):
        """The same driver with another kubeapi_connection: that of a cluster, a dict of options, or None."""
        return Ansible(self._players, self.way, lambda: getattr(target, "connection", target))

    def run(self, module, args=None, **keywords):
        """The result of a task that must not fail. Takes `check`, `diff` and any task keyword."""
        result = self.attempt(module, args, **keywords)
        if result["failed"]:
            raise AssertionError(f"{module} failed: {_shown(result)}")
        return result

    def fail(self, module, args=None, **keywords):
        """The result of a task that must fail, and not by a crash."""
        result = self.attempt(module, args, **keywords)
        if not result["failed"]:
            raise AssertionError(f"{module} did not fail: {_shown(result)}")
        if any(_crashed(part) for part in (result, *result.get("results", ()))):
            raise AssertionError(f"{module} crashed: {_shown(result)}")
        return result

    def attempt(self, module, args=None, *, check=False, diff=False, **keywords):
        """The result of a task, failed or not. Write `async_` for the keyword `async`."""
        keywords = {name.rstrip("_"): value for name, value in keywords.items()}
        return self.task({qualified(module): args or {}, "check_mode": check, "diff": diff, **keywords})

    def start(self, module, args=None, *, fails=False, **keywords):
        """A future for `run`, or for `fail` with `fails=True`. Other tasks may run meanwhile."""
        future, driver = Future(), self.on(self._connection())

        def work():
            try:
                future.set_result((driver.fail if fails else driver.run)(module, args, **keywords))
            except Exception as error:  # noqa: BLE001 - raised again by future.result()
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future

    def task(self, task):
        """The result, failed or not, of a task as a playbook would spell it; for a block, that of its last task."""
        return self.tasks([task])[-1]

    def tasks(self, tasks):
        """The results of several tasks. A failure does not stop the later ones."""
        connection = self._connection()
        variables = {} if connection is None else {"kubeapi_connection": connection}
        return self._players.play([{**task, "vars": {**variables, **task.get("vars", {})}} for task in tasks])


def _crashed(result):
    texts = (str(result.get(key, "")) for key in ("msg", "exception", "module_stderr"))
    return any(map(CRASH.search, texts)) or UNCAUGHT.match(str(result.get("msg", "")))


def _shown(result):
    rest = {key: value for key, value in result.items() if key not in ("msg", "invocation")}
    cause = str(result.get("module_stderr", ""))[-1000:]  # A traceback names it last.
    return f"{result.get('msg', '')}\n{json.dumps(rest, indent=1)[:4000]}\n{cause}"
