# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A CRD is established a moment before discovery lists its kind, and until then the kind seems not to exist."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress

from ..._client.api.discovery import serves
from ..._client.net.api_errors import ApiError
from ..._client.net.client import Client
from ..._deadline import current
from ..._objects.fields import Object
from ..._objects.readiness.status import readiness
from ..._objects.resource import Resource, version_path

_TIMEOUT, _PAUSE = 5, 0.05


def await_discovery(client: Client, crds: Iterable[Object]) -> None:
    """For those that are established. It never fails: whatever uses a kind that is still missing will say so."""
    lagging = [kind for crd in crds if not readiness(crd) for kind in served_by(crd["spec"])]
    end = time.monotonic() + _TIMEOUT
    with suppress(ApiError):
        while lagging := _unlisted(client, lagging):
            if time.monotonic() > end or not current().sleep(_PAUSE):
                return


def served_by(spec: Object) -> list[Resource]:
    names, versions = spec["names"], [version["name"] for version in spec["versions"] if version["served"]]
    return [
        Resource(f"{spec['group']}/{version}", names["kind"], names["plural"], spec["scope"] == "Namespaced")
        for version in versions
    ]


def _unlisted(client: Client, kinds: list[Resource]) -> list[Resource]:
    for kind in kinds:
        client.documents.pop(version_path(kind.api_version), None)
    return [kind for kind in kinds if not serves(client, kind)]
