# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A plan for a pull request. It shows no value that could be secret, and no text of others as Markdown."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ...module_utils._formats.wording import first_few
from ...module_utils._objects.leaves import ORDER, show_leaf
from ...module_utils._objects.volumes import holds_data
from ...module_utils._plans.entry import (
    CHANGE,
    CREATE,
    DELETE,
    HIDDEN,
    RANDOM,
    RECORD,
    RECREATE,
    PlanEntry,
    PlannedField,
)
from ...module_utils._plans.values import is_public
from .plan import Note, Plan, counts

# A comment on GitHub holds 65,535.
LIMIT = 59_000
_ROOM_FOR_NOTES = 6_000
_ROOM_FOR_A_HEADING = 400
_FIELDS_SHOWN, _SUBJECTS_SHOWN, _LONGEST_TEXT = 12, 5, 300
_HEADINGS = {DELETE: "Deleted", RECREATE: "Deleted and made again", CHANGE: "Changed", CREATE: "Created"}
_HELM_RECORD = "sh.helm.release.v1."


def headline(changes: Iterable[PlanEntry], *, is_done: bool = False) -> str:
    words = {CREATE: "created", CHANGE: "changed", DELETE: "deleted"}
    return ", ".join(f"{n} {words[action] if is_done else f'to {action}'}" for action, n in counts(changes).items())


def as_markdown(plan: Plan) -> str:
    has_many = len(plan.clusters) > 1
    head = f"# Plan: {headline(plan.changes)}\n" + _counts_of_clusters(plan)
    head += _section("Tasks that would fail", _notes(plan.failures, has_many), _ROOM_FOR_NOTES)
    tail = _section("Helm releases and records", _records(plan, has_many), _ROOM_FOR_NOTES // 2)
    tail += _section("Not foreseen or not checked", _notes(plan.unforeseen, has_many), _ROOM_FOR_NOTES)
    body = ""
    for number, (action, heading) in enumerate(_HEADINGS.items()):
        room = LIMIT - len(head + body + tail) - (len(_HEADINGS) - number) * _ROOM_FOR_A_HEADING
        entries = sorted((one for one in plan.changes if one.action == action), key=_urgency)
        body += _objects(heading, entries, has_many, room)
    return head + body + tail


def _counts_of_clusters(plan: Plan) -> str:
    by_cluster: dict[str, list[PlanEntry]] = {one.name: [] for one in plan.clusters}
    for entry in plan.changes:
        by_cluster[entry.cluster].append(entry)
    rows = [
        f"| {_code(name).replace('|', '/')} | {' | '.join(map(str, counts(entries).values()))} |\n"
        for name, entries in sorted(by_cluster.items(), key=lambda pair: not pair[1])
    ]
    shown = _fitting(rows, _ROOM_FOR_NOTES)
    table = "\n| Cluster | Create | Change | Delete |\n|---|--:|--:|--:|\n" + "".join(shown) if rows else ""
    return table + _left_out(f"{len(rows) - len(shown)} more clusters", len(shown) < len(rows))


def _objects(heading: str, entries: Sequence[PlanEntry], has_many: bool, room: int) -> str:
    """Naming every object comes before the fields of any."""
    lines = _fitting([_object(entry, has_many) for entry in entries], room)
    room -= sum(map(len, lines))
    details = _fitting(["".join(_fields(entry)) for entry in entries[: len(lines)]], room)
    text = "".join(line + (details[at] if at < len(details) else "") for at, line in enumerate(lines))
    kinds = Counter(entry.kind for entry in entries[len(lines) :]).most_common()
    of_kinds = first_few([f"{number} {_code(kind[:40])}" for kind, number in kinds], 3, ", ")
    missing = [f"the fields of the last {len(lines) - len(details)} objects above"] * (len(details) < len(lines))
    missing += [f"{len(entries) - len(lines)} more objects ({of_kinds})"] * bool(kinds)
    return f"\n## {heading}\n\n{text}{_left_out(', and '.join(missing), bool(missing))}" if entries else ""


def _urgency(entry: PlanEntry) -> tuple[bool, bool]:
    return not (entry.action == DELETE and _loses_data(entry)), not entry.refusal


def _loses_data(entry: PlanEntry) -> bool:
    return holds_data(entry.resource) or entry.kind in ("Namespace", "CustomResourceDefinition")


def _object(entry: PlanEntry, has_many: bool) -> str:
    remarks = [
        *(["**with the data in it**"] if entry.action == DELETE and _loses_data(entry) else []),
        *([f"in {_code(entry.cluster)}"] if has_many else []),
        f"by {_code(entry.origin)}",
        *([f"**refused** ({_code(entry.refusal)})"] if entry.refusal else []),
        *([] if entry.checked else ["not checked by the server"]),
    ]
    return f"- {_code(entry.subject)}, {', '.join(remarks)}\n"


def _fields(entry: PlanEntry) -> Iterator[str]:
    if entry.action == DELETE:
        return
    fields = [one for one in entry.fields if one.before != one.after or one.after in (HIDDEN, RANDOM)]
    if entry.action == CREATE:
        fields = [one for one in fields if is_public(one.path, one.after)]
    fields.sort(key=lambda one: not is_public(one.path, one.after))
    for one in fields[:_FIELDS_SHOWN]:
        yield f"  - {_code(show_leaf(one.path).removesuffix(ORDER))}: {_change(one, entry)}\n"
    if len(fields) > _FIELDS_SHOWN:
        yield f"  - {len(fields) - _FIELDS_SHOWN} more fields are left out\n"


def _change(field: PlannedField, entry: PlanEntry) -> str:
    path, before, after = field[:3]
    if path[-1] == ORDER:
        return "in another order"
    if not all(is_public(path, value) for value in (before, after) if value is not None) or before is after is None:
        return "added" if before is None else "removed" if after is None else "changed"
    if before is None or not entry.uid:
        return _value(after) if entry.action == CREATE or not entry.uid else f"set to {_value(after)}"
    return f"{_value(before)} → {'not set' if after is None else _value(after)}"


def _records(plan: Plan, has_many: bool) -> list[str]:
    lines: dict[str, None] = {}
    for entry in (one for one in plan.entries if one.action == RECORD and not one.is_idle):
        release = entry.name.removeprefix(_HELM_RECORD).rpartition(".v")[0]
        subject = f"Helm release {entry.namespace}/{release}" if entry.name.startswith(_HELM_RECORD) else entry.subject
        where = f" in {_code(entry.cluster)}," if has_many else ""
        lines[f"- {_code(subject)},{where} by {_code(entry.origin)}\n"] = None
    return list(lines)


def _notes(notes: Iterable[Note], has_many: bool) -> list[str]:
    def topic(note: Note) -> tuple[str, str, str]:
        return note.task, note.what, note.cluster if has_many else ""

    first = {topic(note): number for number, note in reversed(list(enumerate(notes)))}
    lines = []
    for (task, what, cluster), group in groupby(sorted(notes, key=lambda note: first[topic(note)]), topic):
        subjects = first_few([_code(note.subject) for note in group if note.subject], _SUBJECTS_SHOWN, ", ")
        lines.append(
            f"- {_code(task)}{f' in {_code(cluster)}' if cluster else ''} {what}{f': {subjects}' if subjects else ''}\n"
        )
    return lines


def _section(heading: str, lines: Sequence[str], room: int) -> str:
    shown = _fitting(lines, room)
    rest = _left_out(f"{len(lines) - len(shown)} more lines", len(shown) < len(lines))
    return f"\n## {heading}\n\n{''.join(shown)}{rest}" if lines else ""


def _fitting(texts: Sequence[str], room: int) -> Sequence[str]:
    for number, text in enumerate(texts):
        room -= len(text)
        if room < 0:
            return texts[:number]
    return texts


def _left_out(what: str, is_any: bool) -> str:
    return f"\n**Left out** for lack of room: {what}. `plan.json` has them all.\n" if is_any else ""


def _value(value: Any) -> str:
    return _code(value if isinstance(value, str) else json.dumps(value))


def _code(text: str) -> str:
    """Inside backticks nothing is markup, a mention or a link."""
    plain = "".join(one if one.isprintable() and one != "`" else "?" for one in text[:_LONGEST_TEXT])
    return f"`{plain}{'…' if len(text) > _LONGEST_TEXT else ''}`"
