# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a copy of kubernetes.core goes, and whose it is afterwards."""

from __future__ import annotations

import math
import os
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...._client.api.container import Container
from ...._client.api.endpoint import Endpoint
from ...._deadline import Deadline
from ...._errors import InputError, KubeError
from ...._objects.kinds import PODS
from ...._objects.readiness.pods import container_names, state_of
from ...._task.files import Files
from ...._task.task import Task
from ...._waiting.pod_secrets import PodSecrets
from ...pods.choose import why_not_running
from ...pods.command import Command, Input
from ...pods.container import command_run
from ...pods.copying.copy import Copy
from ...pods.copying.local import Local, local_errors
from ...pods.copying.remote import Remote, pod_path, succeed
from ...pods.copying.trees import ROOT, Entry, raw
from ...pods.task import CopyInputs, need_pod, read_copy
from .failures import HANDSHAKE, failing, with_status, worded

_SET_ID, _OTHERS_WRITE = 0o6000, 0o022


def read_paths(params: Mapping[str, Any], files: Files) -> CopyInputs:
    for name in ("local_path", "remote_path"):
        if params[name] == "":
            raise InputError(f"{name} must not be an empty string.")
    return read_copy({**params, "mode": None, "decrypt": False}, files)


def copy(task: Task, inputs: CopyInputs) -> None:
    params = task.params
    local_path, remote_path = os.path.join(task.base_dir, inputs["local_path"] or ""), params["remote_path"]
    need_pod(task, "exec")
    job = Copy(_container(task), remote_path, dry_run=task.check_mode)
    remote = Remote(job.container, pod_path(remote_path), f"copy with {remote_path!r} in {job.container}")
    where = f"{params['namespace']}/{params['pod']} command='{['test', '-e', remote_path]}' "
    with failing(f"Error while running/parsing from pod {where}", task, HANDSHAKE):
        top = remote.top()
    if params["content"] is not None:
        if _is_directory(top):
            raise InputError("When content is specified, remote path should not be an existing directory")
        with _sending(task):
            replace(job, mode=0o600).content_to_pod(raw(params["content"]))
        said = f"Content successfully copied into {remote_path} on remote Pod"
    elif params["state"] == "to_pod":
        if not os.path.exists(local_path):
            raise InputError(f"{params['local_path']} does not exist in local filesystem")
        if not os.access(local_path, os.R_OK):
            raise InputError(f"{params['local_path']} not readable")
        _put(task, job, local_path, _is_directory(top))
        said = f"{params['local_path']} successfully copied into remote Pod into {remote_path}"
    else:
        if top is None:
            raise InputError(f"{remote_path} does not exist in remote pod filesystem")
        with failing("Failed to copy object due to"):
            job.from_pod(_target(local_path, remote_path, os.path.isdir(local_path), _is_directory(top)))
        said = f"{remote_path} successfully copied locally into {params['local_path']}"
    report_copy(task, inputs, said)


def report_copy(task: Task, inputs: CopyInputs, said: str = "") -> None:
    params = task.params
    if params["state"] == "to_pod":
        task.changes.runs.append(command_run(params["namespace"], params["pod"], dry_run=task.check_mode))
    task.result.update(changed=True, result=said)


def _container(task: Task) -> Container:
    namespace, pod_name, name = (task.params[option] for option in ("namespace", "pod", "container"))
    with with_status(), failing(f"Namespace={namespace} Kind=Pod Name={pod_name}: Failed requested object", task):
        pod = Endpoint(task.client, PODS, namespace).get(pod_name)
    if not name and len(pod["spec"]["containers"]) > 1:
        raise InputError("Pod contains more than 1 container, option 'container' should be set")
    name = name or pod["spec"]["containers"][0]["name"]
    if name not in container_names(pod):
        raise InputError(f"Pod has no container {name}")
    if "running" not in state_of(pod, name):
        PodSecrets(task.client, [pod]).note_quotes([pod])
        # kubernetes.core knows a pod's containers by their statuses, which it lacks until it has a node.
        is_unknown = task.params["container"] and not state_of(pod, name)
        said = f"Pod has no container {name}" if is_unknown else f"Pod container {name} is not started"
        raise worded(KubeError(f"The container {name} does not run: {why_not_running(pod, name)}."), said)
    return Container(task.client, namespace, pod_name, name)


def _is_directory(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "directory"


def _target(destination: str, source: str, is_there_as_directory: bool, is_directory: bool) -> str:
    """The path that the source's root gets. It has no last slash, by which `Copy` would go one level deeper."""
    name = posixpath.basename(source)
    goes_inside = is_there_as_directory or (destination.endswith("/") and not is_directory)
    return posixpath.join(destination, name if goes_inside and name not in (".", "..") else "").rstrip("/") or "/."


@contextmanager
def _sending(task: Task) -> Iterator[None]:
    seconds, beginning = task.params["copy_timeout"], "Failed to copy local file/directory into Pod"
    is_limited = seconds is not None and not task.check_mode
    with failing(beginning), Deadline(seconds if is_limited else math.inf, "copy_timeout") as deadline:
        try:
            yield
        except KubeError as error:
            if is_limited and deadline.is_over:
                pod = f"{task.params['namespace']}/{task.params['pod']}"
                worded(error, f"{beginning}: timed out after {seconds}s sending the archive to Pod {pod}")
            raise


def _put(task: Task, job: Copy, local_path: str, is_there_as_directory: bool) -> None:
    target = _target(job.remote_path, local_path, is_there_as_directory, os.path.isdir(local_path))
    with _sending(task):
        replace(job, remote_path=target).to_pod(local_path, None)
        if task.check_mode:
            return
        task.result["changed"] = True
        remote = Remote(job.container, pod_path(target), f"set the owners of {target!r} in {job.container}")
        source = Local(local_path.rstrip("/") or "/.")
        keys = list(source.below()) if os.path.isdir(local_path) else []
        # A directory that only takes in the contents, such as /tmp, stays whose it is.
        if not (is_there_as_directory and remote.root == pod_path(job.remote_path)):
            keys.append(ROOT)
        lines = [line for key in keys for line in _as_tar_would(source, remote, key, task.params["no_preserve"])]
        if lines:
            succeed(Command(job.container, ["sh"], remote.doing, Input.of(raw("\n".join([*lines, ":\n"])))))


def _as_tar_would(source: Local, remote: Remote, key: str, no_preserve: bool) -> Iterator[str]:
    """The steps may fail: only root can give a file away."""
    with local_errors("read", source.root + key):
        found = os.stat(source.root + key, follow_symlinks=key == ROOT)
    entry = Entry.of(found.st_mode, 0)
    if not no_preserve:
        yield f"chown -h {found.st_uid}:{found.st_gid} {remote.quoted(key)}"
    dropped = _SET_ID | _OTHERS_WRITE if no_preserve else 0
    if entry.kind != "link" and entry.mode & (_SET_ID | dropped):  # A new owner costs a file these bits.
        yield f"chmod {entry.mode & ~dropped:o} {remote.quoted(key)}"
