# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a chart's `lookup` blind to the release's own objects, for a render that is only compared.

Helm has no flag for that, so each call in a copy of the chart is piped through a template of ours.
"""

from __future__ import annotations

import json
import re
from dataclasses import replace

from ..cli.program import HelmError
from ..cli.renderer import Renderer
from ..storage.records import Release
from ..storage.rendering import key_of

_STRING = rb"""(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`)"""
_ACTION = re.compile(rb"\{\{(?!-?\s*/\*)(?:\\.|%b|[^\\\"`])*?\}\}" % _STRING, re.DOTALL)
_TOKEN = re.compile(rb"\\.|%b|\s-\}\}|\}\}|[\w.$]+|." % _STRING, re.DOTALL)
# A template can only return text, so it changes a dict and names the key. It has no quotes, as it may land in a value.
_FILTER = b" | set ($kubeapiOps := dict) `found` | include `kubeapi.ops.lookup` | get $kubeapiOps "
_TEMPLATES = """\
{{- define "kubeapi.ops.is-own" }}
  {{- $id := printf "%%s/%%s/%%s" .kind (.metadata.namespace | default %(namespace)s) .metadata.name }}
  {{- if or (has $id (list %(own)s)) (hasPrefix %(records)s $id) }}yes
  {{- else if %(since)s }}
    {{- range .metadata.managedFields }}
      {{- if and (not .subresource) (gt (.time | default "") %(since)s) }}
        {{- fail (printf "written since: <%%s %%s>" $.kind $.metadata.name) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- define "kubeapi.ops.lookup" }}
  {{- if hasKey .found "items" }}
    {{- $others := list }}
    {{- range .found.items }}
      {{- if not (include "kubeapi.ops.is-own" .) }}{{ $others = append $others . }}{{ end }}
    {{- end }}
    {{- $done := set .found "items" $others }}
  {{- else if and .found (include "kubeapi.ops.is-own" .found) }}
    {{- $done := set . "found" dict }}
  {{- end }}
  {{- "found" }}
{{- end }}
"""
_WRITTEN_SINCE = re.compile("written since: <(.+?)>")


def without_own_objects(renderer: Renderer, release: Release, *, watching: bool = False) -> Renderer:
    """With `watching`, a render fails on finding another's object that has been written since the release was."""
    keys = [key_of(obj, renderer.namespace) for obj in (*release.rendering.objects, *release.rendering.hooks)]
    templates = _TEMPLATES % {
        "namespace": json.dumps(renderer.namespace),
        "own": " ".join(json.dumps(f"{key.kind}/{key.namespace}/{key.name}", ensure_ascii=False) for key in keys),
        "records": json.dumps(f"Secret/{renderer.namespace}/sh.helm.release.v1.{renderer.name}.v"),
        "since": json.dumps(release.secret_metadata["creationTimestamp"] if watching else ""),
    }
    files = {name: _filtered(content) for name, content in renderer.chart.unpacked.items()}
    return replace(
        renderer,
        chart=replace(renderer.chart, files={**files, "templates/_kubeapi.ops.tpl": templates.encode()}),
        values=replace(renderer.values, texts=tuple(map(_filtered, renderer.values.texts))),
    )


def written_since(error: HelmError) -> str | None:
    """The object that a watching render has failed on."""
    found = _WRITTEN_SINCE.search(error.message)
    return found[1] if found else None


def _filtered(text: bytes) -> bytes:
    return _ACTION.sub(lambda action: _filtered_action(action[0]), text) if b"lookup" in text else text


def _filtered_action(action: bytes) -> bytes:
    """A call ends at the next pipe or closing bracket of its own depth."""
    parts, is_in_call = [], [False]
    for token in _TOKEN.findall(action):
        if is_in_call[-1] and (token in (b"|", b")") or token.endswith(b"}}")):
            parts.append(_FILTER)
            is_in_call[-1] = False
        if token == b"lookup":
            is_in_call[-1] = True
        elif token == b"(":
            is_in_call.append(False)
        elif token == b")" and len(is_in_call) > 1:
            is_in_call.pop()
        parts.append(token)
    return b"".join(parts)
