# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The connection options that an inventory hands on to its hosts: where the credentials are, never what they are."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..module_utils._client.settings.connection import RestConfig
from ._files import LoaderFiles

_PUBLIC = (
    "kube_api",
    "validate_certs",
    "context",
    "impersonate_user",
    "impersonate_groups",
    "request_timeout",
    "retries",
)


def host_connection(options: Mapping[str, Any], connection: RestConfig, files: LoaderFiles) -> dict[str, Any]:
    """Paths are made absolute, because a play would look for them beside the playbook."""

    def path(value: Any) -> str | None:
        return files.locate(value) if isinstance(value, str) and "\n" not in value else None

    shared = {name: options.get(name) for name in _PUBLIC}
    shared["ca_file"] = path(options.get("ca_file")) or options.get("ca_file")
    if "@" not in options.get("proxy", ""):
        shared["proxy"] = options.get("proxy")
    pair = {name: path(options[name]) for name in ("client_cert", "client_key") if name in options}
    if all(pair.values()):
        shared.update(pair)
    kubeconfig = options.get("kubeconfig")
    entries = kubeconfig.split(os.pathsep) if isinstance(kubeconfig, str) else kubeconfig
    paths = [found for found in map(path, entries) if found] if isinstance(entries, list) else []
    has_lost_identity = "token" in options or not all(pair.values())
    if paths and not has_lost_identity:
        shared["kubeconfig"] = paths
    elif kubeconfig or (has_lost_identity and "kube_api" not in options):
        # Left to any kubeconfig, the hosts would turn to another cluster or another user.
        shared.update(kube_api=connection.server, ca_file=connection.trust.authorities, context=None)
        shared["validate_certs"] = connection.trust.verify
    return {name: value for name, value in shared.items() if value is not None}
