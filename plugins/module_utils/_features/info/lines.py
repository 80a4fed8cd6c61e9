# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A table of the server's, as `kubectl get` prints it."""

from __future__ import annotations

from typing import Any

from ..._client.api.table import Table
from ..._formats.terminal import in_columns, printable
from ..._objects.events import in_order_of_time, is_event
from ..._objects.fields import dig
from ..._objects.resource import Resource


def table_lines(table: Table, resource: Resource, *, wide: bool, with_namespace: bool, with_kind: bool) -> list[str]:
    """None at all if it has no rows."""
    shown = [(index, column) for index, column in enumerate(table.columns) if wide or not column.get("priority")]
    kind = ".".join(filter(None, (resource.kind.lower(), resource.group)))
    lines = [["NAMESPACE"] * with_namespace + [printable(column["name"].upper()) for index, column in shown]]
    rows = table.rows
    for row in (
        sorted(rows, key=lambda row: in_order_of_time(row["object"])) if is_event(resource.type_fields) else rows
    ):
        cells = [
            f"{kind}/" * (with_kind and column.get("format") == "name") + _text(dig(row, "cells", index))
            for index, column in shown
        ]
        lines.append([dig(row, "object", "metadata", "namespace") or ""] * with_namespace + cells)
    return in_columns(lines) if rows else []


def _text(cell: Any) -> str:
    first, *more = ("" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)).split("\n")
    return printable(first) + "..." * bool(more)
