# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that name a chart and its values. The controller reads the files, and the task fetches the rest."""

from __future__ import annotations

import base64
import os
import re
import zlib
from collections.abc import Mapping
from typing import Any, TypedDict

from ...._client.settings.tls import Certificate, check_certificate
from ...._errors import InputError
from ...._system.run_folder import SharedRun
from ...._task import options
from ...._task.files import Files
from ...._task.task import Task
from ...._task.templates import refuse_unrendered, rendered
from ..charts.archives import Unpacker
from ..charts.chart import Chart
from ..charts.dependencies import with_dependencies
from ..charts.fetch import fetch
from ..charts.indexes import Indexes
from ..charts.repositories import HTTP, OCI, Repository
from ..charts.values import values_of
from ..cli.post_render import by_program
from ..cli.program import Helm
from ..cli.renderer import Renderer
from ..storage.records import checked_name
from .chart_folders import read_chart, read_linked

CHART: options.Options = {
    "chart": {"type": "str", "aliases": ["chart_ref"]},
    "version": {"type": "str", "aliases": ["chart_version"]},
    "values": {"type": "dict", "aliases": ["release_values"]},
    "values_files": {"type": "list", "elements": "raw"},
    "values_templates": {"type": "list", "elements": "raw"},
    "repo_url": {"type": "str", "aliases": ["chart_repo_url"]},
    "repo_username": {"type": "str"},
    "repo_password": {"type": "str", "no_log": True},
    "repo_ca_file": {"type": "str"},
    "repo_client_cert": {"type": "str"},
    "repo_client_key": {"type": "str", "no_log": True},
    "repo_validate_certs": {"type": "bool", "default": True},
    "repo_plain_http": {"type": "bool", "default": False},
    "repo_pass_credentials": {"type": "bool", "default": False},
    "dependency_update": {"type": "bool", "default": False},
    "post_renderer": {"type": "str"},
    "post_renderer_args": {"type": "list", "elements": "raw"},
    "skip_crds": {"type": "bool", "default": False},
    "skip_schema_validation": {"type": "bool", "default": False},
    **options.REMOTE_SRC,
}
LOGIN_RULES = {"required_together": [("repo_username", "repo_password"), ("repo_client_cert", "repo_client_key")]}

_IN_OWN_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Ansible holds many copies of what it ships. Below this size, to compress would only take time.
_LARGE_CHART = 8 * 1024 * 1024


class ShippedChart(TypedDict):
    path: str
    # In zlib's format, and then in base64.
    files: dict[str, str]


class ChartInputs(TypedDict):
    # For a chart that is among the task's files.
    chart: ShippedChart | None
    # If its dependencies are to be fetched: those that are folders, by their URLs.
    linked: dict[str, ShippedChart] | None
    # Names and texts, with the rendered templates last.
    values_files: list[list[str]]
    authorities: str | None
    # The chain and the key.
    certificate: list[str] | None
    post_renderer: str | None
    reads_indexes: bool


def read_chart_inputs(params: Mapping[str, Any], files: Files) -> ChartInputs:
    chart, linked = _local_charts(params, files)
    chain, key = _pem(params, "repo_client_cert", files), _pem(params, "repo_client_key", files)
    if chain and key:
        check_certificate(Certificate(chain, key), "repository client")
    program = params["post_renderer"]
    is_in_index = chart is None and "://" not in params["chart"] and not (params["repo_url"] or "").startswith(OCI)
    found = files.locate(program) if program and files.on_task_host else None
    return {
        "chart": chart,
        "linked": linked,
        "values_files": _values_files(params, files),
        "authorities": _pem(params, "repo_ca_file", files),
        "certificate": [chain, key] if chain and key else None,
        "post_renderer": found if found and os.path.isfile(found) else program,
        "reads_indexes": is_in_index or linked is not None,
    }


def renderer_for(task: Task, inputs: ChartInputs, helm: Helm, namespace: str, *flags: str) -> Renderer:
    params = task.params
    name, values = checked_name(params["name"]), values_of(inputs["values_files"], params["values"])
    post_render = None
    if program := inputs["post_renderer"]:
        command = [os.path.expanduser(program), *map(str, params["post_renderer_args"] or ())]
        post_render = by_program(command, task.environ, task.base_dir, helm.mask)
    lenient = ("--skip-schema-validation",) if params["skip_schema_validation"] else ()
    return Renderer(helm, name, namespace, _chart(task, inputs, helm), values, post_render, (*flags, *lenient))


def _local_path(params: Mapping[str, Any], files: Files) -> str | None:
    reference, url = params["chart"], params["repo_url"]
    if "://" in reference:
        return None
    if url and not url.startswith((*HTTP, OCI)):
        raise InputError("repo_url must start with https://, http:// or oci://.")
    # Beside a folder, repo_url says which of its dependencies the login is for.
    may_be_local = not url or params["dependency_update"] or reference.startswith((".", "/", "~"))
    path = files.locate(reference) if may_be_local else None
    if path is None and not url and (reference.endswith(".tgz") or not _IN_OWN_REPOSITORY.fullmatch(reference)):
        raise InputError(f"chart: there is no folder or archive {reference!r}. For a repository's chart, set repo_url.")
    return path


def _local_charts(
    params: Mapping[str, Any], files: Files
) -> tuple[ShippedChart | None, dict[str, ShippedChart] | None]:
    path = _local_path(params, files)
    if path is None:
        return None, None
    unpacker = Unpacker(path)
    chart = read_chart(path, files, unpacker)
    if not params["dependency_update"] or not os.path.isdir(path):
        return _shipped(chart), None
    return _shipped(chart), {url: _shipped(one) for url, one in read_linked(chart, files, unpacker).items()}


def _shipped(chart: Chart) -> ShippedChart:
    level = int(sum(map(len, chart.files.values())) > _LARGE_CHART)
    files = {name: base64.b64encode(zlib.compress(data, level)).decode() for name, data in chart.files.items()}
    return {"path": chart.source, "files": files}


def _received(chart: ShippedChart) -> Chart:
    return Chart(
        chart["path"], {name: zlib.decompress(base64.b64decode(text)) for name, text in chart["files"].items()}
    )


def _values_files(params: Mapping[str, Any], files: Files) -> list[list[str]]:
    names = params["values_files"] or ()
    if not all(isinstance(name, str) and name for name in names):
        raise InputError("values_files must be a path or a list of paths, none of them empty.")
    texts = [(path, files.text(path)) for path in (files.find("values_files", name) for name in names)]
    for path, text in texts:
        refuse_unrendered(path, text, "values_files", "values_templates")
    return list(map(list, (*texts, *rendered(params, files, "values_templates"))))


def _pem(params: Mapping[str, Any], option: str, files: Files) -> str | None:
    given: str | None = params[option]
    if not given or "-----BEGIN" in given:
        return given
    if option == "repo_client_key" and files.locate(given) is None:  # It may be the key, in another notation.
        raise InputError(f"{option} is neither PEM text nor the path of a file.")
    return files.text(files.find(option, given))


def _chart(task: Task, inputs: ChartInputs, helm: Helm) -> Chart:
    params = task.params
    repository = Repository(
        url=params["repo_url"] or "",
        login=(params["repo_username"], params["repo_password"]) if params["repo_username"] else None,
        authorities=inputs["authorities"],
        certificate=Certificate(*inputs["certificate"]) if inputs["certificate"] else None,
        verify=params["repo_validate_certs"],
        plain_http=params["repo_plain_http"],
        pass_credentials=params["repo_pass_credentials"],
    )
    indexes = Indexes(helm, SharedRun(**task.from_hook) if task.from_hook else None)
    if inputs["chart"] is None:
        return fetch(indexes, params["chart"], params["version"], repository).checked()
    chart = _received(inputs["chart"]).checked()
    if params["version"] not in (None, chart.version):
        task.warn(
            f"version chooses a chart in a repository, so it has no say over {chart.source}, which is {chart.version}."
        )
    if inputs["linked"] is None:
        return chart
    linked = {url: _received(one) for url, one in inputs["linked"].items()}
    return with_dependencies(indexes, chart, linked, repository, task.warn).checked()
