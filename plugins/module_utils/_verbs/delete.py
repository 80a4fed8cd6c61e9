# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Delete: one object, or those that a selector chooses."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Callable

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import ApiError, Conflict, Forbidden, NotFound, UnconfirmedWrite, is_denied, is_other_uid
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating
from .change import Action, Change
from .request import CollectionRequest, Request

_NAMES_SHOWN = 10


def delete(client: Client, request: Request, known: Object | None = None) -> Change:
    """`known` is the object to delete, if the caller has read it: no other of that name is deleted in its place."""
    endpoint, live = request.endpoint(client), known
    request.need(client, "get delete")
    if live is None:
        with suppress(Forbidden):
            live = endpoint.find(request.name)
            if live is None:
                return Change(request, Action.UNCHANGED, None, None, {})
    options = _options(request)
    if live is not None and not _would_change(live, options):
        return Change(request, Action.UNCHANGED, live, None, live)

    def send(options: Object) -> Object:
        return dict(endpoint.send("DELETE", request.name, options, request.query, dry_run=request.dry_run).value)

    return remove(endpoint, request, live, options, send)


def remove(
    endpoint: Endpoint, request: Request, live: Object | None, options: Object, send: Callable[[Object], Object]
) -> Change:
    """Send a delete or an eviction, which both take these `options`, until its outcome is known."""
    uid = dig(live, "metadata", "uid")
    pinned = bool(uid) and not dig(options, "preconditions", "uid")
    if pinned:  # Sent again after a lost reply, it must not take a successor of the same name.
        options = {**options, "preconditions": {**(options.get("preconditions") or {}), "uid": uid}}
    faults = endpoint.client.backoff()
    action = Action.UNCHANGED
    while True:
        try:
            return Change(request, Action.DELETED, live, None, send(options))
        except (NotFound, Conflict) as error:
            is_gone = isinstance(error, NotFound) or (pinned and is_other_uid(error))
            if not is_gone and not (action == Action.DELETED and _has_gone(endpoint, request, options)):
                raise
            return Change(request, action, live, None, {})
        except UnconfirmedWrite as error:
            if not dig(options, "preconditions", "uid"):
                raise
            action = Action.DELETED
            if not faults.pause(error.cause.retry_after):
                error.settle(lambda: _has_gone(endpoint, request, options))
                return Change(request, action, live, None, {})
        except KubeError as error:
            error.changed |= action is Action.DELETED  # The try before this one may have gone through.
            raise


class PartlyDeleted(KubeError):
    """A collection delete failed after it had deleted some objects."""

    def __init__(self, cause: KubeError, changes: list[Change]) -> None:
        names = ", ".join(change.request.name for change in changes[:_NAMES_SHOWN])
        super().__init__(f"{cause.message} It deleted {len(changes)} before that: {names}.", changed=True)
        self.fields, self.changes = cause.fields, changes


def delete_collection(client: Client, request: CollectionRequest) -> tuple[Object, list[Change]]:
    """The reply's own fields, and a change for each object that matched."""
    endpoint, options = request.endpoint(client), _options(request)
    request.need(client, "deletecollection")
    # Listed first, since a lost reply would take the names with it.
    query = {key: value for key, value in request.query.items() if key != "timeoutSeconds"}
    listed = None
    with suppress(Forbidden):
        listed = endpoint.list(query)
    try:
        return _delete_listed(endpoint, request, listed, options)
    except KubeError as error:
        # With the right to begin, the server goes on to the first object that it refuses.
        if listed and not request.dry_run and not is_denied(error, "deletecollection"):
            gone = []
            with suppress(KubeError):
                spared = _staying(endpoint.list(query)[1], options)
                gone = [item for uid, item in _staying(listed[1], options).items() if uid not in spared]
            if gone:
                raise PartlyDeleted(error, [_matched(request, item, options) for item in gone]) from None
        raise


def _staying(items: list[Object], options: Object) -> dict[str, Object]:
    return {item["metadata"]["uid"]: item for item in items if _would_change(item, options)}


def _delete_listed(
    endpoint: Endpoint, request: CollectionRequest, listed: tuple[Object, list[Object]] | None, options: Object
) -> tuple[Object, list[Change]]:
    try:
        reply = endpoint.send("DELETE", None, options, request.query, dry_run=request.dry_run).value
    except (ApiError, UnconfirmedWrite) as error:
        # Old servers have no collection delete for Services, and none has for namespaces.
        by_hand = isinstance(error, UnconfirmedWrite) or (
            error.status_code == 405 and request.resource.kind != "Namespace"
        )
        if listed is None or not by_hand:
            raise
        return listed[0], _one_by_one(endpoint, request, listed[1], options)
    items = endpoint.unpack(reply) if "items" in reply or listed is None else listed[1]
    return reply, [_matched(request, item, options) for item in items]


def _one_by_one(endpoint: Endpoint, request: CollectionRequest, items: list[Object], options: Object) -> list[Change]:
    changes = [_matched(request, item, options) for item in items]
    for change in changes:
        delete(endpoint.client, change.request, change.before)
    return changes


def _matched(request: CollectionRequest, item: Object, options: Object) -> Change:
    one = replace(request.about(item["metadata"]["name"]), query={})
    return Change(one, Action.DELETED if _would_change(item, options) else Action.UNCHANGED, item, None, item)


def _options(request: Request | CollectionRequest) -> Object:
    options = {key: value for key, value in (request.body or {}).items() if value is not None}
    if "orphanDependents" not in options:
        options.setdefault("propagationPolicy", "Background")  # A Job's default would leave its pods running.
    return options


def _has_gone(endpoint: Endpoint, request: Request, options: Object) -> bool:
    live = endpoint.find(request.name)
    return (
        live is None or live["metadata"]["uid"] != options["preconditions"]["uid"] or not _would_change(live, options)
    )


def _would_change(live: Object, options: Object) -> bool:
    """An object that is being deleted already changes only by a shorter grace period."""
    if not is_terminating(live):
        return True
    grace = options.get("gracePeriodSeconds")
    return isinstance(grace, int) and grace < (dig(live, "metadata", "deletionGracePeriodSeconds") or 0)
