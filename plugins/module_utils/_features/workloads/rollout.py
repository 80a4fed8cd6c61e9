# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Restarts, pauses, resumes and undoes a workload's rollout, with the writes that kubectl makes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone

from ..._client.api import discovery
from ..._client.net.client import Client
from ..._errors import InputError, KubeError, NotThere
from ..._objects.annotations import LAST_APPLIED
from ..._objects.fields import Object, dig
from ..._objects.managers import UNDO_MANAGER
from ..._objects.resource import Resource
from ..._verbs.change import Change, unchanged
from ..._verbs.patch import patch
from ..._verbs.request import Request
from .revisions import RESTORED, Revision, revisions

_KINDS = ("Deployment", "DaemonSet", "StatefulSet")
# An undo leaves these annotations of a Deployment alone, and takes all others from the revision.
_NOT_RESTORED = ("deployment.kubernetes.io/", "deprecated.deployment.", LAST_APPLIED)


def workload_resource(client: Client, kind: str) -> Resource:
    with suppress(discovery.UnknownKind):  # Other groups' kinds of the same name are no rivals here.
        return _workload(discovery.find_kind(client, kind, "apps/v1"), kind)
    try:
        return _workload(discovery.find_kind(client, kind), kind)
    except discovery.UnknownKind as error:
        error.may_come = False
        raise


def _workload(resource: Resource, kind: str) -> Resource:
    if resource.kind not in _KINDS or resource.group not in ("apps", "extensions"):
        raise InputError(f"kind must be a Deployment, DaemonSet or StatefulSet of the apps group, not {kind}.")
    return replace(resource, api_version="apps/v1")


def predicted_patch(action: str) -> Object:
    """What an action would set in a workload that is not there yet."""
    patches = {"restart": _restarted(), "pause": {"spec": {"paused": True}}, "resume": {"spec": {"paused": False}}}
    return patches.get(action, {})


def restart(client: Client, request: Request) -> Change:
    _unpaused(client, request, "restart")
    return patch(client, replace(request, body=_restarted()))


def _restarted() -> Object:
    # With microseconds, so that a second restart within the second is one too.
    stamp = {"kubectl.kubernetes.io/restartedAt": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
    return {"spec": {"template": {"metadata": {"annotations": stamp}}}}


def set_paused(client: Client, request: Request, paused: bool) -> Change:
    if request.resource.kind != "Deployment":
        raise InputError(f"Cannot pause or resume {request.subject}: only a Deployment has that switch.")
    return patch(client, replace(request, body={"spec": {"paused": paused or None}}))


def undo(client: Client, request: Request, number: int | None) -> Change:
    """The revision is chosen once: chosen again after a lost reply, it would undo the undo."""
    workload = _unpaused(client, request, "undo the rollout of")
    known = revisions(client, workload)
    if number:
        target = _numbered(request, known, number)
    else:
        # Not the last but one: the controller may not have recorded the current template yet.
        earlier = [revision for revision in known if not revision.is_current(workload)]
        if not earlier:
            raise NotThere(
                f"Cannot undo the rollout of {request.subject}: it has no earlier revision.", reason="NotFound"
            )
        target = earlier[-1]
    if target.is_current(workload):
        return unchanged(request, workload)
    body = {
        "metadata": {"annotations": restored_annotations(workload, target, number)},
        "spec": {"template": {**target.template, "$patch": "replace"}},
    }
    return patch(client, replace(request, body=body, query={"fieldManager": UNDO_MANAGER}, patch_type="strategic"))


def history(client: Client, request: Request, workload: Object, number: int | None) -> list[Object]:
    known = revisions(client, workload)
    return [
        {
            "revision": revision.number,
            "name": revision.name,
            "created": revision.created,
            "change_cause": revision.annotations.get("kubernetes.io/change-cause"),
            "current": revision.is_current(workload),
            "images": [container.get("image") for container in dig(revision.template, "spec", "containers") or ()],
            "template": revision.template,
        }
        for revision in ([_numbered(request, known, number)] if number else known)
    ]


def _numbered(request: Request, known: list[Revision], number: int) -> Revision:
    found = [revision for revision in known if revision.number == number]
    found += [revision for revision in known if str(number) in revision.former_numbers]
    if not found:
        numbers = ", ".join(str(revision.number) for revision in known) or "none"
        raise KubeError(f"{request.subject} has no revision {number}; it has {numbers}.", reason="NotFound")
    return found[0]


def restored_annotations(workload: Object, target: Revision, number: int | None) -> Object:
    if workload["kind"] != "Deployment":
        return {RESTORED: f"{number}={target.name}"} if number else {}
    restored = {**dict.fromkeys(dig(workload, "metadata", "annotations") or ()), **target.annotations}
    return {key: value for key, value in restored.items() if not key.startswith(_NOT_RESTORED)}


def _unpaused(client: Client, request: Request, verb: str) -> Object:
    workload = request.endpoint(client).get(request.name)
    if workload["spec"].get("paused"):
        raise KubeError(f"Cannot {verb} {request.subject}: it is paused, so resume it first.", reason="Paused")
    if dig(workload, "spec", "updateStrategy", "type") == "OnDelete":
        client.warn(f"{request.subject} has the update strategy OnDelete: its pods stay until they are deleted.")
    return workload
