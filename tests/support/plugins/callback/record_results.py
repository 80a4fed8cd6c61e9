"""Appends the result of every task to a file, one JSON document a line."""

import json
import os
from collections.abc import Mapping

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record_results"

    def v2_runner_on_ok(self, result):
        record(result, "ok")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        record(result, "failed")

    def v2_runner_on_skipped(self, result):
        record(result, "skipped")

    def v2_runner_on_unreachable(self, result):
        record(result, "unreachable")


def record(result, status):
    # ansible-core 2.19 made these attributes public, and took the warnings out of the result.
    if hasattr(result, "result"):
        task, host = result.task, result.host
        values = {**result.result, "warnings": [warning.event.msg for warning in result.warnings]}
    else:
        task, host, values = result._task, result._host, result._result
    if status == "ok" and task.action.endswith(("include_tasks", "include_role")):
        return
    entry = {"task": task.get_name(), "host": host.get_name(), "status": status, "values": values}
    with open(os.environ["RECORD_RESULTS_TO"], "a") as file:
        print(json.dumps(entry, default=plain), file=file)


def plain(value):
    return dict(value) if isinstance(value, Mapping) else str(value)
