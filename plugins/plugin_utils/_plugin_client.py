# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The client of the inventory, lookup and connection plugins, made by the rules that hold for modules."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.utils.display import Display

from ..module_utils._client.net.client import Client
from ..module_utils._errors import KubeError
from ..module_utils._formats.values import plain
from ..module_utils._task.arguments import canonical, validate_options
from ..module_utils._task.connect import connect
from ..module_utils._task.execute import require_libraries
from ..module_utils._task.options import CONNECTION, Options
from . import _display  # noqa: F401  pylint: disable=unused-import  # It shows the prompts of credential plugins.
from ._connection_options import VARIABLE, connection_variable, over_variable, with_files
from ._files import LoaderFiles
from ._internals.workers import before_connecting, connection_variables
from ._misspelt_variables import refuse_misspelt


def plugin_client(
    options: Mapping[str, Any], variables: Mapping[str, Any], loader: DataLoader, templar: Any = None
) -> Client:
    """Takes the connection options among `options`, and the others from the variable `kubeapi_connection`.

    Relative paths are looked for along the variable `ansible_search_path`, then beside the playbook.
    """
    files = LoaderFiles(loader, variables.get("ansible_search_path") or (), os.environ)
    with ansible_errors():
        require_libraries()
        before_connecting()
        if templar:
            variable = connection_variable(variables, templar)
        else:  # A connection plugin is given only the variables that it declares.
            refuse_misspelt(connection_variables())
            variable = variables.get(VARIABLE)
        arguments = over_variable(among(CONNECTION, options), variable)
        params = validate_options(CONNECTION, with_files(arguments, files, is_local=True))
        client = connect(params, os.environ, files.base_dir, lambda text: Display().warning(client.secrets.mask(text)))
    return client


def names_in(spec: Options) -> set[str]:
    return {*spec, *(alias for option in spec.values() for alias in option.get("aliases", ()))}


def among(spec: Options, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `spec` that are set, as plain values and under their own names."""
    names = names_in(spec)
    return canonical(spec, {str(name): plain(value, name) for name, value in options.items() if name in names})


@contextmanager
def ansible_errors(client: Client | None = None, kind: type[AnsibleError] = AnsibleError) -> Iterator[None]:
    """Raises a KubeError as one of Ansible's, without the credentials and Secret values that `client` has seen."""
    try:
        yield
    except KubeError as error:
        # Ansible may print the chain of errors, so the cause is masked too.
        said = "\n".join(error.texts.values())
        error.message = client.secrets.mask(said) if client else said
        raise kind(error.message) from None
