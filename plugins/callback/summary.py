# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints what a run has done to its clusters."""

from __future__ import annotations

DOCUMENTATION = r"""
name: summary
type: aggregate
short_description: Count what a run has changed in each cluster, and name what it has deleted
version_added: 1.2.0
description:
  - Prints at the end of any run how many objects the tasks of this collection have created, changed and
    deleted, or in check mode would have.
  - It works beside any stdout callback. Beside one that prints JSON, it writes to the standard error.
  - It leaves out asynchronous tasks.
requirements:
  - Enable it in the setting C(callbacks_enabled), or with C(ANSIBLE_CALLBACKS_ENABLED=kubeapi.ops.summary).
author: The kubeapi.ops contributors (!UNKNOWN)
"""

from typing import Any

from ansible import constants, context
from ansible.plugins.callback import CallbackBase

from ..module_utils._plans.entry import DELETE, RECREATE
from ..plugin_utils._internals.hidden_diffs import tell
from ..plugin_utils._plans import journal
from ..plugin_utils._plans.markdown import headline
from ..plugin_utils._plans.orders import RUN
from ..plugin_utils._plans.plan import Plan


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "kubeapi.ops.summary"
    CALLBACK_NEEDS_ENABLED = True

    def __init__(self) -> None:
        super().__init__()
        RUN.has_summary = True
        # Of the journal: one command may run several playbooks.
        self._told = 0

    def v2_playbook_on_stats(self, stats: Any) -> None:
        records = journal.read()
        plan, self._told = Plan({**one, "is_exempt": False} for one in records[self._told :]), len(records)
        is_done = not context.CLIARGS.get("check")
        for cluster in plan.clusters:
            changes = [one for one in plan.changes_in(cluster.name) if not (is_done and one.refusal)]
            tell(f"Kubernetes at {cluster.name}: {headline(changes, is_done=is_done)}")
            for entry in (one for one in changes if one.action in (DELETE, RECREATE)):
                verb = {DELETE: ("delete", "deleted"), RECREATE: ("recreate", "recreated")}[entry.action][is_done]
                tell(f"  {verb} {ascii(entry.subject)[1:-1]}", constants.COLOR_DIFF_REMOVE)
