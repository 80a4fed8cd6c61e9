# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Asks whether an object could be created once its namesake has been deleted."""

from __future__ import annotations

import re
from dataclasses import replace

from .._client.net.api_errors import AlreadyExists, ApiError, already_allocated
from .._client.net.client import Client
from .._formats.quantity import parse_quantity
from .._objects.fields import Object
from .allocation_holders import refuse_taken
from .allocations import is_service
from .request import Request

_EXCEEDED = re.compile(r"exceeded quota: .*requested: (\S+), used: \S+, limited: (\S+)")


def check_creation(client: Client, request: Request, body: Object) -> None:
    """Nothing is deleted for an object that could not be made. The server finds a name taken after all else."""
    if is_service(request):
        refuse_taken(client, replace(request, body=body), None, ports=True)
    try:
        request.endpoint(client).send(
            "POST", request.name, body, {**request.write_query(), "force": None}, dry_run=True
        )
    except AlreadyExists:
        return
    except ApiError as error:
        held_by_the_old_one = already_allocated(error) or _fits_an_empty_quota(error.said)
        if not held_by_the_old_one:
            raise


def _fits_an_empty_quota(said: str) -> bool:
    found = _EXCEEDED.search(said)
    if not found:
        return False
    asked, limits = (
        [parse_quantity(pair.partition("=")[2]) or 0 for pair in part.split(",")] for part in found.groups()
    )
    return all(amount <= limit for amount, limit in zip(asked, limits))
