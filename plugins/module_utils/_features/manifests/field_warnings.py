# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Names the fields that an apply took from another tool, and those that stay although the manifest lacks them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..._client.net.api_errors import ApiError, is_incomplete
from ..._client.net.client import Client
from ..._formats.wording import first_few
from ..._objects import server_owned
from ..._objects.annotations import LAST_APPLIED
from ..._objects.compare import TEXT_MAPS, equal
from ..._objects.fields import Object, with_metadata
from ..._objects.managed_fields import KeyPath, Owners, applied_fields, as_stored, members, owners_of, show_field
from ..._objects.managers import MANAGER, OPERATOR_MANAGER, UNDO_MANAGER, UNTRACKED, TakeOver, is_installer
from ..._objects.merge import FieldDiff, extras
from ..._objects.ownership import PART_OF, PROTECTIONS, Ownership, OwnershipPolicy, has_content
from ..._objects.pairing import is_repeat
from ..._verbs.apply import manifest_of
from ..._verbs.change import Change
from ..._verbs.request import Request
from ..._verbs.rewrite import Rewrite

_FIELDS_SHOWN = 10
# Labels and annotations by which tools and controllers keep their books. No manifest is expected to have them.
_BOOKKEEPING = (
    "app.kubernetes.io/managed-by",
    LAST_APPLIED,
    "kubectl.kubernetes.io/restartedAt",
    "kubernetes.io/change-cause",
    "kubernetes.io/metadata.name",
    "meta.helm.sh/",
    *server_owned.ANNOTATIONS,
    *server_owned.JOB_LABELS,
)


def warn_about_fields(client: Client, change: Change, policy: OwnershipPolicy) -> None:
    before, after = change.before, change.after
    if before is None or after is None:
        return
    manager = change.request.write_query()["fieldManager"]
    suspects = {
        owner.manager
        for owner in {**owners_of(before), **owners_of(after)}
        if not owner.subresource
        and (_installs(owner.manager) or owner.manager == UNDO_MANAGER or policy.take_over.covers(owner.manager))
    }
    if suspects or applied_fields(before, manager) != applied_fields(after, manager):
        _Review(client, change, before, after, manager, policy).warn()


def warn_about_losses(client: Client, request: Request, live: Object, manifest: Object) -> None:
    """For an object that is made anew, and so loses all that others have added."""
    manager = request.write_query()["fieldManager"]
    returning = {manager, *[OPERATOR_MANAGER] * client.connection.in_operator}
    lost = [
        extra
        for extra in _telling_extras(live, manifest, as_stored(live, owners_of(live)))
        if set(extra.managers) - returning and (_is_no_default(extra) or not any(map(_installs, extra.managers)))
    ]
    if lost:
        others = sorted({name for extra in lost for name in extra.managers} - {manager})
        client.warn(f"{request.subject} is made anew and loses {_named(lost)}, which {_quoted(others)} had set.")


class _Review:
    def __init__(
        self, client: Client, change: Change, before: Object, after: Object, manager: str, policy: OwnershipPolicy
    ):
        self._client, self._request, self._before, self._after = client, change.request, before, after
        self._manager, self._policy = manager, policy
        self._manifest = manifest_of(change.request)
        self._ownership = Ownership(self._manifest, before, manager, policy)
        self._owners = as_stored(before, {**owners_of(after), **owners_of(before)})

    def warn(self) -> None:
        subject, adopted = self._request.subject, self._ownership.adopted
        lacking = _telling_extras(self._before, self._ownership.wanted, self._owners)
        gone = self._differing(lacking, self._after, self._ownership.wanted)
        tools = {owner.manager for owner in adopted} - {self._manager, MANAGER}
        if taken := [extra for extra in gone if tools.intersection(extra.managers)]:
            names = _quoted(sorted(tools.intersection(manager for extra in taken for manager in extra.managers)))
            self._client.warn(f"{subject} loses {_named(taken)}, which {names} had set and the manifest lacks.")
        paths = {extra.path for extra in gone}
        staying = [extra for extra in lacking if extra.path not in paths]
        if held := self._held_by_others(staying):
            others = sorted({manager for extra in held for manager in self._others(extra)})
            self._client.warn(
                f"{subject} keeps {_named(held)}, which the manifest lacks and {_quoted(others)} owns: set take_over "
                f"to {'true' if all(map(is_installer, others)) else '[' + ', '.join(others) + ']'} to remove that, "
                "or name it in ignore_fields."
            )
        covers = self._policy.take_over.covers
        spared = [one for one in staying if _is_content(one.path) and any(map(covers, one.managers))]
        if not has_content(self._manifest) and (spared := [one for one in spared if one.path != ("f:type",)]):
            self._client.warn(
                f"{subject} keeps {_named(spared)}, because a manifest of metadata alone takes over only metadata: "
                "to remove that, give the manifest an empty field, such as data: {}."
            )
        given_up = [one for one in staying if one.owners and not self._others(one) and not self._is_protected(one)]
        if stuck := self._kept_by_the_server(given_up):
            self._client.warn(
                f"{subject} keeps {_named(stuck)}, which has left the manifest, because the server does not remove it "
                "from an existing object: give it another value, or delete the object first."
            )

    def _held_by_others(self, staying: list[FieldDiff]) -> list[FieldDiff]:
        """Those that have left the manifest, and what a tool installed if this manifest is its successor."""
        is_successor = self._describes_the_same()
        held = [
            extra
            for extra in staying
            if self._others(extra)
            and (self._was_applied(extra) or (is_successor and all(map(_installs, self._others(extra)))))
            and (self._was_applied(extra) or not self._is_protected(extra))
        ]
        if not held:
            return []
        # A tool also owns the defaults that the server gave its object. Only a dry run tells which those are.
        names = frozenset(manager for extra in held for manager in self._others(extra))
        take_over = TakeOver(self._policy.take_over.installers, self._policy.take_over.names | names)
        base = self._before if self._request.dry_run else self._after
        taking = Ownership(self._manifest, base, self._manager, replace(self._policy, take_over=take_over))
        unignored = extras(self._after, taking.wanted, self._owners)
        held = [extra for extra in held if extra.path in unignored]
        try:
            preview = Rewrite(self._client.quietly(), self._request, taking).preview() if held else {}
        except ApiError as error:
            return [one for one in held if self._was_applied(one) or (not is_incomplete(error) and _is_no_default(one))]
        return self._differing(held, preview, taking.wanted)

    def _kept_by_the_server(self, given_up: list[FieldDiff]) -> list[FieldDiff]:
        """A new object would have the same value if it is a default."""
        request, wanted = self._request, self._ownership.wanted
        if given_up:
            name, query = f"{request.name[:40]}-dry-run", {**request.write_query(), "force": None}
            with suppress(ApiError):
                body = with_metadata(self._manifest, name=name)
                new = request.endpoint(self._client.quietly()).send("POST", name, body, query, dry_run=True).value
                return self._differing(given_up, new, wanted)
        return []

    def _describes_the_same(self) -> bool:
        """A manager of another name may well own just a part, unless it applies what a tool did."""
        installed = (fields for owner, fields in self._owners.items() if _installs(owner.manager))
        theirs = {path for fields in installed for path in members(fields) if len(path) > 1 and _is_content(path)}
        if self._manager == MANAGER:  # Of a Namespace or a ServiceAccount, the metadata may be all there is.
            return has_content(self._manifest) or not theirs
        return not theirs.isdisjoint(members(applied_fields(self._after, self._manager)))

    def _others(self, extra: FieldDiff) -> set[str]:
        """Its managers, less those whose fields the task has made its own or may not take."""
        return {
            owner.manager
            for owner in extra.owners
            if owner.manager != self._manager
            and owner not in self._ownership.adopted
            and not self._policy.take_over.covers(owner.manager)
            and not owner.subresource
        }

    def _is_protected(self, extra: FieldDiff) -> bool:
        is_scaled = any(owner.subresource for owner in extra.owners)
        is_mark = extra.path[-1][2:] in (PART_OF, "caBundle", *PROTECTIONS)
        return (
            is_scaled
            or is_mark
            or extra.path[:2] in (("f:metadata", "f:finalizers"), ("f:metadata", "f:ownerReferences"))
        )

    def _was_applied(self, extra: FieldDiff) -> bool:
        return any(owner.is_applier and owner.manager == self._manager for owner in extra.owners)

    def _differing(self, fields: Iterable[FieldDiff], obj: Object, manifest: Object) -> list[FieldDiff]:
        found = extras(obj, manifest, self._owners)
        return [one for one in fields if one.path not in found or not equal(found[one.path].live, one.live)]


def _telling_extras(obj: Object, manifest: Object, owners: Owners) -> list[FieldDiff]:
    return [
        extra
        for path, extra in extras(obj, manifest, owners).items()
        if extra.live not in (None, {}, []) and path[0] != "f:status" and not path[-1][2:].startswith(_BOOKKEEPING)
        if not is_repeat(path[-1])
    ]


def _installs(manager: str) -> bool:
    return manager == UNTRACKED or is_installer(manager)


def _is_content(path: KeyPath) -> bool:
    return path[0] not in ("f:metadata", "f:status")


def _is_no_default(extra: FieldDiff) -> bool:
    return not extra.path[-1].startswith("f:") or (len(extra.path) > 1 and extra.path[-2][2:] in TEXT_MAPS)


def _named(fields: list[FieldDiff]) -> str:
    return first_few([show_field(extra.path) for extra in fields], _FIELDS_SHOWN, ", ")


def _quoted(managers: list[str]) -> str:
    return " or ".join(f'"{manager}"' for manager in managers)
