#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads Helm releases."""

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_info
short_description: Read Helm releases, their values and their history
version_added: 1.1.0
description:
  - Reads releases from the Secrets in which Helm stores them, so it needs no program C(helm).
  - Releases in every state are returned, also those that are pending, failed or uninstalled with their history kept.
  - The values are returned as they are. Set C(no_log) on the task if they hold passwords.
options:
  name:
    description: The release's name. Without it, every release is returned.
    type: str
    aliases: [release_name]
  namespace:
    description: Defaults to the kubeconfig context's, then to V(default).
    type: str
    aliases: [release_namespace]
  all_namespaces:
    description: Look in every namespace, and not in O(namespace).
    type: bool
    default: false
extends_documentation_fragment: [kubeapi.ops._connection, kubeapi.ops._attributes.reads]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Read the till's release
  kubeapi.ops.helm_info:
    name: till
    namespace: shop
  register: till

- name: Show its greeting. The brackets are needed, because every dictionary has a method named values
  ansible.builtin.debug:
    msg: "Revision {{ till.release.revision }} says {{ till.release['values'].greeting }}"
"""

RETURN = r"""
release:
  description: The one release of that name, as in RV(releases), or null if there is none.
  returned: with O(name), unless several namespaces have such a release
  type: dict
releases:
  description: The latest revision of each release, by namespace and name.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The release's name.
      type: str
    namespace:
      description: Its namespace.
      type: str
    revision:
      description: The number of the revision.
      type: int
    status:
      description: Such as V(deployed), V(failed), V(pending-upgrade) or V(uninstalled).
      type: str
    chart:
      description: The chart's name.
      type: str
    chart_version:
      description: The chart's version.
      type: str
    app_version:
      description: The version of the application, or null if the chart names none.
      type: str
    updated:
      description: When the revision was made.
      type: str
    description:
      description: Helm's words on how the revision ended, with values masked.
      type: str
    labels:
      description: The release's labels, without Helm's own.
      type: dict
      version_added: 1.2.0
    values:
      description:
        - The values that were given, without the chart's defaults.
        - Write C(release['values']), because Jinja takes C(release.values) for a method.
      type: dict
    notes:
      description: The chart's notes, with the values of its Secrets masked.
      type: str
    history:
      description: Every stored revision, oldest first, with the keys from C(revision) to C(description).
      type: list
      elements: dict
"""

from ..module_utils._features.helm.storage.records import histories
from ..module_utils._features.helm.task.report import notes_of, revision_of, summary, warn_about_driver
from ..module_utils._task import options
from ..module_utils._task.shipped import run_module
from ..module_utils._task.task import Module, Task

OPTIONS: options.Options = {
    "name": {"type": "str", "aliases": ["release_name"]},
    "namespace": {"type": "str", "aliases": ["release_namespace"]},
    "all_namespaces": {"type": "bool", "default": False},
}


def run(task: Task) -> None:
    params = task.params
    warn_about_driver(task)
    task.result["releases"] = releases = [
        {
            **summary(history[-1]),
            "values": history[-1].values,
            "notes": notes_of(history[-1]),
            "history": list(map(revision_of, history)),
        }
        for history in histories(task.client, None if params["all_namespaces"] else task.namespace, params["name"])
    ]
    if params["name"] and len(releases) < 2:
        task.result["release"] = next(iter(releases), None)


MODULE = Module(OPTIONS, run)


def main() -> None:
    run_module(MODULE)


if __name__ == "__main__":
    main()
