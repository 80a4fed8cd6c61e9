# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The controller's part in the connection options: the `kubeapi_connection` variable, search paths and vault."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..module_utils._client.settings.environment import hidden_by
from ..module_utils._errors import InputError
from ..module_utils._formats.option_text import parse
from ..module_utils._formats.values import plain
from ..module_utils._task.arguments import canonical
from ..module_utils._task.options import CONNECTION
from ._files import LoaderFiles
from ._misspelt_variables import refuse_misspelt

VARIABLE = "kubeapi_connection"


def connection_variable(variables: Mapping[str, Any], templar: Any) -> Any:
    refuse_misspelt(variables)
    return templar.template(variables.get(VARIABLE))


def over_variable(arguments: dict[str, Any], value: Any) -> dict[str, Any]:
    """The arguments, and what the variable adds to them."""
    options = _from_variable(value)
    hidden = hidden_by(arguments, options)
    return {**{name: option for name, option in options.items() if name not in hidden}, **arguments}


def _from_variable(value: Any) -> dict[str, Any]:
    value = plain(value, VARIABLE)
    if isinstance(value, str):  # As `-e kubeapi_connection=...` gives it.
        value = parse(value, VARIABLE)
    if value is not None and not isinstance(value, dict):
        raise InputError(f"{VARIABLE} must be a dict of connection options, such as kube_api and token.")
    options = canonical(CONNECTION, value or {})
    unknown = sorted(set(options) - set(CONNECTION))
    if unknown:
        raise InputError(f"{VARIABLE} holds {', '.join(unknown)}; it takes {', '.join(CONNECTION)}.")
    return options


def with_files(arguments: dict[str, Any], files: LoaderFiles, *, is_local: bool) -> dict[str, Any]:
    """Paths are those of the host that runs the module. But only the controller can open a vaulted file."""

    def located(value: Any, as_kubeconfig: bool) -> Any:
        found = files.locate(value) if isinstance(value, str) and value and "\n" not in value else None
        if found is None:
            return value
        if not files.is_vaulted(found):
            return found if is_local else value
        return {"path": found, "content": files.text(found)} if as_kubeconfig else files.text(found)

    resolved = dict(arguments)
    for name in ("ca_file", "client_cert", "client_key"):
        if name in arguments:
            resolved[name] = located(arguments[name], False)
    kubeconfig = arguments.get("kubeconfig")
    if isinstance(kubeconfig, str) and kubeconfig and not any(mark in kubeconfig for mark in ("\n", "{", ": ")):
        kubeconfig = [path for path in kubeconfig.split(os.pathsep) if path] or kubeconfig
    if isinstance(kubeconfig, list):
        resolved["kubeconfig"] = [located(entry, True) for entry in kubeconfig]
    return resolved
