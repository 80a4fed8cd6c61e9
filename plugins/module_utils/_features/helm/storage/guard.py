# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A template that stops helm if it finds another revision than the task did, whose objects nobody has judged.

helm renders after it has read the history, and storing the revision then fails if its number is taken.
Holding its first write in a relay would do the same, but it makes an install of 100 objects take 40% longer.
"""

from __future__ import annotations

from dataclasses import replace

from ...._objects.fields import Object, dig
from ..charts.chart import Chart

_NAME = "templates/kubeapi-ops-revision.yaml"
_TEXT = b'{{ if ne (int .Release.Revision) %d }}{{ fail "the release has changed since the task read it" }}{{ end }}'


def guarded(chart: Chart, revision: int) -> Chart:
    return replace(chart, files={**chart.files, _NAME: _TEXT % revision})


def unguarded(record: Object) -> Object:
    """With the chart as the user gave it."""
    templates = dig(record, "chart", "templates") or []
    own = [one for one in templates if one["name"] != _NAME]
    return record if own == templates else {**record, "chart": {**record["chart"], "templates": own}}
