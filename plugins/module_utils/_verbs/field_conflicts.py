# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Sends a server-side apply, and tells a real conflict with another manager from a seeming one."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, Callable

from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import AlreadyExists, ApiError, Conflict, FieldConflict
from .._client.net.client import Reply
from .._objects.compare import equal, same_content
from .._objects.fields import Object, dig, version_of, with_metadata
from .._objects.managed_fields import owners_of
from .._objects.managers import MANAGER, PATCH_MANAGER, UNDO_MANAGER, UNTRACKED

_APPLY_PATCH = "application/apply-patch+yaml"
# No object has it, and the server overlooks it while there is none. So only one of several creators succeeds.
NO_VERSION = "1"
_OWNER = re.compile(r'conflict with "((?:[^"\\]|\\.)*)"')
_ITEM = re.compile(r'\[((?:\w+=(?:"(?:[^"\\]|\\.)*"|[^,\]]*),?)+)\]')
_KEY = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|[^,\]]*)')


def send_apply(
    endpoint: Endpoint,
    asked: Object,
    live: Object | None,
    query: Mapping[str, Any],
    dry_run: bool,
    option: str,
    overrules: Callable[[str], bool] = lambda manager: False,
) -> Reply:
    """`option` is the name by which the module forces conflicts. It `overrules` some managers without that."""
    name = asked["metadata"]["name"]
    body = with_metadata(asked, resourceVersion=version_of(live) or NO_VERSION)

    def send(force: bool, dry_run: bool) -> Reply:
        forced = {**query, "force": force or None}
        return endpoint.send("PATCH", name, body, forced, dry_run=dry_run, content_type=_APPLY_PATCH)

    try:
        return send(bool(query.get("force")), dry_run)
    except FieldConflict as error:
        ours = earlier_selves(live, query["fieldManager"])
        causes = [cause for cause in error.causes if _owner(cause) not in ours and not overrules(_owner(cause))]
    if causes and live is not None:
        # The server compares before it normalises, so it also sees a conflict between 1000m and 1.
        preview = send(True, True).value
        if same_content(live, preview):
            return Reply(200, live)
        causes = [cause for cause in causes if not _keeps_value(cause["field"], live, preview)]
    if causes:
        raise conflict(endpoint.resource.describe(endpoint.namespace, name), causes, option)
    return send(True, dry_run)


def send_first(endpoint: Endpoint, asked: Object, query: Mapping[str, Any], dry_run: bool, option: str) -> Reply:
    """Creates it. An operator's proxy adds its owner only to a POST, and only it knows whether it is to add one."""
    if endpoint.client.connection.in_operator and asked["metadata"].get("ownerReferences", ()) is not None:
        return post_instead(endpoint, asked, query, dry_run)
    return send_apply(endpoint, asked, None, query, dry_run, option)


def post_instead(endpoint: Endpoint, asked: Object, query: Mapping[str, Any], dry_run: bool) -> Reply:
    try:
        return endpoint.send("POST", asked["metadata"]["name"], asked, {**query, "force": None}, dry_run=dry_run)
    except AlreadyExists as error:
        raise Conflict(error.doing, error.said, error.status_code) from None


def conflict(subject: str, causes: list[Object], option: str) -> ApiError:
    said = ", ".join(f'{cause["field"].lstrip(".")} is owned by "{_owner(cause)}"' for cause in causes)
    error = FieldConflict(f"apply {subject}", said, 409, causes=causes)
    return error.advise(f"leave the field out, or set {option} to take it over")


def earlier_selves(live: Object | None, manager: str) -> set[str]:
    """To the server, what this collection created or patched has another owner. What it applied really has."""
    appliers = {owner.manager for owner in owners_of(live or {}) if owner.operation == "Apply"}
    return {manager, UNTRACKED, UNDO_MANAGER} | ({MANAGER, PATCH_MANAGER} - appliers)


def _owner(cause: Mapping[str, Any]) -> str:
    found = _OWNER.search(cause.get("message", ""))
    return found[1] if found else "another manager"


def _keeps_value(field: str, live: Object, preview: Object) -> bool:
    value = _value(live, field)
    return value is not None and equal(value, _value(preview, field))


def _value(node: Any, path: str) -> Any:
    """The value at a path such as `.spec.containers[name="main"].image`. Keys may hold dots."""
    while path and node is not None:
        item = _ITEM.match(path)
        if item and isinstance(node, list):
            keys = _KEY.findall(item[1])
            matching = (one for one in node if all(json.dumps(dig(one, key)) == text for key, text in keys))
            node, path = next(matching, None), path.removeprefix(item[0])
        elif isinstance(node, dict):
            key = max((key for key in node if re.match(rf"\.{re.escape(key)}($|[.\[])", path)), key=len, default="")
            node, path = node.get(key), path.removeprefix(f".{key}")
        else:
            return None
    return node
