# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options of the tasks on pods: which container, and which command, paths or part of a log."""

from __future__ import annotations

import base64
import json
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from ..._client.api.container import Container
from ..._errors import InputError, KubeError
from ..._formats.names import snake_case
from ..._objects.kinds import PODS
from ..._task.arguments import prepare
from ..._task.files import Files
from ..._task.options import NAMESPACE, Options
from ..._task.task import Task
from .choose import Choice, named_workload, running_container

CHOICE: Options = {
    **NAMESPACE,
    "label_selector": {"type": "str"},
    "workload": {"type": "str"},
    "container": {"type": "str"},
}
_WORDS = {"command": {"type": "list", "elements": "str"}}
NUMBERS = ("tailLines", "sinceSeconds", "limitBytes")
_LEAST = {"tail_lines": 0, "since_seconds": 1, "limit_bytes": 1, "timeout": 1}


def choice_rules(pod_option: str, *exclusive: tuple[str, ...]) -> dict[str, Any]:
    ways = (pod_option, "label_selector", "workload")
    return {"required_one_of": [ways], "mutually_exclusive": [ways, *exclusive]}


def choice(task: Task, pod: str | None) -> Choice:
    params = task.params
    return Choice(task.namespace, pod, params["label_selector"], params["workload"], params["container"])


def need_pod(task: Task, subresource: str, verbs: str = "get create") -> None:
    """Check mode may not find the pod, and opens no stream."""
    if task.is_planning:
        task.client.need("get list watch" if subresource == "log" else "get list", PODS, task.namespace)
        task.client.need(verbs, replace(PODS, subresource=subresource), task.namespace)
        with suppress(KubeError):
            named_workload(task.client, Choice(task.namespace, workload=task.params.get("workload")))


def chosen_container(task: Task) -> Container:
    """The running container that the task means, noted in its result."""
    container = running_container(task.client, choice(task, task.params["pod"]))
    task.result.update(pod=container.pod, container=container.name)
    return container


def predict_container(task: Task, pod: str | None) -> None:
    """The names that are known of a container that is not there yet."""
    task.result.setdefault("pod", pod or "")
    task.result.setdefault("container", task.params["container"] or "")


def read_command(params: Mapping[str, Any], files: Files) -> list[str]:
    command = params["command"]
    if params["timeout"] is not None and not params["timeout"] > 0:
        raise InputError("timeout must be more than 0: leave it out for no limit.")
    if params["shell"]:
        if not isinstance(command, str):
            raise InputError("With shell, command must be a string.")
        command = ["sh", "-c", command]
    elif isinstance(command, str):
        command = _split(command)
    if isinstance(command, list) and None in command:
        raise InputError(f"command[{command.index(None)}] has no value: put it in quotes.")
    words: list[str] = prepare(_WORDS, {"command": command})["command"]
    if not words or not words[0]:
        raise InputError("command must name a program.")
    if any("\0" in word for word in words):
        raise InputError("command must not hold a NUL character.")
    return words


def _split(command: str) -> Any:
    if command.lstrip().startswith("["):
        with suppress(ValueError):  # A list from the command line, or else the program `[`.
            return json.loads(command)
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"command cannot be split into words ({str(error).lower()}): give it as a list.") from None


class CopyInputs(TypedDict):
    local_path: str | None
    mode: int | None
    # The vaulted files' content in base64, by what follows `local_path` in each path.
    decrypted: dict[str, str]


def read_copy(params: Mapping[str, Any], files: Files) -> CopyInputs:
    """The controller's part in a copy: checks the options, finds the source, and decrypts what is vaulted."""
    path, to_pod = params["local_path"], params["state"] == "to_pod"
    if path is None and not to_pod:
        raise InputError("With state from_pod, local_path is required, and content has no use.")
    if path is None and params["content"] is None:
        raise InputError("One of local_path and content is required.")
    if "\0" in f"{path}{params['remote_path']}":
        raise InputError("local_path and remote_path must not hold a NUL character.")
    decrypted = {}
    if path is not None and to_pod and files.on_task_host and (found := files.locate(path)):
        # Its last part says whether a directory or its contents are meant, and a link keeps its own name.
        root = found.rstrip("/")
        path = f"{root}/" if os.path.basename(path) in ("", ".", "..") else root
        decrypted = _decrypted(root, files) if params["decrypt"] else {}
    return {"local_path": path, "mode": _mode(params["mode"]), "decrypted": decrypted}


def _decrypted(root: str, files: Files) -> dict[str, str]:
    below = (os.path.join(folder, name) for folder, dummy, names in os.walk(root) for name in names)
    paths = [root, *(path for path in below if not os.path.islink(path))]
    return {
        path.removeprefix(root): base64.b64encode(files.read(path)).decode() for path in paths if files.is_vaulted(path)
    }


def _mode(mode: Any) -> int | None:
    if mode is None:
        return None
    if isinstance(mode, str) and re.fullmatch(r"(0o?)?[0-7]{3,4}", mode):
        return int(mode, 8)
    # A number does not tell whether it was written as 0670 or as 440.
    raise InputError('mode must be octal and in quotes, such as "0644".')


def read_log_query(params: Mapping[str, Any], files: Files) -> dict[str, Any]:
    for name, least in _LEAST.items():
        if params[name] is not None and not params[name] >= least:
            raise InputError(f"{name} must be {least} or more.")
    if params["all_containers"] and params["container"]:
        raise InputError("container does not go with all_containers.")
    if params["all_pods"] and params["name"]:
        raise InputError("name does not go with all_pods: choose the pods with workload or label_selector.")
    for name in ("previous", "limit_bytes"):
        if params[name] and (params["follow"] or params["until"]):
            raise InputError(f"{name} does not go with follow or until.")
    try:
        re.compile(params["until"] or "")
    except re.error as error:
        raise InputError(f"until is not a regular expression: {error}.") from None
    return {name: params[snake_case(name)] for name in (*NUMBERS, "previous", "timestamps")}
