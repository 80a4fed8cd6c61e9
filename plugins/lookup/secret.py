# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The values of a Secret."""

from __future__ import annotations

DOCUMENTATION = r"""
name: secret
short_description: Read the values of a Secret
version_added: 1.0.0
description:
  - Gives a value decoded, exactly as it is stored. A missing Secret or key is an error, unless there is a O(default).
  - Before ansible-core 2.22, Ansible cannot mask the result, so set C(no_log) on the task that uses it.
options: {}
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._value_lookup]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Remember the database's password
  ansible.builtin.set_fact:
    db_password: "{{ lookup('kubeapi.ops.secret', 'db', namespace='shop', key='password') }}"
  no_log: true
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
    RESOURCE = well_known("Secret")
