# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells whether a chart's CRD would take something away from the one that the cluster has."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._client.net.refusals import ApiError
from ..._formats.wording import first_few
from ..._objects.compare import differences
from ..._objects.fields import Object, dig
from ..._objects.resource import CRD, Resource

_LOSSES_SHOWN = 3
# A version, and the way to a field in it. A * stands for every item of a list, or every value of a map.
_Field = tuple[str, ...]


def reason_to_keep(
    client: Client, wanted: Object, live: Object, other_release: str | None, *, is_newer_chart: bool
) -> str | None:
    """Releases share CRDs, and the server prunes what a CRD no longer describes. So an older one must not come back."""
    if live["kind"] != CRD:
        return None
    lost = _lost(wanted, live)
    if other_release and (lost or differences(wanted, live)):
        return f"it belongs to the release {other_release}"
    if lost and not is_newer_chart:
        return f"the chart's lacks {_named(lost)}, and may be an older one"
    if in_use := _in_use(client, live, lost):
        return f"the chart's lacks {_named(in_use)}, which objects may use"
    return None


def _lost(wanted: Object, live: Object) -> list[_Field]:
    kept, open_parts = set(), set()
    for field, schema in _fields(wanted):
        kept.add(field)
        if dig(schema, "x-kubernetes-preserve-unknown-fields"):
            open_parts.add(field)
    return [
        field
        for field, schema in _fields(live)
        if field not in kept and (len(field) == 1 or (field[:-1] in kept and field[:-1] not in open_parts))
    ]


def _fields(definition: Object) -> Iterator[tuple[_Field, Any]]:
    def below(field: _Field, schema: Any) -> Iterator[tuple[_Field, Any]]:
        yield field, schema
        properties = dig(schema, "properties")
        for name, inner in properties.items() if isinstance(properties, dict) else ():
            yield from below((*field, name), inner)
        for inner in (dig(schema, "items"), dig(schema, "additionalProperties")):
            if isinstance(inner, dict):
                yield from below((*field, "*"), inner)

    for version in dig(definition, "spec", "versions") or ():
        if dig(version, "served"):
            yield from below((str(version.get("name")),), dig(version, "schema", "openAPIV3Schema"))


def _in_use(client: Client, live: Object, lost: list[_Field]) -> list[_Field]:
    """The server itself refuses to drop a version in which objects are stored."""
    spec, in_use = live["spec"], []
    for version in sorted({field[0] for field in lost if len(field) > 1}):
        fields = [field for field in lost if field[0] == version and len(field) > 1]
        resource = Resource(f"{spec['group']}/{version}", spec["names"]["kind"], spec["names"]["plural"])
        try:
            objects = Endpoint(client, resource).list()[1]
        except ApiError:
            return fields
        in_use += [field for field in fields if any(_has(obj, field[1:]) for obj in objects)]
    return in_use


def _has(value: Any, steps: _Field) -> bool:
    if value is None or not steps:
        return value is not None
    if steps[0] != "*":
        return _has(dig(value, steps[0]), steps[1:])
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_has(item, steps[1:]) for item in items)


def _named(fields: list[_Field]) -> str:
    names = [f"{'.'.join(field[1:])} in {field[0]}" if field[1:] else f"the version {field[0]}" for field in fields]
    return first_few(names, _LOSSES_SHOWN, ", ")
