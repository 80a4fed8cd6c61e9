# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The helm commands that render one chart with one set of values."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...._client.net.client import Client
from ...._formats.documents import load_objects
from ...._formats.text import decode
from ...._formats.values import encode
from ...._objects.fields import Object
from ..charts.chart import Chart
from ..charts.values import Values, may_be_secret
from ..storage.records import Release
from .post_render import PostRender
from .program import Argument, Helm

# The server judges the objects. Fetching its schemas would take most of a dry run's time.
_NO_SCHEMAS = "--disable-openapi-validation"


@dataclass(frozen=True)
class Renderer:
    helm: Helm
    name: str
    namespace: str
    chart: Chart
    values: Values
    post_render: PostRender | None = None
    # Those that `helm template` and `helm upgrade` share.
    flags: tuple[str, ...] = ()
    # The time zone in which the chart sees `now`.
    zone: str | None = None

    @property
    def secrets(self) -> list[str]:
        """The values that no message may show. One is of no use without the names of its objects."""
        return list({*may_be_secret(self.values.merged)} - {self.name, self.namespace})

    @property
    def text(self) -> bytes:
        """All that could name what a template asks of the cluster."""
        return self.chart.text + encode(self.values.merged)

    def upgrade(self, doing: str, client: Client, flags: Sequence[str]) -> Release:
        """Without --reset-values, a task that gives no values would get the last ones."""
        command = ["upgrade", "--install", "--reset-values", "--skip-crds", "--output=json", *flags]
        return Release(json.loads(self._run(doing, command, client)))

    def preview(self, doing: str, client: Client) -> Release:
        return self.upgrade(doing, client, ["--dry-run=server", _NO_SCHEMAS])

    def on_cluster(self, doing: str, client: Client, flags: Sequence[str] = ()) -> list[Object]:
        """As revision 1, whatever state the release is in. It sees what `lookup` finds, and the cluster's APIs."""
        validating = ["--validate"] if self.helm.major == 3 else []
        flags = ["--dry-run=server", _NO_SCHEMAS, "--take-ownership", *validating, *flags]
        return self._template(doing, flags, client)

    def offline(self, kube_version: str | None, api_versions: Sequence[str], flags: Sequence[str] = ()) -> list[Object]:
        known = [f"--kube-version={kube_version}"] if kube_version else []
        known += [f"--api-versions={one}" for one in api_versions]
        return self._template(f"render the chart {self.chart.source}", [*known, *flags], None)

    def crds(self, kube_version: str | None) -> list[Object]:
        """Those in crds/. Only helm can tell which subcharts the values turn off."""
        files = self.chart.crd_files
        if any(name.startswith("charts/") for name in files):
            bare = replace(self, chart=self.chart.without_templates(), post_render=None)
            return bare.offline(kube_version, (), ["--include-crds"])
        sources = {f"{self.chart.source}/{name}": content for name, content in sorted(files.items())}
        return [obj for source, content in sources.items() for obj in load_objects(decode(content, source), source)]

    def _template(self, doing: str, flags: Sequence[str], client: Client | None) -> list[Object]:
        output = self._run(doing, ["template", "--skip-tests", *flags], client)
        source = f"the chart {self.chart.source}"
        return load_objects(decode(output, source), f"The output of {source}")

    def _run(self, doing: str, command: Sequence[str], client: Client | None) -> bytes:
        self.helm.hide(self.secrets)
        arguments: list[Argument] = [*command, *self.flags, f"--namespace={self.namespace}"]
        for text in self.values.texts:
            arguments += ["--values", text]
        arguments += [self.name, self.chart.archive]
        return self.helm.run(doing, arguments, client, self.post_render, {"TZ": self.zone} if self.zone else {})
