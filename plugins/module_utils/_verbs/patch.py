# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Patch: changes part of an object, in any of the API's four ways."""

from __future__ import annotations

from typing import Any

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import ApiError
from .._client.net.client import Client, Reply
from .._errors import InputError
from .._objects import json_patch
from .._objects.carry_over import with_condition_times
from .._objects.compare import certainly_differs, equal, same_content
from .._objects.fields import Object, dig, version_of, with_metadata
from .._objects.managers import PATCH_MANAGER
from .._objects.secret_data import folded
from .change import Change
from .field_conflicts import send_apply
from .request import Request
from .write_loop import MERGE_PATCH, PlannedWrite, Planner, read_for_patch, update

_CONTENT_TYPES = {
    "strategic": "application/strategic-merge-patch+json",
    "merge": MERGE_PATCH,
    "json": "application/json-patch+json",
}


def patch(client: Client, request: Request) -> Change:
    is_list = isinstance(request.body, list)
    kind = request.patch_type or ("json" if is_list else "strategic")
    if is_list != (kind == "json"):
        raise InputError(f"patch_type {kind} takes {'a dict' if is_list else 'a list of steps in body'}.")
    if request.query.get("force") and kind != "apply":
        raise InputError("force goes only with patch_type apply.")
    endpoint = request.endpoint(client)
    request.need(client, "create patch" if kind == "apply" and not request.resource.subresource else "patch")
    plan = {"json": _json_plan, "apply": _apply_plan}.get(kind, _merge_plan)(endpoint, request)
    return update(client, request, plan, lambda: read_for_patch(endpoint, request.name))


def _merge_plan(endpoint: Endpoint, request: Request) -> Planner:
    asked = folded(request.body)
    kind = request.patch_type or "strategic"

    def send(body: Object, dry_run: bool) -> Reply:
        nonlocal kind
        try:
            return _send(endpoint, request, kind, body, dry_run)
        except ApiError as error:
            if error.status_code != 415:
                raise
            if request.patch_type:
                raise error.advise("this kind has no strategic merge, so set patch_type to merge") from None
        kind = "merge"
        return _send(endpoint, request, kind, body, dry_run)

    def plan(live: Object | None) -> PlannedWrite | None:
        # A strategic patch replaces some mappings whole, such as a disruption budget's selector.
        if live is None or (request.patch_type == "merge" and _is_part_of(asked, live)):
            return None
        body = with_metadata(with_condition_times(asked, live), resourceVersion=version_of(live))
        return PlannedWrite(lambda dry_run: send(body, dry_run), certain=_sets_a_new_value(request, asked, live))

    return plan


def _apply_plan(endpoint: Endpoint, request: Request) -> Planner:
    asked = with_metadata(folded(request.body), name=request.name)

    def plan(live: Object | None) -> PlannedWrite | None:
        if live is None and request.resource.subresource:
            return None
        query = request.write_query(PATCH_MANAGER)
        return PlannedWrite(
            lambda dry_run: send_apply(endpoint, asked, live, query, dry_run, "force"),
            certain=live is None or _sets_a_new_value(request, asked, live),
            needed=lambda live, preview: not same_content(live, preview) or _owners(live) != _owners(preview),
        )

    return plan


def _json_plan(endpoint: Endpoint, request: Request) -> Planner:
    json_patch.check(request.body)

    def plan(live: Object | None) -> PlannedWrite | None:
        if live is None:
            return None
        try:
            steps, expected = json_patch.tried(request.body, live)
        except json_patch.Mismatch as problem:
            raise ApiError(endpoint.doing("patch", request.name), str(problem), 422) from None
        if same_content(expected, live):
            return None
        body = list(steps)
        if version_of(live):
            body.append({"op": "replace", "path": "/metadata/resourceVersion", "value": version_of(live)})

        def shows_in(now: Object) -> bool | None:
            parts = json_patch.touched(steps, now)
            if parts == json_patch.touched(steps, live):
                return False
            wanted = json_patch.touched(steps, expected)
            same_shape = [*map(_length, parts)] == [*map(_length, wanted)]
            return True if same_shape and not certainly_differs({"parts": wanted}, {"parts": parts}) else None

        return PlannedWrite(
            lambda dry_run: _send(endpoint, request, "json", body, dry_run),
            shows_in=shows_in,
        )

    return plan


def _send(endpoint: Endpoint, request: Request, kind: str, body: Any, dry_run: bool) -> Reply:
    # The server refuses `force`, even a false one, on these kinds of patch.
    query = {**request.write_query(PATCH_MANAGER), "force": None}
    return endpoint.send("PATCH", request.name, body, query, dry_run=dry_run, content_type=_CONTENT_TYPES[kind])


def _sets_a_new_value(request: Request, asked: Object, live: Object) -> bool:
    """Judged outside lists and directives, whose merging is the server's affair."""
    is_a_count = request.resource.subresource == "scale" and isinstance(dig(asked, "spec", "replicas"), int)
    return (is_a_count or not request.resource.subresource) and certainly_differs(_outside_lists(asked), live)


def _is_part_of(asked: Any, live: Any) -> bool:
    """Nulls and lists are left to the server."""
    if asked and isinstance(asked, dict) and isinstance(live, dict):
        return all(_is_part_of(value, live.get(key)) for key, value in asked.items())
    return asked is not None and not isinstance(asked, (dict, list)) and equal(asked, live)


def _outside_lists(value: Object) -> Object:
    return {
        key: _outside_lists(item) if isinstance(item, dict) else item
        for key, item in value.items()
        if not isinstance(item, list) and not key.startswith("$") and key != "resourceVersion"
    }


def _owners(obj: Object) -> list[Any]:
    return sorted(
        (entry["manager"], entry["operation"], str(entry.get("fieldsV1")))
        for entry in dig(obj, "metadata", "managedFields") or []
    )


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, list) else None if value is None else -1
