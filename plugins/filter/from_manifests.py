# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Read manifests as kubectl does."""

from __future__ import annotations

DOCUMENTATION = r"""
name: from_manifests
short_description: Read manifests as kubectl does
version_added: 1.0.0
description:
  - Reads YAML or JSON with any number of documents. Empty ones are dropped, and a C(List) gives its items.
  - Scalars mean what they mean to kubectl, which P(ansible.builtin.from_yaml_all#filter) does not promise. So V(0o644)
    is a number, V(12:30) and dates stay text, and a bare V(=) is no error.
options:
  _input:
    description: The text.
    type: str
    required: true
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: List the kinds in a file
  ansible.builtin.debug:
    msg: "{{ lookup('ansible.builtin.file', 'app.yaml') | kubeapi.ops.from_manifests | map(attribute='kind') }}"
"""

RETURN = r"""
_value:
  description: The objects.
  type: list
  elements: dict
"""

from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._formats.documents import load_objects
from ..plugin_utils._filters import plain_filter


@plain_filter
def from_manifests(text: Any) -> Any:
    if not isinstance(text, str):
        raise InputError(f"from_manifests takes text, not a {type(text).__name__}.")
    return load_objects(text, "from_manifests")


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {"from_manifests": from_manifests}
