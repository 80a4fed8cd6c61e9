# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubernetes quantities, which the server respells: `0.5` comes back as `500m`."""

from __future__ import annotations

import re
from fractions import Fraction

_LONGEST = 100
_QUANTITY = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+))(?:([KMGTPE])i|[eE]([-+]?[0-9]{1,3})|([numkMGTPE]?))")
_EXPONENTS = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


def parse_quantity(value: object) -> Fraction | None:
    """The exact amount, or None for what is not a quantity."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    if isinstance(value, int):
        return Fraction(value)
    text = str(value)
    match = _QUANTITY.fullmatch(text) if len(text) <= _LONGEST else None
    if not match:
        return None
    amount, binary, exponent, decimal = match.groups()
    if binary:
        return Fraction(amount) * Fraction(1024) ** ("KMGTPE".index(binary) + 1)
    return Fraction(amount) * Fraction(10) ** (int(exponent) if exponent else _EXPONENTS[decimal])
