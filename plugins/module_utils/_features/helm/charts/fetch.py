# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetches a chart from a repository, a registry or a URL."""

from __future__ import annotations

import os
import tempfile
from dataclasses import astuple, replace
from pathlib import Path
from urllib.parse import quote

from ...._client.net.download import DownloadOptions, download, shown_url
from ...._client.settings.tls import Trust
from ...._errors import InputError
from ...._formats.text import read_bytes
from ..cli.program import Argument, Helm
from .chart import Chart, unpack
from .indexes import Indexes
from .repositories import HTTP, OCI, Repository, RepositoryConfig, registry_flags

_NAME = "kubeapi-ops"
_DOWNLOAD_SECONDS = 120


def fetch(indexes: Indexes, reference: str, version: str | None, repository: Repository) -> Chart:
    """`reference` is a URL, a chart's name in the repository, or REPOSITORY/NAME in helm's own configuration."""
    helm, name = indexes.helm, reference
    if "://" in reference:
        repository, name = replace(repository, url=reference), ""
    repository = repository.without_login_in_url()
    repository.hide_login(helm)
    url = repository.url
    source = "/".join(filter(None, (url and shown_url(url).rstrip("/"), name)))
    if url.startswith(HTTP) and not name:
        return unpack(_downloaded(helm, repository), source)
    doing = f"fetch the chart {source}"

    def pull(flags: list[Argument], what: str, path: Path) -> None:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            helm.run(doing, ["pull", *flags, f"--version={version or ''}", f"--destination={folder}", "--", what])
            os.replace(os.path.join(folder, os.listdir(folder)[0]), path)

    if url.startswith(OCI) or not name:  # Other schemes are for helm's plugins.
        path = Path(helm.scratch, "chart.tgz")
        pull(registry_flags(helm, repository), source if name else url, path)
        return unpack(read_bytes(str(path)), source)
    alias = _NAME
    if not url:
        alias, name = reference.split("/")
        repository = RepositoryConfig(helm).named(alias).overridden(repository)
    # For the archive, `helm pull` overlooks that setting of the repository.
    lax: list[Argument] = [] if repository.verify else ["--insecure-skip-tls-verify"]
    # To read a large index takes helm as long as to fetch it, so the run keeps the chart too.
    path = indexes.once(
        (astuple(repository), name, version),
        lambda path: indexes.use(doing, {alias: repository}, lambda flags: pull(flags + lax, f"{alias}/{name}", path)),
    )
    return unpack(read_bytes(str(path)), source)


def _downloaded(helm: Helm, given: Repository) -> bytes:
    """helm would need the login, and a URL's token, on its command line."""
    try:
        return _download(helm, given)
    except InputError:
        recorded = None if given.login else RepositoryConfig(helm).holding(given.url)
        if recorded is None:
            raise
    return _download(helm, replace(recorded.overridden(given), url=given.url))


def _download(helm: Helm, repository: Repository) -> bytes:
    url = repository.url
    if repository.login:
        url = url.replace("://", f"://{':'.join(quote(part, safe='') for part in repository.login)}@", 1)
    is_usual = repository.verify and repository.authorities is None
    trust = None if is_usual else Trust(repository.verify, repository.authorities)
    return download(
        url, helm.environ, _DOWNLOAD_SECONDS, "chart", DownloadOptions(trust, repository.certificate, is_archive=True)
    )
