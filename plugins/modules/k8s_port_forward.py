#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Forward a local port to a pod."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_port_forward
short_description: Forward a local port to a pod
version_added: 1.1.0
description:
  - Listens on 127.0.0.1 of the task's host, and carries each connection to a port of a pod, so that later tasks can use it.
  - The task connects to the pod once, and fails if nothing listens there.
  - When the pod goes, or a failover gives its role to another, new connections go to the one that takes its place.
  - The forward ends with the Ansible run, even one that is killed. A repeat changes nothing and gives the same port.
options:
  namespace:
    description: The namespace of the pod. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  pod:
    description: The name of the pod. To start a forward, one of this, O(label_selector) and O(workload) is required.
    type: str
  label_selector:
    description:
      - Choose one pod by its labels, such as V(app=web).
      - Of several, a running and ready one is preferred, and then the newest.
    type: str
  workload:
    description:
      - Choose one pod of a workload, such as V(deployment/web), in the same way.
      - Of a Service, such as V(service/db), only the pods count that it would send the traffic of O(port) to.
      - A Service without a selector takes the right to list its EndpointSlices. A forward can only end in a pod, so it
        cannot reach an C(ExternalName) or an address outside the cluster.
    type: str
  port:
    description:
      - The TCP port, by its number or name. Required to start a forward.
      - For a Service it is one of the Service's ports, and leads to that port's target.
    type: str
  local_port:
    description: The port to listen on. By default, a free one.
    type: int
  lifetime:
    description:
      - End the forward after this many seconds, if the run lasts longer. A repeat starts the count again.
      - It also takes a time such as V(10m).
    type: float
  state:
    description:
      - V(stopped) ends the forwards of this run that were started with the given options, and cuts their connections.
      - It is enough to give O(local_port). With none of the options above, it ends all on the task's host.
    type: str
    choices: [started, stopped]
    default: started
attributes:
  check_mode:
    support: full
    details: The pod and both ports are checked, but nothing listens. Set C(check_mode=false) if later tasks need it.
  diff_mode:
    support: none
notes:
  - Every user of the task's host can connect to the port.
  - New connections wait for a pod for up to O(request_timeout). One that breaks or cannot be made is reset, and the
    next repeat or stop gives the cause as a warning.
  - The protocol cannot close one direction alone. After a client has done so, the pod has O(request_timeout) to begin
    its answer, and the connection ends when that answer pauses for a second.
  - On a remote host, the controller signals the forward every ten seconds. So it also ends when the host cannot be
    reached for a minute. Under Mitogen, it ends with the connection to the host.
requirements:
  - websocket-client
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Reach the Service api
  kubeapi.ops.k8s_port_forward:
    namespace: shop
    workload: service/api
    port: 80
  register: api

- name: Ask it how it is
  ansible.builtin.uri:
    url: http://127.0.0.1:{{ api.local_port }}/healthz

- name: Stop before the run ends
  kubeapi.ops.k8s_port_forward:
    local_port: "{{ api.local_port }}"
    state: stopped
"""

RETURN = r"""
local_port:
  description: The port on 127.0.0.1. In check mode it is 0 if a free one would be chosen.
  returned: when O(state=started)
  type: int
pod:
  description: The name of the pod that connections go to now.
  returned: when O(state=started)
  type: str
pod_port:
  description: The number of the port in that pod.
  returned: when O(state=started)
  type: int
stopped:
  description: The local ports of the forwards that were ended.
  returned: when O(state=stopped)
  type: list
  elements: int
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._features.pods.choose import Choice
from ..module_utils._features.pods.forwarding.commands import Forward, Match, StartCommand, StopCommand
from ..module_utils._features.pods.forwarding.forwarder import Forwarder
from ..module_utils._features.pods.forwarding.route import find_route
from ..module_utils._features.pods.forwarding.tunnel import check_listening
from ..module_utils._features.pods.task import need_pod
from ..module_utils._system.processes import detach, is_running
from ..module_utils._task.files import Files
from ..module_utils._task.options import NAMESPACE, Options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task

OPTIONS: Options = {
    **NAMESPACE,
    "pod": {"type": "str"},
    "label_selector": {"type": "str"},
    "workload": {"type": "str"},
    "port": {"type": "str"},
    "local_port": {"type": "int"},
    "lifetime": {"type": "float"},
    "state": {"type": "str", "choices": ["started", "stopped"], "default": "started"},
}
_WAYS = ("pod", "label_selector", "workload")
RULES = {
    "mutually_exclusive": [_WAYS],
    "required_if": [("state", "started", _WAYS, True), ("state", "started", ("port",))],
}
INSTEAD = {
    "container": "the containers of a pod share its ports, so leave it out",
    "address": "it listens on 127.0.0.1 only",
}


def check(params: Mapping[str, Any], files: Files) -> None:
    port, local_port = params["port"] or "", params["local_port"]
    if ":" in port:
        raise InputError("port takes only the port in the cluster: give the other one as local_port.")
    if port.removeprefix("-").isdecimal() and not 0 < int(port) < 65536:
        raise InputError("port must be a name, or a number from 1 to 65535.")
    if local_port is not None and not 0 <= local_port < 65536:
        raise InputError("local_port must be a number from 1 to 65535, or 0 for a free one.")
    if params["lifetime"] is not None and not params["lifetime"] > 0:
        raise InputError("lifetime must be a number of seconds above 0.")


def run(task: Task, inputs: None) -> None:
    pid = task.from_hook["pid"]
    forwarder = Forwarder(task.from_hook["run"], lambda: pid is not None and is_running(pid), detach)
    forwards = (_start if task.params["state"] == "started" else _stop)(task, forwarder)
    task.result["changed"] = any(forward.is_changed for forward in forwards)
    for forward in forwards:
        if forward.trouble:
            task.warn(f"A connection to 127.0.0.1:{forward.local_port} failed. {forward.trouble}")


def _start(task: Task, forwarder: Forwarder) -> list[Forward]:
    params, client = task.params, task.client
    need_pod(task, "portforward")
    route = find_route(client, _choice(task), params["port"])
    task.result.update(pod=route.pod, pod_port=route.pod_port)
    check_listening(client, route)
    command = StartCommand(client.connection, route, params["local_port"] or None, params["lifetime"], task.check_mode)
    forwards = forwarder.ask(command)
    task.result["local_port"] = forwards[0].local_port or 0
    return forwards


def _stop(task: Task, forwarder: Forwarder) -> list[Forward]:
    params = task.params
    match = Match(namespace=params["namespace"], port=params["port"], local_port=params["local_port"])
    if any(params[way] for way in _WAYS):
        match = replace(match, server=task.client.connection.server, choice=_choice(task))
    forwards = forwarder.ask(StopCommand(match, task.check_mode))
    task.result["stopped"] = [forward.local_port for forward in forwards]
    return forwards


def _choice(task: Task) -> Choice:
    return Choice(task.namespace, *(task.params[way] for way in _WAYS))


def check_mode_result(task: Task, inputs: None) -> None:
    unknown = {"pod": task.params["pod"] or "", "pod_port": 0, "local_port": task.params["local_port"] or 0}
    task.result.update({**unknown, **task.result}, changed=True)


MODULE = ModuleWithInputs(OPTIONS, check, run, RULES, check_mode_result, INSTEAD)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
