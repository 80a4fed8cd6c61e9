# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Gives a refused write a second try with its scalars in the types that the server's schema wants.

Ansible hands over "2" for 2, and 80 for "80". Input that is right costs nothing: the schema is read after a refusal.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Callable, TypeVar

from .._client.net.api_errors import ApiError
from .._client.net.client import Client
from .._objects.compare import equal
from .request import AnyRequest

T = TypeVar("T")

# A wrong type is 400 in a POST, 422 in a patch and 500 in an apply. In a comparison it looks like a difference.
_MAY_BE_A_TYPE = (400, 409, 422, 500)


def coercing(client: Client, request: AnyRequest, verb: Callable[[Client, AnyRequest], T]) -> T:
    try:
        return verb(client, request)
    except ApiError as error:
        if error.status_code not in _MAY_BE_A_TYPE or error.passing:
            raise
        from .schema_types import coerced

        body = coerced(client, request, request.body)
        if equal(body, request.body):
            raise
    return verb(client, replace(request, body=body, asked=request.asked and coerced(client, request, request.asked)))
