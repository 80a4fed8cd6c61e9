# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Renders a change for `--diff`."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from .._formats.wording import first_few
from .._libraries import yaml
from .._objects.excerpts import changed_fields, changed_lines
from .._objects.fields import Object, clone, show_path, without_metadata
from .._objects.masking import masked
from .._objects.server_owned import LEFT_OUT_OF_DIFFS
from .change import Change

_FIELDS_NAMED = 10
_LONGEST_LINE = 1000
# Cut at commas, so that the pieces after an insertion stay the same.
_PIECE = re.compile(r"[^,]{1,200},?|,")


def render(change: Change, max_size: int) -> dict[str, str]:
    """Neither text has more than `max_size` bytes, unless that is 0: Ansible compares them in quadratic time."""
    before, after = (None if obj is None else change.version.restore(obj) for obj in (change.before, change.after))
    with_status = before is not None and after is not None
    old = _shown(before and masked(before, after, "old value"), with_status)
    new = _shown(after and masked(after, before, "new value"), with_status)
    subject = change.request.subject
    texts = {"before": _text(old) if old else "", "after": _text(new) if new else ""}
    if 0 < max_size < max(map(_size, texts.values())):
        texts = _excerpts(subject, old, new, max_size)
    return {"before_header": subject, "after_header": subject, **texts}


def _shown(obj: Object | None, with_status: bool) -> Object:
    shown: Object = clone(without_metadata(obj or {}, LEFT_OUT_OF_DIFFS))
    if not with_status:
        shown.pop("status", None)
    return shown


def _excerpts(subject: str, old: Object, new: Object, max_size: int) -> dict[str, str]:
    """The changed places of each field for which there is room, and a note that names the other fields."""
    before, after, left_out = [], [], []
    room_before = room_after = max_size
    for path, *values in changed_fields(old, new):
        was, now = _field_excerpts(show_path(path), *values)
        if _size(was) > room_before or _size(now) > room_after:
            left_out.append(show_path(path))
            continue
        before.append(was)
        after.append(now)
        room_before, room_after = room_before - _size(was), room_after - _size(now)
    note = f"{subject} is larger than max_diff_size ({max_size} bytes), so its diff "
    if left_out:
        note += f"leaves out the changes to {first_few(left_out, _FIELDS_NAMED, ', ')}.\n"
    else:
        note += "has only the places that changed.\n"
    return {"before": "".join(before), "after": "".join(after), "prepared": note}


def _field_excerpts(field: str, old: Any, new: Any) -> tuple[str, str]:
    old_lines, new_lines = _lines(old), _lines(new)
    before, after = [], []
    for in_old, in_new in changed_lines(old_lines, new_lines):
        heading = f"... {field}:\n"
        before += [heading, *(f"  {line}\n" for line in old_lines[in_old])]
        after += [heading, *(f"  {line}\n" for line in new_lines[in_new])]
    return "".join(before), "".join(after)


def _lines(value: Any) -> list[str]:
    if value is None:
        return []
    text = value if isinstance(value, str) else _text(value).removesuffix("\n").removesuffix("\n...")
    # A control character in the cluster's text must not reach the terminal.
    lines = (line if line.isprintable() else repr(line)[1:-1] for line in text.split("\n"))
    return [piece for line in lines for piece in (_PIECE.findall(line) if len(line) > _LONGEST_LINE else [line])]


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _text(value: Any) -> str:
    return str(yaml.dump(value, Dumper=_dumper(), allow_unicode=True, width=200))


@cache
def _dumper() -> Any:
    """Writes a text of several lines as a block, so that the diff shows just the lines that changed."""

    def represent(dumper: Any, text: str) -> Any:
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    dumper: Any = type("Dumper", (getattr(yaml, "CSafeDumper", yaml.SafeDumper),), {})
    dumper.add_representer(str, represent)
    dumper.add_multi_representer(int, dumper.represent_int)
    return dumper
