# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Does a verb to each object that a selector matches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from .._client.api.endpoint import METADATA_ONLY, Endpoint
from .._client.net.client import Client
from .._client.net.refusals import NotFound, Unreachable
from .._errors import KubeError
from .._objects.fields import Object
from .._system.parallel import each
from .change import Change
from .request import CollectionRequest


@dataclass(frozen=True)
class Outcomes:
    changes: list[Change]
    # By the object's name.
    errors: dict[str, KubeError]


def to_each(client: Client, selection: CollectionRequest, verb: Callable[[Object], Change]) -> Outcomes:
    """The verb gets an object's metadata. One object's failure does not keep the others from their turn."""
    endpoint = Endpoint(client, selection.resource.parent, selection.namespace)
    errors: dict[str, KubeError] = {}
    outages: list[Unreachable] = []

    def matching() -> list[Object]:
        return [item["metadata"] for item in endpoint.list(selection.query, accept=METADATA_ONLY)[1]]

    def attempt(metadata: Object) -> Change | None:
        name = metadata["name"]
        if outages:  # Each would take as long to find that out.
            errors[name] = KubeError(f"{selection.resource.describe(selection.namespace, name)} was not tried.")
            return None
        try:
            return verb(metadata)
        except KubeError as error:
            errors[name] = error
            if isinstance(error, Unreachable):
                outages.append(error)
            return None

    changes = [change for change in each(attempt, matching()) if change]
    # One that has gone since the list is no failure. But a 404 can be about another object, such as a binding's role.
    gone = {name for name, error in errors.items() if isinstance(error, NotFound)}
    if gone:
        try:
            gone -= {metadata["name"] for metadata in matching()}
        except KubeError:  # The changes must still be told.
            gone.clear()
    return Outcomes(changes, {name: errors[name] for name in sorted(errors.keys() - gone)})
