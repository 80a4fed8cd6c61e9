# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a stack holds, recorded in a ConfigMap. All names here are stored in clusters: see docs/support.md."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Callable

from ..._client.net.api_errors import AlreadyExists, Conflict, UnconfirmedWrite
from ..._client.net.client import Client
from ..._client.net.retry import conflict_backoff
from ..._errors import InputError
from ..._objects.fields import Object, dig, version_of, with_metadata
from ..._objects.kinds import CONFIG_MAPS
from ..._objects.managers import MANAGER
from ..._verbs.change import Action, Change, ChangeSet
from ..._verbs.delete import delete
from ..._verbs.request import Request
from ..helm.storage.records import STACK_LABELS

RELEASE, MANIFESTS = "release", "manifests"
_FORMAT_KEY, _FORMAT = "kubeapi.ops/stack-format", 1


@dataclass(frozen=True)
class Member:
    """A release or a prune set. It stays the same one if only its entry is renamed."""

    type: str
    namespace: str
    name: str
    entry: str
    # The keys of those that it needs, also through others.
    needs: list[str] = field(default_factory=list)
    field_manager: str | None = None
    # Its place in the list when it was recorded.
    position: int = field(default=0, compare=False)

    @property
    def key(self) -> str:
        return f"{self.type}.{self.namespace}.{self.name}"


Members = dict[str, Member]


def record_name(stack: str) -> str:
    return f"stack-{stack}"


class Record:
    """It is only ever written on top of the version that was read."""

    def __init__(self, client: Client, stack: str, namespace: str, changes: ChangeSet, *, dry_run: bool) -> None:
        self._client, self._stack, self._side_effects = client, stack, changes.side_effects
        self.request = Request(CONFIG_MAPS, namespace, record_name(stack), dry_run=dry_run)
        self.read()
        # A plan allows writes to it even so.
        self._side_effects.append(Change(self.request, Action.UNCHANGED, self._live, self._live, {}))
        self.request.need(client, "get create update delete")

    @property
    def exists(self) -> bool:
        return self._live is not None

    def read(self) -> None:
        self._live = self.request.endpoint(self._client).find(self.request.name)
        self.members = self._members_in(self._live) if self._live else {}

    def lacks(self, members: Mapping[str, Member]) -> bool:
        return any(self.members.get(key) != member for key, member in members.items())

    def add(self, members: Mapping[str, Member]) -> None:
        self._write(lambda recorded: {**recorded, **members})

    def forget(self, keys: Collection[str]) -> None:
        """It goes with its last member."""
        self._write(lambda recorded: {key: member for key, member in recorded.items() if key not in keys})

    def _write(self, decide: Callable[[Members], Members]) -> None:
        conflicts, faults = conflict_backoff(), self._client.backoff()
        while (members := decide(self.members)) != self.members:
            before, after = self._live, self._body(members) if members else None
            action = Action.CREATED if before is None else Action.CONFIGURED if after else Action.DELETED
            try:
                self._live = after if self.request.dry_run else self._send(after)
            except (Conflict, UnconfirmedWrite) as error:
                if error.changed:
                    self._side_effects.append(Change(self.request, Action.FAILED, before, None, {}, error=error))
                if not (conflicts if isinstance(error, Conflict) else faults).pause():
                    raise
                self.read()
            else:
                self.members = members
                self._side_effects.append(Change(self.request, action, before, self._live, {}))

    def _send(self, body: Object | None) -> Object | None:
        request, query = self.request, {"fieldManager": MANAGER}
        if body is None:
            only_this = {"preconditions": {"resourceVersion": version_of(self._live)}}
            delete(self._client, replace(request, body=only_this), self._live)
            return None
        try:
            return dict(
                request.endpoint(self._client).send("PUT" if self._live else "POST", request.name, body, query).value
            )
        except AlreadyExists as error:
            raise Conflict(error.doing, error.said, error.status_code) from None

    def _body(self, members: Members) -> Object:
        body = self._live or with_metadata(
            CONFIG_MAPS.type_fields,
            name=self.request.name,
            labels={STACK_LABELS[0]: self._stack},
            annotations={_FORMAT_KEY: str(_FORMAT)},
        )
        return {**body, "data": {key: json.dumps(asdict(member)) for key, member in members.items()}}

    def _members_in(self, live: Object) -> Members:
        subject, stored = self.request.subject, str(dig(live, "metadata", "annotations", _FORMAT_KEY))
        if dig(live, "metadata", "labels", STACK_LABELS[0]) != self._stack or not stored.isdecimal():
            raise InputError(f"{subject} exists and is no record of a stack: give the stack another name.")
        if int(stored) > _FORMAT:
            raise InputError(f"{subject} has format {stored}, which a newer kubeapi.ops writes: use that version.")
        members = {}
        for key, text in (live.get("data") or {}).items():
            try:
                member = members[key] = Member(**json.loads(text))
                is_whole = member.key == key and member.type in (RELEASE, MANIFESTS) and member.position >= 0
                if not is_whole or not all(isinstance(one, str) for one in (member.entry, *member.needs)):
                    raise ValueError
            except (TypeError, ValueError):
                raise InputError(f"{subject} is damaged at {key}: mend that key, or remove it.") from None
        return dict(sorted(members.items(), key=lambda item: item[1].position))
