# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Create: makes an object that is absent, and accepts one that is there with every value asked for."""

from __future__ import annotations

import random
from contextlib import suppress
from dataclasses import replace

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import (
    AlreadyExists,
    ApiError,
    Conflict,
    Forbidden,
    NoNamespace,
    UnconfirmedWrite,
    is_stale_write,
)
from .._client.net.client import Client
from .._client.net.retry import conflict_backoff
from .._errors import InputError, KubeError
from .._formats.wording import first_few
from .._objects.compare import Difference, differences, overlaid, same_content
from .._objects.fields import Object, dig, is_terminating, show_path, with_metadata, without_metadata
from .._objects.secret_data import folded
from .._objects.server_owned import SERVER_SET
from .allocations import allocating
from .change import Action, Change, unchanged
from .prediction import in_missing_namespace
from .request import CollectionRequest, Request

# The server's own recipe for generateName.
_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX_LENGTH = 5
_LONGEST_PREFIX = 58
_FIELDS_SHOWN = 8


def create(client: Client, request: Request) -> Change:
    if request.resource.subresource or (request.resource.api_version, request.resource.kind) == ("v1", "Binding"):
        from .posts import post

        request.need(client, "create")
        return post(client, request)
    request.need(client, "get create")
    return allocating(client, request, lambda: _create(request.endpoint(client), request))


def _create(endpoint: Endpoint, request: Request) -> Change:
    # A POST that ends in 409 is charged to the namespace's quota, so look first.
    live = _find(endpoint, request.name)
    return _accept(endpoint, request, live) if live else _post(endpoint, request)


def ensure_namespace(client: Client, request: Request) -> Change | None:
    """None if it is there. Without the right to create it, it may well be, and if not its objects will say so."""
    with suppress(Forbidden):
        change = create(client, replace(request, if_exists="ignore"))
        return change if change.changed else None
    return None


def create_with_generated_name(client: Client, request: CollectionRequest) -> Change:
    """The name is drawn here: only a known name lets a lost reply be followed up without making a second object."""

    def attempt() -> Change:
        named = replace(request.about(generated_name(request)), if_exists="fail")
        return allocating(client, named, lambda: _post(request.endpoint(client), named))

    request.need(client, "get create")
    with suppress(AlreadyExists):
        return attempt()
    return attempt()


def generated_name(request: CollectionRequest) -> str:
    prefix = dig(request.body, "metadata", "generateName")
    if not prefix or not isinstance(prefix, str):
        raise InputError("name is required: set it, or metadata.name or metadata.generateName.")
    return prefix[:_LONGEST_PREFIX] + "".join(random.SystemRandom().choices(_SUFFIX_LETTERS, k=_SUFFIX_LENGTH))


def _post(endpoint: Endpoint, request: Request) -> Change:
    name, body = request.name, _wanted(request, request.body)
    faults, conflicts = endpoint.client.backoff(), conflict_backoff()
    lost: UnconfirmedWrite | None = None
    while True:
        try:
            created = endpoint.send("POST", name, body, request.write_query(), dry_run=request.dry_run).value
            return Change(request, Action.CREATED, None, created, created)
        except NoNamespace as error:
            return in_missing_namespace(endpoint.client, request, body, error)
        except AlreadyExists as error:
            return _after_collision(endpoint, request, error, lost)
        except Conflict:  # Many creators at once, over a quota's usage.
            if not conflicts.pause():
                raise
        except UnconfirmedWrite as error:
            lost = error
            may_retry = faults.pause(error.cause.retry_after)
            try:
                live = endpoint.find(name)
            except KubeError:
                if may_retry:
                    continue
                raise error from None
            if live:
                return _after_loss(endpoint, request, live)
            if not may_retry:
                raise error.cause from None


def _after_collision(endpoint: Endpoint, request: Request, error: ApiError, lost: UnconfirmedWrite | None) -> Change:
    live = _find(endpoint, request.name)
    if live:
        return _after_loss(endpoint, request, live) if lost else _accept(endpoint, request, live)
    if lost:
        raise lost
    if request.if_exists == "ignore":
        return Change(request, Action.UNCHANGED, None, None, {})
    if request.if_exists == "compare":
        error.advise("to compare it, grant the right to get it, or else set if_exists to ignore")
    raise error


def _after_loss(endpoint: Endpoint, request: Request, live: Object) -> Change:
    """It was absent before the lost request. If it is what was sent, that request made it."""
    if _mismatches(endpoint, request, live):
        return _accept(endpoint, request, live)
    return Change(request, Action.CREATED, None, live, live)


def _accept(endpoint: Endpoint, request: Request, live: Object) -> Change:
    def exists(said: str, advice: str, found: list[Difference]) -> ApiError:
        causes = [{"field": show_path(item.path), "reason": "FieldValueDiffers"} for item in found]
        return AlreadyExists(f"create {request.subject}", said, 409, "AlreadyExists", causes=causes).advise(advice)

    if request.if_exists == "ignore":
        return unchanged(request, live)
    if request.if_exists == "fail":
        raise exists("it already exists", "choose another name, or leave if_exists out", [])
    if is_terminating(live):
        raise exists("it already exists and is being deleted", "delete it with wait: true first", [])
    found = _mismatches(endpoint, request, live)
    if found:
        fields = first_few([show_path(item.path) for item in found], _FIELDS_SHOWN, ", ")
        advice = "replace or patch it, or set if_exists to ignore"
        raise exists(f"it already exists and differs in {fields}", advice, found)
    return unchanged(request, live)


def _mismatches(endpoint: Endpoint, request: Request, live: Object) -> list[Difference]:
    """Only the server knows which values it respells, drops or rewrites, so a dry run has the last word."""
    wanted = _wanted(request, request.asked or request.body)
    conflicts = conflict_backoff()
    while found := differences(wanted, live):
        certain = [item for item in found if item.certain]
        try:
            preview = endpoint.send("PUT", request.name, overlaid(live, found), request.write_query(), dry_run=True)
        except ApiError as error:
            if is_stale_write(error) and conflicts.pause():
                live = endpoint.get(request.name)
                continue
            return certain if error.status_code in (403, 404, 405) else certain or found
        return [] if same_content(live, preview.value) else certain or found
    return []


def _wanted(request: Request, body: Object) -> Object:
    return with_metadata(without_metadata(folded(body), SERVER_SET), name=request.name)


def _find(endpoint: Endpoint, name: str) -> Object | None:
    try:
        return endpoint.find(name)
    except Forbidden:
        return None
