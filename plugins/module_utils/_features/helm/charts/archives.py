# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Unpacks charts in memory, within one limit for a chart and all its subcharts."""

from __future__ import annotations

import posixpath
import re
import zlib
from collections.abc import Iterator
from tarfile import BLOCKSIZE, GNUTYPE_LONGNAME, GNUTYPE_SPARSE, XHDTYPE, TarError, TarInfo

from ...._errors import InputError
from ...._formats.limits import MAX_UNPACKED, TOO_LARGE_UNPACKED, inflate

# An empty file takes time and memory too.
_BYTES_FOR_AN_ENTRY = 2048
# Helm reads no longer one.
_LONGEST_HEADER = 1024 * 1024
_PAX_PATH = re.compile(rb"^\d+ path=(.*)$", re.MULTILINE)


class Unpacker:
    """Refuses the chart `source` once all that it has been given is beyond the limit."""

    def __init__(self, source: str) -> None:
        self._source, self._left = source, MAX_UNPACKED

    def count(self, size: int, entries: int = 1) -> None:
        self._left -= size + entries * _BYTES_FOR_AN_ENTRY
        if self._left < 0:
            raise InputError(f"chart: {self._source} {TOO_LARGE_UNPACKED}.")

    def files(self, archive: bytes, source: str) -> dict[str, bytes]:
        try:
            tar = inflate(archive, f"chart: {self._source}", self._left)
            self.count(len(tar), entries=0)
            return {_inside(name, source): content for name, content in self._entries(tar)}
        except (TarError, EOFError, OSError, zlib.error):
            raise InputError(f"chart: {source} is no chart's archive, as `helm package` makes one.") from None

    def _entries(self, tar: bytes) -> Iterator[tuple[str, bytes]]:
        """TarFile puts no bound on the work that extended headers and sparse files make for it."""
        start, long_name = 0, b""
        while (block := tar[start : start + BLOCKSIZE]).strip(b"\0"):
            self.count(0)
            entry = TarInfo.frombuf(block, "utf-8", "surrogateescape")
            content = tar[start + BLOCKSIZE : start + BLOCKSIZE + entry.size]
            start += BLOCKSIZE + entry.size + -entry.size % BLOCKSIZE
            if len(content) != entry.size or entry.type == GNUTYPE_SPARSE:
                raise TarError
            if entry.type not in (GNUTYPE_LONGNAME, XHDTYPE):
                if entry.isfile():
                    yield long_name.decode(errors="surrogateescape") or entry.name, content
                long_name = b""
            elif entry.size > _LONGEST_HEADER or b" GNU.sparse." in content:
                raise TarError
            elif entry.type == GNUTYPE_LONGNAME:
                long_name = content.rstrip(b"\0")
            elif found := _PAX_PATH.search(content):
                long_name = found[1]


def _inside(name: str, source: str) -> str:
    """The path below the archive's one folder."""
    path = posixpath.normpath(name.replace("\\", "/").partition("/")[2])
    if path.startswith(("/", "../")):
        raise InputError(f"chart: {source} holds {name[:200]!r}, which is outside the chart's folder.")
    return path
