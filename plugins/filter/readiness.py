# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tell whether a Kubernetes object is ready."""

from __future__ import annotations

DOCUMENTATION = r"""
name: readiness
short_description: Tell whether a Kubernetes object is ready
version_added: 1.1.0
description:
  - Judges an object by the rules that a wait follows, and asks no cluster.
  - So it cannot know that a claim waits for its first pod, or that a kind never has a status. It calls the first not
    ready, and the second unknown.
options:
  _input:
    description: An object as the server returned it, with C(apiVersion) and C(kind).
    type: dict
    required: true
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Read the Deployments
  kubeapi.ops.k8s_info:
    kind: Deployment
    namespace: shop
  register: found

- name: Say what each one lacks
  ansible.builtin.debug:
    msg: "{{ found.resources | map('kubeapi.ops.readiness') | rejectattr('ready') | map(attribute='reason') }}"
"""

RETURN = r"""
_value:
  description: The verdict.
  type: dict
  contains:
    ready:
      description: True, false, or null if nothing in the object shows it.
      type: bool
    reason:
      description: Why it is not ready, or why that is unknown. Empty for an object that is ready.
      type: str
    final:
      description: Whether it has failed for good, so that waiting cannot help.
      type: bool
"""

from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._objects.readiness import status
from ..plugin_utils._filters import plain_filter


@plain_filter
def readiness(obj: Any) -> dict[str, Any]:
    if not isinstance(obj, dict) or not all(isinstance(obj.get(key), str) for key in ("apiVersion", "kind")):
        raise InputError("readiness takes one object that has apiVersion and kind; for a list, use it with map.")
    try:
        not_ready = status.readiness(obj)
    except (AttributeError, KeyError, TypeError):  # The rules of built-in kinds count on the server's validation.
        raise InputError(f"readiness takes a {obj['kind']} as the server returns it, and this is none.") from None
    if not_ready is None:
        return {"ready": True, "reason": "", "final": False}
    return {"ready": None if not_ready.unknown else False, "reason": not_ready.reason, "final": not_ready.final}


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {"readiness": readiness}
