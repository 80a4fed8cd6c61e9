# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares objects by their content. Neither resourceVersion nor generation tells whether a write changed it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .._formats.quantity import parse_quantity
from .fields import Object, Path, clone, dig, without_metadata
from .server_owned import BOOKKEEPING

# The server stores the entries of these maps exactly as they were sent, empty ones too.
TEXT_MAPS = frozenset({"labels", "annotations", "data", "binaryData", "matchLabels", "nodeSelector", "parameters"})
# In these API versions it stores the entries of these maps as canonical quantities: 1000m becomes 1.
_QUANTITY_VERSIONS = frozenset({"v1", "apps/v1", "batch/v1"})
_QUANTITY_MAPS = frozenset({"limits", "requests", "hard", "capacity", "overhead"})
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")


@dataclass(frozen=True)
class Difference:
    # Where in the live object.
    path: Path
    asked: Any
    # False where the server may only have spelt the value its own way, or left out a zero.
    certain: bool = True


def equal(one: Any, other: Any) -> bool:
    """Equality in which true is not 1."""
    return bool(one == other) and json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def same_content(one: Object, other: Object) -> bool:
    return equal(without_metadata(one, BOOKKEEPING), without_metadata(other, BOOKKEEPING))


def same_quantity(live_object: Object, path: Path, asked: Any, live: Any) -> bool:
    """Whether the server is known to store `asked` as `live`."""
    is_quantity = live_object.get("apiVersion") in _QUANTITY_VERSIONS and len(path) > 1 and path[-2] in _QUANTITY_MAPS
    return is_quantity and _equal_amounts(asked, live)


def differences(asked: Object, live: Object) -> list[Difference]:
    """The values asked for that the live object does not have. It may have more: defaults, and what others added."""
    return [
        difference
        for difference in _differences(asked, live, ())
        if not same_quantity(live, difference.path, difference.asked, dig(live, *difference.path))
    ]


def certainly_differs(asked: Object, live: Object) -> bool:
    return any(difference.certain for difference in differences(asked, live))


def replaces_a_value(asked: Object, live: Object) -> bool:
    """Whether storing `asked` surely changes the object. The server may drop a field that is new, or add to a list."""

    def counts(difference: Difference) -> bool:
        *above, name = difference.path
        new, old = difference.asked, dig(live, *difference.path)
        if name == "image" and isinstance(new, str) and isinstance(old, str):
            # Admission moves images to mirrors, and adds their digests.
            return new.rpartition("/")[2] not in (old.rpartition("/")[2], old.rpartition("/")[2].partition("@")[0])
        if old is None:
            return isinstance(new, str) and bool(above) and above[-1] in TEXT_MAPS
        # A value of another type may yet be converted, as "2" is to 2.
        return difference.certain and type(new) is type(old) and not isinstance(new, (dict, list))

    return any(map(counts, differences(asked, live)))


def overlaid(live: Object, found: Sequence[Difference]) -> Object:
    """A copy of the live object with the values that were asked for."""
    copy: Object = clone(live)
    for difference in found:
        dig(copy, *difference.path[:-1])[difference.path[-1]] = difference.asked
    return copy


def _differences(asked: Any, live: Any, path: Path) -> Iterator[Difference]:
    if asked is None:
        return
    if isinstance(asked, dict) and isinstance(live, dict):
        if not asked and live and path and str(path[-1]).lower().endswith("selector"):
            yield Difference(path, asked)  # An empty selector is a value: it chooses everything.
        for key, value in asked.items():
            yield from _differences(value, live.get(key), (*path, key))
    elif isinstance(asked, list) and isinstance(live, list):
        yield from _list_differences(asked, live, path)
    elif asked != live or isinstance(asked, bool) != isinstance(live, bool):
        yield Difference(path, asked, not _may_be_respelt(asked, live, path))


def _list_differences(asked: list[Any], live: list[Any], path: Path) -> Iterator[Difference]:
    if len(asked) == len(live):
        pairwise = [
            found for index, pair in enumerate(zip(asked, live)) for found in _differences(*pair, (*path, index))
        ]
        if not pairwise or path[-1] != "finalizers":
            yield from pairwise
            return
    if path[-1] == "finalizers":
        if not all(item in live for item in asked):
            yield Difference(path, asked)
        return
    # Admission adds items to lists of objects: tolerations, volumes, sidecars.
    among = _among(asked, live, path) if asked and all(isinstance(item, dict) for item in asked) else None
    yield from [Difference(path, asked, path[0] != "status")] if among is None else among


def _among(asked: list[Any], live: list[Any], path: Path) -> list[Difference] | None:
    """Find each item asked for among the live ones, in order: by its name, or else by its values."""
    found: list[Difference] = []
    remaining = iter(enumerate(live))
    for item in asked:
        for index, candidate in remaining:
            inner = list(_differences(item, candidate, (*path, index)))
            if not any(difference.certain for difference in inner) or (
                "name" in item and item["name"] == dig(candidate, "name") and "mountPath" not in item
            ):
                found += inner
                break
        else:
            return None
    return found


def _may_be_respelt(asked: Any, live: Any, path: Path) -> bool:
    if path[0] == "status":
        return True  # Most kinds ignore the status in a write to the object.
    if len(path) > 1 and path[-2] in TEXT_MAPS:
        return False
    if live is None:
        return _is_zero(asked) and not (path[-1] in TEXT_MAPS and asked)
    if isinstance(asked, str) and isinstance(live, str) and _TIMESTAMP.match(asked) and _TIMESTAMP.match(live):
        return asked[19:] != live[19:]  # Another zone or precision.
    return isinstance(live, str) and _equal_amounts(asked, live)


def _is_zero(value: Any) -> bool:
    return all(map(_is_zero, value.values())) if isinstance(value, dict) else not value


def _equal_amounts(asked: Any, live: Any) -> bool:
    if isinstance(asked, bool) or not isinstance(asked, (str, int, float)) or not isinstance(live, str):
        return False
    amount = parse_quantity(asked)
    return amount is not None and amount == parse_quantity(live)
