# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the end of a copy that is in a container, with tools that busybox has. What comes back is not trusted."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from shlex import quote
from typing import BinaryIO, Callable

from ...._client.api.container import Container
from ...._errors import KubeError
from ..command import Command, Input, NoProgram
from .trees import ROOT, Entry, Tree, raw, shown

# No path has two slashes in a row, so they can end a name that holds anything else.
_STAT = "-c '%f %s %n//'"
_RECORD = re.compile(r"([0-9a-f]{1,8}) ([0-9]{1,20}) ([^\0]*)")
_BATCH_BYTES = 32 * 1024
_MISSING = re.compile(r"kubeapi: no (\w+)")


def needs(*tools: str) -> str:
    """The start of a script."""
    checks = (f"command -v {tool} >/dev/null || {{ echo 'kubeapi: no {tool}' >&2; exit 127; }}\n" for tool in tools)
    return "set -e\n" + "".join(checks)


def succeed(command: Command) -> bytes:
    """The output of a script that must not fail."""
    code = command.run()
    if code:
        said = " ".join(command.stderr[:1000].decode(errors="replace").split()).rstrip(".")
        if missing := _MISSING.fullmatch(said):
            raise NoProgram(command.doing, missing[1])
        raise KubeError(f"Cannot {command.doing}: {said or f'exit code {code}'}.")
    return bytes(command.stdout)


def pod_path(path: str) -> str:
    """A spelling that no tool takes for an option."""
    path = re.sub("/+", "/", path if path.startswith("/") else f"./{path}")
    return path.rstrip("/") or "/."


@dataclass(frozen=True)
class Remote:
    container: Container
    root: str
    doing: str

    def quoted(self, key: str) -> str:
        return quote(self.root + key)

    def top(self) -> Entry | None:
        """The root, with links followed."""
        script = f"if [ -e {self.quoted(ROOT)} ]; then stat -L {_STAT} {self.quoted(ROOT)}; fi"
        return self._listing([script], "stat").get(ROOT)

    def below(self) -> Tree:
        tree = self._listing([f"find {self.quoted(ROOT)} -exec stat {_STAT} {{}} +"], "find", "stat")
        for key in tree.keys() - {ROOT}:
            parent, slash, name = key.rpartition("/")
            if not slash or name in ("", ".", "..") or parent not in tree or tree[parent].kind != "directory":
                raise self._nonsense(f"it listed {shown(key)!r}, which is not inside the directory")
        return {key: entry for key, entry in tree.items() if key != ROOT}

    def look(self, keys: Iterable[str]) -> Tree:
        batches = _batches(map(self.quoted, keys))
        return self._listing([f"stat {_STAT} {batch} 2>/dev/null || :" for batch in batches], "stat")

    def digests(self, keys: Sequence[str]) -> list[str]:
        if not keys:
            return []
        # sha256sum prints names, and not every one escapes a line break.
        odd = [key for key in keys if "\n" in self.root + key]
        plain = [key for key in keys if "\n" not in self.root + key]
        lines = [f"sha256sum {batch}" for batch in _batches(map(self.quoted, plain))]
        lines += [f"sha256sum < {self.quoted(key)}" for key in odd]
        found = re.findall(rb"^\\?([0-9a-f]{64}) ", self._read(lines, "sha256sum"), re.MULTILINE)
        if len(found) != len(keys):
            raise self._nonsense("sha256sum left out a file")
        digests = dict(zip([*plain, *odd], found))
        return [digests[key].decode() for key in keys]

    def fetch(self, keys: Sequence[str], paths: Sequence[str]) -> None:
        """Write each file to a local path. The container sends only contents, so it has no say in where they go."""
        if not keys:
            return
        # Unlike a size told in advance, a boundary also suits a file that grows meanwhile, as a log does.
        boundary = os.urandom(16).hex()
        with closing(_Splitter(boundary.encode(), paths)) as splitter:
            self._read([f"cat {self.quoted(key)}; printf {boundary}" for key in keys], "cat", sink=splitter.write)
            if splitter.finished != len(paths):
                raise self._nonsense("its output was cut short")

    def _listing(self, lines: Sequence[str], *tools: str) -> Tree:
        *records, rest = self._read(lines, *tools).decode(errors="surrogateescape").split("//\n")
        tree = {}
        for record in [*records, rest] if rest else records:
            fields = _RECORD.fullmatch(record)
            if fields is None or not fields[3].startswith(self.root):
                raise self._nonsense("it listed something that was not asked for")
            tree[fields[3].removeprefix(self.root)] = Entry.of(int(fields[1], 16), int(fields[2]))
        links = [key for key, entry in tree.items() if entry.kind == "link"]
        if links:
            output = self._read([rf"readlink {self.quoted(key)}; printf '\0'" for key in links], "readlink")
            targets = output.decode(errors="surrogateescape").split("\0")[:-1]
            if len(targets) != len(links):
                raise self._nonsense("readlink left out a link")
            tree.update({key: replace(tree[key], target=target[:-1]) for key, target in zip(links, targets)})
        return tree

    def _read(self, lines: Sequence[str], *tools: str, sink: Callable[[bytes], None] | None = None) -> bytes:
        """The script goes as input: a URL has room for few names, and for none that is not UTF-8."""
        script = Input.of(raw(needs(*tools) + "\n".join(lines) + "\n"))
        return succeed(Command(self.container, ["sh"], self.doing, script, sink=sink, harmless=True))

    def _nonsense(self, what: str) -> KubeError:
        return KubeError(f"Cannot {self.doing}: the container's answer is refused, because {what}.")


class _Splitter:
    """Writes a stream to one file after another, moving on at each boundary."""

    def __init__(self, boundary: bytes, paths: Sequence[str]) -> None:
        self._boundary, self._paths = boundary, paths
        self._file: BinaryIO | None = None
        self._rest = b""
        self.finished = 0

    def write(self, data: bytes) -> None:
        *endings, data = (self._rest + data).split(self._boundary)
        for ending in endings:
            self._append(ending)
            self.close()
            self.finished += 1
        # The next boundary may begin in these last bytes.
        whole, self._rest = data[: -len(self._boundary)], data[-len(self._boundary) :]
        if whole:
            self._append(whole)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _append(self, data: bytes) -> None:
        if self.finished < len(self._paths):
            self._file = self._file or open(self._paths[self.finished], "wb")  # noqa: SIM115
            self._file.write(data)


def _batches(words: Iterable[str]) -> Iterator[str]:
    """As many as surely fit on one command line."""
    batch = ""
    for word in words:
        batch += f" {word}"
        if len(batch) > _BATCH_BYTES // 4:  # A character takes up to four bytes.
            yield batch
            batch = ""
    if batch:
        yield batch
