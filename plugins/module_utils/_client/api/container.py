# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One container of one pod."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._objects.kinds import PODS
from ..net.client import Client

# A log is text, and a refusal JSON.
LOG_OR_STATUS = "application/json, */*"


@dataclass(frozen=True)
class Container:
    client: Client
    namespace: str
    pod: str
    name: str

    def __str__(self) -> str:
        return f"container {self.name} of {PODS.describe(self.namespace, self.pod)}"

    def path(self, subresource: str) -> str:
        return replace(PODS, subresource=subresource).path(self.namespace, self.pod)
