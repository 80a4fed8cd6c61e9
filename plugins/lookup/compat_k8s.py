# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for the lookup kubernetes.core.k8s."""

from __future__ import annotations

DOCUMENTATION = r"""
name: compat_k8s
short_description: Read objects, with the options of the lookup kubernetes.core.k8s
version_added: 1.1.0
description:
  - Takes the options of the lookup C(kubernetes.core.k8s) 6.6.0. For new tasks, prefer P(kubeapi.ops.objects#lookup).
  - With C(query) the result is always a list. With C(lookup), one match is given by itself.
options:
  kind:
    description: A kind, or its plural, singular or short name. One that the server lacks is an error.
    type: str
  api_version:
    description: The API version. With V(v1), the core group is searched first, and then the other groups, of which just one must have that exact kind.
    type: str
    default: v1
  resource_name:
    description: Only the object of this name. It beats the selectors.
    type: str
  namespace:
    description: Only this namespace.
    type: str
  label_selector:
    description: Only the objects whose labels match.
    type: str
  field_selector:
    description: Only the objects whose fields match.
    type: str
  resource_definition:
    description: A manifest whose kind, API version, name and namespace beat the options.
    type: raw
  src:
    description: A file on the controller that holds such a manifest.
    type: str
  cluster_info:
    description: In place of objects, give the server's V(version) or the names of its V(api_groups).
    type: str
extends_documentation_fragment: kubeapi.ops._compat_connection
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Count the shop's pods
  ansible.builtin.debug:
    msg: "{{ query('kubeapi.ops.compat_k8s', kind='Pod', namespace='shop') | length }}"
"""

RETURN = r"""
_list:
  description: The objects, or the one answer to O(cluster_info).
  type: list
  elements: raw
"""

import os
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..module_utils._client.api.discovery import api_versions
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._client.net.client import Client
from ..module_utils._errors import InputError
from ..module_utils._features.compat.task.definitions import documents
from ..module_utils._features.compat.task.dialect import CONNECTION, connect
from ..module_utils._features.compat.task.found_objects import found_objects
from ..module_utils._features.compat.task.kinds import find_resource
from ..module_utils._formats.values import plain
from ..module_utils._objects.fields import dig
from ..module_utils._objects.groups import api_group
from ..module_utils._task.arguments import aliases_first, validate_as_ansible
from ..module_utils._task.execute import require_libraries
from ..module_utils._task.options import Options
from ..plugin_utils._connection_options import with_files
from ..plugin_utils._files import LoaderFiles
from ..plugin_utils._inspection import only_in_a_run
from ..plugin_utils._internals.workers import before_connecting
from ..plugin_utils._plans.orders import noting_rights
from ..plugin_utils._plugin_client import ansible_errors

_TEXTS = ("kind", "resource_name", "namespace", "label_selector", "field_selector", "src", "cluster_info")
OPTIONS: Options = {
    **CONNECTION,
    **{name: {"type": "str"} for name in _TEXTS},
    "api_version": {"type": "str", "default": "v1"},
    "resource_definition": {"type": "raw"},
}


class LookupModule(LookupBase):
    @only_in_a_run
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[Any]:
        files = LoaderFiles(self._loader, (variables or {}).get("ansible_search_path") or (), os.environ)
        with ansible_errors(kind=AnsibleLookupError):
            require_libraries()
            given = aliases_first(OPTIONS, plain(kwargs, "the lookup's options"))
            known = {name: value for name, value in given.items() if name in OPTIONS}
            params = validate_as_ansible(OPTIONS, with_files(known, files, is_local=True))
            before_connecting()
            client = connect(params, os.environ, files.base_dir, Display().warning)
        with ansible_errors(client, AnsibleLookupError), noting_rights(client, variables or {}, self._templar):
            if params["cluster_info"] == "version":
                return [{"kubernetes": client.get("/version", doing="read the version").value}]
            if params["cluster_info"] == "api_groups":
                return [list(dict.fromkeys(api_group(version) for version in api_versions(client)))]
            manifests = files.text(files.find("src", params["src"])) if params["src"] else params["resource_definition"]
            return _objects(client, params, next(documents(manifests), {}))


def _objects(client: Client, params: dict[str, Any], manifest: dict[str, Any]) -> list[Any]:
    kind = manifest.get("kind") or params["kind"]
    if not kind:
        raise InputError(
            "Error: no Kind specified. Use the 'kind' parameter, or provide an object YAML configuration "
            "using the 'resource_definition' parameter."
        )
    resource = find_resource(client, str(kind), str(manifest.get("apiVersion") or params["api_version"]))
    namespace = dig(manifest, "metadata", "namespace") or params["namespace"] or None
    selectors = {"labelSelector": params["label_selector"], "fieldSelector": params["field_selector"]}
    name = dig(manifest, "metadata", "name") or params["resource_name"]
    return found_objects(Endpoint(client, resource, namespace), name, selectors)
