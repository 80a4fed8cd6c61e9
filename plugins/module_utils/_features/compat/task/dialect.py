# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The connection options of kubernetes.core, its variables and its order of sources."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Callable

from ...._client.net.client import Client
from ...._client.settings.address import Address
from ...._client.settings.connection import RestConfig, resolve
from ...._client.settings.credentials import Identity, basic
from ...._client.settings.kubeconfig import Place, default_configs, service_account
from ...._errors import InputError
from ...._task.arguments import validate_as_ansible
from ...._task.connect import client_for
from ...._task.options import Options
from ...._task.task import Dialect
from .failures import failing

# The server names a write's field manager after this, so objects can pass between the two collections.
USER_AGENT = "OpenAPI-Generator/kubeapi.ops"
# For our verbs, which would name a manager of their own and have unknown fields refused.
WRITE_QUERY = {"fieldManager": None, "fieldValidation": None}

_PROXY_HEADERS: Options = {
    "proxy_basic_auth": {"type": "str", "no_log": True},
    "basic_auth": {"type": "str", "no_log": True},
    "user_agent": {"type": "str"},
}
CONNECTION: Options = {
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"], "no_log": True},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "proxy_headers": {"type": "dict", "options": _PROXY_HEADERS},
    "persist_config": {"type": "bool"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
}
_OUR_NAMES = {
    "host": "kube_api",
    "ca_cert": "ca_file",
    **{name: name for name in ("validate_certs", "proxy", "impersonate_user", "impersonate_groups")},
}


def connect(
    params: Mapping[str, Any], environ: Mapping[str, str], base_dir: str, warn: Callable[[str], None]
) -> Client:
    with failing("Could not create API client"):
        return client_for(connection_for(params, environ, base_dir), environ, warn)


def connection_for(params: Mapping[str, Any], environ: Mapping[str, str], base_dir: str) -> RestConfig:
    given = {**_from_variables(environ), **_set(params)}
    ours = ("K8S_AUTH_", "KUBE_API", "KUBE_TOKEN", "KUBE_CA_FILE")
    environ = {name: value for name, value in environ.items() if not name.startswith(ours)}
    environ["K8S_AUTH_NO_PROXY"] = given.get("no_proxy", "")
    options = {_OUR_NAMES[name]: value for name, value in given.items() if name in _OUR_NAMES}
    options.update(_source(given, environ, Place(base_dir, environ.get("HOME"))))
    own = {
        "token": given.get("api_key"),
        "client_cert": given.get("client_cert"),
        "client_key": given.get("client_key"),
    }
    connection = resolve({**options, **own}, environ, base_dir)
    identity = connection.identity
    if own["token"] and not own["client_cert"] and not _is_complete(given):
        # An option replaces only its own part of a kubeconfig's user.
        identity = replace(identity, certificate=resolve(options, environ, base_dir).identity.certificate)
    if "username" in given and "password" in given and not own["token"]:
        if connection.address.scheme != "https" and not connection.address.is_loopback:
            raise InputError(f"The password would reach {connection.server} unencrypted: use https://.")
        identity = Identity(login=(given["username"], given["password"]), certificate=identity.certificate)
    if identity.provider and given.get("persist_config") is False:
        identity = replace(identity, provider=replace(identity.provider, origin=None))
    proxy = connection.proxy and _with_headers(connection.proxy, given.get("proxy_headers") or {})
    return replace(connection, identity=identity, proxy=proxy, user_agent=USER_AGENT)


def _set(params: Mapping[str, Any]) -> dict[str, Any]:
    """Roles pass an empty value for an option that they leave open."""
    return {name: params[name] for name in CONNECTION if params.get(name) not in (None, "", [], {})}


def _from_variables(environ: Mapping[str, str]) -> dict[str, Any]:
    def read(spec: Options, prefix: str) -> dict[str, Any]:
        return {
            name: value
            for name, option in spec.items()
            for spelling in (name, *option.get("aliases", ()))
            if (value := environ.get(f"{prefix}{spelling.upper()}"))
        }

    found = read(CONNECTION, "K8S_AUTH_")
    if headers := read(_PROXY_HEADERS, "K8S_AUTH_PROXY_HEADERS_"):
        found["proxy_headers"] = headers
    return _set(validate_as_ansible(CONNECTION, found)) if found else {}


def _is_complete(given: Mapping[str, Any]) -> bool:
    """Whether the options name a server and a user, so that no kubeconfig is read."""
    users = ({"api_key"}, {"username", "password"}, {"client_cert", "client_key"})
    return "host" in given and any(user <= given.keys() for user in users)


def _source(given: Mapping[str, Any], environ: Mapping[str, str], place: Place) -> dict[str, Any]:
    """Our options `kubeconfig` and `context`, for the source that comes first."""
    if _is_complete(given):
        return {}
    if "kubeconfig" in given:
        _require_file(given["kubeconfig"], place)
        return {"kubeconfig": given["kubeconfig"], "context": given.get("context")}
    if "context" not in given and (pod := service_account(environ, place)):
        parts = {"cluster": pod.cluster.fields, "user": pod.user.fields, "context": {"cluster": "pod", "user": "pod"}}
        config = {f"{kind}s": [{"name": "pod", kind: fields}] for kind, fields in parts.items()}
        return {"kubeconfig": config, "context": "pod"}
    if "host" in given:
        paths = [config.source for config in default_configs(environ, place)]
        return {"kubeconfig": paths, "context": given.get("context")} if paths else {}
    return {"context": given.get("context")}


def _require_file(kubeconfig: Any, place: Place) -> None:
    """Playbooks test for these words. The controller hands a path over as a list of one."""
    path = kubeconfig[0] if isinstance(kubeconfig, list) and len(kubeconfig) == 1 else kubeconfig
    if isinstance(path, str) and os.pathsep not in path and not os.path.exists(place.path(path)):
        raise InputError(f"Could not find or access '{path}': kubeconfig must name a file on the task's host.")


def _with_headers(proxy: Address, given: Mapping[str, str | None]) -> Address:
    def pair(text: str) -> tuple[str, str]:
        user, dummy, password = text.partition(":")
        return user, password

    headers = []
    if text := given.get("basic_auth"):
        headers.append(("Authorization", f"Basic {basic(*pair(text))}"))
    if text := given.get("user_agent"):
        if not (text.isascii() and text.isprintable()):
            raise InputError("proxy_headers: user_agent must be one line of ASCII text.")
        headers.append(("User-Agent", text))
    text = given.get("proxy_basic_auth")
    return replace(proxy, login=pair(text) if text else proxy.login, headers=tuple(headers))


KUBERNETES_CORE = Dialect(CONNECTION, connect)
