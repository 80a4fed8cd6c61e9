# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks after a write that may ask for a node port or cluster IP that is taken."""

from __future__ import annotations

from typing import Callable

from .._client.net.api_errors import ApiError, already_allocated
from .._client.net.client import Client
from .._client.net.retry import Backoff
from .change import Change
from .request import Request


def is_service(request: Request) -> bool:
    return request.resource.type_fields == {"apiVersion": "v1", "kind": "Service"}


def allocating(client: Client, request: Request, write: Callable[[], Change]) -> Change:
    """`write` is called again after a refusal, so it must find out for itself whether the Service is there."""
    if not is_service(request):
        return write()
    from .allocation_holders import advice_on, refuse_taken

    # The server allocates before it stores. So whoever loses a race to write one Service hears that its port is taken.
    race = Backoff(0 if request.dry_run else 2)
    while True:
        try:
            change = write()
            break
        except ApiError as error:
            value = already_allocated(error)
            if not value or error.advice:
                raise
            if not race.pause():
                raise error.advise(advice_on(client, request, value)) from None
    if request.dry_run and change.changed:
        refuse_taken(client, request, change.before, ports=False)
    return change
