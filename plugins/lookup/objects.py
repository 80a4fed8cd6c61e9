# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Objects of any kind."""

from __future__ import annotations

DOCUMENTATION = r"""
name: objects
short_description: Read objects of any kind
version_added: 1.0.0
description:
  - Reads one object by its name, or all that the selectors choose. A named object that is missing is an error,
    unless there is a O(default).
  - Use C(query) for a list, however many match. A Secret comes with its values.
options:
  _terms:
    description: Kinds, such as V(pods), V(Deployment) or V(widgets.example.org), or objects, such as V(deploy/web).
    type: list
    elements: str
    required: true
  api_version:
    description: The API version. Defaults to the one that the server prefers.
    type: str
  name:
    description: The name of the object, for a term that is only a kind.
    type: str
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  all_namespaces:
    description: List in every namespace.
    type: bool
    default: false
  label_selector:
    description: List only the objects with these labels.
    type: str
  field_selector:
    description: List only the objects with these field values.
    type: str
  default:
    description:
      - What to give if the object or its kind is missing, or if no object matches. Other errors are still errors.
      - For a term that names no object, a list here stands for the objects.
    type: raw
    version_added: 1.1.0
extends_documentation_fragment: kubeapi.ops._connection
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Show a Service's address and the web pods
  ansible.builtin.debug:
    msg:
      - "{{ lookup('kubeapi.ops.objects', 'service/web', namespace='shop').spec.clusterIP }}"
      - "{{ query('kubeapi.ops.objects', 'pods', namespace='shop', label_selector='app=web') | map(attribute='metadata.name') }}"
"""

RETURN = r"""
_list:
  description: The objects, each with C(apiVersion) and C(kind), and without C(managedFields).
  type: list
  elements: dict
"""

from typing import Any

from ..module_utils._client.api import discovery
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._client.net.client import Client
from ..module_utils._errors import InputError
from ..module_utils._objects.fields import Object, without_metadata
from ..module_utils._task.options import NAME, NAMESPACE, SELECTORS
from ..plugin_utils._lookups import ClusterLookup


class LookupModule(ClusterLookup):
    OPTIONS = {
        "api_version": {"type": "str"},
        **NAME,
        **NAMESPACE,
        "all_namespaces": {"type": "bool", "default": False},
        **SELECTORS,
    }

    def find(self, client: Client, term: str, params: dict[str, Any]) -> list[Any]:
        kind, slash, name = term.partition("/")
        if slash and params["name"]:
            raise InputError(f"{term} names an object already: leave name out.")
        query = {"labelSelector": params["label_selector"], "fieldSelector": params["field_selector"]}
        if not slash and not params["name"]:
            return self._list(client, kind, params, query)
        if params["all_namespaces"] or any(query.values()):
            raise InputError("A name goes with neither a selector nor all_namespaces.")
        return [_trimmed(_endpoint(client, kind, params).get(params["name"] or name))]

    def _list(self, client: Client, kind: str, params: dict[str, Any], query: dict[str, Any]) -> list[Any]:
        found = []
        try:
            found = _endpoint(client, kind, params).list(query, keep=_trimmed)[1]
        except discovery.UnknownKind as error:
            is_expected = bool(self.defaults) and error.is_absent
            if not is_expected and not (self.check_mode and error.may_come):
                raise
            if error.is_doubtful or not is_expected:
                client.warn(f"{error.message} The lookup finds no objects.")
        # A list as the default stands for the objects, so that `query` with `default=[]` gives no objects.
        return found or [item for value in self.defaults for item in (value if isinstance(value, list) else [value])]


def _endpoint(client: Client, kind: str, params: dict[str, Any]) -> Endpoint:
    resource = discovery.find_kind(client, kind, params["api_version"])
    return Endpoint(client, resource, None if params["all_namespaces"] else params["namespace"])


def _trimmed(obj: Object) -> Object:
    return without_metadata(obj, ["managedFields"])
