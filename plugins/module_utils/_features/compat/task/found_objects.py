# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects that the module `k8s_info` and the lookup `k8s` find, and the node of a drain or a taint."""

from __future__ import annotations

from collections.abc import Mapping

from ...._client.api.endpoint import Endpoint
from ...._client.net.api_errors import NotServed
from ...._errors import InputError
from ...._objects.fields import Object
from ...._objects.kinds import NODES
from ...._task.task import Task
from ...._verbs.read import find_objects
from .failures import PHRASE, failing, with_status


def found_objects(
    endpoint: Endpoint, name: str | None, selectors: Mapping[str, str], metadata_only: bool = False
) -> list[Object]:
    """A name beats the selectors, and finds nothing without the namespace that its kind needs."""
    if name and endpoint.resource.namespaced and endpoint.namespace is None:
        return []
    try:
        return find_objects(endpoint, name or None, {} if name else selectors, metadata_only)
    except (NotServed, InputError):  # No object has a name that is not valid.
        return []


def find_node(task: Task) -> Object | None:
    name = task.params["name"]
    with with_status(), failing(f"Failed to retrieve node '{name}' due to", task, PHRASE):
        return Endpoint(task.client, NODES).find(name)
