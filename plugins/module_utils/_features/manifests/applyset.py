# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A named set of applied objects, recorded as a Kubernetes ApplySet. All names here are stored in clusters."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Callable

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Conflict, Forbidden, NoNamespace, UnconfirmedWrite
from ..._client.net.client import Client
from ..._client.net.retry import conflict_backoff
from ..._errors import InputError
from ..._objects.fields import Object, dig, version_of, with_metadata
from ..._objects.kinds import CONFIG_MAPS, NAMESPACES
from ..._objects.managed_fields import entries
from ..._objects.managers import is_ours
from ..._objects.ownership import PART_OF
from ..._system.parallel import parallel_map
from ..._verbs.change import Action, Change, ChangeSet
from ..._verbs.delete import delete
from ..._verbs.field_conflicts import send_apply, send_first
from ..._verbs.request import Request
from .objects import ManifestObject
from .settings import Settings

_ID = "applyset.kubernetes.io/id"
_TOOLING = "applyset.kubernetes.io/tooling"
_KINDS = "applyset.kubernetes.io/contains-group-kinds"
_NAMESPACES = "applyset.kubernetes.io/additional-namespaces"
_FORMER_KINDS = "kubeapi.ops/former-group-kinds"
_FORMER_NAMESPACES = "kubeapi.ops/former-namespaces"
_OUR_TOOLING = "kubeapi.ops/v1"
_PARENT_PREFIX = "applyset-"
_VALID_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,198}[a-z0-9])?")


@dataclass(frozen=True)
class Scope:
    """Where a set's objects may be: `Kind.group` names, and namespaces."""

    kinds: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()

    @classmethod
    def of(cls, members: Iterable[ManifestObject]) -> Scope:
        keys = [member.key for member in members]
        kinds = frozenset(f"{key.kind}.{key.group}".rstrip(".") for key in keys)
        return cls(kinds, frozenset(key.namespace for key in keys if key.namespace))

    def __or__(self, other: Scope) -> Scope:
        return Scope(self.kinds | other.kinds, self.namespaces | other.namespaces)

    def __sub__(self, other: Scope) -> Scope:
        return Scope(self.kinds - other.kinds, self.namespaces - other.namespaces)


def set_id(name: str, namespace: str) -> str:
    digest = hashlib.sha256(f"{_PARENT_PREFIX}{name}.{namespace}.ConfigMap.".encode()).digest()
    return f"applyset-{base64.urlsafe_b64encode(digest).decode().rstrip('=')}-v1"


class ApplySet:
    """Runs of one set may overlap, so the record is only ever written on top of the version that was read."""

    def __init__(self, client: Client, name: str, settings: Settings, changes: ChangeSet) -> None:
        if not _VALID_NAME.fullmatch(name):
            raise InputError("prune must be a name for the set, of lower-case letters, digits, '-' and '.'.")
        self._client, self._name, self._namespace = client, name, settings.set_namespace
        self._may_take = settings.neighbours.may_take
        self.parent = Request(CONFIG_MAPS, self._namespace, _PARENT_PREFIX + name, dry_run=settings.dry_run)
        self.id = set_id(name, self._namespace)
        self._side_effects = changes.side_effects
        self._live = self._read()
        self.recorded = self._scope(self._live)
        # A plan allows writes to the record even so: another run may narrow it meanwhile.
        self._side_effects.append(Change(self.parent, Action.UNCHANGED, self._live, self._live, {}))
        self.parent.need(client, "get create patch delete")

    @property
    def former(self) -> Scope:
        """What left the record last. A run that overlapped may have made an object there, and been killed."""
        return Scope(_names(self._live, _FORMER_KINDS), _names(self._live, _FORMER_NAMESPACES))

    def enrol(self, member: ManifestObject) -> ManifestObject:
        if member.key == self.parent.key:
            raise InputError(f"{self.parent.subject} is the record of this set, and cannot be one of its objects.")
        body = member.request.body
        labels = {**(body["metadata"].get("labels") or {}), PART_OF: self.id}
        return replace(member, request=replace(member.request, body=with_metadata(body, labels=labels)))

    def check_claim(self, request: Request, live: Object | None) -> None:
        """An object in two sets would be pruned by one while the other still holds it."""
        is_anothers = dig(live, "metadata", "labels", PART_OF) not in (None, self.id)
        if live and is_anothers and not self._may_take(request.key, live):
            raise InputError(
                f"{request.subject} belongs to another prune set: take it out of one of them, or to move it, "
                f"remove its label {PART_OF}."
            )

    def announce(self, change: Change, manager: str, warn: Callable[[str], None]) -> None:
        """Whoever applies another team's object with their own may not know that this makes it theirs to delete."""
        before = change.before
        if before is None or dig(before, "metadata", "labels", PART_OF) == self.id:
            return
        writers = [entry for entry in entries(before) if not entry.get("subresource")]
        others = [
            entry for entry in writers if entry.get("manager") != manager and not is_ours(entry.get("manager", ""))
        ]
        if len(others) < len(writers):  # We have written to it too. An entry's time is that of its last change.
            others = [entry for entry in others if entry.get("time") == before["metadata"]["creationTimestamp"]]
            if not others:
                return
        maker = " or ".join(sorted({f'"{entry.get("manager")}"' for entry in others})) or "an unknown tool"
        warn(
            f"{change.request.subject} was made by {maker}, and joins the prune set {self._name}, which deletes it "
            'once it leaves the manifests: to prevent that, give it the annotation kubeapi.ops/prune: "false".'
        )

    def scope_of(self, members: Iterable[ManifestObject]) -> Scope:
        return Scope.of(members) | Scope(namespaces=frozenset({self._namespace}))

    def widen(self, scope: Scope, *, afresh: bool = False) -> None:
        """Recorded before the objects are written, so that the next run finds whatever an interrupted one left."""
        if afresh and not self.parent.dry_run:
            self.read_again()
        self._record(lambda recorded: recorded | scope)

    def read_again(self) -> None:
        self._live = self._read()
        self.recorded = self._scope(self._live)

    def try_widening(self, scope: Scope) -> None:
        """As a dry run."""
        if self.recorded | scope != self.recorded:
            self._send(self._body(self.recorded | scope), dry_run=True)

    def narrow(self, scope: Scope) -> None:
        """Unless another run has recorded something else since this one looked."""
        known = self.recorded
        self._record(lambda recorded: scope if recorded == known else recorded | scope)

    def forget(self) -> None:
        if self._live is None:
            return
        if not self.parent.dry_run:
            only_this = {"preconditions": {"resourceVersion": version_of(self._live)}}
            try:
                delete(self._client, replace(self.parent, body=only_this), self._live)
            except Conflict:
                self._client.warn(f"{self.parent.subject} stays, because another run has added to the set meanwhile.")
                return
        self._side_effects.append(Change(self.parent, Action.DELETED, self._live, None, {}))
        self._live, self.recorded = None, Scope()

    def _record(self, decide: Callable[[Scope], Scope]) -> None:
        conflicts, faults = conflict_backoff(), self._client.backoff()
        while (scope := decide(self.recorded)) != self.recorded:
            try:
                before, after = self._live, self._body(scope)
                after = after if self.parent.dry_run else self._send(after, dry_run=False)
                action = Action.CONFIGURED if before else Action.CREATED
                self._side_effects.append(Change(self.parent, action, before, after, after))
                self._live, self.recorded = before if self.parent.dry_run else after, scope
                return
            except (Conflict, UnconfirmedWrite) as error:
                if error.changed:
                    self._side_effects.append(Change(self.parent, Action.FAILED, self._live, None, {}, error=error))
                if not (conflicts if isinstance(error, Conflict) else faults).pause():
                    raise
            self.read_again()

    def _body(self, scope: Scope) -> Object:
        dropped = self.recorded - scope
        former = dropped if dropped != Scope() else self.former - scope
        annotations = {
            **({_FORMER_KINDS: ",".join(sorted(former.kinds))} if former.kinds else {}),
            **({_FORMER_NAMESPACES: ",".join(sorted(former.namespaces))} if former.namespaces else {}),
            _TOOLING: _OUR_TOOLING,
            _KINDS: ",".join(sorted(scope.kinds)),
            _NAMESPACES: ",".join(sorted(scope.namespaces - {self._namespace})),
        }
        return with_metadata(
            CONFIG_MAPS.type_fields, name=self.parent.name, labels={_ID: self.id}, annotations=annotations
        )

    def _send(self, body: Object, *, dry_run: bool) -> Object:
        query = {**self.parent.write_query(), "force": True}
        endpoint = self.parent.endpoint(self._client)
        try:
            if self._live is None:
                return dict(send_first(endpoint, body, query, dry_run, "").value)
            return dict(send_apply(endpoint, body, self._live, query, dry_run, "").value)
        except NoNamespace as error:
            raise error.advise("create the namespace first, or set create_namespace") from None

    def _read(self) -> Object | None:
        return self.parent.endpoint(self._client).find(self.parent.name)

    def _scope(self, parent: Object | None) -> Scope:
        if parent is None:
            return Scope()
        is_record = (dig(parent, "metadata", "annotations", _TOOLING) or "").startswith("kubeapi.ops/")
        if not is_record or dig(parent, "metadata", "labels", _ID) != self.id:
            raise InputError(f"{self.parent.subject} exists and is no record of this set: give prune another name.")
        return Scope(_names(parent, _KINDS), _names(parent, _NAMESPACES) | {self._namespace})


def _names(parent: Object | None, annotation: str) -> frozenset[str]:
    return frozenset(filter(None, (dig(parent, "metadata", "annotations", annotation) or "").split(",")))


@dataclass(frozen=True)
class Intent:
    """Which set a task is about to apply, and with which objects, in terms that are the same from any host."""

    # Each of these texts names the set, with its cluster.
    names: list[str]
    # A digest of which objects they are, whatever they hold. None if the set is to be removed.
    objects: str | None


def intent_of(client: Client, members: Sequence[ManifestObject], settings: Settings) -> Intent:
    keys = sorted(repr(tuple(member.key)) for member in members if not member.is_other_hook)
    return intent(client, settings.namespace, str(settings.prune), None if settings.absent else keys)


def intent(client: Client, namespace: str, name: str, contents: Sequence[str] | None) -> Intent:
    return Intent(
        [f"{cluster}/{namespace}/{name}" for cluster in _cluster_ids(client, namespace)],
        None if contents is None else hashlib.sha256(" ".join(contents).encode()).hexdigest(),
    )


def _cluster_ids(client: Client, namespace: str) -> list[str]:
    """An address does not tell: one cluster may have several, and 127.0.0.1 may be another cluster on each host.

    The uid of kube-system does. A user with rights in the set's namespace alone goes by an object that is always there.
    """

    def uid(landmark: tuple[Endpoint, str]) -> str | None:
        with suppress(Forbidden):
            return str(dig(landmark[0].find(landmark[1]), "metadata", "uid") or "")
        return None

    client = client.optionally()
    landmarks = [
        (Endpoint(client, NAMESPACES), "kube-system"),
        (Endpoint(client, CONFIG_MAPS, namespace), "kube-root-ca.crt"),
    ]
    return [found for found in parallel_map(uid, landmarks) if found] or [client.connection.server]
