# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A chart as its files, wherever they came from. What is compared is then just what is installed."""

from __future__ import annotations

import codecs
import hashlib
import io
import re
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...._errors import InputError
from ...._formats.documents import load_all
from ...._formats.sops import refuse_encrypted
from ...._formats.text import decode
from ...._objects.fields import Object
from .archives import Unpacker

# Stored on releases, so what goes into the digest never changes.
_LOCKS = re.compile(r"(charts/[^/]+/)*(Chart|requirements)\.lock")
_PACKED_SUBCHART = re.compile(r"(charts/[^/]+/)*charts/[^/_.][^/]*\.tgz")
_TEMPLATE = re.compile(r"(charts/[^/]+/)*templates/.+")
_CRD_FILE = re.compile(r"(charts/[^/]+/)*crds/.+\.(yaml|yml|json)", re.IGNORECASE)


@dataclass(frozen=True)
class Chart:
    # How messages name it.
    source: str
    files: Mapping[str, bytes]

    @cached_property
    def metadata(self) -> Object:
        if "Chart.yaml" not in self.files:
            raise InputError(f"chart: {self.source} is no chart, as it has no Chart.yaml, or .helmignore hides that.")
        return self.mapping("Chart.yaml")

    @property
    def version(self) -> str:
        return str(self.metadata.get("version", ""))

    @property
    def packed_name(self) -> str:
        """The path that Helm gives it as another chart's dependency."""
        return f"charts/{self.metadata.get('name')}-{self.version}.tgz"

    @property
    def dependencies(self) -> list[Object] | None:
        """None if it has no such list, not even an empty one."""
        found = {**self.metadata, **self.mapping("requirements.yaml")}.get("dependencies")
        if found is not None and not (isinstance(found, list) and all(isinstance(one, dict) for one in found)):
            raise InputError(f"chart: the dependencies of {self.source} must be a list of mappings.")
        return found

    def checked(self) -> Chart:
        """Before helm gets it, which gives each packed subchart a limit of its own and could so fill the memory."""
        values = self.unpacked.get("values.yaml", b"")
        if b"\nsops:" in values:
            refuse_encrypted(self.mapping("values.yaml"), f"{self.source}/values.yaml", "values")
        return self

    def mapping(self, name: str) -> Object:
        source = f"{self.source}/{name}"
        documents = load_all(decode(self.files.get(name, b""), source), source) or [{}]
        if not isinstance(documents[0], dict):
            raise InputError(f"chart: {source} must be a mapping.")
        return documents[0]

    @cached_property
    def unpacked(self) -> dict[str, bytes]:
        """With each packed subchart as a folder, since an archive also holds the time at which it was made."""
        return dict(_unpacked(self))

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, content in sorted(self.unpacked.items()):
            if not _LOCKS.fullmatch(name):
                digest.update(b"%b\0%d\0%b" % (name.encode(errors="surrogateescape"), len(content), content))
        return digest.hexdigest()

    @property
    def templates(self) -> dict[str, bytes]:
        """Its own, without those of subcharts."""
        return {name: content for name, content in self.files.items() if name.startswith("templates/")}

    @property
    def crd_files(self) -> dict[str, bytes]:
        return {name: content for name, content in self.unpacked.items() if _CRD_FILE.fullmatch(name)}

    @cached_property
    def text(self) -> bytes:
        """All that could be evaluated: `tpl` makes a template of any file or value."""
        return b"\n".join(content for name, content in self.unpacked.items() if not _CRD_FILE.fullmatch(name))

    def without_templates(self) -> Chart:
        return Chart(self.source, {name: data for name, data in self.unpacked.items() if not _TEMPLATE.fullmatch(name)})

    @cached_property
    def archive(self) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as tar:
            for name, content in sorted(self.files.items()):
                entry = tarfile.TarInfo(f"chart/{name}")
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
        return buffer.getvalue()


def chart_of(source: str, files: Mapping[str, bytes]) -> Chart:
    """Helm drops a byte order mark from every file."""
    return Chart(source, {name: content.removeprefix(codecs.BOM_UTF8) for name, content in files.items()})


def unpack(archive: bytes, source: str) -> Chart:
    return chart_of(source, Unpacker(source).files(archive, source))


def _unpacked(chart: Chart) -> Iterator[tuple[str, bytes]]:
    unpacker, waiting = Unpacker(chart.source), [("", chart)]
    unpacker.count(sum(map(len, chart.files.values())), len(chart.files))
    while waiting:
        folder, one = waiting.pop()
        unpacker.count(len(folder) * len(one.files), entries=0)
        for name, content in one.files.items():
            if _PACKED_SUBCHART.fullmatch(name):
                source = f"{one.source}/{name}"
                waiting.append((f"{folder}{name[:-4]}/", chart_of(source, unpacker.files(content, source))))
            else:
                yield folder + name, content
