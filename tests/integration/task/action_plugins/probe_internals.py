"""Tells what each function of plugin_utils/_internals/ gives in a worker."""

import contextlib
import glob
import os
import signal
from pathlib import Path
from unittest import mock

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ansible_collections.kubeapi.ops.plugins.plugin_utils._internals import (
    hidden_diffs,
    loaders,
    loops,
    run,
    shells,
    tasks,
    templating,
    workers,
)


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        task, templar, loader = self._task, self._templar, loaders.worker_loader()
        chain, loop = list(tasks.with_includes(task)), loops.running_loop("kubeapi.ops.k8s_apply")
        items = [loops.Item(loop, templar, {**task_vars, **loop.variables(index)}) for index in range(len(loop.items))]

        def evaluated(value):
            return templating.render(templar.copy_with_new_env(available_variables={"v": value}), "{{ v }}", {})

        return {
            **{"run_id": run.run_id(), "run_pid": run.run_pid(), "parent": os.getppid(), "pid": os.getpid()},
            "chain": [one.action for one in chain],
            "identity": tasks.identity(task.get_play(), task),
            "route": tasks.identity(chain[-1]),
            "left": tasks.put_off_alarm(1000),
            "left_then": signal.getitimer(signal.ITIMER_REAL)[0],
            "items": [[item.arguments({"word", "namespace"}), item.may_run()] for item in items],
            "action": workers._action().rpartition(".")[2],
            "mark": workers.connection_variables().get("mark"),
            "base_dir": loader.get_basedir(),
            "decrypted": loaders.decrypt(loader, Path("vaulted").read_bytes()).decode(),
            "rendered": templating.render(
                templar, "<< item >>\\n", {"variable_start_string": "<<", "variable_end_string": ">>"}
            ),
            "holds": [templating.all_hold(loop.task.when, task, item._templar) for item in items],
            "literal": evaluated(templating.literal("{{ item }}")),
            "as_text": evaluated(templating.as_text("[1]")),
            "diff": self._hidden_diff(task_vars),
            "tmp": self._folder_without_home(),
            "searches": [self._searches_for(name) for name in ("kubeapi.ops.k8s_lock", "ansible.builtin.ping")],
        }

    def _searches_for(self, module):
        with mock.patch.object(glob, "iglob", wraps=glob.iglob) as search:
            assert self._shared_loader_obj.module_loader.find_plugin(module).endswith(".py")
        return search.call_count

    def _hidden_diff(self, task_vars):
        result = {"changed": True, "failed": True, "diff": {"before": "old\n", "after": "new\n"}}
        with mock.patch.object(Display(), "display") as display:
            hidden_diffs.show_hidden_diff(self._task, self._templar, task_vars, result)
        return display.call_args.args[0]

    def _folder_without_home(self):
        shell = self._connection._shell
        shell.set_option("remote_tmp", "~/.ansible/tmp")
        shells.fall_back_on_tmp(shell)
        with mock.patch.dict(os.environ, HOME="/dev/null"):
            folder = self._make_tmp_path()
        with contextlib.suppress(OSError):
            os.rmdir(folder)
        return folder
