# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells where a chart now renders something else than a release holds.

Each function takes what is stored (`old`), what an upgrade would store (`new`), and a render of the same input under
other circumstances (`other`). Only what the two renders agree on can be a difference.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Callable

from ...._errors import InputError
from ...._formats.values import encode
from ...._objects.compare import equal
from ...._objects.fields import Object, Path, dig
from ...._objects.secret_data import folded
from ..cli.renderer import Renderer
from ..storage.records import Release
from ..storage.rendering import Rendering, key_of
from .stable_parts import has_stable_parts


def differences(old: Rendering, new: Rendering, other: Rendering, namespace: str) -> dict[Path, Any]:
    """What is stored at each place that differs. A path begins with the object's kind and name."""
    found: dict[Path, Any] = {}
    for are_hooks in (False, True):
        groups = [one.hooks_for("upgrade") if are_hooks else one.objects for one in (old, new, other)]
        for kind in sorted({str(obj.get("kind")) for group in groups for obj in group}):
            olds, event, others = ([_as_stored(obj) for obj in group if obj.get("kind") == kind] for group in groups)
            for was, now, peer in _matched(olds, event, others, lambda obj: key_of(obj, namespace)):
                if now or not are_hooks:  # A hook that is no longer rendered would not be undone by an upgrade.
                    found.update(_differences(was, now, peer, (f"{kind} {key_of(now or was, namespace).name}",)))
    return found


def _as_stored(obj: Object) -> Object:
    """A chart may write a new password in stringData, and one that it has looked up in data."""
    with suppress(InputError):
        return folded(obj)
    return obj


def _matched(
    old: Sequence[Any], new: Sequence[Any], other: Sequence[Any], identity: Callable[[Any], Hashable]
) -> Iterator[tuple[Any, Any, Any]]:
    """By identity where the renders agree on one, and else, as for names that are drawn, by order."""
    olds, event, others = ({identity(item): item for item in items} for items in (old, new, other))
    stable = event.keys() & others.keys()
    yield from ((olds.get(key), event[key], others[key]) for key in event if key in stable)
    old, new, other = ([item for key, item in items.items() if key not in stable] for items in (olds, event, others))
    if len(old) == len(new) == len(other):
        yield from zip(old, new, other)
    elif len(old) < min(len(new), len(other)):
        yield None, new[-1], other[-1]
    elif len(old) > len(new) + len(other) or len(new) == len(other):
        yield old[-1], None, None


def _differences(old: Any, new: Any, other: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """A null is no value: Helm 4 drops some that Helm 3 keeps."""
    values = (old, new, other)
    if equal(old, new):
        return
    if all(isinstance(value, dict) for value in values):
        for key in {**old, **new}:
            yield from _differences(old.get(key), new.get(key), other.get(key), (*path, key))
    elif all(isinstance(value, list) for value in values):
        if len(old) != len(new) == len(other):
            yield path, old
            return
        items = zip(*values) if len(new) == len(other) else _matched(old, new, other, _identity)
        for index, (was, now, peer) in enumerate(items):
            yield from _differences(was, now, peer, (*path, index))
    elif _counts(old, new, other):
        yield path, old


def _identity(item: Any) -> str:
    return repr(dig(item, "name") or item)


def _counts(old: Any, new: Any, other: Any) -> bool:
    if equal(new, other):
        return True
    if all(isinstance(value, str) for value in (old, new, other)):
        return not has_stable_parts(old, new, other)
    # It is new, whatever is drawn inside it.
    return type(new) is type(other) and (old is None or isinstance(new, (dict, list)))


def is_by_other_helm(release: Release, renderer: Renderer) -> bool:
    """Helm 3 and Helm 4 render some input differently, which is no reason to upgrade."""
    return ("apply_method" in release.record) != (renderer.helm.major > 3)


def trimmed(rendering: Rendering) -> Rendering:
    """Helm 3 trims each document, and so a text at its end."""
    return Rendering(_trimmed(list(rendering.objects)), _trimmed(list(rendering.hooks)))


def as_other_helm(renderer: Renderer) -> Renderer:
    """Helm 4 drops the nulls among a chart's defaults, which shows in `toYaml`. It keeps those that it is given."""
    defaults, chart, values = renderer.chart.mapping("values.yaml"), renderer.chart, renderer.values
    if renderer.helm.major > 3:
        values = replace(values, texts=(encode(_only_nulls(defaults)), *values.texts))
    files = {**chart.files, "values.yaml": encode(_without_nulls(defaults))}
    return replace(renderer, chart=replace(chart, files=files), values=values)


def _trimmed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _trimmed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return value.rstrip() if isinstance(value, str) else value


def _without_nulls(values: Object) -> Object:
    kept = {key: value for key, value in values.items() if value is not None}
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in kept.items()}


def _only_nulls(values: Object) -> Object:
    nested = {key: _only_nulls(value) for key, value in values.items() if isinstance(value, dict)}
    return {key: nested.get(key) for key, value in values.items() if value is None or nested.get(key)}
