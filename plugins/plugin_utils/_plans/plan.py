# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A plan: put together from the records of a run's tasks, and stored as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._objects.known_values import KnownValues
from ...module_utils._objects.leaves import LeafPath
from ...module_utils._objects.resource import ObjectKey
from ...module_utils._plans.cluster import ClusterId
from ...module_utils._plans.entry import (
    CHANGE,
    COUNTED,
    CREATE,
    DELETE,
    HIDDEN,
    LATER_DELETE,
    LATER_WRITE,
    RANDOM,
    RECORD,
    RECREATE,
    RUN,
    PlanEntry,
)
from ...module_utils._plans.rights import Right
from ...module_utils._plans.values import is_public

FORMAT = 1
_RUNS = {"exec": "runs a command or copies files in a container", "drain": "evicts whichever pods are then on the node"}


@dataclass
class Cluster:
    name: str
    addresses: list[ClusterId] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    rights: set[Right] = field(default_factory=set)


@dataclass(frozen=True)
class Note:
    """Something that the plan cannot vouch for. It holds no value, so it may be shown."""

    task: str
    what: str
    subject: str = ""
    cluster: str = ""


class Plan:
    def __init__(self, records: Iterable[Mapping[str, Any]] = ()) -> None:
        self.clusters: list[Cluster] = []
        self.failures: dict[Note, None] = {}
        self.unforeseen: dict[Note, None] = {}
        # By all but their hosts.
        self._entries: dict[str, PlanEntry] = {}
        self._changed: dict[str, dict[ObjectKey, PlanEntry]] = {}
        for record in records:
            self._add(record)

    @property
    def entries(self) -> list[PlanEntry]:
        return list(self._entries.values())

    @property
    def changes(self) -> list[PlanEntry]:
        return [entry for entry in self._entries.values() if entry.action in COUNTED]

    def hide(self, secrets: KnownValues) -> None:
        """Each task has hidden those that it knew itself."""

        def is_secret(path: LeafPath, value: Any) -> bool:
            texts = value if isinstance(value, list) else [value]
            is_known = any(isinstance(text, str) and secrets.mask(text) != text for text in texts)
            return is_known and value not in (HIDDEN, RANDOM) and not is_public(path, value)

        for entry in self._entries.values():
            for at, one in enumerate(entry.fields):
                if is_secret(one.path, one.before) or is_secret(one.path, one.after):
                    entry.fields[at] = one.hidden()
                elif one.before != HIDDEN:
                    entry.fields[at] = one._replace(stamps=())
            self._note_doubts(entry)

    def as_json(self) -> str:
        clusters = [
            {"name": one.name, "addresses": [way._asdict() for way in one.addresses], "hosts": one.hosts}
            for one in self.clusters
        ]
        head = {
            "format": FORMAT,
            "counts": counts(self.changes),
            "clusters": [{**one, "counts": counts(self.changes_in(one["name"]))} for one in clusters],
        }
        lists = {
            "failures": map(vars, self.failures),
            "unforeseen": map(vars, self.unforeseen),
            "changes": (entry.as_json() for entry in self.changes),
            "allowed": (entry.as_json() for entry in self.entries if entry.action not in COUNTED),
        }
        # One line for each item, so that it can be searched and compared.
        parts = [f' "{key}": {json.dumps(value)}' for key, value in head.items()]
        parts += [f' "{key}": [{",".join(map(_line, items))}\n ]' for key, items in lists.items()]
        return "{\n" + ",\n".join(parts) + "\n}\n"

    def changes_in(self, cluster: object) -> list[PlanEntry]:
        return [entry for entry in self.changes if entry.cluster == cluster]

    def _add(self, record: Mapping[str, Any]) -> None:
        task, host = record["task"], record["host"]
        cluster = self._cluster(ClusterId(*record["cluster"])) if "cluster" in record else Cluster("")
        cluster.rights.update(Right(*one) for one in record.get("rights", ()))
        if host not in cluster.hosts:
            cluster.hosts.append(host)
        if "failure" in record:
            for subject, reason in record.get("refused") or [("", record["failure"])]:
                # A message may quote a value, so only the run's output has it.
                word = reason if str(reason).replace(" ", "").isalpha() and reason else "see the run's output"
                what = f"would fail ({word})" + ("" if record["went_on"] else ", which the playbook allows for")
                self.failures[Note(task, what, subject, cluster.name)] = None
        if record.get("has_run"):
            self.unforeseen[Note(task, "has check_mode: false, and so has run already", cluster=cluster.name)] = None
        if record.get("is_exempt"):
            self.unforeseen[Note(task, "has kubeapi_unplanned, and may write anything", cluster=cluster.name)] = None
            return
        for stored in record.get("entries", ()):
            for entry in self._beside_earlier(replace(PlanEntry.from_json(stored), cluster=cluster.name, task=task)):
                entry = self._entries.setdefault(json.dumps(entry.as_json()), entry)
                if host not in entry.hosts:
                    entry.hosts = [*entry.hosts, host]
                self._note_doubts(entry)

    def _note_doubts(self, entry: PlanEntry) -> None:
        self.unforeseen.update(
            {Note(entry.origin, what, entry.subject, entry.cluster): None for what in _doubts(entry)}
        )

    def _beside_earlier(self, entry: PlanEntry) -> Iterator[PlanEntry]:
        """Check mode shows each task the cluster without what the earlier ones would have done."""
        changed = self._changed.setdefault(entry.cluster, {})
        if not entry.api_version:  # The task has named only a kind, which the server does not have yet.
            named = (one for one in changed.values() if one.name == entry.name and one.resource.is_called(entry.kind))
            meant = next(named, entry)
            entry = replace(entry, api_version=meant.api_version, kind=meant.kind)
        if entry.action in (LATER_WRITE, LATER_DELETE) and not entry.name:  # A selector may match what is created.
            made = [one for one in changed.values() if one.action == CREATE and one.key[:2] == entry.key[:2]]
            for one in (one for one in made if entry.namespace in (None, one.namespace)):
                yield replace(
                    one,
                    action=entry.action,
                    fields=[],
                    checked=False,
                    task=entry.task,
                    stack_entry=entry.stack_entry,
                    hosts=[],
                )
        elif entry.action in (LATER_WRITE, LATER_DELETE):
            yield from [entry] if entry.key in changed else []
        else:
            yield entry
            earlier = changed.setdefault(entry.key, entry) if entry.action in COUNTED else entry
            is_other = (earlier.action, earlier.fields) != (entry.action, entry.fields)
            if is_other and DELETE not in (earlier.action, entry.action) and (entry.uid or entry.action == CREATE):
                yield replace(entry, action=LATER_WRITE, fields=[], hosts=[])

    def _cluster(self, address: ClusterId) -> Cluster:
        found = next((one for one in self.clusters if any(map(address.is_same, one.addresses))), None)
        if found is None:
            alike = sum(one.addresses[0].server == address.server for one in self.clusters)
            found = Cluster(address.server.partition("//")[2] + (f" ({alike + 1})" if alike else ""))
            self.clusters.append(found)
        if address not in found.addresses and (address.uid or all(address[:2] != way[:2] for way in found.addresses)):
            found.addresses.append(address)
        return found


def counts(changes: Iterable[PlanEntry]) -> dict[str, int]:
    """Of objects, however many tasks write them. One that is made again is deleted and created."""
    actions: dict[object, set[str]] = {}
    for entry in changes:
        of_object = actions.setdefault((entry.cluster, entry.key), set())
        of_object.update((CREATE, DELETE) if entry.action == RECREATE else (entry.action,))
    found = Counter(action for some in actions.values() for action in (some - {CHANGE} or some))
    return {action: found[action] for action in (CREATE, CHANGE, DELETE)}


def load(path: str) -> dict[str, Any]:
    """What a task needs of a stored plan."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(
                f"The plan {path} has format {stored['format']}, which a newer kubeapi.ops writes: "
                "apply it with that version, or make it again with this one."
            )
        entries = [*stored["changes"], *stored["allowed"]]
        known = {one["name"] for one in stored["clusters"] if [ClusterId(**way) for way in one["addresses"]]}
        parsed = list(map(PlanEntry.from_json, entries))
        is_whole = counts(one for one in parsed if one.action in COUNTED) == stored["counts"]
        if stored["format"] != FORMAT or not is_whole or not known >= {one.cluster for one in parsed}:
            raise ValueError
        clusters = [{key: one[key] for key in ("name", "addresses", "hosts")} for one in stored["clusters"]]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(f"The plan {path} is damaged, or is no plan: make it again with kubeapi_save_plan.") from None
    return {"clusters": clusters, "entries": entries}


def _line(item: object) -> str:
    return f"\n  {json.dumps(item)}"


def _doubts(entry: PlanEntry) -> Iterator[str]:
    if entry.action == RUN:
        yield _RUNS.get(entry.subresource) or (f"makes a {entry.subresource}" if entry.subresource else "runs a hook")
    elif entry.action == LATER_DELETE:
        yield "may delete what an earlier task writes"
    elif entry.action == LATER_WRITE:
        yield (
            "may change what an earlier task creates"
            if entry.is_open
            else "acts on what an earlier task changes, and may undo that"
        )
    elif entry.action == RECORD:
        yield from ["runs a Job whose CronJob is not there yet"] if entry.kind == "Job" else []
    elif entry.kind == "Job" and entry.action in (CREATE, RECREATE):
        yield "runs a Job"
    if entry.action not in COUNTED:
        return
    if not entry.plural:
        yield "has a kind whose CRD is not there yet"
    elif entry.is_open:
        yield "changes it in a way that cannot be told yet"
    elif not entry.checked:
        yield "was not checked by the server"
    if entry.is_prefix or any(one.after == RANDOM for one in entry.fields):
        yield "has a name or values that differ in each run"
    # A digest of ours follows from the fields that the plan does enforce.
    hidden = [one for one in entry.fields if one.after == HIDDEN and not one.path[-1].startswith("kubeapi.ops/")]
    if hidden and entry.kind != "Secret":
        yield "has values that may be secret, which the plan neither holds nor enforces"
