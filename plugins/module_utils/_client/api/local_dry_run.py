# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a write would make of an object, worked out here. It knows neither defaults, nor validation, nor admission."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..._objects import json_patch
from ..._objects.fields import Object, dig, with_metadata, without_metadata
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

# The server fills these in, also inside values that an apply replaces whole.
_DEFAULTED = (
    *("apiGroup", "apiVersion", "creationTimestamp", "defaultMode", "divisor", "expirationSeconds", "group", "kind"),
    *("protocol", "scope", "status", "volumeMode", "weight"),
)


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
        new = _patched(live, body, owners if "strategic" in write.content_type else None)
    return Reply(200, _as_stored(new, live, ()))


def _applied(endpoint: Endpoint, write: Write, live: Object, body: Object, owners: Owners) -> Object:
    query = write.query or {}
    ours = [owner for owner in owners if owner.is_applier and owner.manager == query.get("fieldManager")]
    new: Object = _as_stored(merged(live, body, owners, ours), live, ())
    causes = [
        {"field": f".{show_field(one.path)}", "message": f'conflict with "{owner.manager}"'}
        for one in field_diffs(live, new, owners)
        for owner in one.owners
        if one.asked is not ABSENT and owner not in ours
    ]
    if causes and not query.get("force"):
        raise FieldConflict(endpoint.doing("apply", write.name), "other managers own fields", 409, causes=causes)
    return new


def _patched(live: Any, patch: Any, owners: Owners | None) -> Any:
    """With `owners`, which show the keys of lists, it is a strategic merge."""
    if patch is ABSENT:
        return live
    if patch is None or dig(patch, "$patch") == "delete":
        return ABSENT
    if isinstance(patch, dict) and (not isinstance(live, dict) or patch.get("$patch") == "replace"):
        live = {}
    inside = pairs(live, patch, owners or {}) if owners is not None or isinstance(patch, dict) else None
    if inside is None:
        return patch
    parts = (pair for pair in inside if not pair.key.startswith("f:$"))
    return rebuilt(live, ((one.key, _patched(one.live, one.asked, owners and one.owners)) for one in parts))


def _as_stored(new: Any, live: Any, path: tuple[str, ...]) -> Any:
    """The server respells amounts, and leaves out most zeros."""
    if isinstance(new, dict) and isinstance(live, dict):
        is_text = path[-1:] in (("data",), ("labels",), ("annotations",))
        kept = {key: value for key, value in new.items() if key in live or is_text or value not in (None, "", [])}
        defaults = {key: live[key] for key in _DEFAULTED if key in live and not is_text}
        return {**defaults, **{key: _as_stored(value, live.get(key), (*path, key)) for key, value in kept.items()}}
    if isinstance(new, list) and isinstance(live, list) and len(new) == len(live):
        return [_as_stored(*pair, path) for pair in zip(new, live)]
    return live if is_alike(path, new, live) else new
