# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells whether a chart's CRD is newer than the cluster's, which does not say who brought it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Callable, NamedTuple

from ...._objects.fields import Object, dig
from .losses import CONSTRAINTS, OPEN, schemas_of, versions_of

_VERSION = re.compile(r"v?([0-9]+(?:\.[0-9]+)*)(?:-([^+]+))?(?:\+.*)?")
# As app.kubernetes.io/version or gateway.networking.k8s.io/bundle-version, but not the version of a generator.
_STAMP = re.compile(r"(?!controller-gen\.).*version")
_Facts = set[tuple[str, ...]]


class Sibling(NamedTuple):
    """A release of the same chart."""

    version: str
    # Its copy of the CRD. Helm does not store those of subcharts.
    copy: Object | None


def is_newer(wanted: Object, live: Object, version: str, siblings: Callable[[], Sequence[Sibling]]) -> bool:
    """By the versions that the two name, else by the releases of the chart, and else by what each describes."""
    ours, theirs = _stamps(wanted), _stamps(live)
    if ahead := [ours[key] > theirs[key] for key in ours.keys() & theirs.keys() if ours[key] != theirs[key]]:
        return all(ahead)
    offered, limits = _facts(wanted)
    live_offered, live_limits = _facts(live)
    gained, lost, tightened = offered - live_offered, live_offered - offered, limits - live_limits
    if later := [one for one in siblings() if _order(one.version) > _order(version)]:
        # Helm may have upgraded them and left the CRD behind.
        return bool(gained) and not lost and all(one.copy and gained <= _facts(one.copy)[0] for one in later)
    if gained and not lost:
        return True
    earlier = [one for one in siblings() if _order(one.version) < _order(version)]
    copies = [_facts(one.copy) for one in earlier if one.copy]
    if not copies:
        return bool(earlier)
    # What the earlier chart did not have either has come from elsewhere, and may be newer than both.
    is_its_own_step = any(lost <= had and tightened.isdisjoint(had_limits) for had, had_limits in copies)
    return is_its_own_step or bool(gained.difference(*(had for had, had_limits in copies)))


def describe_alike(one: Object, other: Object) -> bool:
    return _facts(one) == _facts(other)


def _facts(definition: Object) -> tuple[_Facts, _Facts]:
    """What it offers (versions, fields, choices, open parts), and what it demands."""
    offered: _Facts = set()
    limits: _Facts = set()
    schemas = schemas_of(definition)
    for version in versions_of(definition, "served"):
        for field, schema in _fields((version,), schemas[version]):
            offered |= {field, *((*field, "=", str(choice)) for choice in schema.get("enum") or ())}
            offered |= {(*field, flag) for flag in (OPEN, "nullable") if schema.get(flag)}
            demands = {key: schema.get(key) for key in (*CONSTRAINTS, "default")}
            limits |= {(*field, key, json.dumps(one, sort_keys=True)) for key, one in demands.items() if _is_set(one)}
            limits |= {(*field, str(dig(one, "rule"))) for one in schema.get("x-kubernetes-validations") or ()}
    for one in dig(definition, "spec", "versions") or ():
        offered |= {(str(one.get("name")), "/", name) for name in one.get("subresources") or ()}
    return offered, limits


def _is_set(value: Any) -> bool:
    """The server leaves the others out."""
    return value is not False and value not in (None, "", [])


def _fields(field: tuple[str, ...], schema: Any) -> Iterator[tuple[tuple[str, ...], Object]]:
    if isinstance(schema, dict):
        yield field, schema
        for name, inner in (schema.get("properties") or {}).items():
            yield from _fields((*field, name), inner)
        for inner in (schema.get("items"), schema.get("additionalProperties")):
            yield from _fields((*field, "*"), inner)


def _stamps(definition: Object) -> dict[str, tuple[Any, ...]]:
    metadata = {**(dig(definition, "metadata", "labels") or {}), **(dig(definition, "metadata", "annotations") or {})}
    return {key: order for key, value in metadata.items() if _STAMP.fullmatch(key) and (order := _order(str(value)))}


def _order(version: str) -> tuple[Any, ...]:
    """As semantic versions are sorted. Empty for other text."""
    found = _VERSION.fullmatch(version)
    if not found:
        return ()
    numbers = [*map(int, found[1].split(".")), 0, 0][:3]
    tags = [(0, int(tag), "") if tag.isdecimal() else (1, 0, tag) for tag in (found[2] or "").split(".")]
    return numbers, not found[2], tags
