# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options of the lookups that read a Secret's or ConfigMap's values."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  _terms:
    description: The names of the objects.
    type: list
    elements: str
    required: true
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  key:
    description: The key to read. Without it, the result is a dictionary of all keys and values.
    type: str
  base64:
    description: Give the values in base64, as a binary one needs.
    type: bool
    default: false
  default:
    description: What to give, as it is, if the object or O(key) is missing. Other errors, such as a missing right, are
      still errors.
    type: raw
    version_added: 1.1.0
"""
