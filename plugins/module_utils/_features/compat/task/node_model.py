# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A Node as the classes of the `kubernetes` package spell it, which is how k8s_taint returns it."""

from __future__ import annotations

from typing import Any

from ...._formats.names import snake_case
from ...._objects.fields import Object

# Their keys are data, and not the names of fields.
_MAPS = ("annotations", "labels", "capacity", "allocatable", "fieldsV1")
_IRREGULAR = {"podCIDRs": "pod_cidrs"}
# The fields that are there, as null, when the node lacks them.
_ALWAYS = {
    "metadata": "annotations deletion_grace_period_seconds deletion_timestamp finalizers generate_name generation "
    "labels managed_fields namespace owner_references self_link",
    "managedFields": "subresource time",
    "spec": "config_source external_id pod_cidr pod_cidrs provider_id taints unschedulable",
    "taints": "time_added value",
    "status": "addresses conditions config images phase volumes_attached volumes_in_use",
}


def as_model(node: Object) -> Object:
    return dict(_spelt(node, ""))


def _spelt(value: Any, field: str) -> Any:
    if isinstance(value, list):
        return [_spelt(item, field) for item in value]
    if isinstance(value, dict) and field not in _MAPS:
        fields = {_IRREGULAR.get(key) or snake_case(key): _spelt(item, key) for key, item in value.items()}
        return {**dict.fromkeys(_ALWAYS.get(field, "").split()), **fields}
    is_time = isinstance(value, str) and "time" in field.lower() and value.endswith("Z")
    return f"{value[:-1]}+00:00" if is_time else value
