#!/usr/bin/python
# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Run playbooks written for kubernetes.core on this collection. The action of this name does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: compat_overlay
short_description: Run kubernetes.core playbooks on this collection
version_added: 1.1.0
description:
  - Writes an overlay into a folder of collections. Where Ansible finds it first, the C(k8s) modules of C(kubernetes.core),
    its lookups, its filter and its connection are served by this collection. So are their bare names, and their names
    under C(community.kubernetes).
  - If the real C(kubernetes.core) is installed, the overlay links to it, so its C(helm) modules and the collections
    that build on it keep working. Run this module again after you install, move or remove the real collection.
  - It never changes or removes a file that it did not make, and it refuses a folder that holds a real C(kubernetes.core).
options:
  dest:
    description:
      - The folder that holds, or is to hold, C(ansible_collections). Missing folders are made.
      - A relative path starts at the playbook's folder, and for an ad-hoc command at the working directory.
      - A folder named C(collections) beside a playbook needs no setting. For any other, use RV(collections_path).
    type: path
    required: true
  state:
    description: V(absent) removes the overlay, and the folders that were made for it if they are empty.
    type: str
    default: present
    choices: [present, absent]
notes:
  - It runs on the controller, as the user who runs Ansible, and ignores C(become).
  - It takes effect with the next run of Ansible. Do not remove an overlay from a playbook that is using it.
extends_documentation_fragment: [kubeapi.ops._attributes.writes]
author: The kubeapi.ops contributors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Switch the playbooks in this folder
  kubeapi.ops.compat_overlay:
    dest: collections

- name: Go back to kubernetes.core
  kubeapi.ops.compat_overlay:
    dest: collections
    state: absent
"""

RETURN = r"""
dest:
  description: The absolute path of the folder.
  type: str
  returned: success
  sample: /srv/site/collections
collections_path:
  description: The value of E(ANSIBLE_COLLECTIONS_PATH), or of C(collections_path) in C(ansible.cfg), that turns the overlay on.
  type: str
  returned: with O(state=present)
  sample: /srv/overlay:/home/me/.ansible/collections:/usr/share/ansible/collections
real_collection:
  description: The folder of the real C(kubernetes.core) that the overlay links to, or null if none was found.
  type: str
  returned: with O(state=present)
  sample: /usr/share/ansible/collections/ansible_collections/kubernetes/core
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._task.options import Options

OPTIONS: Options = {
    "dest": {"type": "path", "required": True},
    "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
}


def main() -> None:
    """The action of this name does the work, and offers this to linters, which call it to check the options."""
    module = AnsibleModule(OPTIONS, supports_check_mode=True, no_log=True)
    if __name__ == "__main__":
        module.fail_json(msg="An overlay can only be made on the controller.")


if __name__ == "__main__":
    main()
