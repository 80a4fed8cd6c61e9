# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of helm_release into an install or an uninstall."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from ...._objects.fields import Object
from ...._objects.resource import ObjectKey
from ...._task import options
from ...._task.files import Files
from ...._task.task import Task
from ...._waiting.conditions import ReadyWhen
from ...manifests.task.options import default_namespace, read_ignored
from ...manifests.task.report import warn_about_idle_paths
from ..actions.install import Installer
from ..actions.rollback import uninstall
from ..cli.program import Helm
from ..context import ReleaseContext
from ..settings import DriftMode
from ..state.desired import Capabilities
from ..storage.labels import checked_labels
from ..storage.rendering import key_of, rendering_of
from .charts import CHART, LOGIN_RULES, ChartInputs, read_chart_inputs, renderer_for
from .releases import ALWAYS, OPERATION, on_release
from .report import notes_of

_SWITCHES = ("create_namespace", "keep_history", "reuse_values", "rollback_on_failure", "skip_crds", "take_ownership")
OPTIONS: options.Options = {
    **OPERATION,
    **CHART,
    **{name: {"type": "bool", "default": False} for name in _SWITCHES},
    "rollback_on_failure": {"type": "bool", "default": False, "aliases": ["atomic"]},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present", "aliases": ["release_state"]},
    "drift": {"type": "str", "choices": [mode.value for mode in DriftMode], "default": "mend"},
    "labels": {"type": "dict"},
    "ignore_fields": {"type": "list", "elements": "raw"},
}
INSTEAD = {
    "dep_up": "use dependency_update",
    "force": "no object is replaced: drift is mended, and an object that must be made anew has to be deleted first",
    "insecure_skip_tls_verify": "use repo_validate_certs: false",
    "kube_context": "use context",
    "kubeconfig_path": "use kubeconfig",
    "plain_http": "use repo_plain_http",
    "replace": "a release that was uninstalled with keep_history is installed again without it",
    "reset_then_reuse_values": "use reuse_values, which takes the defaults of the new chart too",
    "set_values": "put them in values, as a command line would show them to every user of the host",
    "purge": "use keep_history",
    "reset_values": "values that leave the task leave the release, unless reuse_values is set",
    "timeout": "use wait_timeout",
    "update_repo_cache": "give repo_url, whose index is fetched on every run",
}
RULES = {**LOGIN_RULES, "required_if": [("state", "present", ("chart",))]}
RESULT = {**ALWAYS, "drift": []}


def read_release(params: Mapping[str, Any], files: Files) -> ChartInputs | None:
    return read_chart_inputs(params, files) if params["state"] == "present" else None


class ReleaseTask:
    """Making it checks the options and fetches the chart. That may take long, so the release is read only after it."""

    def __init__(self, task: Task, inputs: ChartInputs | None, helm: Helm) -> None:
        params, self.namespace = task.params, default_namespace(task)
        self._task, self._helm = task, helm
        self._own = {name: params[name] for name in _SWITCHES}
        self._own.update(drift=DriftMode(params["drift"]), ignored=read_ignored(params["ignore_fields"]))
        self._own.update(labels=checked_labels(params["labels"]), wait=params["wait"] or params["rollback_on_failure"])
        ReadyWhen(params["ready_when"])
        flags = ["--take-ownership"] if params["take_ownership"] else []
        self._renderer = renderer_for(task, inputs, helm, self.namespace, *flags) if inputs else None

    def shipped_crds(self) -> list[Object]:
        """Those in crds/, at which an unchanged release does not look."""
        if not self._renderer or self._own["skip_crds"] or not self._renderer.chart.crd_files:
            return []
        return self._renderer.crds(Capabilities(self._task.client).kube_version)

    def preview(self) -> frozenset[ObjectKey]:
        """Its objects, as far as a render without the cluster tells. What is learnt of the server now is not kept."""
        if not self._renderer:
            return frozenset()
        client = self._task.client.quietly()
        client.documents = {}
        capabilities, text = Capabilities(client), self._renderer.text
        objects = self._renderer.offline(capabilities.kube_version, capabilities.api_versions(text))
        keys = [key_of(obj, self.namespace) for obj in rendering_of(objects).objects]
        # Which kinds have no namespace is not known before their CRDs are there.
        return frozenset((*keys, *(key._replace(namespace=None) for key in keys)))

    def run(self, is_meant: Callable[[ReleaseContext], bool] = lambda context: True, **settings: Any) -> None:
        """`is_meant` is asked whenever the release has been read anew."""
        task, renderer = self._task, self._renderer

        def step(context: ReleaseContext) -> None:
            if not is_meant(context):
                return
            if renderer:
                Installer(context, renderer).run()
            else:
                uninstall(context)

        context = on_release(task, self._helm, self.namespace, step, **self._own, **settings)
        if renderer:
            warn_about_idle_paths(task, context.settings.ignored)
        task.result["notes"] = notes_of(context.result.after)
