"""Records when each task starts and each result arrives."""

import json
import os
import time

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "stopwatch"

    def v2_playbook_on_task_start(self, task, is_conditional):
        self._note("start")

    def v2_runner_item_on_ok(self, result):
        self._note("item")

    def v2_runner_on_ok(self, result):
        self._note("end", changed=result.is_changed(), count=len(result.result.get("resources", ())))

    def _note(self, event, **facts):
        with open(os.environ["STOPWATCH"], "a") as log:
            print(json.dumps({"event": event, "time": time.monotonic(), **facts}), file=log)
