# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A command or a copy in a container, as a change."""

from __future__ import annotations

from dataclasses import replace

from ..._objects.kinds import PODS
from ..._verbs.change import Action, Change
from ..._verbs.request import Request

EXEC = replace(PODS, subresource="exec")


def command_run(namespace: str | None, pod: str, *, dry_run: bool, action: Action = Action.CONFIGURED) -> Change:
    """For a change set. What a command or a copy changes in a container is in no object."""
    return Change(Request(EXEC, namespace, pod, dry_run=dry_run), action, None, None, {})
