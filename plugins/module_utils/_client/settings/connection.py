# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One `RestConfig` from the options, the environment, a kubeconfig or a service account, in that order."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..._errors import InputError
from ..._formats.text import read_text
from ..._system.epoch import epoch
from .address import Address, parse_address
from .credentials import NO_PASSWORD, Identity, Impersonation, clean_token
from .environment import with_environment
from .kubeconfig import Place, Profile, Section, default_configs, known_contexts, named_configs, select, service_account
from .proxies import SSH, choose_proxy
from .tls import Certificate, Trust

if TYPE_CHECKING:
    from .exec_plugin import ExecPlugin

_LONGEST_TIMEOUT = 365 * 24 * 3600
_BASE64_OF_PEM = "LS0tLS1CRUdJTi"


@dataclass(frozen=True)
class RestConfig:
    address: Address
    namespace: str | None = None
    request_timeout: float = 30
    retries: int = 5
    trust: Trust = field(default_factory=Trust)
    identity: Identity = field(default_factory=Identity)
    impersonation: Impersonation = field(default_factory=Impersonation)
    proxy: Address | None = None
    compress: bool = False
    # Whether `namespace` is that of the pod that we run in, because the kubeconfig's context has none.
    borrows_namespace: bool = False
    # Whether the server is the proxy of an Ansible operator: see `api/operator_proxy.py`.
    in_operator: bool = False
    # Up to a slash, this is also the field manager of a write that names none.
    user_agent: str = "kubeapi.ops"
    # In another epoch, the same address may lead to another server.
    epoch: str = field(default_factory=epoch, repr=False)

    @property
    def server(self) -> str:
        """The URL, with its path prefix and no trailing slash."""
        return self.address.url


def resolve(options: Mapping[str, Any], environ: Mapping[str, str], base_dir: str) -> RestConfig:
    place = Place(os.path.abspath(base_dir), environ.get("HOME"))
    given = Section("The connection", place, with_environment(options, environ))
    profile = _profile(given, environ)
    address = _address(given, profile.cluster)
    proxy = choose_proxy(address, given.text("proxy") or profile.cluster.text("proxy-url"), environ)
    identity, owner = _own_identity(given), _operators_owner(address, proxy, profile.user)
    if address.login and not owner:
        source = "kube_api" if "kube_api" in given.fields else f"{profile.cluster.source}: server"
        raise InputError(f"{source} must not hold a user name or password: use token or client_cert.")
    address = replace(address, login=None)
    if owner:
        trust, identity = Trust(), Identity(login=(owner, NO_PASSWORD))
    elif address.scheme == "https":
        trust = _trust(given, profile.cluster, environ)
        identity = identity or _configured_identity(profile, address, trust, place, environ)
    else:
        # Like kubectl, show a plain HTTP server nothing from a kubeconfig.
        trust = _trust(given, Section("", place), environ)
        if (
            identity
            and identity.token
            and not all(hop.is_loopback or hop.scheme == SSH for hop in (address, proxy) if hop)
        ):
            raise InputError(f"The token would reach {address.url} unencrypted: use https://, or give no token.")
    is_near = address.is_loopback and not (proxy and proxy.scheme == SSH)
    return RestConfig(
        address=address,
        namespace=profile.namespace,
        request_timeout=_request_timeout(given.fields.get("request_timeout", RestConfig.request_timeout)),
        retries=_retries(given.fields.get("retries", RestConfig.retries)),
        trust=trust,
        identity=identity or Identity(),
        impersonation=_impersonation(given, profile.user),
        proxy=proxy,
        compress=not (is_near or profile.cluster.flag("disable-compression")),
        borrows_namespace=profile.borrows_namespace,
        in_operator=bool(owner),
    )


def _operators_owner(address: Address, proxy: Address | None, user: Section) -> str | None:
    """An operator's kubeconfig has no credential. Its user's name is the object that is to own what a task creates."""
    if address.scheme != "http" or not address.is_loopback or proxy:
        return None
    if address.login:
        return address.login[0] if address.login[1] in ("", NO_PASSWORD) else None
    return user.text("username") if user.fields.get("password") == NO_PASSWORD else None


def _profile(given: Section, environ: Mapping[str, str]) -> Profile:
    nothing = Profile(Section("", given.place), Section("", given.place))
    named = "kubeconfig" in given.fields
    if "kube_api" in given.fields and not named:
        return nothing
    configs = named_configs(given.fields["kubeconfig"], given.place) if named else default_configs(environ, given.place)
    profile = select(configs, given.text("context"))
    if "kube_api" in given.fields:
        return profile or nothing
    if profile is not None:
        return _completed_in_pod(profile, environ, given.place)
    if not named and (pod := service_account(environ, given.place)):
        return pod
    if configs:
        raise InputError(f"kube_api is required, or a context, as none is current: {known_contexts(configs)}.")
    missing = environ.get("KUBECONFIG") and " (no file that KUBECONFIG names exists)"
    raise InputError(f"kube_api is required: set it or KUBE_API, or provide a kubeconfig{missing or ''}.")


def _completed_in_pod(profile: Profile, environ: Mapping[str, str], place: Place) -> Profile:
    """As in client-go, the pod that we run in gives what a context leaves out."""
    pod = service_account(environ, place) if profile.is_bare or not profile.namespace else None
    if pod is None:
        return profile
    if profile.is_bare:
        return replace(pod, namespace=profile.namespace or pod.namespace)
    return replace(profile, namespace=pod.namespace, borrows_namespace=bool(pod.namespace))


def _address(given: Section, cluster: Section) -> Address:
    source = "kube_api" if "kube_api" in given.fields else f"{cluster.source}: server"
    url = given.text("kube_api") or cluster.text("server")
    if url is None:
        raise InputError(f"kube_api is required, because {cluster.source} leads to no cluster with a server.")
    return parse_address(url, source, ("https", "http"))


def _trust(given: Section, cluster: Section, environ: Mapping[str, str]) -> Trust:
    if "validate_certs" in given.fields:
        verify = given.flag("validate_certs")
    else:
        verify = "ca_file" in given.fields or not cluster.flag("insecure-skip-tls-verify")
    # The name was meant for the kubeconfig's own server.
    server_name = None if "kube_api" in given.fields else cluster.text("tls-server-name")
    if server_name and ":" not in server_name:
        server_name = parse_address(server_name, f"{cluster.source}: tls-server-name", ("https",)).host
    if not verify:
        return Trust(verify=False, server_name=server_name)
    authorities = _pem(given, "ca_file") if "ca_file" in given.fields else cluster.pem("certificate-authority")
    roots_file, roots_directory = (
        os.path.abspath(environ[name]) if environ.get(name) else None for name in ("SSL_CERT_FILE", "SSL_CERT_DIR")
    )
    return Trust(True, authorities, roots_file, roots_directory, server_name)


def _pem(given: Section, name: str) -> str | None:
    value = given.text(name)
    if value is None or "-----BEGIN" in value:
        return value
    if value.startswith(_BASE64_OF_PEM):
        raise InputError(f"{name} takes a path or PEM text, not base64: pass it through b64decode.")
    return read_text(given.place.path(value))


def _certificate(chain: str | None, key: str | None, chain_name: str, key_name: str) -> Certificate | None:
    if chain is None and key is None:
        return None
    if chain is None:
        raise InputError(f"{key_name} needs {chain_name}.")
    if key is None and "PRIVATE KEY-----" not in chain:
        raise InputError(f"{chain_name} needs {key_name}, unless it holds the key too.")
    return Certificate(chain, chain if key is None else key)


def _own_identity(given: Section) -> Identity | None:
    token = given.text("token")
    certificate = _certificate(_pem(given, "client_cert"), _pem(given, "client_key"), "client_cert", "client_key")
    return Identity(token and clean_token(token, "token"), certificate=certificate) if token or certificate else None


def _configured_identity(
    profile: Profile, address: Address, trust: Trust, place: Place, environ: Mapping[str, str]
) -> Identity:
    user = profile.user
    token, name = user.text("token"), user.text("username")
    chain, key = user.pem("client-certificate"), user.pem("client-key")
    identity = Identity(
        token=token and clean_token(token, f"{user.source}: token"),
        token_file=user.path("tokenFile"),
        login=(name, user.text("password") or "") if name else None,
        certificate=_certificate(chain, key, f"{user.source}: client-certificate", "client-key") if chain else None,
    )
    if identity != Identity():
        return identity
    if (plugin := user.section("exec")).fields:
        cluster = _cluster_info(profile.cluster, address, trust) if plugin.flag("provideClusterInfo") else None
        return Identity(plugin=_plugin(plugin, cluster, place, environ))
    if (provider := user.section("auth-provider")).fields:
        from .auth_provider import auth_provider

        return Identity(provider=auth_provider(provider, profile, environ))
    return identity


def _plugin(config: Section, cluster: str | None, place: Place, environ: Mapping[str, str]) -> ExecPlugin:
    from .exec_plugin import API_VERSIONS, ExecPlugin
    from .kuberc import check_plugin

    command, api_version = config.text("command"), config.text("apiVersion") or ""
    if command is None:
        raise InputError(f"{config.source}: command is required.")
    if api_version not in API_VERSIONS:
        raise InputError(f"{config.source}: apiVersion must be {' or '.join(API_VERSIONS)}.")
    if config.text("interactiveMode") == "Always":
        raise InputError(f"{config.source}: interactiveMode is Always, but a task has no terminal to offer.")
    command = config.place.path(command) if os.sep in command else command
    check_plugin(command, environ, place)
    return ExecPlugin(
        command=command,
        api_version=api_version,
        directory=place.directory,
        args=config.texts("args"),
        inherited=tuple(sorted(environ.items())),
        env=tuple((entry.text("name") or "", entry.text("value") or "") for entry in config.sections("env")),
        cluster=cluster,
        install_hint=config.text("installHint"),
    )


def _cluster_info(cluster: Section, address: Address, trust: Trust) -> str:
    extensions = {entry.text("name"): entry.fields.get("extension") for entry in cluster.sections("extensions")}
    info = {
        "server": address.url,
        "tls-server-name": trust.server_name,
        "insecure-skip-tls-verify": not trust.verify,
        "certificate-authority-data": base64.b64encode((trust.authorities or "").encode()).decode(),
        "proxy-url": cluster.text("proxy-url"),
        "disable-compression": cluster.flag("disable-compression"),
    }
    config = extensions.get("client.authentication.k8s.io/exec")
    return json.dumps({**{key: value for key, value in info.items() if value}, "config": config})


def _impersonation(given: Section, user: Section) -> Impersonation:
    groups = given.texts("impersonate_groups")
    if "impersonate_user" in given.fields:
        impersonation = Impersonation(given.text("impersonate_user"), groups)
    else:
        extra = user.section("as-user-extra")
        pairs = tuple((key, value) for key in extra.fields for value in extra.texts(key))
        impersonation = Impersonation(user.text("as"), groups or user.texts("as-groups"), user.text("as-uid"), pairs)
    headers = impersonation.headers()
    if headers and impersonation.user is None:
        raise InputError("impersonate_groups needs impersonate_user (in a kubeconfig, as-groups needs as).")
    # A header loses the spaces around its value, and the server takes an empty user for no impersonation at all.
    if not all(value and value == value.strip() and value.isprintable() for name, value in headers):
        raise InputError(
            "impersonate_user and impersonate_groups must not be empty, hold control characters or have spaces around."
        )
    return impersonation


def _request_timeout(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value <= _LONGEST_TIMEOUT:
        raise InputError("request_timeout must be a number of seconds, above 0 and at most a year.")
    return float(value)


def _retries(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise InputError("retries must be a whole number, 0 or more.")
    return int(value)
