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
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..._errors import InputError
from ..._formats.documents import load_all
from ..._formats.limits import MAX_BYTES, TOO_LARGE
from ..._formats.text import decode
from ..._objects.fields import Object

# Stored on releases, so what goes into the digest never changes.
_LOCKS = re.compile(r"(charts/[^/]+/)*(Chart|requirements)\.lock")
_PACKED_SUBCHART = re.compile(r"(charts/[^/]+/)*charts/[^/_.][^/]*\.tgz")
_TEMPLATE = re.compile(r"(charts/[^/]+/)*templates/.+")
_CRD_FILE = re.compile(r"(charts/[^/]+/)*crds/.+\.(yaml|yml|json)", re.IGNORECASE)
_DEEPEST_SUBCHART = 20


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

    def mapping(self, name: str) -> Object:
        source = f"{self.source}/{name}"
        documents = load_all(decode(self.files.get(name, b""), source), source) or [{}]
        if not isinstance(documents[0], dict):
            raise InputError(f"chart: {source} must be a mapping.")
        return documents[0]

    @cached_property
    def unpacked(self) -> dict[str, bytes]:
        """With each packed subchart as a folder, since an archive also holds the time at which it was made."""
        return dict(_unpacked(self.files, self.source))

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
    """Nothing is written to disk, so a name in the archive is only a name."""
    files, size = {}, 0
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
            for entry in tar:
                size += entry.size + tarfile.BLOCKSIZE
                if size > MAX_BYTES:
                    raise InputError(f"chart: {source}, unpacked, {TOO_LARGE}.")
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    files[entry.name.replace("\\", "/").partition("/")[2]] = stream.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        raise InputError(f"chart: {source} is no chart's archive, as `helm package` makes one.") from None
    return chart_of(source, files)


def _unpacked(files: Mapping[str, bytes], source: str, depth: int = 0) -> Iterator[tuple[str, bytes]]:
    for name, content in files.items():
        if depth < _DEEPEST_SUBCHART and _PACKED_SUBCHART.fullmatch(name):
            inner = _unpacked(unpack(content, f"{source}/{name}").files, f"{source}/{name}", depth + 1)
            yield from ((f"{name.removesuffix('.tgz')}/{path}", data) for path, data in inner)
        else:
            yield name, content
