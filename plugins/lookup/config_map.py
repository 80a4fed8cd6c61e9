# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The values of a ConfigMap."""

from __future__ import annotations

DOCUMENTATION = r"""
name: config_map
short_description: Read the values of a ConfigMap
version_added: 1.0.0
description:
  - Gives a value decoded, exactly as it is stored. A missing ConfigMap or key is an error, unless there is a O(default).
  - The keys of C(data) and of C(binaryData) are read alike.
options: {}
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._value_lookup]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Show the log level
  ansible.builtin.debug:
    msg: "{{ lookup('kubeapi.ops.config_map', 'web', namespace='shop', key='LOG_LEVEL') }}"
"""

RETURN = r"""
_list:
  description: For each name, the value of O(key), or a dictionary of all values.
  type: list
  elements: raw
"""

from ..module_utils._objects.kinds import well_known
from ..plugin_utils._lookups import ValueLookup


class LookupModule(ValueLookup):
    RESOURCE = well_known("ConfigMap")
