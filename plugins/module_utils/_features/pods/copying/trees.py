# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What is at each end of a copy, and the steps from one to the other."""

from __future__ import annotations

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...._errors import KubeError

# A key is what follows the root in a path: nothing for the root itself, else `/a/b`.
ROOT = ""
STAGE_PREFIX = ".kubeapi-copy-"
_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}


@dataclass(frozen=True)
class Entry:
    kind: str
    mode: int
    size: int = 0
    # Where a link points.
    target: str = ""

    @classmethod
    def of(cls, mode: int, size: int) -> Entry:
        kind = _KINDS.get(stat.S_IFMT(mode), "special file")
        # A directory inherits setgid, as in a volume with an fsGroup, and chmod does not always clear it.
        return cls(kind, mode & (0o1777 if kind == "directory" else 0o7777), size)


Tree = dict[str, Entry]


class CopyEnd(Protocol):
    @property
    def root(self) -> str:
        """The path that is copied from or to."""

    def digests(self, keys: Sequence[str]) -> list[str]:
        """The SHA-256 of each file."""


@dataclass(frozen=True)
class CopyPlan:
    """Each part is in the order of its keys, so parents come first."""

    directories: Tree
    files: Tree
    links: Tree
    modes: Tree

    @property
    def keys(self) -> list[str]:
        return sorted({*self.directories, *self.files, *self.links, *self.modes})

    @property
    def last_modes(self) -> list[tuple[str, int]]:
        """To set at the end and children first, since a mode may lock a directory."""
        return sorted(((key, entry.mode) for key, entry in {**self.directories, **self.modes}.items()), reverse=True)


def plan(source: CopyEnd, wanted: Tree, destination: CopyEnd, present: Mapping[str, Entry]) -> CopyPlan:
    for key, entry in sorted(wanted.items()):
        kinds = {entry.kind, present.get(key, entry).kind}
        # So nothing is ever written through a link, and no directory is ever removed.
        if len(kinds) > 1 and kinds != {"file", "link"}:
            path = shown(destination.root + key)
            raise KubeError(f"Cannot copy a {entry.kind} to {path!r}, which is a {present[key].kind}: remove it first.")
    # Files in /proc tell a size of 0, whatever they hold.
    alike = [
        key
        for key, entry in wanted.items()
        if key in present and entry.kind == present[key].kind == "file" and entry.size in (0, present[key].size)
    ]
    same = {key for key, one, other in zip(alike, source.digests(alike), destination.digests(alike)) if one == other}
    steps = CopyPlan({}, {}, {}, {})
    for key, entry in sorted(wanted.items()):
        found = present.get(key)
        if entry.kind == "link":
            if found is None or found.target != entry.target:
                steps.links[key] = entry
        elif entry.kind == "file" and key not in same:
            steps.files[key] = entry
        elif found is None:
            steps.directories[key] = entry
        # A directory that is copied into, such as /tmp, keeps its own mode.
        elif found.mode != entry.mode and (key != ROOT or entry.kind == "file"):
            steps.modes[key] = entry
    return steps


def raw(text: str) -> bytes:
    """A file's name is any bytes."""
    return text.encode(errors="surrogateescape")


def shown(path: str) -> str:
    return raw(path.replace("/./", "/").removesuffix("/.") or "/").decode(errors="replace")
