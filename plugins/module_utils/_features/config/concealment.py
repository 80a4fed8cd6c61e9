# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps the values of vaulted files out of what is shown of a ConfigMap.

The object does not tell where a value came from. So only the keys that the task gives in the open show theirs.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..._objects.fields import Object
from ..._objects.masking import masked
from ..._verbs.change import Change

_FIELDS = ("data", "binaryData")


def concealed(change: Change, open_keys: Collection[str] = ()) -> Change:
    if change.request.resource.kind != "ConfigMap":
        return change

    def as_secret(obj: Object) -> Object:
        values = {key: value for field in _FIELDS for key, value in (obj.get(field) or {}).items()}
        hidden = {key: value for key, value in values.items() if key not in open_keys}
        return {"kind": "Secret", "metadata": obj.get("metadata"), "data": hidden}

    def shown(obj: Object, other: Object | None = None, mark: str = "") -> Object:
        secret = masked(as_secret(obj), other and as_secret(other), mark)
        if not secret["data"]:
            return obj
        fields = {
            field: {key: secret["data"].get(key, value) for key, value in obj[field].items()}
            for field in _FIELDS
            if obj.get(field)
        }
        return {**obj, **fields, "metadata": secret["metadata"]}  # An annotation may hold a copy.

    before, after = change.before, change.after
    return replace(
        change,
        before=before and shown(before, after, "old value"),
        after=after and shown(after, before, "new value"),
        reply=shown(change.reply),
    )
