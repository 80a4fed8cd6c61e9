# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Deletes an object and makes it again, where an apply would change a field that cannot change."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Callable

from ..._client.net.api_errors import ApiError, is_incomplete
from ..._client.net.client import Client
from ..._errors import KubeError
from ..._objects.fields import Object, dig, with_metadata, without_metadata
from ..._objects.ignored_fields import with_ignored
from ..._objects.managed_fields import entries, owners_of
from ..._objects.merge import extras, without
from ..._objects.resource import CRD
from ..._objects.server_owned import SERVER_SET
from ..._objects.volumes import holds_data
from ..._verbs.apply import apply_object, manifest_of
from ..._verbs.change import Action, Change, LiveState
from ..._verbs.delete import delete
from ..._verbs.replacement import check_creation
from ..._verbs.request import Request
from ..._verbs.write_loop import MERGE_PATCH
from .data_loss import data_losses
from .field_warnings import warn_about_losses
from .settings import Settings


def recreate(
    client: Client, request: Request, error: ApiError, settings: Settings, await_gone: Callable[[Change], object]
) -> Change:
    if is_incomplete(error):
        raise error.advise("give the whole manifest, or own just a part under a field_manager of another name")
    if holds_data(request.resource) or request.resource.kind == CRD or request.resource.is_namespace:
        raise error.advise(f"recreate never deletes a {request.resource.kind}, as data would go with it")
    if not settings.may_recreate(request.resource):
        step = f"add {request.resource.kind} to recreate_kinds" if settings.recreate else "set recreate"
        raise error.advise(f"{step} to delete the object and create it again")
    live = request.endpoint(client).get(request.name)
    if loss := data_losses(client, [(request, live)]).get(request.key):
        raise error.advise(f"recreate does not delete it, as {loss}")
    body, owners = manifest_of(request), owners_of(live)
    for path in settings.policy_for(request).ignored:  # They keep the values that others have given them.
        body = with_ignored(body, live, owners, owners, path)
    request = replace(request, body=body)
    check_creation(client, request, body)
    warn_about_losses(client, request, live, body)
    if request.dry_run:
        return Change(request, Action.CONFIGURED, _without_defaults(live, body), body, body, is_recreation=True)
    client.gate.vet(client, [Change(request, Action.CONFIGURED, live, body, body, is_recreation=True)])
    deletion = delete(client, replace(request, body=None, query={}), live)
    try:
        await_gone(deletion)
        made = apply_object(client, request, LiveState(None))
    except KubeError as failure:
        is_back = isinstance(failure, ApiError) and restore(client, request, live)
        failure.message += f" The old {request.resource.kind} has been deleted{' and made again' if is_back else ''}."
        failure.changed = True
        raise
    return replace(made, action=Action.CONFIGURED, before=live, is_recreation=True)


def restore(client: Client, request: Request, old: Object) -> bool:
    """A dry run misses some refusals, such as an address that is taken. What would run a second time is left out."""
    if request.resource.kind == "Job" or dig(old, "status", "phase") in ("Succeeded", "Failed"):
        return False
    endpoint, owners = request.endpoint(client), with_metadata({}, managedFields=entries(old))
    try:
        endpoint.send("POST", request.name, without_metadata(old, SERVER_SET))
    except KubeError:
        return False
    with suppress(KubeError):  # A POST takes every field for itself, and a prune set goes by who applied its label.
        endpoint.send("PATCH", request.name, owners, content_type=MERGE_PATCH)
    return True


def _without_defaults(live: Object, body: Object) -> Object:
    """The new object's are not known in a dry run, so the old one's would show in a diff as being removed."""
    owners = owners_of(live)
    unowned = [path for path, extra in extras(live, body, owners).items() if not extra.owners or path[0] == "f:status"]
    shown: Object = without(live, body, owners, unowned)
    return shown
