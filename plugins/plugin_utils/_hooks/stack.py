# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The hook of k8s_stack, which both removes what has left it and fetches charts."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ...module_utils._errors import KubeError
from ...module_utils._features.manifests.task.sources import SOURCES
from ...module_utils._formats.values import plain
from ...module_utils._task.arguments import validate_options
from .._dispatch import Call
from .._internals.loops import Item
from .charts import ChartHook
from .prune_guard import PruneGuard
from .prune_loops import Pruning

_CONTENTS = {"entries": {"type": "list", "elements": "dict"}, "defaults": {"type": "dict"}}
_IDENTITY = ("name", "release_name", "namespace", "release_namespace", "state", "release_state", *SOURCES)


def _predicted_entries(item: Item, action: ActionBase, namespace: str | None) -> Hashable:
    try:
        params = validate_options(_CONTENTS, plain(item.arguments(_CONTENTS), "the arguments"))
    except (AnsibleError, KubeError):
        return None
    entries = ({**(params["defaults"] or {}), **entry} for entry in params["entries"] or ())
    return frozenset(repr([entry.get(key) for key in _IDENTITY]) for entry in entries)


class StackHook(PruneGuard, ChartHook):
    pruning = Pruning(
        "kubeapi.ops.k8s_stack",
        "name",
        _predicted_entries,
        "The stack {} gets different entries from {}, so each would remove those of the other: name a stack for "
        "each, or give all entries to one task that runs once.",
    )

    def on_controller(self, call: Call) -> dict[str, Any]:
        if call.params["only"] is None:
            PruneGuard.on_controller(self, call)
        return ChartHook.on_controller(self, call)
