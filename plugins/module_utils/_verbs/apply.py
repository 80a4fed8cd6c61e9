# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Server-side apply of one whole object."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Callable

from .._client.net.api_errors import (
    ApiError,
    NoNamespace,
    is_dry_run_unsupported,
    is_duplicate_key,
    is_field_of_other_version,
    may_be_apply_only,
)
from .._client.net.client import Client, Reply
from .._errors import KubeError
from .._objects.compare import replaces_a_value, same_content
from .._objects.fields import Object, is_terminating, version_of, with_metadata, without_metadata
from .._objects.managed_fields import applied_fields, members
from .._objects.ownership import Ownership, OwnershipPolicy
from .._objects.secret_data import folded
from .._objects.server_owned import SERVER_SET
from .change import Change, LiveState, unchanged
from .field_conflicts import post_instead, send_apply, send_first
from .prediction import in_missing_namespace
from .request import Request
from .rewrite import Rewrite
from .write_loop import MERGE_PATCH, PlannedWrite, read_for_patch, update

# Whoever adds the first entry to one of these takes it from a manager that had applied it empty.
_MAPS_OF_ALL = {("f:metadata", "f:annotations"), ("f:metadata", "f:labels")}


@dataclass(frozen=True)
class ApplyOptions:
    """What a task on many objects adds to the request for one."""

    policy: OwnershipPolicy = field(default_factory=OwnershipPolicy)
    # The namespaces that a real run would have made by now.
    coming: Collection[str] = ()
    # Raises if the task must not write to this live object.
    guard: Callable[[Object], None] = lambda live: None


def apply_object(
    client: Client, request: Request, seen: LiveState | None = None, options: ApplyOptions | None = None
) -> Change:
    request.need(client, "get create patch")
    return replace(_Apply(client, request, options or ApplyOptions()).run(seen), request=request)


def manifest_of(request: Request) -> Object:
    manifest = without_metadata(folded(request.body), SERVER_SET)
    return with_metadata(manifest, name=request.name, namespace=request.namespace)


class _Apply:
    def __init__(self, client: Client, request: Request, options: ApplyOptions) -> None:
        self._client, self._options = client, options
        self._request = replace(request, body=manifest_of(request))
        self._endpoint, self._query = request.endpoint(client), request.write_query()
        self._manager = self._query["fieldManager"]
        self._has_patched = False

    def run(self, seen: LiveState | None) -> Change:
        request = self._request
        if seen and seen.live and seen.is_settled and not is_terminating(seen.live):
            self._options.guard(seen.live)
            return unchanged(request, seen.live)
        try:
            change = self._update(self._plan, seen)
        except NoNamespace as error:
            return in_missing_namespace(self._client, request, request.body, error, self._options.coming)
        # An ordinary patch or POST leaves an entry of its own. And an untracked object gets its first only now.
        has_written = not request.dry_run and change.reply is not change.before
        if not has_written or not (self._has_patched or self._ownership(change.reply).adopted):
            return change
        is_posted = change.before is None and self._client.connection.in_operator
        try:
            settled = self._update(self._plan_handover if is_posted else self._plan_adoption, LiveState(change.reply))
        except KubeError as error:
            error.changed |= change.changed
            raise
        # Each write is judged by itself, since a controller may have written between the two.
        return replace(settled, action=change.action if change.changed else settled.action, before=change.before)

    def _update(self, plan: Callable[[Object | None], PlannedWrite | None], seen: LiveState | None) -> Change:
        unread = [seen.live] if seen else []

        def read() -> Object | None:
            return unread.pop() if unread else read_for_patch(self._endpoint, self._request.name)

        return update(self._client, self._request, plan, read)

    def _ownership(self, live: Object) -> Ownership:
        policy = replace(self._options.policy, in_operator=self._client.connection.in_operator)
        return Ownership(self._request.body, live, self._manager, policy)

    def _plan(self, live: Object | None) -> PlannedWrite | None:
        if live is None:
            return PlannedWrite(self._create, certain=True)
        if is_terminating(live):
            advice = "wait until it is gone, as with state: absent and wait: true"
            raise KubeError(f"Cannot apply {self._request.subject}: it is being deleted; {advice}.", reason="Conflict")
        self._options.guard(live)
        ownership = self._ownership(live)
        if ownership.is_settled:
            return None
        # Where the difference may be one that the server makes again, a dry run spares the write.
        certain = bool(ownership.adopted) or replaces_a_value(ownership.wanted, live)
        return PlannedWrite(partial(self._change, ownership), certain=certain, needed=self._is_needed)

    def _plan_adoption(self, live: Object | None) -> PlannedWrite | None:
        return PlannedWrite(partial(self._settle, self._ownership(live)), certain=True) if live else None

    def _plan_handover(self, live: Object | None) -> PlannedWrite | None:
        return PlannedWrite(partial(self._hand_over, self._ownership(live)), certain=True) if live else None

    def _hand_over(self, ownership: Ownership, dry_run: bool) -> Reply:
        """From the POST that has just made it, so that it is as if this apply had. Nobody owns the defaults then."""
        try:
            applied = self._ownership(self._send(ownership, dry_run).value)
        except ApiError as error:
            if not may_be_apply_only(error):
                raise
            return self._settle(ownership, dry_run)
        return self._set_owners(applied.live, applied.without_adopted())

    def _settle(self, ownership: Ownership, dry_run: bool) -> Reply:
        """The apply gives up the defaults that came with the adopted fields."""
        if ownership.adopted:
            ownership = self._adopt(ownership)
        try:
            return self._send(ownership, dry_run)
        except ApiError as error:
            if not may_be_apply_only(error):
                raise
        return Reply(200, ownership.live)

    def _is_needed(self, live: Object, preview: Object) -> bool:
        """Without the ownership, a field that later leaves the manifest would stay."""
        before, after = (set(members(applied_fields(obj, self._manager))) for obj in (live, preview))
        return not same_content(live, preview) or bool((before ^ after) - _MAPS_OF_ALL)

    def _create(self, dry_run: bool) -> Reply:
        body = self._request.body
        try:
            return send_first(self._endpoint, body, self._query, dry_run, "force_conflicts")
        except ApiError as error:
            if not may_be_apply_only(error):
                raise
            self._note(error)
        return post_instead(self._endpoint, body, self._query, dry_run)

    def _change(self, ownership: Ownership, dry_run: bool) -> Reply:
        moves_version, dry_run_result = False, None
        try:
            if not ownership.adopted and not ownership.empties_a_field:
                return self._send(ownership, dry_run)
            dry_run_result = self._dry_run(ownership)
            if not dry_run and not ownership.empties_a_field:
                ownership = self._adopt(ownership)
                return self._send(ownership, False)
        except ApiError as error:
            if not may_be_apply_only(error):
                raise
            self._note(error)
            moves_version = is_field_of_other_version(error)
        # Also for the dry run of an adoption, which takes two writes: two dry runs cannot build on each other.
        self._has_patched |= not dry_run
        return Rewrite(self._client, self._request, ownership, moves_version, dry_run_result).send(dry_run)

    def _dry_run(self, ownership: Ownership) -> Object | None:
        """No field changes hands for an apply that the server would refuse, before or after the adopted ones go."""
        try:
            dry_run_result = dict(self._send(ownership, True).value)
            if not self._request.dry_run and not ownership.empties_a_field:
                Rewrite(self._client, self._request, ownership, dry_run_result=dry_run_result).preview()
            return dry_run_result
        except ApiError as error:
            if self._request.dry_run or not is_dry_run_unsupported(error):
                raise
        return None

    def _adopt(self, ownership: Ownership) -> Ownership:
        return self._ownership(self._set_owners(ownership.live, ownership.managed_fields()).value)

    def _set_owners(self, live: Object, managed_fields: list[Object]) -> Reply:
        patch = with_metadata({}, resourceVersion=version_of(live), managedFields=managed_fields)
        return self._endpoint.send("PATCH", self._request.name, patch, content_type=MERGE_PATCH)

    def _send(self, ownership: Ownership, dry_run: bool) -> Reply:
        wanted, live = ownership.wanted, ownership.live
        return send_apply(self._endpoint, wanted, live, self._query, dry_run, "force_conflicts", ownership.overrules)

    def _note(self, refusal: ApiError) -> None:
        if is_duplicate_key(refusal):
            where = refusal.said.rpartition("): ")[2]
            self._client.warn(f"{self._request.subject} has a list with a repeated key, which is stored so: {where}.")
