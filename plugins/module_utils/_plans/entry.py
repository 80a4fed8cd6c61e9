# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One object in a plan. The names here are a stored format: see docs/support.md."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._objects.groups import api_group
from .._objects.leaves import LeafPath
from .._objects.resource import ObjectKey, Resource

CREATE, CHANGE, RECREATE, DELETE = COUNTED = "create", "change", "recreate", "delete"
# A command, a hook or a drain, whose effects nobody can tell.
RUN = "run"
# The record of a prune set or of a Helm release, or a lock. It may be written in any way.
RECORD = "record"
# A later task writes to, or deletes, what an earlier one changes. Check mode has not shown it that change.
LATER_WRITE, LATER_DELETE = "later write", "later delete"
ACTIONS = (*COUNTED, RUN, RECORD, LATER_WRITE, LATER_DELETE)

# In the place of values.
HIDDEN, RANDOM = "(hidden)", "(random)"
_REVISION = re.compile(r"(?<=\.v)\d+$")


class PlannedField(NamedTuple):
    path: LeafPath
    # None if it is not there.
    before: Any
    after: Any
    # Of a hidden value, who had written it and when: that is all by which an edit can be told.
    stamps: tuple[str, ...] = ()

    def hidden(self) -> PlannedField:
        before, after = (None if value is None else HIDDEN for value in (self.before, self.after))
        return self._replace(before=before, after=after)


@dataclass
class PlanEntry:
    action: str
    api_version: str
    kind: str
    # Empty for a kind that the server did not have.
    plural: str
    namespace: str | None
    name: str
    subresource: str = ""
    # Whether the rest of the name is drawn in each run.
    is_prefix: bool = False
    # That of the object which the plan saw.
    uid: str | None = None
    fields: list[PlannedField] = field(default_factory=list)
    # The field managers under which the task writes.
    managers: list[str] = field(default_factory=list)
    # Whether the server has accepted it in a dry run.
    checked: bool = True
    # Whether it needs no write as things are. Only a record is listed even so.
    is_idle: bool = False
    # The reason for which it would fail.
    refusal: str | None = None
    cluster: str = ""
    task: str = ""
    # Its name, if the task is a stack.
    stack_entry: str = ""
    hosts: list[str] = field(default_factory=list)

    @property
    def resource(self) -> Resource:
        payload = ("autoscaling/v1", "Scale") if self.subresource == "scale" else None
        return Resource(self.api_version, self.kind, self.plural, bool(self.namespace), self.subresource, payload)

    @property
    def key(self) -> ObjectKey:
        return ObjectKey(api_group(self.api_version), self.kind, self.namespace, self.name)

    @property
    def subject(self) -> str:
        return self.resource.describe(self.namespace, self.name + "*" * self.is_prefix)

    @property
    def origin(self) -> str:
        return f"{self.task}, entry {self.stack_entry}" if self.stack_entry else self.task

    @property
    def is_open(self) -> bool:
        """Whether nothing is known of how the object will be written."""
        return (
            self.action == RECORD
            or (self.action == CHANGE and not self.fields)
            or (self.action == LATER_WRITE and not self.checked)
        )

    def serves(self, task: str) -> bool:
        """What says exactly what is written serves any task. A freer hand is only for the task that needs it."""
        is_free = self.action in (LATER_WRITE, LATER_DELETE) or (
            self.action == CHANGE and not (self.fields and self.uid)
        )
        return task == self.task or not is_free

    def is_about(self, resource: Resource, namespace: str | None, name: str) -> bool:
        if self.plural:
            is_kind = (resource.group, resource.kind) == self.key[:2] or (
                resource.is_project and self.resource.is_project
            )
        else:  # Its scope was a guess, and so may be its name.
            is_kind = resource.is_called(self.kind) and self.key.group in ("", resource.group)
        is_named = name.startswith(self.name) if self.is_prefix else stem(name) == stem(self.name)
        is_exact = self.is_prefix or self.action == RECORD or name == self.name
        return is_kind and is_named and is_exact and (namespace == self.namespace or not (self.plural or namespace))

    def as_json(self) -> dict[str, Any]:
        keys = PlannedField._fields
        fields = [
            {key: value for key, value in zip(keys, one) if value is not None and value != ()} for one in self.fields
        ]
        return {**vars(self), "fields": fields}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> PlanEntry:
        fields = [
            PlannedField(tuple(one["path"]), one.get("before"), one.get("after"), tuple(one.get("stamps", ())))
            for one in stored["fields"]
        ]
        entry = cls(**{**stored, "fields": fields})
        texts = (entry.api_version, entry.kind, entry.plural, entry.name, entry.namespace or "", entry.cluster)
        steps = (step for one in fields for step in one.path or [None])
        if entry.action not in ACTIONS or not all(isinstance(text, str) for text in (*texts, *steps)):
            raise ValueError("an entry is malformed")
        return entry


def stem(name: str) -> str:
    """The same for the records of all revisions of a Helm release."""
    return _REVISION.sub("", name)
