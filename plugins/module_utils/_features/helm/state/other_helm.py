# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Where Helm 3 and Helm 4 render the same input differently. That is no reason to upgrade."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...._formats.values import encode
from ...._objects.fields import Object
from ..cli.renderer import Renderer
from ..storage.records import Release
from ..storage.rendering import Rendering


def is_by_other_helm(release: Release, renderer: Renderer) -> bool:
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
