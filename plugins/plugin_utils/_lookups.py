# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the lookup plugins share."""

from __future__ import annotations

import base64
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._client.api.discovery import UnknownKind
from ..module_utils._client.api.endpoint import Endpoint
from ..module_utils._client.net.api_errors import NotFound
from ..module_utils._client.net.client import Client
from ..module_utils._errors import InputError, KubeError, NotThere
from ..module_utils._formats.values import plain
from ..module_utils._objects.fields import Object
from ..module_utils._objects.resource import Resource
from ..module_utils._task.arguments import validate_options
from ..module_utils._task.options import CONNECTION, NAMESPACE, Options
from ._inspection import only_in_a_run
from ._internals.templating import as_text
from ._plans.orders import noting_rights
from ._plugin_client import ansible_errors, plugin_client


class ClusterLookup(LookupBase):
    # Besides the connection options.
    OPTIONS: Options
    # The value of `default`, if the call has one.
    defaults: list[Any]
    check_mode: bool

    @only_in_a_run
    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[Any]:
        # Any value may be the default, also an empty string and none, so it is kept from the validator.
        self.defaults = [kwargs.pop("default")] if "default" in kwargs else []
        self.check_mode = bool((variables or {}).get("ansible_check_mode"))
        with ansible_errors(kind=AnsibleLookupError):
            spec = {**CONNECTION, **self.OPTIONS, "default": {"type": "raw"}}
            params = validate_options(spec, plain(kwargs, "the lookup's options"))
            terms = plain(terms, "the lookup's terms")
            if not all(term and isinstance(term, str) for term in terms):
                raise InputError("Each term of the lookup must be a string that is not empty.")
        client = plugin_client(params, variables or {}, self._loader, self._templar)
        params["namespace"] = params["namespace"] or client.connection.namespace or "default"
        with ansible_errors(client, AnsibleLookupError), noting_rights(client, variables or {}, self._templar):
            return [found for term in terms for found in self._find_or_default(client, term, params)]

    def find(self, client: Client, term: str, params: dict[str, Any]) -> list[Any]:
        raise NotImplementedError

    def _find_or_default(self, client: Client, term: str, params: dict[str, Any]) -> list[Any]:
        """Only a sure absence gives the default: it may be a new password, to be stored in place of the old one."""
        try:
            return self.find(client, term, params)
        except (NotFound, NotThere, UnknownKind) as error:
            if isinstance(error, UnknownKind) and not error.is_absent:
                raise
            if not self.defaults:
                if self.check_mode:
                    error.message += " If an earlier task makes it, give the lookup a default for check mode."
                raise
            if isinstance(error, UnknownKind) and error.is_doubtful:
                client.warn(error.message)
            return self.defaults


class ValueLookup(ClusterLookup):
    RESOURCE: Resource
    OPTIONS = {**NAMESPACE, "key": {"type": "str"}, "base64": {"type": "bool", "default": False}}

    def find(self, client: Client, term: str, params: dict[str, Any]) -> list[Any]:
        values = _decoded(Endpoint(client, self.RESOURCE, params["namespace"]).get(term))
        subject = self.RESOURCE.describe(params["namespace"], term)

        def text(key: str) -> str:
            if key not in values:
                raise NotThere(f"{subject} has no key {key!r}; it has {', '.join(sorted(values)) or 'none'}.")
            try:
                value = (base64.b64encode(values[key]) if params["base64"] else values[key]).decode()
            except UnicodeDecodeError:
                raise KubeError(f"The key {key} of {subject} is not text: set base64=true to read it.") from None
            if self.RESOURCE.kind == "Secret":
                _keep_out_of_output(value)
            return as_text(value)

        return [text(params["key"]) if params["key"] else {key: text(key) for key in values}]


def _keep_out_of_output(value: str) -> None:
    with suppress(ImportError):  # Only ansible-core 2.22 and later can mask a value.
        from ansible.module_utils.secrets import register_secret

        register_secret(value)


def _decoded(obj: Object) -> dict[str, bytes]:
    """The values of a ConfigMap or Secret."""
    text, encoded = ({}, obj.get("data")) if obj["kind"] == "Secret" else (obj.get("data"), obj.get("binaryData"))
    return {
        **{key: value.encode() for key, value in (text or {}).items()},
        **{key: base64.b64decode(value or "") for key, value in (encoded or {}).items()},
    }
