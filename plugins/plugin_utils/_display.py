# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes to the user's terminal while a task runs."""

from __future__ import annotations

import io
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

from ansible import constants
from ansible.utils.display import Display

from ..module_utils._errors import InputError
from ..module_utils._system import terminal
from ..module_utils._waiting.progress import LEVELS, NONE, STATUS
from ._internals.hidden_diffs import tell

_VARIABLE = "kubeapi_progress"

# Standard output may be a file, or the JSON of ansible-inventory.
terminal.attach(partial(Display().display, stderr=True))


def progress_level(variables: Mapping[str, Any], templar: Any) -> str:
    level = templar.template(variables.get(_VARIABLE, STATUS))
    if level is None:  # Before ansible-core 2.19, a template that gives "none" gives this.
        return NONE
    if level not in LEVELS:
        raise InputError(f"{_VARIABLE} must be one of {', '.join(LEVELS)}.")
    return str(level)


def host_among_several(variables: Mapping[str, Any]) -> str | None:
    return str(variables["inventory_hostname"]) if len(variables.get("ansible_play_hosts_all") or ()) > 1 else None


def flush_each_line() -> None:
    """Ansible leaves its output in a buffer if that goes to a pipe, as in CI. Only its main process can change that."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)


def show_progress(host: str | None, lines: list[str]) -> None:
    where = f"[{host}] " if host else ""
    tell("\n".join(where + line for line in lines), constants.COLOR_VERBOSE)
