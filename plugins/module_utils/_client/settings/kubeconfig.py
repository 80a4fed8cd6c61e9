# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubeconfigs, found and merged as kubectl does it, and a pod's service account."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..._errors import InputError
from ..._formats.text import decode, read_text
from ..._formats.values import plain

_SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_TYPE_NAMES = {str: "text (put it in quotes)", bool: "true or false", list: "a list", dict: "a mapping"}


@dataclass(frozen=True)
class Place:
    """What paths are relative to."""

    directory: str
    home: str | None

    def path(self, path: str) -> str:
        if self.home and path.partition("/")[0] == "~":
            path = self.home + path[1:]
        elif path.startswith("~") and path.isprintable():
            path = os.path.expanduser(path)
        return os.path.join(self.directory, path)


@dataclass(frozen=True)
class Section:
    """A mapping in a kubeconfig, whose fields are checked as they are read. Empty means unset."""

    source: str
    place: Place
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def text(self, key: str) -> str | None:
        return self._get(key, str) or None

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool))

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._items(key, str))

    def section(self, key: str) -> Section:
        return Section(f"{self.source}, {key}", self.place, self._get(key, dict) or {})

    def sections(self, key: str) -> list[Section]:
        return [Section(f"{self.source}, {key}", self.place, item) for item in self._items(key, dict)]

    def path(self, key: str) -> str | None:
        path = self.text(key)
        return path and self.place.path(path)

    def pem(self, key: str) -> str | None:
        """The text of `KEY-data`, or else of the file `KEY`."""
        if data := self.text(f"{key}-data"):
            try:
                return decode(base64.b64decode("".join(data.split()), validate=True), f"{self.source}: {key}-data")
            except ValueError:
                raise InputError(f"{self.source}: {key}-data is not valid base64.") from None
        path = self.path(key)
        return path and read_text(path)

    def _get(self, key: str, kind: type) -> Any:
        value = self.fields.get(key)
        if value is not None and not isinstance(value, kind):
            raise InputError(f"{self.source}: {key} must be {_TYPE_NAMES[kind]}.")
        return value

    def _items(self, key: str, kind: type) -> list[Any]:
        items: list[Any] = self._get(key, list) or []
        if not all(isinstance(item, kind) for item in items):
            raise InputError(f"{self.source}: each item of {key} must be {_TYPE_NAMES[kind]}.")
        return items


@dataclass(frozen=True)
class Profile:
    """What one context selects."""

    cluster: Section
    user: Section
    namespace: str | None = None
    # Whether the context names neither a cluster nor a user.
    is_bare: bool = False
    borrows_namespace: bool = False
    # The file that has the user, and its name there.
    user_origin: tuple[str, str] | None = None


def named_configs(kubeconfig: Any, place: Place) -> list[Section]:
    """The files of the `kubeconfig` option, in each of its forms."""
    entries = plain(kubeconfig, "kubeconfig")
    if entries == []:
        raise InputError("kubeconfig must not be an empty list.")
    return [config for entry in (entries if isinstance(entries, list) else [entries]) for config in _load(entry, place)]


def default_configs(environ: Mapping[str, str], place: Place) -> list[Section]:
    path_list = environ.get("KUBECONFIG") or "~/.kube/config"
    # A relative KUBECONFIG that works for kubectl starts at the shell's folder, which need not be the playbook's.
    shell = Place(environ.get("PWD") or place.directory, place.home)
    return [_read(path, place) for path in _existing(path_list, place) or _existing(path_list, shell)]


def select(configs: list[Section], context: str | None) -> Profile | None:
    """The named context, or else the current one, if there is any."""
    name = context or next(filter(None, (config.text("current-context") for config in configs)), None)
    if name is None:
        return None
    chosen = _merged(configs, "context").get(name)
    if chosen is None:
        raise InputError(f"The context {name!r} does not exist: {known_contexts(configs)}.")
    cluster, user = (
        _merged(configs, kind).get(chosen.text(kind) or "", Section(chosen.source, chosen.place))
        for kind in ("cluster", "user")
    )
    user_name = chosen.text("user") or ""
    source = next((config.source for config in configs if user_name in _merged([config], "user")), "")
    is_bare, origin = not (chosen.text("cluster") or user_name), (source, user_name) if os.path.isabs(source) else None
    return Profile(cluster, user, chosen.text("namespace"), is_bare, user_origin=origin)


def known_contexts(configs: list[Section]) -> str:
    if not configs:
        return "no kubeconfig was found"
    sources = ", ".join(config.source for config in configs)
    names = ", ".join(sorted(_merged(configs, "context")))
    return f"the contexts in {sources} are {names}" if names else f"there is no context in {sources}"


def checked_config(text: str, source: str) -> dict[str, Any]:
    """A kubeconfig's content, if all its entries are well formed."""
    config = _parse(text, source, Place("", None))
    for kind in ("cluster", "user", "context"):
        _merged([config], kind)
    return dict(config.fields)


def service_account(environ: Mapping[str, str], place: Place) -> Profile | None:
    host, port = environ.get("KUBERNETES_SERVICE_HOST"), environ.get("KUBERNETES_SERVICE_PORT")
    directory = place.path(environ.get("KUBE_SERVICE_ACCOUNT_DIR") or _SERVICE_ACCOUNT)
    token, authority, namespace = (os.path.join(directory, name) for name in ("token", "ca.crt", "namespace"))
    if not (host and port and os.path.isfile(token)):
        return None
    cluster = {
        "server": f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}",
        "certificate-authority": authority if os.path.isfile(authority) else None,
    }
    source = "The pod's service account"
    return Profile(
        Section(source, place, cluster),
        Section(source, place, {"tokenFile": token}),
        environ.get("POD_NAMESPACE") or (read_text(namespace).strip() if os.path.isfile(namespace) else "") or None,
    )


def _load(entry: Any, place: Place) -> Iterator[Section]:
    if isinstance(entry, dict) and set(entry) == {"path", "content"}:
        decrypted = Section("kubeconfig", place, entry)
        yield _parse_file(decrypted.text("content") or "", decrypted.path("path") or place.path("kubeconfig"), place)
    elif isinstance(entry, dict):
        yield Section("kubeconfig", place, entry)
    elif not isinstance(entry, str) or not entry.strip():
        raise InputError("kubeconfig must be a path, a dict or a kubeconfig's text, or a list of those, and not empty.")
    elif "\n" in entry.strip() or entry.lstrip().startswith("{"):
        yield _parse(entry, "kubeconfig", place)
    else:
        whole = place.path(entry.strip())
        # As in KUBECONFIG, some files of a path list may be missing.
        paths = [] if os.path.exists(whole) else _existing(entry.strip(), place)
        yield from (_read(path, place) for path in paths or [whole])


def _existing(path_list: str, place: Place) -> list[str]:
    paths = dict.fromkeys(place.path(path) for path in path_list.split(os.pathsep) if path)
    return [path for path in paths if os.path.exists(path)]


def _read(path: str, place: Place) -> Section:
    return _parse_file(read_text(path), path, place)


def _parse_file(text: str, path: str, place: Place) -> Section:
    return _parse(text, path, Place(os.path.dirname(path), place.home))


def _parse(text: str, source: str, place: Place) -> Section:
    from ..._formats.documents import load_all

    documents = load_all(text, source) or [{}]
    if not isinstance(documents[0], dict) or documents[0].get("kind") not in (None, "", "Config"):
        raise InputError(f"{source} is not a kubeconfig: it must be a mapping with clusters, users and contexts.")
    return Section(source, place, documents[0])


def _merged(configs: list[Section], kind: str) -> dict[str, Section]:
    """The clusters, users or contexts by name. The first file that has a name gives the whole entry."""
    merged: dict[str, Section] = {}
    for config in reversed(configs):
        own = {}
        for entry in config.sections(f"{kind}s"):
            name = entry.text("name") or ""
            if name in own:
                raise InputError(f"{config.source} has two {kind}s named {name!r}: remove one.")
            own[name] = Section(f"{config.source}, {kind} {name!r}", config.place, entry.section(kind).fields)
        merged.update(own)
    return merged
