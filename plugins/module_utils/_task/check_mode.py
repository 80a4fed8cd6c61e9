# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets a whole playbook run in check mode, where the earlier tasks have made nothing."""

from __future__ import annotations

from .._client.api.discovery import UnknownKind
from .._client.net.api_errors import Forbidden, NotFound, admission_misses_an_object
from .._errors import KubeError, NotThere
from .task import Inputs, Runnable, Task


def go_on_without(error: KubeError, module: Runnable[Inputs], task: Task, inputs: Inputs) -> None:
    """Foresee the result if the error is one that an earlier task would have prevented, and else raise it."""
    fails_like_its_peer = module.dialect and not task.is_planning
    if module.check_mode_result is None or fails_like_its_peer or not _may_come(error):
        raise error
    module.check_mode_result(task, inputs)
    # With its `reason` and `status_code`, a playbook that asks whether something exists still gets the answer.
    task.result.update(error.fields, msg=error.message)
    task.warn(f"{error.message} Check mode goes on, since an earlier task may make what is missing.")


def _may_come(error: KubeError) -> bool:
    if isinstance(error, UnknownKind):
        return error.may_come
    if isinstance(error, Forbidden):
        return admission_misses_an_object(error)
    return isinstance(error, (NotFound, NotThere))
