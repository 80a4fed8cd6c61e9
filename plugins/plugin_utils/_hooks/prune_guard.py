# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses a task that gives one prune set different objects in a run, since each time would delete those of the last.

A task runs several times for several hosts, in a loop, and in a looped include. Each time, it first notes its intent
in a file of the run's own temporary folder, and then reads the other notes. So of two that differ, one sees the other.
"""

from __future__ import annotations

import fcntl
import json
import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from ansible import constants

from ...module_utils._errors import InputError, KubeError
from .._dispatch import Call, Dispatch
from .._internals.tasks import identity, with_includes
from .prune_loops import Pruning, predicted_objects, predicts_other_objects

# Ansible starts the workers of a task's hosts one after the other.
_SECONDS_FOR_NEXT_HOST = 0.25


class _Note(NamedTuple):
    host: str
    # The includes by which it came to the task.
    route: str
    names: list[str]
    objects: str | None

    def clashes_with(self, other: _Note, taken: Collection[tuple[str, str]]) -> bool:
        """A file that one host includes twice holds two tasks. `taken` has each host with each of its routes."""
        is_later_step = self.route != other.route and (
            (self.host, other.route) in taken or (other.host, self.route) in taken
        )
        is_reinstall = other.objects is None and other.host == self.host
        differs = other.objects != self.objects and not set(self.names).isdisjoint(other.names)
        return differs and not is_later_step and not is_reinstall


class PruneGuard(Dispatch):
    pruning = Pruning(
        "kubeapi.ops.k8s_apply",
        "prune",
        predicted_objects,
        "The prune set {} gets different objects from {}, so each would delete those of the other: name a set "
        "for each, or give all objects to one task that runs once, as a list in src, template or definition.",
    )
    # The attempts of a task with `until` share one action, and count as one use of a prune set.
    _has_its_set = False

    def on_controller(self, call: Call) -> dict[str, Any]:
        if call.params[self.pruning.option] and not self._has_its_set:
            _refuse_shared_set(self, call)
            self._has_its_set = True
        return {}


def _refuse_shared_set(action: PruneGuard, call: Call) -> None:
    task_vars, params = call.task_vars, call.params
    refusal = partial(action.pruning.refusal.format, params[action.pruning.option])
    task, host = action._task, str(task_vars["inventory_hostname"])
    chain = list(with_includes(task))
    if len(task_vars["ansible_play_hosts_all"]) < 2 and all(one.loop is None for one in chain):
        return
    if task.loop is not None and predicts_other_objects(action.pruning, action, task_vars, params, call.files):
        raise InputError(refusal("the items of this loop"))
    path = os.path.join(constants.DEFAULT_LOCAL_TMP, f"kubeapi-{identity(task.get_play(), task)}")
    with _locked(path, fcntl.LOCK_SH) as notes:
        result = call.probe({"only_intent": True})
        if "intent" not in result:
            raise KubeError(result.pop("msg", "The module gave no answer."), **result)
        own = _Note(host, identity(chain[-1], *chain[:-1]), **result["intent"])
        os.write(notes, json.dumps(own).encode() + b"\n")
    others = _read(path)
    if others[0] == own and len(task_vars["ansible_play_batch"]) > 1 and not task.run_once:
        # The first lets those that are under way have their say, so that mostly not even it prunes.
        time.sleep(_SECONDS_FOR_NEXT_HOST if len(others) == 1 else 0)
        with _locked(path, fcntl.LOCK_EX):
            others = _read(path)
    taken = {(one.host, one.route) for one in others}
    if rival := next((one for one in others if own.clashes_with(one, taken)), None):
        raise InputError(refusal("the items of a loop" if rival.host == host else f"{host} and {rival.host}"))


@contextmanager
def _locked(path: str, mode: int) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        fcntl.lockf(descriptor, mode)  # Unlike flock, it does not pass to the processes that the task forks.
        yield descriptor
    finally:
        os.close(descriptor)


def _read(path: str) -> list[_Note]:
    with open(path, encoding="utf-8") as file:
        return [_Note(*json.loads(line)) for line in file if line.endswith("\n")]
