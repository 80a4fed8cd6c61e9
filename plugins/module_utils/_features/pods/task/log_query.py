# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that say which part of a log to read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...._errors import InputError
from ...._formats.names import snake_case
from ...._task.files import Files

NUMBERS = ("tailLines", "sinceSeconds", "limitBytes")
_LEAST = {"tail_lines": 0, "since_seconds": 1, "limit_bytes": 1, "timeout": 1}


def read_log_query(params: Mapping[str, Any], files: Files) -> dict[str, Any]:
    for name, least in _LEAST.items():
        if params[name] is not None and not params[name] >= least:
            raise InputError(f"{name} must be {least} or more.")
    if params["all_containers"] and params["container"]:
        raise InputError("container does not go with all_containers.")
    if params["all_pods"] and params["name"]:
        raise InputError("name does not go with all_pods: choose the pods with workload or label_selector.")
    for name in ("all_containers", "all_pods", "previous", "limit_bytes"):
        if params[name] and (params["follow"] or params["until"]):
            raise InputError(f"{name} does not go with follow or until.")
    try:
        re.compile(params["until"] or "")
    except re.error as error:
        raise InputError(f"until is not a regular expression: {error}.") from None
    return {name: params[snake_case(name)] for name in (*NUMBERS, "previous", "timestamps")}
