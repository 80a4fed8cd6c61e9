# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn a Kubernetes quantity into a number."""

from __future__ import annotations

DOCUMENTATION = r"""
name: quantity
short_description: Turn a Kubernetes quantity into a number
version_added: 1.0.0
description:
  - Reads quantities such as V(500m), V(1.5Gi) and V(12e6), so that they can be compared and added.
positional: unit
options:
  _input:
    description: The quantity.
    type: raw
    required: true
  unit:
    description: A suffix to count in, such as V(m), V(Mi) or V(G). Defaults to whole units, as cores and bytes.
    type: str
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Count in cores and in mebibytes
  ansible.builtin.assert:
    that:
      - "'500m' | kubeapi.ops.quantity == 0.5"
      - "'1.5Gi' | kubeapi.ops.quantity('Mi') == 1536"
"""

RETURN = r"""
_value:
  description: An integer if the amount is whole, otherwise a float.
  type: raw
"""

import sys
from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._formats.quantity import parse_quantity
from ..plugin_utils._filters import plain_filter


@plain_filter
def quantity(value: Any, unit: str = "") -> Any:
    amount, scale = parse_quantity(value), parse_quantity(f"1{unit}")
    if scale is None or not (unit == "" or str(unit).isalpha()):
        raise InputError(f"{unit!r} is no unit of a quantity, such as m, k, M, G, Ki, Mi or Gi.")
    if amount is None or abs(amount / scale) > sys.float_info.max:
        raise InputError(f"{value!r} is no quantity, such as 500m, 2 or 1.5Gi.")
    amount /= scale
    return int(amount) if amount.denominator == 1 else float(amount)


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {"quantity": quantity}
