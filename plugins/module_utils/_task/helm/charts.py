# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that name a chart and its values. The controller reads the files, and the task fetches the rest."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping
from typing import Any, TypedDict

from ..._errors import InputError
from ..._features.helm.chart import Chart
from ..._features.helm.post_render import by_program
from ..._features.helm.program import Helm
from ..._features.helm.records import checked_name
from ..._features.helm.renderer import Renderer
from ..._features.helm.repositories import HTTP, OCI, Repository, fetch, with_dependencies
from ..._features.helm.values import values_of
from .. import options
from ..inputs.chart_folders import read_chart
from ..inputs.files import Files
from ..task import Task

CHART: options.Options = {
    "chart": {"type": "str", "aliases": ["chart_ref"]},
    "version": {"type": "str", "aliases": ["chart_version"]},
    "values": {"type": "dict", "aliases": ["release_values"]},
    "values_files": {"type": "list", "elements": "raw"},
    "repo_url": {"type": "str", "aliases": ["chart_repo_url"]},
    "repo_username": {"type": "str"},
    "repo_password": {"type": "str", "no_log": True},
    "repo_ca_file": {"type": "str"},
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
LOGIN_RULES = {"required_together": [("repo_username", "repo_password")]}

_IN_OWN_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class ChartInputs(TypedDict):
    # For a chart that is among the task's files: its path, and each of its files in base64.
    path: str | None
    files: dict[str, str]
    # Names and texts.
    values_files: list[list[str]]
    authorities: str | None
    post_renderer: str | None


def read_chart_inputs(params: Mapping[str, Any], files: Files) -> ChartInputs:
    path = _local_path(params, files)
    chart = read_chart(path, files, with_linked=params["dependency_update"]) if path else Chart("", {})
    names = params["values_files"] or ()
    if not all(isinstance(name, str) and name for name in names):
        raise InputError("values_files must be a path or a list of paths, none of them empty.")
    authorities, program = params["repo_ca_file"], params["post_renderer"]
    if authorities and "-----BEGIN" not in authorities:
        authorities = files.text(files.find("repo_ca_file", authorities))
    found = files.locate(program) if program and files.on_task_host else None
    return {
        "path": path,
        "files": {name: base64.b64encode(content).decode() for name, content in chart.files.items()},
        "values_files": [[found, files.text(found)] for found in (files.find("values_files", name) for name in names)],
        "authorities": authorities,
        "post_renderer": found if found and os.path.isfile(found) else program,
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
    path = files.locate(reference) if not url or params["dependency_update"] else None
    if path is None and not url and (reference.endswith(".tgz") or not _IN_OWN_REPOSITORY.fullmatch(reference)):
        raise InputError(f"chart: there is no folder or archive {reference!r}. For a repository's chart, set repo_url.")
    return path


def _chart(task: Task, inputs: ChartInputs, helm: Helm) -> Chart:
    params = task.params
    repository = Repository(
        url=params["repo_url"],
        login=(params["repo_username"], params["repo_password"]) if params["repo_username"] else None,
        authorities=inputs["authorities"],
        verify=params["repo_validate_certs"],
        plain_http=params["repo_plain_http"],
        pass_credentials=params["repo_pass_credentials"],
    )
    if inputs["path"] is None:
        return fetch(helm, params["chart"], params["version"], repository)
    chart = Chart(inputs["path"], {name: base64.b64decode(content) for name, content in inputs["files"].items()})
    if params["version"] not in (None, chart.version):
        task.warn(
            f"version chooses a chart in a repository, so it has no say over {chart.source}, which is {chart.version}."
        )
    return with_dependencies(helm, chart, repository) if params["dependency_update"] else chart
