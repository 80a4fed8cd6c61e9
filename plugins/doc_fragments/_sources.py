# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options by which a module takes many manifests."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  src:
    description:
      - Files, folders and URLs that hold YAML or JSON. A folder gives its C(.yaml), C(.yml) and C(.json) files.
      - Files are found as M(ansible.builtin.copy) finds them, and may be vaulted. They are not templated.
      - A path that names no file may be a glob, with C(*), C(?), C([abc]) and C(**). One that matches nothing is an error.
      - Hidden files in a folder are skipped, and no credential goes to a URL.
      - A C(.j2) file with Jinja in it is refused, and so is a manifest that SOPS has encrypted. Decrypt that with the
        lookup C(community.sops.sops), and give the result in O(definition).
    type: list
    elements: raw
  recursive:
    description: Also read the subfolders of a folder in O(src) or O(template).
    type: bool
    default: false
  remote_src:
    description: Read O(src) and O(kustomize) on the host that runs the task, not on the controller.
    type: bool
    default: false
  definition:
    description: An object, a list of objects, or YAML or JSON text.
    type: raw
  template:
    description:
      - Jinja templates, found as M(ansible.builtin.template) finds them, and rendered with the task's variables.
      - Takes files, globs and folders. A folder gives its C(.j2), C(.yaml), C(.yml) and C(.json) files, except those whose
        names begin with C(_).
      - An entry may be a dictionary of C(path) and options for it alone, such as C(variable_start_string).
    type: list
    elements: raw
  kustomize:
    description:
      - A folder to build with the program C(kustomize), or else C(kubectl).
      - It may also be a dictionary of C(path), C(enable_helm) and C(load_restrictor).
    type: raw
  enable_helm:
    description: Let O(kustomize) render its C(helmCharts), with the program C(helm). It may fetch them into its own folder.
    type: bool
    version_added: 1.2.0
  load_restrictor:
    description: V(LoadRestrictionsNone) lets O(kustomize) read files outside its folder.
    type: str
    choices: [LoadRestrictionsRootOnly, LoadRestrictionsNone]
    version_added: 1.2.0
"""
