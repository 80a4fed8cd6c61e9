# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds where a release's objects have left its stored manifest, and puts them back without a new revision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..._client.api.discovery import UnknownKind
from ..._client.net.client import Client, Reply
from ..._client.net.refusals import ApiError, NoNamespace, NotServed
from ..._formats.wording import first_few
from ..._objects.compare import differences, overlaid
from ..._objects.fields import Object, dig, is_terminating, version_of, with_metadata
from ..._objects.managed_fields import entries
from ..._objects.merge import merge_patch
from ..._objects.resource import CRD
from ..._verbs.apply import Seen, manifest_of
from ..._verbs.change import Action, Change, unchanged
from ..._verbs.field_conflicts import send_apply
from ..._verbs.foresee import foreseen
from ..._verbs.request import Request
from ..._verbs.write_loop import MERGE_PATCH, Write, update
from ..manifests.ledger import Ledger, Outcome
from ..manifests.members import Member
from ..manifests.order import stages
from .inventory import Inventory
from .left_to_others import LeftToOthers
from .records import HELM_MANAGER, Release
from .settings import DriftMode
from .workbench import Workbench

_NAMES_SHOWN = 5
# What the server answers to an apply of a manifest that Helm 3 got through, with an unknown field or a repeated name.
_REFUSALS = (400, 422, 500)


def check_drift(bench: Workbench, release: Release, members: Sequence[Member]) -> None:
    mode = bench.settings.drift
    mender = Mender(bench.client, bench.inventory, bench.others, server_side=release.is_server_side)
    with bench.ledger(members) as ledger:
        try:
            if mode is not DriftMode.IGNORE:
                mender.mend(ledger, members, dry_run=bench.settings.dry_run or mode is DriftMode.REPORT)
        finally:
            bench.account.drift = [one.change for one in ledger.outcomes.values() if one.change and one.changed]
            if mode is not DriftMode.MEND:
                ledger.outcomes.update({one.key: _untouched(bench, one) for one in members})
    if mode is DriftMode.REPORT and bench.account.drift:
        names = first_few([change.request.subject for change in bench.account.drift], _NAMES_SHOWN, ", ")
        bench.client.warn(f"These objects of {bench.history.subject} have drifted: {names}.")


def _untouched(bench: Workbench, member: Member) -> Outcome:
    live = bench.inventory.live(member.key)
    if live is None:
        return Outcome(member, seen=Seen(None))
    return Outcome(member, Action.UNCHANGED, unchanged(member.request, live), seen=Seen(live))


class Mender:
    def __init__(self, client: Client, inventory: Inventory, others: LeftToOthers, *, server_side: bool) -> None:
        # The server would repeat on every run its warnings about a manifest that it has long accepted.
        self._client, self._warn = client.quietly(), client.warn
        self._inventory, self._others, self._server_side = inventory, others, server_side

    def mend(self, ledger: Ledger, members: Sequence[Member], *, dry_run: bool) -> None:
        """The members have been looked at. Most are told from that alone, and cost no request."""
        suspects = []
        for member in members:
            live = self._inventory.live(member.key)
            if self._is_out_of_reach(member, live):
                continue
            if live and not _may_have_drifted(_without_nulls(manifest_of(member.request)), live):
                ledger.did(member, unchanged(member.request, live))
            else:
                suspects.append(member)
        for stage in stages(suspects):
            changes = ledger.stage(stage, partial(self._mend_one, dry_run))
            ledger.await_needed([one for one in changes if one.request.resource.kind == CRD and not dry_run])

    def _is_out_of_reach(self, member: Member, live: Object | None) -> bool:
        request, why = member.request, None
        if member.problem and not isinstance(member.problem, UnknownKind):
            why = "its API does not answer"
        elif other := self._inventory.other_release(live):
            why = f"it now belongs to the release {other}"
        elif is_terminating(live):
            why = "it is being deleted"
        elif _runs_once(request) and self._inventory.seen.get(member.key) == Seen(None):
            if dig(request.body, "spec", "ttlSecondsAfterFinished") is not None:
                return True
            why = "it is gone, and making it again would run it again"
        if why:
            self._warn(f"{request.subject} is left as it is, because {why}.")
        return bool(why)

    def _mend_one(self, dry_run: bool, member: Member, dummy: Seen | None) -> Change:
        request = replace(member.request, body=_without_nulls(manifest_of(member.request)), dry_run=dry_run)
        if member.problem and not dry_run:
            raise member.problem
        seen = self._inventory.seen.get(member.key)
        unread = [seen.live] if seen else []

        def read() -> Object | None:
            return unread.pop() if unread else request.endpoint(self._client).find(request.name)

        try:
            if not member.problem:
                return update(self._client, request, partial(self._plan, request), read)
        except (NoNamespace, NotServed):  # An earlier stage would have brought back its namespace or its CRD.
            if not dry_run:
                raise
        return foreseen(request, request.body)

    def _plan(self, request: Request, live: Object | None) -> Write | None:
        if live is None:
            return Write(partial(self._create, request), certain=True)
        body = self._others.in_mend(request, live)
        return Write(partial(self._restore, request, body, live)) if _may_have_drifted(body, live) else None

    def _create(self, request: Request, dry_run: bool) -> Reply:
        endpoint, query = request.endpoint(self._client), request.write_query()
        if self._server_side:
            return send_apply(endpoint, request.body, None, query, dry_run, "drift")
        return endpoint.send("POST", request.name, request.body, {**query, "force": None}, dry_run=dry_run)

    def _restore(self, request: Request, body: Object, live: Object, dry_run: bool) -> Reply:
        endpoint, query = request.endpoint(self._client), request.write_query()
        try:
            return send_apply(endpoint, body, live, query, dry_run, "drift")
        except ApiError as error:
            if error.status_code not in _REFUSALS or error.passing:
                raise
        patch = with_metadata(
            merge_patch(live, overlaid(live, differences(body, live))), resourceVersion=version_of(live)
        )
        query["force"] = None
        try:
            return endpoint.send("PATCH", request.name, patch, query, dry_run=dry_run, content_type=MERGE_PATCH)
        except ApiError as error:
            if error.status_code != 422:
                raise
            raise error.advise("delete the object to have it made again, or name the field in ignore_fields") from None


def _may_have_drifted(body: Object, live: Object) -> bool:
    """Equal values are not enough where someone else has written: they may have added to a list that is one value."""
    has_other_writers = any(
        one.get("manager") != HELM_MANAGER and one.get("subresource") != "status" for one in entries(live)
    )
    return has_other_writers or bool(differences(body, live))


def _runs_once(request: Request) -> bool:
    is_job = (request.resource.group, request.resource.kind) == ("batch", "Job")
    return is_job or (
        request.resource.kind == "Pod" and dig(request.body, "spec", "restartPolicy") not in (None, "Always")
    )


def _without_nulls(value: Any) -> Any:
    """In a chart's output, a null stands for a setting that was not given."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
