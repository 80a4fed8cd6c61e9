# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module and makes its result. Both ways of running a module end here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ansible.module_utils.basic import missing_required_lib

from .._client.net.libraries import MISSING
from .._deadline import Deadline
from .._errors import KubeError
from .files import Files
from .report import report_changes
from .task import Inputs, Runnable, Task


def execute(module: Runnable[Inputs], task: Task, inputs: Inputs) -> dict[str, Any]:
    task.result.update(module.always)
    task.dialect, planning = module.dialect, None
    with reporting(task):
        require_libraries()
        if task.plan:
            from .planning import Planning

            planning = Planning(task)
        with _within_timeout(task):
            if task.params.get("remote_src"):
                inputs = module.read(task.params, Files(task.base_dir, task.environ))
            _run(module, task, inputs)
            await_new_kinds(task)
    if planning:
        planning.finish()
    for warning in task.client.transport.warnings if task.is_connected else ():
        task.warn(warning)
    if task.warnings:
        # Ansible shows a warning once, however many hosts have it, and names none of them.
        where = f"[{task.host}] " if task.host and not task.dialect else ""
        task.result["warnings"] = [where + warning for warning in task.mask(task.warnings)]
    return task.result


@contextmanager
def reporting(task: Task) -> Iterator[None]:
    """What the block changes joins the result, and so does its failure."""
    try:
        yield
    except KubeError as error:
        changed = task.result["changed"] or error.changed
        task.result.update(failure(error), changed=changed)
        _mask_messages(task)
    report_changes(task)


def await_new_kinds(task: Task) -> None:
    """The next task may be about to use them."""
    if definitions := task.changes.definitions:
        from .._waiting.definitions import await_definitions

        await_definitions(task.client, [task.changes.live(one.request.key) for one in definitions])


@contextmanager
def _within_timeout(task: Task) -> Iterator[None]:
    if not task.timeout:
        yield
        return
    period, left = task.timeout
    with Deadline(left, "the task's timeout") as deadline:
        try:
            yield
        except KubeError as error:
            if not deadline.is_over:
                raise
            cause = error
        else:
            if not deadline.is_over:
                return
            cause = KubeError("")  # Work that gets by without an answer may have left something out.
    message = f"The task was stopped after {period} s (timeout). {cause.message}".rstrip()
    # Ansible's test `timedout` reads that key.
    fields = {**cause.fields, "reason": "Timeout", "timedout": {"period": period}}
    raise KubeError(message, changed=cause.changed or task.has_lost_a_write, **fields)


def _run(module: Runnable[Inputs], task: Task, inputs: Inputs) -> None:
    try:
        module.run(task, inputs)
    except KubeError as error:
        if not task.check_mode:
            raise
        from .check_mode import go_on_without

        go_on_without(error, module, task, inputs)
        _mask_messages(task)


def _mask_messages(task: Task) -> None:
    holders = [task.result, *task.result.get("objects", ())]
    places = [(holder, key) for holder in holders for key in ("msg", "explanation", "causes") if key in holder]
    if isinstance(live := task.result.get("result"), dict) and "status" in live:  # A pod's has its last words.
        places.append((live, "status"))
    for (holder, key), masked in zip(places, task.mask([holder[key] for holder, key in places])):
        holder[key] = masked


def require_libraries() -> None:
    if MISSING:
        raise KubeError(missing_required_lib(" and ".join(MISSING)))


def failure(error: KubeError) -> dict[str, Any]:
    return {"changed": error.changed, **error.fields, "failed": True, **error.texts}
