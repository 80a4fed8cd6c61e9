# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Adds and removes a node's taints. They are one list, which a patch replaces whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..._client.net.client import Client
from ..._objects.fields import Object, dig, version_of
from ..._objects.managers import PATCH_MANAGER
from ..._verbs.change import Change
from ..._verbs.request import Request
from ..._verbs.write_loop import MERGE_PATCH, PlannedWrite, read_for_patch, update


def set_taints(client: Client, request: Request, taints: Sequence[Object], *, present: bool) -> Change:
    def edit(live: list[Object]) -> list[Object]:
        return _with(live, taints) if present else [one for one in live if not any(_fits(one, t) for t in taints)]

    return edit_taints(client, request, edit)


def edit_taints(client: Client, request: Request, edit: Callable[[list[Object]], list[Object]]) -> Change:
    endpoint = request.endpoint(client)
    request.need(client, "patch")

    def plan(node: Object | None) -> PlannedWrite | None:
        live = dig(node, "spec", "taints") or []
        wanted = edit(live)
        if node is None or wanted == live:
            return None
        body = {"metadata": {"resourceVersion": version_of(node)}, "spec": {"taints": wanted or None}}
        query = request.write_query(PATCH_MANAGER)
        return PlannedWrite(
            lambda dry_run: endpoint.send(
                "PATCH", request.name, body, query, dry_run=dry_run, content_type=MERGE_PATCH
            ),
            certain=True,
        )

    return update(client, replace(request, body={}), plan, lambda: read_for_patch(endpoint, request.name))


def _with(live: list[Object], taints: Sequence[Object]) -> list[Object]:
    merged = {identity(taint): taint for taint in live}
    for taint in taints:
        if not _fits(merged.get(identity(taint), {}), {"value": "", **taint}):
            merged[identity(taint)] = {field: value for field, value in taint.items() if value}
    return list(merged.values())


def identity(taint: Object) -> tuple[str, str]:
    return taint["key"], taint["effect"]


def _fits(taint: Object, pattern: Object) -> bool:
    return all(taint.get(field, "") == value for field, value in pattern.items())
