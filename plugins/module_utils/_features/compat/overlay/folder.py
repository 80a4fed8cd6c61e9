# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One collection of an overlay on disk. Nothing here writes or deletes through a link."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from ...._errors import KubeError
from ...._system.files import FileWriter, clear_drafts, is_drafts, locked, make_folder, refuse_links

MARKER = "kubeapi-overlay.json"
MANIFEST, RUNTIME, PLUGINS = "MANIFEST.json", "meta/runtime.yml", "plugins"
_FORMAT = 1
# What release 1.1.0 left when it was interrupted.
_OLD_DRAFT = re.compile(r"\.(kubeapi-overlay\.json|MANIFEST\.json|runtime\.yml|plugins)\.[0-9a-f]{8}")

# By name: the text of a file, or the target of a link.
Content = Mapping[str, Union[str, Path]]


@dataclass(frozen=True)
class OverlayFolder:
    path: Path

    @property
    def is_ours(self) -> bool:
        return (self.path / MARKER).is_file() and not self.path.is_symlink()

    @property
    def is_taken(self) -> bool:
        """By something that this collection did not make."""
        with locked(self.path):
            if not os.path.lexists(self.path) or self.is_ours:
                return False
            return self.path.is_symlink() or not self.path.is_dir() or not all(map(_is_draft, self.path.iterdir()))

    def content(self) -> Content:
        """What it holds now. A folder that could not be removed whole would go on hiding the real collection."""
        with locked(self.path):
            return self._content()

    def marker(self) -> str:
        self._refuse_links()
        made = self._parents_made() if self.is_ours else sum(not parent.exists() for parent in self.path.parents)
        return json.dumps({"format": _FORMAT, "parents_made": made}) + "\n"

    def write(self, content: Content) -> None:
        """The marker comes first and goes last, so that a second run can finish what was interrupted."""
        make_folder(self.path)
        with locked(self.path), FileWriter(self.path) as writer:
            before = self._content()
            self._clear_drafts(writer)
            for name in sorted(content, key=lambda name: name != MARKER):
                wanted = content[name]
                # The marker of whoever came first knows which folders were missing.
                if wanted == before.get(name) or (name == MARKER and before):
                    continue
                if isinstance(wanted, Path):
                    writer.link(name, wanted)
                else:
                    writer.write(name, wanted.encode())
            for name in before.keys() - content.keys():
                writer.remove(name)

    def remove(self) -> None:
        with locked(self.path), FileWriter(self.path) as writer:
            if not self.is_ours:  # Another host's task has had its turn.
                return
            made, names = self._parents_made(), self._content().keys()
            self._clear_drafts(writer)
            for name in names - {MARKER}:
                writer.remove(name)
            with suppress(FileNotFoundError):
                (self.path / RUNTIME).parent.rmdir()
            writer.remove(MARKER)
            self.path.rmdir()
        with suppress(OSError):  # The first that holds something else stays, and so do those above it.
            for parent in list(self.path.parents)[:made]:
                parent.rmdir()

    def _content(self) -> Content:
        if not self.is_ours:
            return {}
        self._refuse_links()
        self._parents_made()
        entries = {str(path.relative_to(self.path)): path for path in _entries(self.path) if not _is_draft(path)}
        known = {name for name in entries if name in (MARKER, MANIFEST, RUNTIME) and not entries[name].is_symlink()}
        if (self.path / PLUGINS).is_symlink():
            known.add(PLUGINS)
        if foreign := sorted(set(entries) - known):
            raise KubeError(
                f"The overlay in {self.path} also holds {', '.join(foreign)}, which this module did not make: "
                "move that away first."
            )
        return {
            name: path.readlink() if name == PLUGINS else path.read_text("utf-8", "replace")
            for name, path in entries.items()
        }

    def _refuse_links(self) -> None:
        dest = self.path.parents[2]
        refuse_links(dest, str(self.path.relative_to(dest)))

    def _clear_drafts(self, writer: FileWriter) -> None:
        for path in list(_entries(self.path)):
            if is_drafts(path.name):
                clear_drafts(path.parent)
            elif _is_draft(path):
                writer.remove(str(path.relative_to(self.path)))

    def _parents_made(self) -> int:
        try:
            marker = json.loads((self.path / MARKER).read_bytes())
            if marker["format"] > _FORMAT:
                raise KubeError(f"A later release of kubeapi.ops made the overlay in {self.path}: use that release.")
            return max(int(marker["parents_made"]), 0)
        except (ValueError, KeyError, TypeError):
            raise KubeError(f"{self.path / MARKER} is damaged: delete {self.path}, and run this task again.") from None


def _entries(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name == "meta" and path.is_dir() and not path.is_symlink():
            yield from path.iterdir()
        else:
            yield path


def _is_draft(path: Path) -> bool:
    return is_drafts(path.name) or bool(_OLD_DRAFT.fullmatch(path.name))
