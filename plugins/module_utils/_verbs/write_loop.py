# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The loop behind every write to an existing object: read, plan, write on top of what was read, compare.

Each write carries the resourceVersion that it was planned from. So the two objects compared differ by this write
alone, and a write that is sent twice can be stored only once.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Callable, Optional

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import ApiError, Conflict, Forbidden, NotFound, UnconfirmedWrite, is_dry_run_unsupported
from .._client.net.client import Client, Reply
from .._client.net.retry import conflict_backoff
from .._errors import KubeError
from .._objects.compare import same_content
from .._objects.fields import Object, dig, version_of
from .allocations import allocating
from .change import Change, compared, unchanged
from .request import Request

MERGE_PATCH = "application/merge-patch+json"


@dataclass(frozen=True)
class PlannedWrite:
    # Takes whether to make a dry run.
    send: Callable[[bool], Reply]
    # Whether it is known to change the object. If not, a dry run decides, so that a repeat writes nothing.
    certain: bool = False
    needed: Callable[[Object, Object], bool] = lambda live, preview: not same_content(live, preview)
    # For a write that would act again if it were planned again: whether an object shows its effect.
    shows_in: Callable[[Object], bool | None] | None = None


Planner = Callable[[Optional[Object]], Optional[PlannedWrite]]


def update(client: Client, request: Request, plan: Planner, read: Callable[[], Object | None]) -> Change:
    """`plan` gives the write for the live object, or None if there is nothing to do."""
    return allocating(client, request, lambda: _update(client, request, plan, read))


def _update(client: Client, request: Request, plan: Planner, read: Callable[[], Object | None]) -> Change:
    conflicts, faults = conflict_backoff(), client.backoff()
    lost: tuple[Object | None, PlannedWrite, UnconfirmedWrite] | None = None
    gave_up = False
    while True:
        try:
            live = read()
        except KubeError:
            if lost:
                raise lost[2] from None
            raise
        if lost and live is not None and version_of(live) != version_of(lost[0]):
            if _was_stored(plan, live, *lost[1:]):
                return compared(request, lost[0], live)
            lost = None
        if lost and gave_up:
            raise lost[2].cause
        _check_preconditions(client, request, live)
        write = plan(live)
        if write is None:
            if live is None:
                raise missing(request.endpoint(client), request.name)
            return unchanged(request, live)
        try:
            if live is not None and not _is_needed(request, write, live):
                return unchanged(request, live)
            return compared(request, live, write.send(request.dry_run).value)
        except Conflict:
            if not conflicts.pause():
                raise
        except UnconfirmedWrite as error:
            lost = (live, write, error)
            gave_up = not faults.pause(error.cause.retry_after)


def read_target(endpoint: Endpoint, name: str) -> Object | None:
    """The object that a write to this resource or subresource would change, by whichever way the caller may read."""
    if not endpoint.resource.subresource or endpoint.resource.payload:
        return endpoint.find(name)
    try:
        return endpoint.parent.find(name)
    except Forbidden:
        with suppress(Forbidden):
            return endpoint.find(name)
        raise


def read_for_patch(endpoint: Endpoint, name: str) -> Object | None:
    try:
        return read_target(endpoint, name)
    except Forbidden:
        pass
    try:  # With the right to patch alone, an empty patch shows the object.
        return dict(endpoint.send("PATCH", name, {}, dry_run=True, content_type=MERGE_PATCH).value)
    except NotFound:
        return None


def missing(endpoint: Endpoint, name: str) -> NotFound:
    return NotFound(endpoint.doing("change", name), "it does not exist", 404)


def _is_needed(request: Request, write: PlannedWrite, live: Object) -> bool:
    if write.certain or request.dry_run:
        return True
    try:
        return write.needed(live, write.send(True).value)
    except ApiError as error:
        if is_dry_run_unsupported(error):
            return True
        raise


def _was_stored(plan: Planner, live: Object, write: PlannedWrite, error: UnconfirmedWrite) -> bool:
    """After a lost reply the object has moved on: by this write, or by someone else's?"""
    if write.shows_in:
        shows = write.shows_in(live)
        if shows is None:
            raise error
        return shows
    again = plan(live)
    if again is None:
        return True
    try:
        return not again.certain and same_content(live, again.send(True).value)
    except Conflict:
        return True  # A controller is at work on it, and it lacks nothing that was asked for.


def _check_preconditions(client: Client, request: Request, live: Object | None) -> None:
    for field in ("resourceVersion", "uid"):
        asked, found = dig(request.body, "metadata", field), dig(live, "metadata", field)
        if asked and live is None:
            raise missing(request.endpoint(client), request.name)
        if asked and str(asked) != found:
            error = Conflict(f"change {request.subject}", f"its {field} is {found}, and the task asks for {asked}", 409)
            raise error.advise(f"read it again, or leave metadata.{field} out")
