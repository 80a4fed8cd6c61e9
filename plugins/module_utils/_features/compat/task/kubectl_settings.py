# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The cluster and the container that kubectl would reach with the flags that the connection's variables stand for."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Callable

from ansible.module_utils.parsing.convert_bool import boolean

from ...._client.api.container import Container
from ...._client.net.client import Client
from ...._client.settings.connection import resolve
from ...._client.settings.credentials import Identity
from ...._client.settings.kubeconfig import Place, default_configs
from ...._errors import InputError
from ...._formats.durations import parse_duration
from ...._objects.fields import dig
from ...._objects.readiness.pods import container_names
from ...._task.connect import client_for
from ...pods.choose import Choice, choose_pod, running_container

_INSECURE = "--insecure-skip-tls-verify"
OPTION_FLAGS = {
    "kubectl_container": "--container",
    "kubectl_namespace": "--namespace",
    "kubectl_kubeconfig": "--kubeconfig",
    "kubectl_context": "--context",
    "kubectl_host": "--server",
    "kubectl_token": "--token",
    "kubectl_username": "--username",
    "kubectl_password": "--password",
    "client_cert": "--client-certificate",
    "client_key": "--client-key",
    "ca_cert": "--certificate-authority",
    "validate_certs": _INSECURE,
}
_OUR_NAMES = {
    "--kubeconfig": "kubeconfig",
    "--context": "context",
    "--server": "kube_api",
    "--token": "token",
    "--client-certificate": "client_cert",
    "--client-key": "client_key",
    "--certificate-authority": "ca_file",
    "--as": "impersonate_user",
    "--as-group": "impersonate_groups",
}
_SHORT = {"-n": "--namespace", "-s": "--server", "-c": "--container", "-v": "--v"}
_KNOWN = {*OPTION_FLAGS.values(), *_OUR_NAMES, "--request-timeout", "--v", "--cache-dir"}


def read_flags(settings: Mapping[str, Any]) -> dict[str, Any]:
    flags = {flag: settings[name] for name, flag in OPTION_FLAGS.items() if settings[name] not in (None, "")}
    if _INSECURE in flags:
        flags[_INSECURE] = not boolean(flags[_INSECURE], strict=False)
    try:
        words = iter(shlex.split(settings["kubectl_extra_args"] or ""))
    except ValueError as error:
        raise InputError(f"kubectl_extra_args cannot be split into words ({str(error).lower()}).") from None
    for word in words:
        flag, equals, value = word.partition("=")
        if word[:2] in _SHORT:
            flag, value = _SHORT[word[:2]], word[2:].removeprefix("=")
        if flag not in _KNOWN:
            what = flag if flag.startswith("-") else "a word that is no flag"
            raise InputError(f"kubectl_extra_args holds {what}; without kubectl it takes {', '.join(sorted(_KNOWN))}.")
        if flag == _INSECURE:
            flags[flag] = not equals or boolean(value, strict=False)
        else:
            value = value if value or equals else next(words, "")
            flags[flag] = [*flags.get(flag, ()), value] if flag == "--as-group" else value
    return flags


def kubectl_client(flags: Mapping[str, Any], environ: Mapping[str, str], warn: Callable[[str], None]) -> Client:
    ours = ("K8S_AUTH_", "KUBE_API", "KUBE_TOKEN", "KUBE_CA_FILE")
    environ = {name: value for name, value in environ.items() if not name.startswith(ours)}
    options = {name: flags[flag] for flag, name in _OUR_NAMES.items() if flags.get(flag)}
    if "kube_api" in options and "kubeconfig" not in options:  # For kubectl a server replaces only the address.
        paths = [config.source for config in default_configs(environ, Place(os.getcwd(), environ.get("HOME")))]
        options["kubeconfig"] = paths or None
    if flags.get(_INSECURE):
        options["validate_certs"] = False
    options["request_timeout"] = _seconds(flags.get("--request-timeout", "0")) or None
    connection = resolve(options, environ, os.getcwd())
    if flags.get("--username") and connection.address.scheme == "https":
        login = flags["--username"], flags.get("--password", "")
        connection = replace(connection, identity=Identity(login=login, certificate=connection.identity.certificate))
    return client_for(connection, environ, warn)


def kubectl_container(client: Client, flags: Mapping[str, Any], target: str) -> Container:
    namespace, name = flags.get("--namespace") or client.connection.namespace or "default", flags.get("--container")
    target = re.sub("^(po|pods?)/", "", target)
    choice = Choice(namespace, workload=target) if "/" in target else Choice(namespace, target)
    if not name:
        pod = choose_pod(client, choice)
        default = dig(pod, "metadata", "annotations", "kubectl.kubernetes.io/default-container")
        name = default if default in container_names(pod) else pod["spec"]["containers"][0]["name"]
    return running_container(client, replace(choice, container=name))


def _seconds(text: str) -> float:
    seconds = parse_duration(f"{text}s" if text.isdecimal() else text)
    if seconds is None:
        raise InputError("kubectl_extra_args: --request-timeout must be a time such as 30s or 2m.")
    return seconds
