# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A repository or a registry, and how helm is told of it. A login is only ever in a private file."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

from ...._client.net.download import system_trust
from ...._client.settings.credentials import basic
from ...._client.settings.tls import Certificate
from ...._errors import InputError
from ...._formats.documents import load_all
from ...._formats.text import read_text
from ...._formats.values import encode
from ...._objects.fields import Object
from ...._system.private_file import private_file
from ..cli.program import Argument, Helm

OCI = "oci://"
HTTP = ("http://", "https://")
FOLDER = "file://"

_LOGIN_IN_URL = re.compile(r"(\w+://)([^/@:]*):?([^/]*)@(.*)", re.DOTALL)


@dataclass(frozen=True)
class Repository:
    url: str = field(default="", repr=False)
    login: tuple[str, str] | None = field(default=None, repr=False)
    # PEM text.
    authorities: str | None = None
    certificate: Certificate | None = None
    verify: bool = True
    plain_http: bool = False
    # Whether the login also goes to other hosts that the repository's index points to.
    pass_credentials: bool = False

    def holds(self, url: str) -> bool:
        """Whether `url` is its own, or one below it."""
        return bool(self.url) and f"{url}/".startswith(f"{self.url.rstrip('/')}/")

    def overridden(self, given: Repository) -> Repository:
        return replace(
            self,
            login=given.login or self.login,
            authorities=given.authorities or self.authorities,
            certificate=given.certificate or self.certificate,
            verify=given.verify and self.verify,
            pass_credentials=given.pass_credentials or self.pass_credentials,
        )

    def without_login_in_url(self) -> Repository:
        found = _LOGIN_IN_URL.fullmatch(self.url)
        return replace(self, url=found[1] + found[4], login=(unquote(found[2]), unquote(found[3]))) if found else self

    def hide_login(self, helm: Helm) -> None:
        if login := self.without_login_in_url().login:
            helm.hide([login[1], basic(*login)])
        if found := _LOGIN_IN_URL.fullmatch(self.url):
            helm.hide([found[3] or found[2]])

    def entry(self, helm: Helm, name: str) -> Object:
        """As in helm's repositories.yaml."""
        self.hide_login(helm)
        username, password = self.login or ("", "")
        return {
            "name": name,
            "url": self.url,
            "username": username,
            "password": password,
            "caFile": _path_to(helm, self.authorities),
            "certFile": _path_to(helm, self.certificate.chain if self.certificate else None),
            "keyFile": _path_to(helm, self.certificate.key if self.certificate else None),
            "insecure_skip_tls_verify": not self.verify,
            "pass_credentials_all": self.pass_credentials,
        }


class RepositoryConfig:
    """The repositories that `helm repo add` has recorded on this host."""

    def __init__(self, helm: Helm) -> None:
        self._helm = helm

    @cached_property
    def _entries(self) -> list[Object]:
        entries = _configuration(self._helm, "HELM_REPOSITORY_CONFIG").get("repositories")
        return [one for one in entries if isinstance(one, dict)] if isinstance(entries, list) else []

    def named(self, name: str) -> Repository:
        for entry in self._entries:
            if str(entry.get("name")) == name:
                return _repository_of(entry)
        raise InputError(
            f"chart: helm knows no repository {name!r} where this task runs: "
            "add it with `helm repo add`, or name the repository by its URL."
        )

    def at(self, url: str) -> Repository | None:
        found = (one for one in self._entries if str(one.get("url")).rstrip("/") == url.rstrip("/"))
        return next(map(_repository_of, found), None)

    def holding(self, url: str) -> Repository | None:
        urls = [str(one.get("url")) for one in self._entries]
        return self.at(max((one for one in urls if Repository(one).holds(url)), key=len, default=""))


def registry_flags(helm: Helm, registry: Repository, beside: Collection[str] = ()) -> list[Argument]:
    """`beside` has the URLs that the same command reaches. Without a login, the user's own configuration counts."""
    others = {_host(url) for url in beside} - {_host(registry.url)}
    if others and (registry.plain_http or not registry.verify):
        raise InputError(
            f"helm would apply repo_plain_http and repo_validate_certs to the registry {min(others)} too: "
            "use repo_ca_file, or put the dependencies of one registry into charts/."
        )
    if others and registry.authorities:  # The flag replaces the system's roots.
        roots = system_trust(helm.environ).roots_file or ""
        registry = replace(
            registry, authorities=f"{registry.authorities}\n{read_text(roots) if os.path.isfile(roots) else ''}"
        )
    entry = registry.entry(helm, "")
    flags: list[Argument] = [f"--{part}-file={entry[f'{part}File']}" for part in ("ca", "cert", "key")]
    flags += ["--plain-http"] if registry.plain_http else []
    flags += [] if registry.verify else ["--insecure-skip-tls-verify"]
    if registry.login:
        own = _configuration(helm, "HELM_REGISTRY_CONFIG") if others else {}
        auths = {**(own.get("auths") or {}), _host(registry.url): {"auth": basic(*registry.login)}}
        # A credential helper would beat our login, so it is named for the other hosts alone.
        helpers = {host: (own.get("credHelpers") or {}).get(host) or own.get("credsStore") for host in others}
        config = {"auths": auths, "credHelpers": {host: helper for host, helper in helpers.items() if helper}}
        flags += ["--registry-config", encode(config)]
    return flags


def _host(url: str) -> str:
    """As logins are kept, which for Docker Hub is under an older name."""
    host = url.removeprefix(OCI).partition("/")[0]
    return "https://index.docker.io/v1/" if host in ("docker.io", "registry-1.docker.io") else host


def _configuration(helm: Helm, variable: str) -> Object:
    path = os.fsdecode(helm.run("find helm's configuration", ["env", variable])).strip()
    path = os.path.join(helm.base_dir, path)
    documents = load_all(read_text(path), path) if os.path.exists(path) else []
    return documents[0] if documents and isinstance(documents[0], dict) else {}


def _repository_of(entry: Object) -> Repository:
    ca, chain, key = (
        read_text(str(entry[name])) if entry.get(name) else None for name in ("caFile", "certFile", "keyFile")
    )
    return Repository(
        url=str(entry.get("url")),
        login=(str(entry["username"]), str(entry.get("password") or "")) if entry.get("username") else None,
        authorities=ca,
        certificate=Certificate(chain, key) if chain and key else None,
        verify=not entry.get("insecure_skip_tls_verify"),
        pass_credentials=bool(entry.get("pass_credentials_all")),
    )


def _path_to(helm: Helm, text: str | None) -> str:
    """A private file that a configuration can name. helm does not inherit it, so the path leads through our process."""
    if not text:
        return ""
    folder, name = os.path.split(helm.enter_context(private_file(text.encode())).path)
    return os.path.join(os.path.realpath(folder), name)
