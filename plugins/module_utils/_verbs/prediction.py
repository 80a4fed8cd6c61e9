# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Check mode's answers where the server cannot make a dry run, as an earlier step would have prepared for it."""

from __future__ import annotations

from collections.abc import Collection

from .._client.net.api_errors import NoNamespace
from .._client.net.client import Client
from .._objects.compare import certainly_differs
from .._objects.fields import Object, with_metadata
from .._objects.secret_data import folded
from .change import Action, Change
from .request import Request


def predicted(request: Request, body: Object, live: Object | None = None) -> Change:
    if live is None:
        return Change(request, Action.CREATED, None, body, body, is_checked=False)
    after = {**live, **body, "metadata": {**live["metadata"], **body["metadata"]}}
    action = Action.CONFIGURED if certainly_differs(body, live) else Action.UNCHANGED
    return Change(request, action, live, after, after, is_checked=False)


def outline(request: Request) -> Object:
    """All that is known of an object that is not there yet: its name, and what the request says of it."""
    type_fields = {key: value for key, value in request.resource.type_fields.items() if value}
    said = request.body if isinstance(request.body, dict) else {}
    return folded(with_metadata({**said, **type_fields}, name=request.name, namespace=request.namespace))


def in_missing_namespace(
    client: Client, request: Request, body: Object, error: NoNamespace, coming: Collection[str] = ()
) -> Change:
    """`coming` names the namespaces that a real run of this task would have made by now."""
    if not request.dry_run:
        raise error.advise("create the namespace first") from None
    if request.namespace not in coming:
        client.warn(f"The namespace {request.namespace} is not there yet, so nothing in it is validated.")
    return predicted(request, body)
