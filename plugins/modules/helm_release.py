#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Installs, upgrades, mends or uninstalls a Helm release."""

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_release
short_description: Install, upgrade or uninstall a Helm release
version_added: 1.1.0
description:
  - Makes a release hold a chart with just these values. The program C(helm) renders and installs it, so it stays an
    ordinary release.
  - A repeat makes no revision and runs no hook, also for a chart that generates passwords. An edited chart, other values,
    a new version within a range, or a failed release is an upgrade.
  - Objects that were changed or deleted by hand are put back. The CRDs in C(crds/) are upgraded first, and never deleted.
options:
  state:
    description: Whether the release is to be there or not. V(present) needs O(chart).
    type: str
    choices: [present, absent]
    default: present
    aliases: [release_state]
  create_namespace:
    description: Create O(namespace) if it is missing. It is never deleted.
    type: bool
    default: false
  reuse_values:
    description: Keep the values that the release has, below those of this task. Otherwise they leave the release.
    type: bool
    default: false
  drift:
    description:
      - What to do about objects that no longer match the release.
      - V(mend) puts them back without a new revision. V(report) warns, and names them in RV(drift). V(ignore) does not compare.
      - A mend is made under Helm's own field manager, so a later C(helm upgrade) meets no conflict.
    type: str
    choices: [mend, report, ignore]
    default: mend
  ignore_fields:
    description:
      - Fields that are set when the object is created, and that neither a mend nor an upgrade resets.
      - An entry is a path such as V(spec.replicas), or a dictionary of C(path) or C(paths) and, to narrow it, C(kind) and C(name).
      - The replicas of an autoscaled workload and injected certificates need no entry.
    type: list
    elements: raw
  rollback_on_failure:
    description: After a failed upgrade, go back to the last good revision. After a failed install, uninstall. Implies O(wait).
    type: bool
    default: false
    aliases: [atomic]
  take_ownership:
    description:
      - Adopt objects that are already there and are no part of this release. Otherwise they fail the task.
      - An adopted object keeps the fields that the chart does not name.
    type: bool
    default: false
  labels:
    description:
      - Labels for the release itself, by which C(helm list --selector) finds it. Its objects do not get them.
      - A change of labels alone makes no revision. A label that leaves the task leaves the release, and those of others stay.
    type: dict
    version_added: 1.2.0
  keep_history:
    description: With O(state=absent), keep the release's revisions, so that it can be rolled back.
    type: bool
    default: false
notes:
  - Most repeats are decided by a digest of the chart, and do not start C(helm). A chart that uses C(lookup), a task
    with O(post_renderer), and a release that another tool made are rendered on every run. Where that differs from the
    stored manifest, a second render shows which parts are random.
  - A hash of something random can hide a change. The task then takes the release as current, and warns. On a release
    that another tool made, an edit to a subchart that changes only how a random value is drawn goes unseen.
  - Whether a chart's CRD is newer goes first by a version label or annotation on both. Otherwise, beside a release of a
    later version of the chart, it may add only what that one's CRD has too. Otherwise it is newer if it only adds
    fields, choices or API versions, or if the cluster has a release of an earlier version and it would not just undo
    what came from elsewhere.
  - The task cannot evaluate CEL or a string's C(format). A new rule of that sort keeps the CRD as it is while an object
    has the field that it concerns.
  - Check mode runs no hook, and cannot try objects whose CRD the task would write first.
  - A hook that fails early gets an C(activeDeadlineSeconds) of 1, so that it cannot start later.
  - A release can be upgraded, rolled back and removed after the server has lost a kind or an API version that it names.
    The stored manifest is converted first.
extends_documentation_fragment:
  - kubeapi.ops._connection
  - kubeapi.ops._attributes.writes
  - kubeapi.ops._helm.program
  - kubeapi.ops._helm.chart
  - kubeapi.ops._helm.release
  - kubeapi.ops._waiting.progress
  - kubeapi.ops._waiting.fail_fast
seealso:
  - module: kubeapi.ops.helm_info
  - module: kubeapi.ops.helm_rollback
  - module: kubeapi.ops.helm_template
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Install the till, or upgrade it, and go back if it does not get ready
  kubeapi.ops.helm_release:
    name: till
    namespace: shop
    chart: charts/till
    values_files: [till-production.yaml]
    values:
      greeting: Good morning
    rollback_on_failure: true

- name: Uninstall the till
  kubeapi.ops.helm_release:
    name: till
    namespace: shop
    state: absent
"""

RETURN = r"""
action:
  description:
    - One of V(installed), V(upgraded), V(mended), V(unchanged), V(uninstalled) and V(rolled_back).
    - It is V(failed) if the task has changed something, and did not come to the end of any of these.
  returned: unless the input is refused
  type: str
because:
  description: Why the task installed, upgraded or left the release, such as V(the values differ). It is null for an uninstall.
  returned: unless the input is refused
  type: str
  version_added: 1.2.0
release:
  description:
    - The latest revision after the task, or null if there is none.
    - It has C(name), C(namespace), C(revision), C(status), C(chart), C(chart_version), C(app_version), C(updated), C(description) and C(labels).
  returned: unless the input is refused
  type: dict
objects:
  description: What became of each object, as in M(kubeapi.ops.k8s_apply). One that was kept, or not reached, is V(skipped).
    The CRDs of C(crds/) may be absent when the chart is unchanged.
  returned: always
  type: list
  elements: dict
hooks:
  description: The hooks of the operation, each with C(api_version), C(kind), C(namespace), C(name) and C(events).
  returned: always
  type: list
  elements: dict
pods:
  description: The containers behind a hook or an object that did not get ready, as in M(kubeapi.ops.k8s_apply).
  returned: when a hook or a wait fails
  type: list
  elements: dict
drift:
  description:
    - The objects that did not match the release, whether they were mended or not.
    - After an upgrade, it has those that did not match the revision before.
    - Each has C(api_version), C(kind), C(namespace), C(name), C(missing) and the names of the C(fields).
    - C(added) has the fields among them that a person has added, which stay.
  returned: always
  type: list
  elements: dict
notes:
  description: The chart's notes, with the values of its Secrets masked.
  returned: on success
  type: str
"""

from ..module_utils._features.helm.task.charts import ChartInputs
from ..module_utils._features.helm.task.release import INSTEAD, OPTIONS, RESULT, RULES, ReleaseTask, read_release
from ..module_utils._features.helm.task.releases import helm_for
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import ModuleWithInputs, Task


def run(task: Task, inputs: ChartInputs | None) -> None:
    with helm_for(task) as helm:
        ReleaseTask(task, inputs, helm).run()


MODULE = ModuleWithInputs(OPTIONS, read_release, run, RULES, instead=INSTEAD, always=RESULT)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
