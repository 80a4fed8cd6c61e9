# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which set a task is about to apply, and with which objects, in terms that are the same from any host."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..._client.api.endpoint import Endpoint
from ..._client.net.client import Client
from ..._client.net.refusals import Forbidden
from ..._objects.fields import dig
from ..._objects.resource import CONFIG_MAPS, NAMESPACES
from ..._system.parallel import each
from .members import Member
from .settings import Settings


@dataclass(frozen=True)
class Intent:
    # Each of these texts names the set, with its cluster.
    names: list[str]
    # A digest of which objects they are, whatever they hold. None if the set is to be removed.
    objects: str | None


def intent_of(client: Client, members: Sequence[Member], settings: Settings) -> Intent:
    keys = sorted(repr(tuple(member.key)) for member in members if not member.is_other_hook)
    return Intent(
        [f"{cluster}/{settings.namespace}/{settings.prune}" for cluster in _cluster_ids(client, settings.namespace)],
        None if settings.absent else hashlib.sha256("".join(keys).encode()).hexdigest(),
    )


def _cluster_ids(client: Client, namespace: str) -> list[str]:
    """An address does not tell: one cluster may have several, and 127.0.0.1 may be another cluster on each host.

    The uid of kube-system does. A user with rights in the set's namespace alone goes by an object that is always there.
    """

    def uid(landmark: tuple[Endpoint, str]) -> str | None:
        with suppress(Forbidden):
            return str(dig(landmark[0].find(landmark[1]), "metadata", "uid") or "")
        return None

    landmarks = [
        (Endpoint(client, NAMESPACES), "kube-system"),
        (Endpoint(client, CONFIG_MAPS, namespace), "kube-root-ca.crt"),
    ]
    return [found for found in each(uid, landmarks) if found] or [client.connection.server]
