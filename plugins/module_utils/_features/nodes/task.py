# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The `taints` option, as dicts of key, value and effect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ..._errors import InputError
from ..._formats.option_text import parse
from ..._objects.fields import Object
from .taints import identity

_FIELDS = ("key", "value", "effect")
_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
_KEY = re.compile(r"([-.a-z0-9]+/)?[a-zA-Z0-9]([-._a-zA-Z0-9]*[a-zA-Z0-9])?")
_TEXT = re.compile(r"(?P<key>[^=:]*)(?:=(?P<value>[^:]*))?(?::(?P<effect>.*))?", re.DOTALL)


def parse_taints(entries: Sequence[Any], *, present: bool) -> list[Object]:
    """Each entry is a dict or `key=value:effect`. One to remove needs only its key."""
    taints = [_checked(taint, present) for entry in entries for taint in _spelt_out(entry)]
    if present and len({identity(taint) for taint in taints}) < len(taints):
        raise InputError("taints holds the same key and effect twice, and a node takes each pair once.")
    return taints


def _spelt_out(entry: Any) -> list[Any]:
    if not isinstance(entry, str):
        return entry if isinstance(entry, list) else [entry]
    if entry.lstrip().startswith(("{", "[")):
        return [taint for item in _spelt_out(parse(entry, "taints")) for taint in _spelt_out(item)]
    return [match.groupdict() for match in (_TEXT.fullmatch(text.strip()) for text in entry.split(",")) if match]


def _checked(entry: Any, present: bool) -> Object:
    # A taint that was read from a node may have timeAdded, which is the cluster's to set.
    if not isinstance(entry, dict) or set(entry) - {*_FIELDS, "timeAdded"} or not entry.get("key"):
        raise InputError(f"taints: {entry!r} is neither key=value:effect nor a dict of key, value and effect.")
    taint = {field: entry[field] for field in _FIELDS if entry.get(field) is not None}
    for field, value in taint.items():
        if not isinstance(value, str):
            raise InputError(f"taints: the {field} of {taint['key']} must be a string: put it in quotes.")
    if any(taint.get(field, "").endswith("-") for field in _FIELDS):
        raise InputError(
            f"taints: {taint['key']} is written with kubectl's closing '-': drop it, and set state absent."
        )
    if not _KEY.fullmatch(taint["key"]):  # To remove, it would match nothing and pass for done.
        raise InputError(f"taints: {taint['key']!r} is no valid key, such as dedicated or example.org/gpu.")
    if (present or "effect" in taint) and taint.get("effect") not in _EFFECTS:
        raise InputError(f"taints: the effect of {taint['key']} must be one of {', '.join(_EFFECTS)}.")
    return taint
