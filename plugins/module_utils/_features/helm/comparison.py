# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells whether a chart now renders something else than a release holds, apart from what differs every time."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Callable

from ..._errors import InputError
from ..._objects.compare import equal
from ..._objects.fields import Object
from ..._objects.resource import ObjectKey
from ..._objects.secret_data import folded
from .rendering import Rendering, key_of


def renders_otherwise(stored: Rendering, fresh: Rendering, again: Callable[[], Rendering], namespace: str) -> bool:
    """What differs between `fresh` and a render made `again` is drawn at random, or from the time or the revision."""
    hooks = _by_key(fresh.hooks_for("upgrade"), namespace)
    # A hook that is no longer rendered would not be undone by an upgrade.
    old = {key: hook for key, hook in _by_key(stored.hooks, namespace).items() if key in hooks}
    old.update(_by_key(stored.objects, namespace))
    new = {**hooks, **_by_key(fresh.objects, namespace)}
    if not _differs(old, new, new):
        return False
    second = again()
    other = _by_key([*second.hooks_for("upgrade"), *second.objects], namespace)
    with_drawn_names = {key.kind for key in new.keys() ^ other.keys()}
    keys = [key for key in {*old, *new} if (key in new and key in other) or key.kind not in with_drawn_names]
    return any(_differs(old.get(key), new.get(key), other.get(key)) for key in keys)


def _by_key(objects: Iterable[Object], namespace: str) -> dict[ObjectKey, Object]:
    return {key_of(obj, namespace): _as_stored(obj) for obj in objects}


def _as_stored(obj: Object) -> Object:
    """A chart may write a new password in stringData, and one that it has looked up in data."""
    with suppress(InputError):
        return folded(obj)
    return obj


def _differs(old: Any, new: Any, other: Any) -> bool:
    """A null is no value: Helm 4 drops some that Helm 3 keeps."""
    if all(isinstance(value, dict) for value in (old, new, other)):
        return any(_differs(old.get(key), new.get(key), other.get(key)) for key in {*old, *new})
    if all(isinstance(value, list) for value in (old, new, other)):
        if len(old) == len(new) == len(other):
            return any(map(_differs, old, new, other))
        return len(old) != len(new) == len(other)
    if isinstance(new, (dict, list)) and isinstance(other, type(new)):
        return True  # It is new, whatever is drawn inside it.
    return not equal(old, new) and equal(new, other)
