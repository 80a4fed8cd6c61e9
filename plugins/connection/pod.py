# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs Ansible's tasks inside a pod."""

from __future__ import annotations

DOCUMENTATION = r"""
name: pod
short_description: Run tasks inside a Kubernetes pod
version_added: 1.0.0
description:
  - Runs ordinary modules in a container through the API server, without kubectl.
  - The container needs C(sh), and Python for every module but C(raw) and C(script).
  - The cluster is named as for the modules, by the host's variable C(kubeapi_connection), the environment or a kubeconfig.
options:
  connection:
    description: A dictionary of the connection options of the modules, such as C(kube_api), C(token) or C(kubeconfig).
    type: raw
    vars:
      - name: kubeapi_connection
  namespace:
    description: The namespace of the pod. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
    vars:
      - name: kubeapi_namespace
  pod:
    description: The name of the pod. Defaults to that of the host.
    type: str
    vars:
      - name: inventory_hostname
      - name: ansible_host
      - name: kubeapi_pod
  container:
    description: The container. Defaults to the pod's default container, or to its only one.
    type: str
    vars:
      - name: kubeapi_container
  pipelining:
    description: Send a module as the input of Python, which takes one stream in place of five.
    type: bool
    default: true
    env:
      - name: ANSIBLE_PIPELINING
    ini:
      - section: defaults
        key: pipelining
      - section: connection
        key: pipelining
    vars:
      - name: ansible_pipelining
requirements:
  - requests
  - urllib3
  - websocket-client
notes:
  - Commands run as the container's user, so C(remote_user) has no effect. C(become) works where it needs no password.
  - Temporary files go to C(/tmp) if the user cannot write to C(~/.ansible/tmp), unless C(remote_tmp) names another folder.
  - An C(async) task without a writable home also needs C(ansible_async_dir).
  - A pod that cannot be entered is an unreachable host.
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Look inside a pod
  hosts: web-0
  connection: kubeapi.ops.pod
  vars:
    kubeapi_connection:
      context: production
    kubeapi_namespace: shop
    kubeapi_container: app
  tasks:
    - name: Check the settings file
      ansible.builtin.stat:
        path: /etc/shop/settings.ini
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleFileNotFound
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from ..module_utils._client.api.container import Container
from ..module_utils._client.net.api_errors import UnconfirmedWrite, Unreachable
from ..module_utils._errors import KubeError
from ..module_utils._features.pods.choose import Choice, running_container
from ..module_utils._features.pods.command import Command, Input, Interrupted
from ..module_utils._features.pods.copying.local import Local
from ..module_utils._features.pods.copying.remote import Remote, pod_path
from ..module_utils._features.pods.copying.trees import ROOT
from ..module_utils._features.pods.copying.upload import put_file
from ..plugin_utils._internals.loaders import worker_loader
from ..plugin_utils._internals.shells import fall_back_on_tmp
from ..plugin_utils._plugin_client import ansible_errors, plugin_client


class Connection(ConnectionBase):
    transport = "kubeapi.ops.pod"
    has_pipelining = True
    # The items of a loop share this object, and each may name another pod.
    _found: tuple[dict[str, Any], Container] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fall_back_on_tmp(self._shell)

    def set_options(self, task_keys: dict[str, Any] | None = None, var_options: Any = None, direct: Any = None) -> None:
        """Ansible fills an option from the keyword of the same name, and the keyword `connection` names this plugin."""
        keywords = {name: value for name, value in (task_keys or {}).items() if name != "connection"}
        super().set_options(task_keys=keywords, var_options=var_options, direct=direct)

    def _connect(self) -> Connection:
        self._container()
        self._connected = True
        return self

    def close(self) -> None:
        self._connected, self._found = False, None

    def reset(self) -> None:
        self.close()

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        container = self._container(f"EXEC {cmd}")
        command = Command(container, ["sh", "-c", cmd], f"run a command in {container}", Input.of(in_data))
        with ansible_errors(container.client, AnsibleConnectionFailure):
            return command.run(), bytes(command.stdout), bytes(command.stderr)

    def put_file(self, in_path: str, out_path: str) -> None:
        super().put_file(in_path, out_path)
        if not os.path.isfile(in_path):
            raise AnsibleFileNotFound(f"There is no file {in_path!r} to put in the pod.")
        with self._transfer(f"PUT {in_path} TO {out_path}", "to", out_path) as remote:
            put_file(Local(in_path), os.path.getsize(in_path), remote)

    def fetch_file(self, in_path: str, out_path: str) -> None:
        super().fetch_file(in_path, out_path)
        local = Local(os.path.abspath(out_path))
        with self._transfer(f"FETCH {in_path} TO {out_path}", "from", in_path) as remote, local.stage() as stage:
            remote.fetch([ROOT], [f"{stage}/file"])
            os.replace(f"{stage}/file", out_path)

    @contextmanager
    def _transfer(self, note: str, direction: str, path: str) -> Iterator[Remote]:
        """A path that cannot be read or written fails the task. Only the network makes the host unreachable."""
        container = self._container(note)
        try:
            yield Remote(container, pod_path(path), f"copy {direction} {path!r} in {container}")
        except KubeError as error:
            is_lost = isinstance(error, (Interrupted, Unreachable, UnconfirmedWrite))
            with ansible_errors(container.client, AnsibleConnectionFailure if is_lost else AnsibleError):
                raise

    def _container(self, note: str | None = None) -> Container:
        settings = self._settings()
        if self._found is None or self._found[0] != settings:
            self._found = settings, self._find(settings)
        container = self._found[1]
        if note:
            Display().vvv(note, host=container.pod)
        return container

    def _settings(self) -> dict[str, Any]:
        return {name: self.get_option(name) for name in ("connection", "namespace", "pod", "container")}

    def _find(self, settings: dict[str, Any]) -> Container:
        client = plugin_client({}, {"kubeapi_connection": settings["connection"]}, worker_loader())
        if not settings["pod"]:
            raise AnsibleConnectionFailure("kubeapi_pod must name a pod.")
        namespace = settings["namespace"] or client.connection.namespace or "default"
        with ansible_errors(client, AnsibleConnectionFailure):
            return running_container(
                client, Choice(namespace, settings["pod"], container=settings["container"] or None)
            )
