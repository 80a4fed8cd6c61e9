#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Acquire, renew or release a lock."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_lock
short_description: Acquire, renew or release a lock
version_added: 1.0.0
description:
  - Keeps a lock in a Lease, so that two pipelines never do the same work at once. Of many contenders exactly one wins.
  - A lock that is not renewed within its O(duration) expires, and the next contender takes it. Expiry is judged by the
    API server's clock, so the contenders' clocks need not agree.
  - Needs the rights to get, create and update Leases. With list and watch too, a waiter does not have to poll.
options:
  name:
    description: The name of the Lease.
    type: str
    required: true
  namespace:
    description: The namespace. Defaults to that of the kubeconfig's context, then to V(default).
    type: str
  holder:
    description: Who holds the lock, such as a pipeline's job number. Runs that give the same holder share the lock, so
      it must be the same throughout one run and differ between runs.
    type: str
    required: true
  state:
    description: What to do.
    type: str
    default: acquired
    choices:
      acquired: Take the lock. If O(holder) has it already, renew it only if less than half of its duration is left.
      renewed: Start its duration again. Fails if O(holder) does not have it.
      released: Give it up. A lock that another holder has is left alone, with a warning.
  duration:
    description:
      - For how many seconds the lock lasts. Defaults to 300 when it is taken, and after that to what it has.
      - It also takes a time such as V(10m).
    type: int
  wait:
    description: With V(false), fail at once if another holder has the lock.
    type: bool
    default: true
  wait_timeout:
    description: How many seconds to wait for the lock before the task fails. It also takes a time such as V(10m).
    type: int
    default: 120
attributes:
  check_mode:
    details: It takes no lock and does not wait. Where a real run would wait, it warns and reports a change.
notes:
  - A task that does not get the lock fails with the C(reason) V(Locked), and a renewal of a lock that it has lost with
    V(LockLost). Waiters are not served in order.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._waiting.progress
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Deploy under a lock
  block:
    - name: Take the lock
      kubeapi.ops.k8s_lock:
        namespace: shop
        name: deploy
        holder: "{{ job_id }}"
        duration: 900
        wait_timeout: 1800

    - name: Deploy
      ansible.builtin.include_tasks: deploy.yml
  always:
    - name: Release the lock
      kubeapi.ops.k8s_lock:
        namespace: shop
        name: deploy
        holder: "{{ job_id }}"
        state: released
"""

RETURN = r"""
result:
  description: The Lease, or an empty dictionary if there is none.
  returned: always
  type: dict
holder:
  description: Who has the lock now, or null.
  returned: always
  type: str
previous_holder:
  description: Who had it just before, or null. Another name after O(state=acquired) means that their lock had expired.
  returned: always
  type: str
"""

from ..module_utils._errors import KubeError
from ..module_utils._features.lock import LEASES, Lock, holder_of
from ..module_utils._task.options import NAMESPACE, PROGRESS, WAIT_TIMEOUT, Options
from ..module_utils._task.report import report_change
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task
from ..module_utils._verbs.request import Request
from ..module_utils._waiting.timeout import WaitTimeout

OPTIONS: Options = {
    "name": {"type": "str", "required": True},
    **NAMESPACE,
    "holder": {"type": "str", "required": True},
    "state": {"type": "str", "default": "acquired", "choices": ["acquired", "renewed", "released"]},
    "duration": {"type": "int"},
    "wait": {"type": "bool", "default": True},
    **WAIT_TIMEOUT,
    **PROGRESS,
}


def run(task: Task) -> None:
    params, state = task.params, task.params["state"]
    request = Request(LEASES, task.namespace, params["name"], dry_run=task.check_mode)
    lock = Lock(task.client, request, params["holder"], params["duration"])
    timeout = params["wait_timeout"] if params["wait"] else 0
    if state == "acquired":
        change = lock.acquire(WaitTimeout(0 if task.check_mode else timeout), task.progress)
    else:
        change = lock.renew() if state == "renewed" else lock.release()
    report_change(task, change)
    task.changes.side_effects.append(change)  # A plan allows the lock, whoever holds it by then.
    request.need(task.client, "get create update")
    holder = holder_of(change.after)
    task.result.update(holder=holder, previous_holder=holder_of(change.before))
    if holder == (None if state == "released" else params["holder"]):
        return
    situation = f"The lock {request.subject} is not {params['holder']}'s: {lock.describe(change.after)}"
    if state == "released":
        task.warn(f"{situation}, and it is left alone.")
    elif task.check_mode and (timeout or state == "renewed"):
        task.result["changed"] = True
        task.warn(f"{situation}. Check mode goes on as if it had been acquired.")
    elif state == "renewed":
        raise KubeError(f"{situation}; stop the work that it guards, or acquire it again.", reason="LockLost")
    else:
        raise KubeError(f"{situation}; gave up after {timeout} s of waiting.", reason="Locked")


MODULE = Module(OPTIONS, run)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
