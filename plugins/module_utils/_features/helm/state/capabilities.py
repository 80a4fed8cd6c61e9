# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a chart can learn of the cluster through `.Capabilities`."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from functools import cached_property

from ...._client.api import discovery
from ...._client.net.client import Client
from ...._objects.groups import is_built_in_group


class Capabilities:
    def __init__(self, client: Client) -> None:
        self._client = client

    @cached_property
    def kube_version(self) -> str:
        return str(self._client.request("GET", "/version", doing="read the server's version").value["gitVersion"])

    def api_versions(self, text: bytes) -> list[str]:
        """As `apps/v1` and as `apps/v1/Deployment`. A chart cannot ask for a group that its text never names."""
        resources = [offer.resource for offer in discovery.served(self._client)[0]]
        named = {group for group in {one.group for one in resources} if group.encode() in text}
        served = [one for one in resources if one.group in named]
        return sorted({name for one in served for name in (one.api_version, f"{one.api_version}/{one.kind}")})

    def digest(self, text: bytes, own_groups: Collection[str]) -> str:
        """Of only what a chart with this text can ask, so that other changes to the cluster cost it no render."""
        facts = [self.kube_version] if b"KubeVersion" in text else []
        if b"APIVersions" in text:
            others = {group for group in own_groups if not is_built_in_group(group)}
            facts += [name for name in self.api_versions(text) if name.partition("/")[0] not in others]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()
