# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetches charts. A login goes with each fetch, so none is ever stored."""

from __future__ import annotations

import os
import re
import tempfile
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote

from ..._client.net.download import download, shown_url
from ..._client.settings.credentials import basic
from ..._client.settings.tls import Trust
from ..._errors import InputError
from ..._formats.text import read_bytes
from ..._formats.values import encode
from ..._objects.fields import Object
from .chart import Chart, unpack
from .program import Argument, Helm

OCI = "oci://"
HTTP = ("http://", "https://")
FOLDER = "file://"

_ALIAS = "kubeapi-ops"
_LOGIN_IN_URL = re.compile(r"(\w+://)([^/@:]*):?([^/]*)@(.*)", re.DOTALL)
_DOWNLOAD_SECONDS = 120


@dataclass(frozen=True)
class Repository:
    url: str | None = None
    login: tuple[str, str] | None = field(default=None, repr=False)
    # PEM text.
    authorities: str | None = None
    verify: bool = True
    plain_http: bool = False
    # Whether the login also goes to other hosts that the repository's index points to.
    pass_credentials: bool = False


def fetch(helm: Helm, reference: str, version: str | None, repository: Repository) -> Chart:
    """`reference` is a URL, a chart's name in the repository, or REPOSITORY/NAME in helm's own configuration."""
    if "://" in reference:
        repository, reference = replace(repository, url=reference), ""
    if found := _LOGIN_IN_URL.fullmatch(repository.url or ""):
        repository = replace(repository, url=found[1] + found[4], login=(unquote(found[2]), unquote(found[3])))
    if repository.login:
        helm.hide([repository.login[1], basic(*repository.login)])
    url = repository.url or ""
    if url.startswith(HTTP) and not reference:
        return unpack(_downloaded(helm, url, repository), shown_url(url))
    source = "/".join(filter(None, (shown_url(url).rstrip("/") if url else "", reference)))
    doing, folder = f"fetch the chart {source}", tempfile.mkdtemp(dir=helm.scratch)
    flags: list[Argument] = []
    if url.startswith(OCI):
        flags, reference = _registry_flags(helm, url, repository), source
    elif url and reference:
        # With --repo, a login would have to be on the command line.
        flags = ["--repository-cache", tempfile.mkdtemp(dir=helm.scratch), "--repository-config"]
        flags.append(encode({"repositories": [_entry(helm, repository)]}))
        helm.run(doing, ["repo", "update", *flags, *(["--fail-on-repo-update-fail"] if helm.major == 3 else [])])
        reference = f"{_ALIAS}/{reference}"
    flags += [] if repository.verify else ["--insecure-skip-tls-verify"]
    helm.run(doing, ["pull", *flags, f"--version={version or ''}", f"--destination={folder}", "--", reference or url])
    return unpack(read_bytes(os.path.join(folder, os.listdir(folder)[0])), source)


def with_dependencies(helm: Helm, chart: Chart, repository: Repository) -> Chart:
    """At the versions of Chart.lock. Only the dependencies that come from `repository` get its login."""
    locked = {(one.get("name"), one.get("repository")): one for one in dependencies(chart, "Chart.lock")}
    fetched = []
    for dependency in dependencies(chart):
        name, url = dependency.get("name"), str(dependency.get("repository") or "")
        if not url or url.startswith(FOLDER):
            continue
        version = str(locked.get((name, url), dependency).get("version") or "")
        if "://" not in url:
            fetched.append(fetch(helm, f"{url.removeprefix('@').removeprefix('alias:')}/{name}", version, Repository()))
            continue
        is_known = repository.url and f"{url}/".startswith(f"{repository.url.rstrip('/')}/")
        fetched.append(fetch(helm, str(name), version, replace(repository if is_known else Repository(), url=url)))
    return with_subcharts(chart, fetched)


def dependencies(chart: Chart, file: str = "Chart.yaml") -> list[Object]:
    found = chart.mapping(file).get("dependencies") or []
    if not isinstance(found, list) or not all(isinstance(one, dict) for one in found):
        raise InputError(f"chart: in {chart.source}/{file}, dependencies must be a list of mappings.")
    return found


def with_subcharts(chart: Chart, subcharts: list[Chart]) -> Chart:
    """Each in the place of what charts/ holds under its name."""
    names = [re.escape(str(one.metadata.get("name"))) for one in subcharts]
    stale = re.compile(rf"charts/({'|'.join(names)})(/.*|-v?\d.*\.tgz)")
    files = {path: content for path, content in chart.files.items() if not stale.fullmatch(path)}
    packed = {f"charts/{one.metadata.get('name')}-{one.version}.tgz": one.archive for one in subcharts}
    return Chart(chart.source, {**files, **packed})


def _downloaded(helm: Helm, url: str, repository: Repository) -> bytes:
    if repository.login:
        url = url.replace("://", f"://{':'.join(quote(part, safe='') for part in repository.login)}@", 1)
    is_usual = repository.verify and repository.authorities is None
    trust = None if is_usual else Trust(repository.verify, repository.authorities)
    return download(url, helm.environ, _DOWNLOAD_SECONDS, "chart", trust)


def _entry(helm: Helm, repository: Repository) -> Object:
    username, password = repository.login or ("", "")
    return {
        "name": _ALIAS,
        "url": repository.url,
        "username": username,
        "password": password,
        "caFile": _ca_file(helm, repository),
        "insecure_skip_tls_verify": not repository.verify,
        "pass_credentials_all": repository.pass_credentials,
    }


def _registry_flags(helm: Helm, url: str, repository: Repository) -> list[Argument]:
    """Without a login, the user's own configuration counts, with its credential helpers."""
    flags: list[Argument] = [f"--ca-file={_ca_file(helm, repository)}"]
    flags += ["--plain-http"] if repository.plain_http else []
    if repository.login:
        host = url.removeprefix(OCI).partition("/")[0]
        # Docker Hub's logins are kept under an older name.
        key = "https://index.docker.io/v1/" if host in ("docker.io", "registry-1.docker.io") else host
        flags += ["--registry-config", encode({"auths": {key: {"auth": basic(*repository.login)}}})]
    return flags


def _ca_file(helm: Helm, repository: Repository) -> str:
    if repository.authorities is None:
        return ""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=helm.scratch, delete=False) as file:
        file.write(repository.authorities)
    return file.name
