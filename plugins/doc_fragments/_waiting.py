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
      - Logs come from up to 20 containers at a time. A task shows 1,000 lines at once and ten more a second, each of up
        to 1,000 characters, and counts the others.
      - With a JSON callback the lines go to the standard error, and under ansible-runner they are C(verbose) events.
      - The caller needs the right to list pods, ReplicaSets and events. A wait gets by without it.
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
      - A container has failed to start if a Secret or ConfigMap is missing, the runtime refuses it, or it has crashed
        three times. A Job's crashes are left to its C(backoffLimit).
      - The pods of a custom resource count only with this option, and only if they were made after its last change.
    type: bool
    default: false
    version_added: 1.2.0
"""
