# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Objects in the columns that the server has for their kind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._objects.events import is_event
from ..._objects.fields import Object
from ..net.api_errors import NotFound
from .endpoint import PAGE_SIZE, Endpoint

AS_TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1,application/json"
# For an aggregated API that makes no tables.
_LEAST_COLUMNS = [{"name": "Name", "format": "name"}, {"name": "Created At"}]


class Table(NamedTuple):
    columns: list[Object]
    # Each has its `cells`, and its `object`: an Event whole, and of any other kind the metadata.
    rows: list[Object]


def read_table(endpoint: Endpoint, name: str | None, selectors: Mapping[str, Any]) -> Table:
    query = {**selectors, "includeObject": "Object" if is_event(endpoint.resource.type_fields) else "Metadata"}
    rows: list[Object] = []
    try:
        one = name and endpoint.send("GET", name, query=query, accept=AS_TABLE).value
        for page in [one] if one else endpoint.pages({**query, "limit": PAGE_SIZE}, AS_TABLE):
            if page.get("kind") == "Table":
                rows += page.get("rows") or ()
            else:
                rows += map(_least_row, [page] if name else page.get("items") or ())
    except NotFound:
        return Table([], [])
    return Table(page.get("columnDefinitions") or _LEAST_COLUMNS, rows)


def _least_row(obj: Object) -> Object:
    return {"cells": [obj["metadata"]["name"], obj["metadata"].get("creationTimestamp")], "object": obj}
