#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a Job to its end."""

from __future__ import annotations

DOCUMENTATION = r"""
module: k8s_job
short_description: Run a Job, and return its exit code and log
version_added: 1.1.0
description:
  - Creates a Job, waits for its end, and fails if the Job does. One of O(definition), O(src), O(template) and
    O(from_cronjob) is required.
  - A Job of that name that is still running is joined, and never started twice. One that has ended is the record of its
    run, and O(rerun) says whether it runs again. A changed definition always runs, once the earlier run has ended.
    It does not wait for one that is suspended, or that could not begin, as with an image that cannot be pulled.
  - A C(ttlSecondsAfterFinished) of less than a minute is put off until the log has been read.
options:
  definition:
    description: The Job, as a dictionary or as YAML or JSON text.
    type: raw
  src:
    description: A file or URL that holds the Job. A file is found as M(ansible.builtin.copy) finds it, and may be vaulted.
    type: list
    elements: raw
  remote_src:
    description: Read O(src) on the host that runs the task, not on the controller.
    type: bool
    default: false
  template:
    description: A Jinja template of the Job, found and rendered as by M(ansible.builtin.template).
    type: list
    elements: raw
  from_cronjob:
    description:
      - The name of a CronJob, whose template is run now.
      - Unless its C(concurrencyPolicy) is C(Allow), the task first waits for the end of its scheduled runs.
      - The schedule does not wait for this run. The Job is deleted with its CronJob, and does not count towards its
        history.
    type: str
  name:
    description: The Job's name, in place of that in its manifest. With O(from_cronjob) it defaults to C(CRONJOB-manual).
    type: str
  namespace:
    description: The namespace, unless the Job names its own. Defaults to the kubeconfig context's, then to V(default).
    type: str
  rerun:
    description:
      - When to delete a Job that has ended with the same definition, and run it again.
      - With V(never), a Job that has failed fails the task again.
    type: str
    choices: [failed, never, always]
    default: failed
  wait_timeout:
    description: How many seconds the task may take. After that the task fails, and the Job goes on. It also takes a time such as V(10m).
    type: int
    default: 600
  container:
    description: The container whose log is RV(log). Defaults to the one that failed, and else to the pod's main container.
    type: str
  tail_lines:
    description: Return only this many lines from the end in RV(log). By default it is whole.
    type: int
  log_lines:
    description: How many lines of each container's log are in RV(pods). V(0) reads none.
    type: int
    default: 20
attributes:
  check_mode:
    details: The server validates the Job, which does not run. Unless an earlier run stands, RV(rc) is 0 and RV(log) is empty.
notes:
  - A Job could not begin if none of its main containers has ever run, and its pods are refused, cannot be scheduled, or
    lack their image, a Secret or a ConfigMap.
  - With the same definition, the task waits for someone to resume a paused Job, and never resumes one itself. A Job
    that a Kueue queue has suspended halfway is not replaced, since the queue will resume it.
  - A Job that another tool made has the same definition if it has every value that the spec asks for.
  - The task needs the rights to get, create and delete Jobs. It warns without those to list pods, to read their logs
    and, for a short time to live, to patch Jobs. It also lists events and gets the pods' Secrets, if it may.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._template_syntax
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Fill the catalogue, once
  kubeapi.ops.k8s_job:
    namespace: shop
    definition:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: seed}
      spec:
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: seed
                image: "{{ shop_image }}"
                command: [echo, 12 articles added]
  register: seed

- name: Make the nightly report now
  kubeapi.ops.k8s_job:
    namespace: shop
    from_cronjob: report
    rerun: always
"""

RETURN = r"""
rc:
  description:
    - 0 if the Job has completed, and else the exit code of the container that failed. It is -1 if there is none.
    - In an Indexed Job it is that of an index that failed for good.
    - If a C(podFailurePolicy) failed the Job, it is that of the container which matched.
  returned: always
  type: int
log:
  description:
    - The log of RV(container) in RV(pod), also after a failure or a timeout.
    - The values of the Secrets that the pod uses are masked, if the caller may read them. M(kubeapi.ops.k8s_log) gives the
      text as it was printed.
    - It holds at most the last 10 MiB, which is what a kubelet keeps by default.
  returned: always
  type: str
log_lines:
  description: The lines of RV(log).
  returned: always
  type: list
  elements: str
action:
  description: V(started) if the task started the Job, V(joined) if it was running already, and V(found) if it had ended.
  returned: when there is a Job
  type: str
name:
  description: The name of the Job.
  returned: when there is a Job
  type: str
result:
  description: The Job as the task last saw it.
  returned: when there is a Job
  type: dict
pod:
  description: The name of the last pod that ended as the Job did.
  returned: when the Job has a pod
  type: str
container:
  description: The name of the container whose log is RV(log).
  returned: with RV(pod)
  type: str
pods:
  description:
    - Up to ten containers of the Job's pods, the failing ones first.
    - Each has C(namespace), C(name), C(container), C(ready), C(state), C(reason), C(exit_code), C(restarts) and C(log).
  returned: when the Job has ended, and after a timeout
  type: list
  elements: dict
"""

from ..module_utils._features.jobs.task import check_mode_result, read_job, run_job
from ..module_utils._features.manifests.task.sources import SOURCES
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs

OPTIONS: options.Options = {
    **SOURCES,
    **options.NAME,
    **options.NAMESPACE,
    **options.LOG_LINES,
    **options.LIVE_WAIT,
    **options.query_options("tailLines"),
    "from_cronjob": {"type": "str"},
    "rerun": {"type": "str", "choices": ["failed", "never", "always"], "default": "failed"},
    "wait_timeout": {"type": "int", "default": 600},
    "container": {"type": "str"},
}
ONE_OF = [["definition", "src", "template", "from_cronjob"]]
MODULE = ModuleWithInputs(
    OPTIONS,
    read_job,
    run_job,
    {"mutually_exclusive": ONE_OF, "required_one_of": ONE_OF},
    check_mode_result,
    instead={"wait": "it always waits, so start a Job that is not to be awaited with kubeapi.ops.k8s_apply"},
    always={"rc": -1, "log": "", "log_lines": []},
)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
