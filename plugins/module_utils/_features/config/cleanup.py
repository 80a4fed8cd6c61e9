# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Deletes the ConfigMaps or Secrets that a task made, unless something still names them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ..._client.api.endpoint import METADATA_ONLY
from ..._client.net.api_errors import ApiError, Forbidden
from ..._client.net.client import Client
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.ownership import protection
from ..._system.parallel import parallel_map
from ..._verbs.change import Action, Change
from ..._verbs.delete import delete
from ..._verbs.request import Request
from ..._waiting.progress import WaitOptions
from ..._waiting.targets import WaitTarget, gone
from ..._waiting.wait import WaitFailed, wait
from .contents import has_its_hash, looks_hashed
from .users import ReferenceSearch, User

_CONTENT = ("f:data", "f:binaryData", "f:type")
# Four times the grace period that a pod has by default.
_SECONDS_TO_LEAVE = 120


@dataclass
class Cleanup:
    """`changes` and `kept` fill as the work goes, so that a failure still tells what was done."""

    client: Client
    # Its name is the one without a hash.
    request: Request
    manager: str
    changes: list[Change] = field(default_factory=list)
    # Why each object stays, by its name.
    kept: dict[str, str] = field(default_factory=dict)

    def remove(self, waits: WaitOptions, *, hashed: bool) -> None:
        """The object, or all whose names have a hash. The task asked for each to go, so one that stays is a warning."""
        found = self._hashed() if hashed else self._read([self.request.name])
        ours = [live for live in found if self._is_ours(live, hashed=hashed)]
        for live in self._unused(ours, partial(self._remaining_users, waits=waits), hashed=hashed):
            self._delete(live)
        for name, why in self.kept.items():
            self.client.warn(f"{self._subject(name)} was kept: {why}.")

    def trim(self, current: str, keep: int) -> None:
        """The objects before the current one, except the newest. That some are still in use is the normal case."""
        try:
            earlier = [live for live in self._hashed() if live["metadata"]["name"] != current]
        except Forbidden as error:
            self.client.warn(f"No earlier object was deleted. {error.message}")
            return
        ours = [live for live in earlier if self._is_ours(live, hashed=True) and not self._is_protected(live)]
        for live in self._unused(sorted(ours, key=_creation, reverse=True)[keep:], ReferenceSearch.users, hashed=True):
            name = live["metadata"]["name"]
            deletion = Change(replace(self.request, name=name), Action.DELETED, live, None, {})
            # A rollout frees the object of its oldest revision, which no plan can foresee.
            if self.client.gate.allows(self.client, deletion):
                self._delete(live)
            else:
                self.kept[name] = "the plan does not delete it"

    def need_rights(self) -> None:
        """Also on a day when nothing is old enough to go."""
        self.request.need(self.client, "get list delete")
        built_in, custom = ReferenceSearch(self.client, self.request.resource.kind, "", (), False).kinds()
        for resource in (one for one in (*built_in, *custom) if one.namespaced):
            self.client.need("list", resource, self.request.namespace)

    def _hashed(self) -> list[Object]:
        listed = self.request.endpoint(self.client).list(accept=METADATA_ONLY, keep=lambda item: item["metadata"])[1]
        return self._read([item["name"] for item in listed if looks_hashed(self.request.name, item["name"])])

    def _read(self, names: list[str]) -> list[Object]:
        found = parallel_map(self.request.endpoint(self.client).find, names)
        return [live for live in found if live and not is_terminating(live)]

    def _is_ours(self, live: Object, *, hashed: bool) -> bool:
        """Others may have added labels or annotations. Whoever creates an object with keys owns its `data` for good."""
        name, entries = live["metadata"]["name"], live["metadata"].get("managedFields") or []
        others = [entry for entry in entries if (entry["manager"], entry["operation"]) != (self.manager, "Apply")]
        writers = [
            entry["manager"] for entry in others if any(dig(entry, "fieldsV1", key) is not None for key in _CONTENT)
        ]
        if writers:
            self.kept[name] = f"{writers[0]} made it or wrote keys in it, so delete it with kubeapi.ops.k8s_request"
        elif len(others) == len(entries):
            self.kept[name] = f"nothing shows that {self.manager} made it, so delete it with kubeapi.ops.k8s_request"
        elif hashed and not has_its_hash(self.request.name, live):
            self.kept[name] = "the end of its name is not the hash of its content"
        return name not in self.kept

    def _is_protected(self, live: Object) -> bool:
        if because := protection(live):
            self.kept[live["metadata"]["name"]] = because
        return bool(because)

    def _unused(
        self, candidates: list[Object], find_users: Callable[[ReferenceSearch], list[User]], *, hashed: bool
    ) -> list[Object]:
        if not candidates:
            return []
        names = [live["metadata"]["name"] for live in candidates]
        search = ReferenceSearch(self.client, self.request.resource.kind, str(self.request.namespace), names, hashed)
        try:
            users = find_users(search)
        except ApiError as error:
            self.kept.update(dict.fromkeys(names, "its users are unknown"))
            self.client.warn(f"Nothing was deleted, as it may be in use. {error.message}")
            return []
        for user in reversed(users):
            self.kept.update(dict.fromkeys(user.names, f"{user.resource.kind} {user.name} names it"))
        return [live for name, live in zip(names, candidates) if name not in self.kept]

    def _remaining_users(self, search: ReferenceSearch, waits: WaitOptions) -> list[User]:
        """Those that are left once the pods of a workload that has just been deleted have gone too."""
        users = search.users()
        staying = [user for user in users if not user.is_leaving]
        if self.request.dry_run:
            return staying
        held = {name for user in staying for name in user.names}
        awaited = [user for user in users if not held.issuperset(user.names)]
        if not awaited:
            return users
        targets = [
            WaitTarget(resource, search.namespace if resource.namespaced else None, name, gone(uid), absent=True)
            for resource, name, uid, *_rest in awaited
        ]
        with suppress(WaitFailed):
            wait(self.client, targets, _SECONDS_TO_LEAVE, waits)
        return search.users()

    def _delete(self, live: Object) -> None:
        self.changes.append(delete(self.client, replace(self.request, name=live["metadata"]["name"]), live))

    def _subject(self, name: str) -> str:
        return self.request.resource.describe(self.request.namespace, name)


def _creation(live: Object) -> tuple[str, int, str]:
    """Times are in whole seconds. Within one, the longer or else the greater resourceVersion is the later."""
    metadata = live["metadata"]
    return metadata["creationTimestamp"], len(metadata["resourceVersion"]), metadata["resourceVersion"]
