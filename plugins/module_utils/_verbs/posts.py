# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The POSTs that make no object of their own: reviews, tokens, evictions, bindings and rollbacks."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import (
    ApiError,
    Conflict,
    Forbidden,
    UnconfirmedWrite,
    is_bound_to,
    is_eviction_version_unknown,
)
from .._client.net.client import Client
from .._errors import KubeError
from .._objects.fields import Object, dig, is_terminating, with_metadata
from .._objects.kinds import PODS
from .change import Action, Change
from .delete import remove
from .request import OLD_EVICTION, AnyRequest, Request

Post = Callable[[Client, Request], Change]


def post(client: Client, request: Request) -> Change:
    """To a subresource, or of a Binding."""
    return _BY_SUBRESOURCE.get(request.resource.subresource or "binding", _send_once)(client, request)


def review(client: Client, request: AnyRequest) -> Object:
    """A review stores nothing, so it really runs in check mode."""
    client.secrets.note(dig(request.body, "spec", "token"))
    request.need(client, "create")
    body = with_metadata(request.body, namespace=request.namespace) if request.namespace else request.body
    return dict(request.endpoint(client).send("POST", None, body, request.write_query()).value)


def _token(client: Client, request: Request) -> Change:
    """A token is not stored, so one that nobody received does no harm."""
    reply = _post(client, request, request.body, harmless=True)
    if request.dry_run:
        reply = {**reply, "status": {**(reply.get("status") or {}), "token": ""}}
    return Change(request, Action.CREATED, None, None, reply)


def _evict(client: Client, request: Request) -> Change:
    pods, name = Endpoint(client, PODS, request.namespace), request.name
    pod = None
    with suppress(Forbidden):
        pod = pods.find(name)
        if pod is None or is_terminating(pod):
            return Change(request, Action.UNCHANGED, pod, None, {})
    body = with_metadata(request.body, name=name)
    options = {**(body.get("deleteOptions") or {}), **({"dryRun": ["All"]} if request.dry_run else {})}

    def send(options: Object) -> Object:
        eviction = {**body, "deleteOptions": options}
        try:
            return _post(client, request, eviction)
        except ApiError as error:
            if not is_eviction_version_unknown(error):
                raise
        return _post(client, request, {**eviction, "apiVersion": OLD_EVICTION})

    return remove(pods, request, pod, options, send)


def _bind(client: Client, request: Request) -> Change:
    body, node = with_metadata(request.body, name=request.name), dig(request.body, "target", "name")

    def is_bound() -> bool:
        pod = Endpoint(client, PODS, request.namespace).find(request.name)
        return bool(dig(pod, "spec", "nodeName") == node)

    faults = client.backoff()
    action = Action.UNCHANGED
    while True:
        try:
            return Change(request, Action.CONFIGURED, None, None, _post(client, request, body))
        except Conflict as error:
            if not is_bound_to(error, node):
                raise
            return Change(request, action, None, None, {})
        except UnconfirmedWrite as error:
            action = Action.CONFIGURED
            if not faults.pause(error.cause.retry_after):
                error.settle(is_bound)
                return Change(request, action, None, None, {})
        except KubeError as error:
            error.changed |= action is Action.CONFIGURED  # The try before this one may have gone through.
            raise


def _roll_back(client: Client, request: Request) -> Change:
    body = {key: value for key, value in request.body.items() if key != "metadata"}
    return Change(request, Action.CONFIGURED, None, None, _post(client, request, {**body, "name": request.name}))


def _send_once(client: Client, request: Request) -> Change:
    return Change(request, Action.CONFIGURED, None, None, _post(client, request, request.body))


def _post(client: Client, request: Request, body: Object, *, harmless: bool = False) -> Object:
    endpoint = request.endpoint(client)
    reply = endpoint.send("POST", request.name, body, request.write_query(), dry_run=request.dry_run, harmless=harmless)
    return dict(reply.value)


_BY_SUBRESOURCE: dict[str, Post] = {"token": _token, "eviction": _evict, "binding": _bind, "rollback": _roll_back}
