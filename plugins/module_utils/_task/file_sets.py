# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that a path, a folder or a glob stands for.

A folder that cannot be read is an error here, where `glob` would pass over it: its objects would be pruned.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Callable

from .._errors import InputError
from .files import Files

_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True)
class FileSet:
    files: Files
    option: str
    # The folder of a role that is searched first.
    home: str
    # Whether a folder gives the file of this name.
    takes: Callable[[str], bool]
    # None where the module has no such option.
    recursive: bool | None
    # Why a folder gives nothing, from the names in it.
    why_empty: Callable[[Sequence[str]], str]

    def expand(self, given: str) -> list[str]:
        """Never empty. A file that has this very name wins over a pattern."""
        found = self.files.locate(given, self.home)
        if found is None:
            if not _WILDCARD.search(given):
                raise InputError(f"{self.option}: there is no file {given!r}.")
            return self._glob(given)
        paths = self._inside(found)
        if not paths:
            entries = self._entries(found)
            has_deeper = self.recursive is False and any(entry.is_dir() for entry in entries)
            why = self.why_empty([entry.name for entry in entries])
            raise InputError(f"{self.option}: {found} {why}" + ("; set recursive?" if has_deeper else "."))
        return paths

    def _glob(self, pattern: str) -> list[str]:
        """Its fixed part is found as any folder is."""
        parts = pattern.split("/")
        fixed = next(index for index, part in enumerate(parts) if _WILDCARD.search(part))
        start = "".join(f"{part}/" for part in parts[:fixed])
        for root in [self.files.locate(start, self.home)] if start else self.files.roots(self.home):
            if root and os.path.isdir(root):
                paths = [path for match in self._matches(root, parts[fixed:]) for path in self._inside(match)]
                if paths:
                    return list(dict.fromkeys(paths))
        raise InputError(f"{self.option}: no file matches {pattern!r}.")

    def _matches(self, path: str, parts: Sequence[str]) -> Iterator[str]:
        if not parts:
            yield path
        elif not os.path.isdir(path):
            return
        elif parts[0] in ("", ".", ".."):
            yield from self._matches(os.path.join(path, parts[0]), parts[1:])
        elif parts[0] == "**":
            for folder in self._tree(path):
                yield from self._matches(folder, parts[1:])
        else:
            for entry in self._entries(path, hidden=parts[0].startswith(".")):
                if fnmatchcase(entry.name, parts[0]):
                    yield from self._matches(entry.path, parts[1:])

    def _inside(self, path: str) -> list[str]:
        if not os.path.isdir(path):
            return [path]
        entries = (
            entry for folder in (self._tree(path) if self.recursive else [path]) for entry in self._entries(folder)
        )
        return [entry.path for entry in entries if self.takes(entry.name) and not entry.is_dir()]

    def _tree(self, folder: str) -> Iterator[str]:
        yield folder
        for entry in self._entries(folder):
            if entry.is_dir(follow_symlinks=False):
                yield from self._tree(entry.path)

    def _entries(self, folder: str, *, hidden: bool = False) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted((entry for entry in entries if hidden or entry.name[0] != "."), key=lambda one: one.name)
        except OSError as error:
            raise InputError(f"{self.option}: {folder} cannot be read ({error.strerror}).") from None
