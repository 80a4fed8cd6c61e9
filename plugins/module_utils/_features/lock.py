# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A lock in a Lease. Every write carries the resourceVersion that it was decided on, so one contender wins."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timezone
from functools import cached_property
from typing import Callable

from .._client.api.clock import ServerClock
from .._client.api.watch import ListWatch
from .._client.net.api_errors import AlreadyExists, Conflict, UnconfirmedWrite
from .._client.net.client import Client, Reply
from .._deadline import Deadline
from .._errors import KubeError
from .._objects.fields import Object, dig, version_of
from .._objects.kinds import well_known
from .._verbs.change import Action, Change, compared
from .._verbs.create import create
from .._verbs.request import Request
from .._verbs.write_loop import PlannedWrite, update
from .._waiting.progress import Progress, StatusLines
from .._waiting.timeout import WaitTimeout

LEASES = well_known("Lease")

_DEFAULT_DURATION = 300
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"
# The server tells its time in whole seconds.
_ROUNDING = 1


def holder_of(lease: Object | None) -> str | None:
    return dig(lease, "spec", "holderIdentity") or None


class Lock:
    def __init__(self, client: Client, request: Request, holder: str, duration: int | None) -> None:
        self._client, self._request, self._holder, self._duration = client, request, holder, duration
        self._endpoint = request.endpoint(client)
        # The spec that was last seen, and since when.
        self._seen: tuple[Object | None, float] = (None, 0)

    @cached_property
    def _clock(self) -> ServerClock:
        return ServerClock(self._client)

    def acquire(self, timeout: WaitTimeout, progress: Progress) -> Change:
        """The Lease in the change has another holder if the time ran out."""
        with timeout.deadline():
            self._clock.now()  # Only a server that has answered once is waited for.
            return self._contend(timeout, StatusLines(progress, timeout.seconds))

    def _contend(self, timeout: WaitTimeout, status: StatusLines) -> Change:
        refused: Change | None = None
        lost: UnconfirmedWrite | None = None
        while True:
            try:
                change = self._write(self._taken)
            except KubeError as error:
                lost = error if isinstance(error, UnconfirmedWrite) else lost
                if timeout.pause_after(self._client, error):
                    continue
                if lost or not refused:
                    raise lost or error from None
                self._client.warn(error.message)
                return refused
            if holder_of(change.after) == self._holder:
                return compared(self._request, refused.after if refused else None, change.reply) if lost else change
            refused, lost = change, None
            if not timeout.left:
                return change
            status.show({self._request.subject: f"{holder_of(change.reply)} holds it"})
            self._await_change(change.reply, min(timeout.left, self._time_left(change.reply), status.until_next))

    def renew(self) -> Change:
        """An expired lock that nobody has taken is still its holder's."""
        return self._write(lambda lease: self._renewed(lease) if holder_of(lease) == self._holder else None)

    def release(self) -> Change:
        def released(lease: Object | None) -> Object | None:
            return {"holderIdentity": None} if holder_of(lease) == self._holder else None

        return self._write(released)

    def describe(self, lease: Object | None) -> str:
        if lease is None or holder_of(lease) is None:
            return "nobody holds it"
        left = self._time_left(lease)
        return f"{holder_of(lease)} holds it " + (
            f"for {max(left, 0):.0f} s more" if left < float("inf") else "with no expiry"
        )

    def _taken(self, lease: Object | None) -> Object | None:
        holder = holder_of(lease)
        if lease and holder == self._holder:
            duration = self._duration_in(lease)
            lasts = (
                duration == lease["spec"].get("leaseDurationSeconds")
                and self._time_left(lease) > duration / 2 + _ROUNDING
            )
            return None if lasts else self._renewed(lease)
        if lease and holder and self._time_left(lease) > 0:
            return None
        fresh = self._renewed(None)
        transitions = (dig(lease, "spec", "leaseTransitions") or 0) + 1 if lease else 0
        return {**fresh, "acquireTime": fresh["renewTime"], "leaseTransitions": transitions}

    def _renewed(self, lease: Object | None) -> Object:
        now = datetime.fromtimestamp(self._clock.now(), timezone.utc).strftime(_TIME_FORMAT)
        return {"holderIdentity": self._holder, "leaseDurationSeconds": self._duration_in(lease), "renewTime": now}

    def _duration_in(self, lease: Object | None) -> int:
        return int(self._duration or dig(lease, "spec", "leaseDurationSeconds") or _DEFAULT_DURATION)

    def _time_left(self, lease: Object) -> float:
        """Counts from the last renewal, by evidence that a holder's wrong clock cannot make too early.

        A slow clock's renewTime is overruled by the time at which the server stored it. A fast one's is overruled
        once the Lease has been seen unchanged for its whole duration.
        """
        spec, now = lease["spec"], self._clock.now()
        if spec != self._seen[0]:
            self._seen = (spec, now)
        if not spec.get("leaseDurationSeconds"):
            return float("inf")
        stored = [
            entry.get("time")
            for entry in lease["metadata"].get("managedFields", ())
            if "f:spec" in (entry.get("fieldsV1") or ())
        ]
        stamps = [_seconds(stamp) for stamp in (spec.get("renewTime"), spec.get("acquireTime"), *stored) if stamp]
        renewed = min(max(stamps, default=now) + _ROUNDING, self._seen[1] + _ROUNDING)
        return float(renewed + spec["leaseDurationSeconds"] - now)

    def _write(self, decide: Callable[[Object | None], Object | None]) -> Change:
        """`decide` gives the fields of the spec to set, or None to leave the Lease as it is."""

        def plan(lease: Object | None) -> PlannedWrite | None:
            fields = decide(lease)
            if fields is None and lease is None:
                raise _NoLease
            if fields is None:
                return None
            return PlannedWrite(
                lambda dry_run: self._send(lease, fields, dry_run),
                certain=True,
                shows_in=lambda now: _shows(now, fields, self._holder),
            )

        try:
            return update(self._client, self._request, plan, lambda: self._endpoint.find(self._request.name))
        except _NoLease:
            return Change(self._request, Action.UNCHANGED, None, None, {})

    def _send(self, lease: Object | None, fields: Object, dry_run: bool) -> Reply:
        request = self._request
        if lease:
            body = {**lease, "spec": {**(lease.get("spec") or {}), **fields}}
            return self._endpoint.send("PUT", request.name, body, request.write_query(), dry_run=dry_run)
        try:
            first = replace(request, body={**LEASES.type_fields, "spec": fields}, if_exists="fail")
            return Reply(201, create(self._client, first).reply)
        except AlreadyExists as error:
            raise Conflict(error.doing, error.said, error.status_code) from None

    def _await_change(self, lease: Object, seconds: float) -> None:
        name = self._request.name
        versions = {}
        with Deadline(seconds):
            for event in ListWatch(self._endpoint, {"fieldSelector": f"metadata.name={name}"}, [name]).follow():
                if not isinstance(event, KubeError):
                    versions.update({key: version_of(found) for key, found in event.items()})
                    if list(versions.values()) != [version_of(lease)]:
                        return


class _NoLease(Exception):
    """To `update` an absent object is an error. Here it is a lock that nobody holds."""


def _shows(lease: Object, fields: Object, holder: str) -> bool:
    if fields["holderIdentity"] is None:
        return holder_of(lease) != holder  # The next holder may have come at once.
    return holder_of(lease) == holder and lease["spec"].get("renewTime") == fields["renewTime"]


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
