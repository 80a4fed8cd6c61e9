# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a record tells of its chart when it has no digest: Helm stores the top chart, and none of the subcharts."""

from __future__ import annotations

import base64
import re
from contextlib import suppress

from ...._errors import InputError
from ...._objects.fields import dig
from ..charts.chart import Chart
from ..charts.values import leaves
from ..storage.records import Release

_SUBCHART_TEMPLATE = re.compile("(charts/[^/]+)/templates/.+")
# The usual checksum is of an included template, whose output is compared where it stands.
_HASHING = re.compile(rb"\{\{(?![^}]*\binclude\b)[^}]*\b(?:sha\d+sum|htpasswd|bcrypt)\b")


def differs_from_stored(chart: Chart, release: Release) -> bool:
    facts = ((release.chart.get(key), chart.metadata.get(key)) for key in ("name", "version", "appVersion"))
    files = (one for one in dig(release.record, "chart", "files") or () if one["name"] in chart.files)
    return (
        any(str(old or "") != str(new or "") for old, new in facts)
        or release.templates != chart.templates
        or any(base64.b64decode(one.get("data") or "") != chart.files[one["name"]] for one in files)
        or _has_another_default(chart, release)
    )


def subchart_that_hashes(chart: Chart) -> str | None:
    """Of those that are kept with the chart. One from a repository does not change without its version."""
    dependencies = chart.metadata.get("dependencies") or ()
    published = {
        dig(one, "name") for one in dependencies if not (dig(one, "repository") or "file:").startswith("file:")
    }
    for path, content in chart.unpacked.items():
        if (found := _SUBCHART_TEMPLATE.fullmatch(path)) and _HASHING.search(content):
            name = Chart(chart.source, chart.unpacked).mapping(f"{found[1]}/Chart.yaml").get("name")
            if name not in published:
                return str(name)
    return None


def _has_another_default(chart: Chart, release: Release) -> bool:
    """Helm stores the defaults as it has read them, with those of subcharts merged in. So only like values compare."""
    if any(dig(one, "import-values") for one in release.chart.get("dependencies") or ()):
        return False
    stored = dict(leaves(dig(release.record, "chart", "values")))
    with suppress(InputError):
        defaults = leaves(chart.mapping("values.yaml"))
        return any(_is_other(stored.get(path), value) for path, value in defaults)
    return False


def _is_other(stored: object, value: object) -> bool:
    if type(stored) is not type(value):
        return False
    if isinstance(stored, int) and isinstance(value, int):
        return float(stored) != float(value)  # Helm reads every number as a float.
    return stored != value
