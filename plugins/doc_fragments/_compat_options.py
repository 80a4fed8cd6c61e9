# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Options that several of the modules for kubernetes.core share."""

from __future__ import annotations


class ModuleDocFragment:
    NAMED = r"""
options:
  api_version:
    description: The API version. With V(v1), the core group is searched first, and then every group that has a V(v1).
    type: str
    default: v1
    aliases: [api, version]
  kind:
    description: A kind, or its plural, singular or short name. Outside the core group, those three need the group in O(api_version).
    type: str
  name:
    description: The object's name.
    type: str
  namespace:
    description: The object's namespace. That of the kubeconfig's context is never used.
    type: str
"""
    DEFINITION = r"""
options:
  resource_definition:
    description:
      - The objects, as a dict, as YAML text, or as a list of either.
      - The options for the kind, API version, name and namespace only fill in what an object leaves out.
    type: raw
    aliases: [definition, inline]
  src:
    description: A YAML file on the task's host, or a URL, that holds the objects. A local task also looks in C(files/).
    type: path
"""
    WAIT = r"""
options:
  wait:
    description:
      - Wait until each object is ready, or gone if it was deleted.
      - Deployments, DaemonSets, StatefulSets, Pods and ClusterOperators have rules. Any other object is ready once it exists.
      - A Job must have completed or failed, unless the C(kubernetes.core) that Ansible finds has a version before 6.6.
    type: bool
    default: false
  wait_sleep:
    description: Has no effect, since a watch tells of each change at once.
    type: int
    default: 5
  wait_timeout:
    description: The most seconds to wait for each object.
    type: int
    default: 120
  wait_condition:
    description: A condition in the object's status to wait for, in place of the rules. It needs O(wait=true).
    type: dict
    suboptions:
      type:
        description: The condition's type, such as V(Available). Without it the rules apply.
        type: str
      status:
        description: The status that the condition must have.
        type: str
        default: "True"
        choices: ["True", "False", "Unknown"]
      reason:
        description: The reason that the condition must have.
        type: str
"""
    HIDDEN_FIELDS = r"""
options:
  hidden_fields:
    description: Fields to leave out of the result, such as V(metadata.managedFields), V(spec.ports[0]) or V(metadata.labels[example.org/tier]).
    type: list
    elements: str
"""
