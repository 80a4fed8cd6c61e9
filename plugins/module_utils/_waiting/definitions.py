# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""A CRD is established a moment before discovery lists its kind, and until then the kind seems not to exist."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from .._client.api.discovery import serves
from .._client.api.endpoint import Endpoint
from .._client.net.api_errors import ApiError
from .._client.net.client import Client
from .._deadline import polling
from .._errors import KubeError
from .._objects.fields import Object, is_terminating
from .._objects.kinds import CRDS
from .._objects.readiness.status import readiness
from .._objects.resource import Resource, version_path

_TIMEOUT, _PAUSE = 5, 0.05


def await_definitions(client: Client, crds: Iterable[Object | None]) -> None:
    """It never fails: whatever uses a kind that is still missing will say so."""
    with suppress(KubeError):
        await_discovery(client, [_once_established(client, crd) for crd in crds])


def await_discovery(client: Client, crds: Iterable[Object | None]) -> None:
    """For those that are established."""
    lagging = [kind for crd in crds if crd and not readiness(crd) for kind in served_by(crd["spec"])]
    with suppress(ApiError):
        for _turn in polling(_PAUSE, _TIMEOUT):
            if not (lagging := [kind for kind in lagging if not serves(client, kind)]):
                return
            for kind in lagging:
                client.documents.pop(version_path(kind.api_version), None)


def served_by(spec: Object) -> list[Resource]:
    names, versions = spec["names"], [version["name"] for version in spec["versions"] if version["served"]]
    return [
        Resource(f"{spec['group']}/{version}", names["kind"], names["plural"], spec["scope"] == "Namespaced")
        for version in versions
    ]


def _once_established(client: Client, crd: Object | None) -> Object | None:
    for _turn in polling(_PAUSE, _TIMEOUT):
        not_ready = crd and readiness(crd)
        if not crd or not not_ready or not_ready.final or is_terminating(crd):
            break
        crd = Endpoint(client.quietly(), replace(CRDS, api_version=crd["apiVersion"])).find(crd["metadata"]["name"])
    return crd
