# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that say what a wait shows, and when it gives up."""

from __future__ import annotations


class ModuleDocFragment:
    PROGRESS = r"""
options:
  progress:
    description:
      - What a local task shows while it waits. V(status) names what is in the way, when that changes and every ten seconds.
      - V(events) adds warning events, and V(logs) also the lines of new pods, Jobs and hooks.
      - Defaults to the variable C(kubeapi_progress), then to V(status).
    type: str
    choices: [none, status, events, logs]
    version_added: 1.2.0
"""
    FAIL_FAST = r"""
options:
  fail_fast:
    description:
      - End a wait when a pod of the new revision has failed to pull its image, to start or to be admitted for 15 seconds.
      - Failing probes and pods that wait for a node never count. What cannot heal, such as an invalid image name, always fails at once.
    type: bool
    default: false
    version_added: 1.2.0
"""
