# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Replace: puts a whole object, or one of its subresources, in place of what is there."""

from __future__ import annotations

from typing import Callable

from .._client.net.client import Client
from .._errors import InputError
from .._objects.carry_over import carried_over, with_condition_times
from .._objects.compare import certainly_differs, same_content
from .._objects.fields import Object, dig, version_of, with_metadata, without_metadata
from .._objects.secret_data import folded
from .._objects.server_owned import SERVER_SET
from .change import Change
from .request import Request
from .write_loop import PlannedWrite, read_target, update


def replace_object(client: Client, request: Request) -> Change:
    endpoint, name = request.endpoint(client), request.name
    subresource = request.resource.subresource
    request.need(client, "update")
    asked = with_metadata(without_metadata(folded(request.body), SERVER_SET), name=name, namespace=request.namespace)
    field, put_into = _SUBRESOURCES.get(subresource, (None, carried_over))
    if field and not isinstance(asked.get(field), dict):
        raise InputError(f"{field} is required to replace the {subresource} of {request.subject}; {{}} clears it.")

    def plan(live: Object | None) -> PlannedWrite | None:
        if live is None and subresource:
            return None
        # Whether a PUT makes an absent object is the server's choice: it does for a Lease, not for a ConfigMap.
        body = asked if live is None else with_metadata(put_into(asked, live), resourceVersion=version_of(live))
        if live is not None and same_content(body, live):
            return None
        return PlannedWrite(
            lambda dry_run: endpoint.send("PUT", name, body, request.write_query(), dry_run=dry_run),
            certain=live is None or certainly_differs(body, live),
        )

    return update(client, request, plan, lambda: read_target(endpoint, name))


# What the task gives is copied into the live object: sent alone, it would erase labels, annotations and finalizers.


def _status(asked: Object, live: Object) -> Object:
    return with_condition_times({**live, "status": asked["status"]}, live)


def _approval(asked: Object, live: Object) -> Object:
    conditions = {"conditions": asked["status"].get("conditions")}
    return _status({"status": {**(live.get("status") or {}), **conditions}}, live)


def _scale(asked: Object, live: Object) -> Object:
    if asked["spec"].get("replicas") is None:
        raise InputError("spec.replicas is required: without it the server would scale to zero.")
    return {**live, "spec": asked["spec"]}


def _spec_field(field: str) -> Callable[[Object, Object], Object]:
    return lambda asked, live: {**live, "spec": {**(live.get("spec") or {}), field: asked["spec"].get(field)}}


def _resize(asked: Object, live: Object) -> Object:
    spec = dict(live["spec"])
    for field in ("containers", "initContainers"):
        containers = {container["name"]: container for container in spec.get(field) or []}
        for container in asked["spec"].get(field) or []:
            name = dig(container, "name")
            if not isinstance(name, str) or name not in containers:
                raise InputError(f"spec.{field}: the pod has no container {name!r}; it has {', '.join(containers)}.")
            sizes = {key: container[key] for key in ("resources", "resizePolicy") if key in container}
            containers[name] = {**containers[name], **sizes}
        if containers:
            spec[field] = list(containers.values())
    return {**live, "spec": spec}


# For each subresource: the field that the task must give, and how it goes into the live object.
_SUBRESOURCES: dict[str, tuple[str | None, Callable[[Object, Object], Object]]] = {
    "status": ("status", _status),
    "approval": ("status", _approval),
    "scale": ("spec", _scale),
    "finalize": ("spec", _spec_field("finalizers")),
    "ephemeralcontainers": ("spec", _spec_field("ephemeralContainers")),
    "resize": ("spec", _resize),
}
