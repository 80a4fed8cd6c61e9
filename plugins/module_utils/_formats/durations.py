# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lengths of time, as kubectl reads and prints them."""

from __future__ import annotations

import re

_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,12})?)(ms|s|m|h|d)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_duration(text: str) -> float | None:
    """The seconds of `90s`, `10m` or `1h30m`. None for any other text."""
    parts = _PART.findall(text)
    if not parts or "".join(map("".join, parts)) != text.strip():
        return None
    return round(sum(float(number) * _SECONDS[unit] for number, unit in parts), 6)


def show_duration(seconds: float) -> str:
    """Roughly, in the largest unit of which it has two."""
    unit = next((unit for unit in "dhm" if seconds >= 2 * _SECONDS[unit]), "s")
    return f"{max(int(seconds / _SECONDS[unit]), 0)}{unit}"
