# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Failures in the words of kubernetes.core, which playbooks compare. Our own become the result's `explanation`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ...._client.net.api_errors import ApiError, Unreachable, without_quoted_objects
from ...._client.net.unreachable import root_cause
from ...._errors import InputError, KubeError
from ...._task.files import Files
from ...._task.task import Task

Error = TypeVar("Error", bound=KubeError)

# The forms in which it passes on a refusal. Its own also hold the reply's headers, which no playbook can compare.
BODY, MESSAGE, PHRASE = "{body}", "{message}", "{phrase}"
HANDSHAKE = "(0)\nReason: Handshake status {code} {phrase} -+-+- {body}"
_EXCEPTION = "{code}\nReason: {phrase}\nHTTP response body: {body}"
NODE_EXCEPTION = "({code})\nReason: {phrase}\nHTTP response body: {body}\n"

# Python has renamed some of the phrases that the server sends.
_PHRASES = {
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    409: "Conflict",
    410: "Gone",
    413: "Request Entity Too Large",
    415: "Unsupported Media Type",
    422: "Unprocessable Entity",
    429: "Too Many Requests",
    500: "Internal Server Error",
    503: "Service Unavailable",
    504: "Gateway Timeout",
}
NO_KUBECONFIG = "No configuration found."
# What its client says of a kubeconfig, by what ours says.
_KUBECONFIG = {
    r"kube_api is required: .*|Could not find or access .*: kubeconfig must .*": NO_KUBECONFIG,
    r"The context '(.*)' does not exist: .*? in (.*) are .*": r"Expected object with name \1 in \2/contexts list",
}


def worded(error: Error, peer_message: str) -> Error:
    error.peer_message = peer_message
    return error


@contextmanager
def failing(beginning: str, task: Task | None = None, form: str = BODY) -> Iterator[None]:
    """An error that has no words of kubernetes.core yet gets `beginning`, and then its cause. It keeps its class."""
    try:
        yield
    except KubeError as error:
        _reword(error, f"{beginning}: ", task, form)
        raise


@contextmanager
def finding(task: Task) -> Iterator[None]:
    """For the modules that choose objects by a name or by selectors."""
    try:
        yield
    except KubeError as error:
        names = ("name", "namespace", "label_selectors", "field_selectors")
        choice = ", ".join(f"{name}={task.params[name]}" for name in names)
        _reword(error, "Exception '", task, _EXCEPTION, f"' raised while trying to get resource using ({choice})")
        raise


@contextmanager
def with_status(*more_keys: str) -> Iterator[None]:
    """Some failures also give the code of a refusal."""
    try:
        yield
    except ApiError as error:
        error.fields.update(dict.fromkeys(("status", *more_keys), error.status_code))
        raise


def missing_file(path: str, folder: str, files: Files) -> InputError:
    """In Ansible's words."""
    places = "".join(f"\n\t{os.path.join(root, path)}" for root in files.roots(folder))
    searched = "" if path.startswith(("/", "~")) else f"\nSearched in:{places}"
    return InputError(
        f"Could not find or access '{path}'{searched} on the Ansible Controller.\n"
        "If you are using a module and expect the file to exist on the remote, see the remote_src option"
    )


def _reword(error: KubeError, before: str, task: Task | None, form: str, after: str = "") -> None:
    if error.peer_message:
        return
    cause = error.message
    if isinstance(error, ApiError):
        phrase = _PHRASES.get(error.status_code, error.reason)
        error.fields = {"reason": phrase}
        if task and (status := _status(error, task)):
            cause = form.format(code=error.status_code, phrase=phrase, **status)
    elif isinstance(error, Unreachable) and not error.sent and error.__context__:
        root = root_cause(error.__context__)
        kind = "SSLError" if "SSL" in root else "NewConnectionError: Failed to establish a new connection"
        cause += f" Max retries exceeded (Caused by {kind}: {root})"
    for ours, theirs in _KUBECONFIG.items():
        if found := re.fullmatch(ours, error.message):
            cause = f"Invalid kube-config file. {found.expand(theirs)}"
    error.peer_message = f"{before}{cause}{after}"


def _status(error: ApiError, task: Task) -> dict[str, str] | None:
    """The server's reply and the message in it. They are masked here, since JSON escapes a value once more."""
    try:
        given = json.loads(error.body)
        safe = task.mask(_without_objects(given))
        text = json.dumps(safe, separators=(",", ":"), ensure_ascii=False) + "\n"
        return {"body": error.body.decode() if safe == given else text, "message": safe["message"]}
    except (ValueError, RecursionError, TypeError, KeyError):  # A proxy has answered.
        return None


def _without_objects(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_objects(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_objects(item) for item in value]
    return without_quoted_objects(value) if isinstance(value, str) else value
