# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Has helm fetch a chart's dependencies into a private copy.

A chart's files may have been vaulted, so the copy has only what helm resolves by: of each subchart, just Chart.yaml.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Callable

from ...._errors import InputError
from ...._formats.text import read_bytes
from ...._formats.values import encode
from ..cli.program import Argument, Helm, HelmError
from .chart import Chart, unpack
from .indexes import Indexes
from .repositories import FOLDER, OCI, Repository, RepositoryConfig, registry_flags

_RESOLVED_BY = re.compile(r"(Chart|requirements)\.(yaml|lock)|charts/[^/]+/Chart\.yaml")
_PACKED = re.compile(r"charts/[^/_.][^/]*\.tgz")
_BY_NAME = re.compile(r"(?:@|alias:)([^/]+)")
# The second is said of a folder whose version has been raised.
_STALE_LOCK = re.compile("is out of sync with|can't get a valid version for dependency")


def with_dependencies(
    indexes: Indexes, chart: Chart, linked: Mapping[str, Chart], given: Repository, warn: Callable[[str], None]
) -> Chart:
    """`linked` has the dependencies that are folders, by their file:// URLs."""
    if chart.dependencies is None:
        return chart
    helm, doing, given = indexes.helm, f"fetch the dependencies of {chart.source}", given.without_login_in_url()
    urls = list(dict.fromkeys(str(one["repository"]) for one in chart.dependencies if one.get("repository")))
    registries = [url for url in urls if url.startswith(OCI)]
    own = registry_flags(helm, given, registries) if any(map(given.holds, registries)) else []
    packed = {
        name: unpack(data, f"{chart.source}/{name}") for name, data in chart.files.items() if _PACKED.fullmatch(name)
    }
    stubs = {name: Chart(name, {"Chart.yaml": _description(one)}).archive for name, one in packed.items()}
    copy = _copy(helm, chart, {**dict(_vendored(chart, packed)), **stubs}, linked)

    def resolve(flags: list[Argument]) -> None:
        arguments = [*flags, *own, "--skip-refresh", str(copy)]
        try:
            helm.run(doing, ["dependency", "build", *arguments])
        except HelmError as error:
            if not _STALE_LOCK.search(error.message):
                raise
            helm.run(doing, ["dependency", "update", *arguments])
            warn(
                f"The lock file of {chart.source} does not match its dependencies, so the newest versions that they "
                "allow are used. Run `helm dependency update` to lock them again."
            )

    indexes.use(doing, _repositories(helm, [url for url in urls if not url.startswith((OCI, FOLDER))], given), resolve)
    # A dependency's folder in charts/ would be there a second time, as an archive.
    replaced = tuple(f"{os.path.normpath(url.removeprefix(FOLDER))}/" for url in linked)
    files = {
        name: data
        for name, data in chart.files.items()
        if name not in packed and not (name.startswith("charts/") and name.startswith(replaced))
    }
    folders = {one.packed_name: one for one in linked.values()}
    for path in filter(Path.is_file, copy.glob("charts/*")):
        name, data = f"charts/{path.name}", read_bytes(str(path))
        if name in folders:
            files[name] = folders[name].archive
        else:
            files[name] = chart.files[name] if data == stubs.get(name) else data
    return Chart(chart.source, files)


def _repositories(helm: Helm, urls: list[str], given: Repository) -> dict[str, Repository]:
    """Only the dependencies that come from the task's repository get its login."""
    repositories, recorded = {}, RepositoryConfig(helm)
    for number, url in enumerate(urls):
        named = _BY_NAME.fullmatch(url)
        found = recorded.named(named[1]) if named else recorded.at(url) or Repository(url)
        name = named[1] if named else f"kubeapi-ops-{number}"
        repositories[name] = found.overridden(given) if given.holds(found.url) else found
    return repositories


def _vendored(chart: Chart, packed: Mapping[str, Chart]) -> Iterator[tuple[str, bytes]]:
    """helm installs a dependency without a repository from an archive too, but here it looks only for a folder."""
    names = [one.get("name") for one in chart.dependencies or () if not one.get("repository")]
    for one in packed.values():
        name = one.metadata.get("name")
        if name in names and _RESOLVED_BY.fullmatch(path := f"charts/{name}/Chart.yaml"):
            yield path, _description(one)


def _description(chart: Chart) -> bytes:
    """Enough for helm to tell which chart it is."""
    return encode({"apiVersion": "v2", "name": chart.metadata.get("name"), "version": chart.version})


def _copy(helm: Helm, chart: Chart, more: Mapping[str, bytes], linked: Mapping[str, Chart]) -> Path:
    """The lock's digest covers each file:// URL, so the folders must lie where those say."""
    files = {**more, **{name: data for name, data in chart.files.items() if _RESOLVED_BY.fullmatch(name)}}
    for url, one in linked.items():
        path = url.removeprefix(FOLDER)
        if not os.path.isabs(path):
            files[f"{path}/Chart.yaml"] = _description(one)
        elif not os.path.isdir(path):
            raise InputError(f"chart: {chart.source} depends on {url}, which this host lacks: make that path relative.")
    depth = max(name.split("/").count("..") for name in files)
    copy = Path(tempfile.mkdtemp(dir=helm.scratch), *["_"] * depth)
    for name, data in files.items():
        file = Path(os.path.normpath(copy / name))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    return copy
