# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Fills in connection options from the environment, and says which sources do not mix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._formats.values import plain
from .address import parse_address

ENVIRONMENT: dict[str, tuple[str, ...]] = {
    "kube_api": ("KUBE_API", "K8S_AUTH_HOST"),
    "token": ("KUBE_TOKEN", "K8S_AUTH_API_KEY"),
    "ca_file": ("KUBE_CA_FILE", "K8S_AUTH_SSL_CA_CERT", "K8S_AUTH_CA_CERT"),
    "client_cert": ("K8S_AUTH_CERT_FILE", "K8S_AUTH_CLIENT_CERT"),
    "client_key": ("K8S_AUTH_KEY_FILE", "K8S_AUTH_CLIENT_KEY"),
    "validate_certs": ("K8S_AUTH_VERIFY_SSL", "K8S_AUTH_VALIDATE_CERTS"),
    "kubeconfig": ("K8S_AUTH_KUBECONFIG",),
    "context": ("K8S_AUTH_CONTEXT",),
    "proxy": ("K8S_AUTH_PROXY",),
    "impersonate_user": ("K8S_AUTH_IMPERSONATE_USER",),
    "impersonate_groups": ("K8S_AUTH_IMPERSONATE_GROUPS",),
}
SECRET_VARIABLES = (
    *ENVIRONMENT["token"],
    "K8S_AUTH_PASSWORD",
    "K8S_AUTH_PROXY_HEADERS_BASIC_AUTH",
    "K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH",
)

_CREDENTIALS = ("token", "client_cert", "client_key")
_SERVER_OPTIONS = ("kube_api", *_CREDENTIALS, "ca_file", "validate_certs")
_KUBECONFIG_OPTIONS = ("kubeconfig", "context")
BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1", "y", "t"), True),
    **dict.fromkeys(("false", "no", "off", "0", "n", "f"), False),
}


def hidden_by(given: Mapping[str, Any], later: Mapping[str, Any]) -> tuple[str, ...]:
    """The options that a later source may not add to those `given`."""
    # A cluster that was chosen in one way is never mixed with one that was chosen in the other.
    hidden: tuple[str, ...] = ()
    if "kube_api" in given:
        hidden = () if "kubeconfig" in given else _KUBECONFIG_OPTIONS
        if "kube_api" in later and not _is_the_same_cluster(given, later):
            hidden += _CREDENTIALS
    elif "kube_api" in later and any(name in given for name in _KUBECONFIG_OPTIONS):
        hidden = _SERVER_OPTIONS
    # Nor are two identities: the server would take a certificate's and overlook the token.
    if "token" in given:
        hidden += ("client_cert", "client_key")
    if "client_cert" in given:
        hidden += ("token",)
    return hidden


def _is_the_same_cluster(given: Mapping[str, Any], later: Mapping[str, Any]) -> bool:
    """A cluster may have several addresses. At another one, the server must show a certificate from its CA."""
    one, other = (parse_address(str(source["kube_api"]), "kube_api", ("https", "http")) for source in (given, later))
    trust = {"validate_certs": True, **later, **given}
    is_verified = one.scheme == "https" and BOOLEANS.get(str(trust["validate_certs"]).strip().lower(), False)
    return one == other or (is_verified and "ca_file" in later and trust["ca_file"] == later["ca_file"])


def with_environment(options: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    given = {
        name: plain(options[name], name)
        for name in (*ENVIRONMENT, "request_timeout", "retries")
        if options.get(name) is not None
    }
    for name, value in given.items():
        if isinstance(value, str) and not value.strip():
            raise InputError(f"{name} must not be an empty string.")
    variables = {name: next(filter(environ.get, names), "") for name, names in ENVIRONMENT.items()}
    if "kube_api" in given and "context" in given and "kubeconfig" not in given:
        raise InputError("context goes with kube_api only when kubeconfig is set too: set it, or drop one of the two.")
    hidden = hidden_by(given, {name: environ[variable] for name, variable in variables.items() if variable})
    for name, variable in variables.items():
        if variable and name not in given and name not in hidden:
            given[name] = _from_variable(name, variable, plain(environ[variable], variable))
    return given


def _from_variable(name: str, variable: str, text: str) -> Any:
    if name == "impersonate_groups":
        return [group.strip() for group in text.split(",") if group.strip()]
    if name != "validate_certs":
        return text
    if text.strip().lower() not in BOOLEANS:
        raise InputError(f"{variable} must be true or false.")
    return BOOLEANS[text.strip().lower()]
