# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses a misspelling of a variable whose absence would silently send a task elsewhere, or past its plan."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._objects.groups import is_misspelling
from ..module_utils._task.options import CONNECTION

GUARDED = ("kubeapi_connection", "kubeapi_plan", "kubeapi_save_plan")

_PREFIX = "kubeapi_"
_SHORT_WORD = 4
_LENGTHS = range(min(map(len, GUARDED)) - 2, max(map(len, GUARDED)) + 3)
# A host has thousands of variables. Two slips leave one of these pieces whole.
_PIECE = re.compile("kub|api|plan|nect", re.IGNORECASE)
# Names of other things, which happen to be as near as a misspelling.
_OTHER_WORDS = {
    *("kubeadm", "kubeapp", "kubeapps", "kubevip"),
    *("collection", "connector", "correction"),
    *("plane", "plant", "play", "vlan", "wlan"),
}


def refuse_misspelt(variables: Mapping[str, Any]) -> None:
    for name in variables:
        if isinstance(name, str) and len(name) in _LENGTHS and _PIECE.search(name) and name not in GUARDED:
            for meant in GUARDED:
                if _is_near(name.lower(), meant) and not _is_deliberate(name, meant, variables):
                    raise InputError(
                        f"The variable {name} looks like a misspelling of {meant}, and would be ignored: "
                        "correct it, or give it a name that differs more."
                    )


def _is_near(name: str, meant: str) -> bool:
    """Two slips turn a short word into many others, such as `plan` into `san` and `flag`."""
    word = meant.removeprefix(_PREFIX)
    if name.startswith(_PREFIX) and len(word) <= _SHORT_WORD:
        return is_misspelling(name.removeprefix(_PREFIX), [word])
    return is_misspelling(name, [meant])


def _is_deliberate(name: str, meant: str, variables: Mapping[str, Any]) -> bool:
    is_qualified = re.fullmatch(rf"(\w?_){meant}|{meant}(_[a-zA-Z0-9]|\d+)", name)
    if is_qualified or not _OTHER_WORDS.isdisjoint(name.lower().split("_")):
        return True
    if re.search(rf"\b{re.escape(name)}\b", str(variables.get(meant, ""))):  # The right variable is made from it.
        return True
    return name == f"{meant}s" and _is_not_just_one(variables[name])


def _is_not_just_one(value: Any) -> bool:
    """As a list of connections, a dict of them by cluster, or their number."""
    return CONNECTION.keys().isdisjoint(value) if isinstance(value, Mapping) else not isinstance(value, str)
