# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a write would make of an object, worked out here. It knows common defaults, but no validation or admission."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..._objects import json_patch
from ..._objects.compare import TEXT_MAPS
from ..._objects.defaults import is_default, is_left_out
from ..._objects.fields import Object, dig, with_metadata, without_metadata
from ..._objects.groups import is_built_in_group
from ..._objects.leaves import is_alike
from ..._objects.managed_fields import Owners, as_stored, owners_of, show_field
from ..._objects.merge import field_diffs, merged
from ..._objects.pairing import ABSENT, pairs, rebuilt
from ..._objects.secret_data import folded
from ..._objects.server_owned import SERVER_SET
from ..net.api_errors import ApiError, FieldConflict
from ..net.client import Reply
from ..net.gate import Write

if TYPE_CHECKING:
    from .endpoint import Endpoint

# For a list that nobody owns, whose keys managedFields cannot show.
_MERGED_BY_NAME = ("f:containers", "f:env", "f:initContainers", "f:secrets", "f:volumes")


def local_dry_run(endpoint: Endpoint, write: Write) -> Reply:
    if write.method == "DELETE":
        return Reply(200, endpoint.get(write.name) if write.name else {})
    body = folded(write.body)
    is_apply = "apply" in write.content_type
    live = None if write.method == "POST" else (endpoint.find if is_apply else endpoint.get)(str(write.name))
    if live is None:
        return Reply(201, with_metadata(without_metadata(body, SERVER_SET), namespace=write.namespace))
    owners = as_stored(live, owners_of(live))
    if write.method == "PUT":
        new = with_metadata(body, **{name: live["metadata"].get(name) for name in SERVER_SET})
    elif is_apply:
        new = _applied(endpoint, write, live, body, owners)
    elif isinstance(body, list):
        try:
            new = json_patch.tried(body, live)[1]
        except json_patch.Mismatch as problem:
            raise ApiError(endpoint.doing("patch", write.name), str(problem), 422) from None
    else:
        is_strategic = "strategic" in write.content_type and is_built_in_group(write.resource.group)
        new = _patched(live, body, owners if is_strategic else None, "")
    return Reply(200, _as_stored(new, live, is_built_in_group(write.resource.group)))


def _applied(endpoint: Endpoint, write: Write, live: Object, body: Object, owners: Owners) -> Object:
    query = write.query or {}
    ours = [owner for owner in owners if owner.is_applier and owner.manager == query.get("fieldManager")]
    new: Object = _as_stored(merged(live, body, owners, ours), live, is_built_in_group(write.resource.group))
    causes = [
        {"field": f".{show_field(one.path)}", "message": f'conflict with "{owner.manager}"'}
        for one in field_diffs(live, new, owners)
        for owner in one.owners
        if one.asked is not ABSENT and owner not in ours
    ]
    if causes and not query.get("force"):
        raise FieldConflict(endpoint.doing("apply", write.name), "other managers own fields", 409, causes=causes)
    return new


def _patched(live: Any, patch: Any, owners: Owners | None, field: str) -> Any:
    """With `owners`, which show the keys of lists, it is a strategic merge."""
    if patch is ABSENT:
        return live
    if patch is None or dig(patch, "$patch") == "delete":
        return ABSENT
    if isinstance(patch, dict) and (not isinstance(live, dict) or patch.get("$patch") == "replace"):
        live = {}
    is_keyed = owners is not None and (bool(owners) or field in _MERGED_BY_NAME)
    inside = pairs(live, patch, owners or {}) if is_keyed or isinstance(patch, dict) else None
    if inside is None:
        return patch
    parts = (pair for pair in inside if not pair.key.startswith("f:$"))
    return rebuilt(
        live,
        ((one.key, _patched(one.live, one.asked, None if owners is None else one.owners, one.key)) for one in parts),
    )


def _as_stored(new: Any, live: Any, is_built_in: bool, path: tuple[str, ...] = ()) -> Any:
    """The server respells amounts, leaves out some zeros, and fills in its defaults again."""
    if isinstance(new, dict) and isinstance(live, dict):
        if path[-1:] and path[-1] in TEXT_MAPS:
            return new
        kept = {
            key: value for key, value in new.items() if live.get(key) or not (is_built_in and is_left_out(key, value))
        }
        if "port" in new and "targetPort" in live and live["targetPort"] == live.get("port"):
            kept.setdefault("targetPort", new["port"])
        unset = {key: value for key, value in live.items() if is_default(key, value) or (key in new and not value)}
        return {
            **unset,
            **{key: _as_stored(value, live.get(key), is_built_in, (*path, key)) for key, value in kept.items()},
        }
    if isinstance(new, list) and isinstance(live, list) and len(new) == len(live):
        return [_as_stored(*pair, is_built_in, path) for pair in zip(new, live)]
    return live if is_alike(path, new, live) else new
