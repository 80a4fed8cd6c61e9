# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Gets a list of API groups that leaves none out. A server that is starting lists only some, and does not say so.

Two witnesses tell. `/readyz` speaks for the process that answers it, and only for the time after. The stored CRDs
speak for all the servers behind an address, but not everyone may list them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Callable

from ..._deadline import current, polling
from ..._objects.fields import Object, dig, is_terminating
from ..._objects.groups import api_group
from ..._objects.kinds import CRDS
from ..net.adapter import one_connection
from ..net.api_errors import ApiError, NotFound, NotServed, Unreachable
from ..net.client import Client
from .table import AS_TABLE

AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
UNPROVEN = "neither /readyz nor the CRDs can be read, which would show that the server has listed all its kinds"

# The other checks, such as etcd's or the one for a shutdown, take no kind away.
_STEP_OF_THE_START = re.compile(r"poststarthook/|autoregister")
_FAILED_CHECK = re.compile(r"^\[-\](\S+)", re.MULTILINE)
_NO_SUCH_API = "/apis/none.kubeapi.ops/v1"
_PAUSE, _SECONDS_TO_SETTLE = 0.2, 1


class IncompleteDiscovery(ApiError):
    """The server does not serve all its kinds yet, so the absence of one means nothing."""

    def __init__(self, said: str) -> None:
        super().__init__("tell which kinds exist", said, 503, passing=True)
        self.advise("run the task again when it is ready")


@dataclass(frozen=True)
class Groups:
    # The reply to /apis.
    document: Object
    # Without a witness, it has only stopped growing.
    is_proven: bool


def all_groups(client: Client) -> Groups:
    """Waits for a server that is starting, for as long as one request may take."""
    for _turn in polling(_PAUSE, client.connection.request_timeout):
        try:
            return _all_groups(client)
        except IncompleteDiscovery as error:
            failure = error
    raise failure


def versions_in(document: Object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Newer servers tell all their resources in the reply to /apis; older ones only the versions."""
    for group in document.get("items") or document.get("groups") or []:
        name = group.get("name") or group["metadata"]["name"]
        for version in group.get("versions") or []:
            yield f"{name}/{version['version']}", version


def established(client: Client, is_wanted: Callable[[str], bool]) -> list[Object] | None:
    """The CRDs of the wanted groups that have a version to serve, or None if the server does not tell."""
    read = partial(client.quietly().get, doing="read the CRDs")
    found = []
    try:
        # Only the names, and from the server's cache: whole CRDs can come to many megabytes.
        rows = dig(
            read(CRDS.path(), accept=AS_TABLE, query={"includeObject": "None", "resourceVersion": 0}).value, "rows"
        )
        for name in (row["cells"][0] for row in rows or ()):
            if is_wanted(name.partition(".")[2]):
                with suppress(NotFound):
                    found.append(read(CRDS.path(name=name)).value)
    except ApiError:
        return None
    return [crd for crd in found if _is_established(crd) and not is_terminating(crd) and served_versions(crd)]


def served_versions(crd: Object) -> list[str]:
    return [f"{crd['spec']['group']}/{version['name']}" for version in crd["spec"]["versions"] if version["served"]]


def _is_established(crd: Object) -> bool:
    return any(
        (one["type"], one["status"]) == ("Established", "True") for one in dig(crd, "status", "conditions") or ()
    )


def _all_groups(client: Client) -> Groups:
    look = partial(client.retrying, partial(_look, client), harmless=True)
    has_started, document = look()
    if has_started is None:
        earlier = dict(versions_in(document))
        current().sleep(_SECONDS_TO_SETTLE)
        has_started, document = look()
        if has_started is None and dict(versions_in(document)).keys() != earlier.keys():
            has_started = False
    if has_started is False:
        raise IncompleteDiscovery("the server is still starting")
    groups = {api_group(api_version) for api_version, version in versions_in(document)}
    unlisted = established(client, lambda group: group not in groups)
    if unlisted:
        raise IncompleteDiscovery(f"the server does not list the API of the CRD {unlisted[0]['metadata']['name']}")
    return Groups(document, is_proven=has_started or unlisted is not None)


def _look(client: Client) -> tuple[bool | None, Object]:
    """Both answers must come from one process. So they share a connection, and neither request is repeated alone."""
    once = client.quietly()
    once.connection = replace(client.connection, retries=0)
    with one_connection():
        has_started = _has_started(once)
        if has_started is not False:
            with suppress(NotFound, NotServed):
                return has_started, once.get("/apis", doing="discover /apis", accept=AGGREGATED).value
    return has_started, {}


def _has_started(client: Client) -> bool | None:
    """None if it does not tell: the caller lacks the right, or a gateway answers in its place."""
    try:
        if client.get("/readyz", doing="read /readyz", accept="*/*").value == "ok":
            return True
    except ApiError as error:
        if error.status_code == 500:
            failed = _FAILED_CHECK.findall(error.body.decode(errors="replace"))
            return bool(failed) and not any(map(_STEP_OF_THE_START.match, failed))
    except Unreachable as error:
        if not error.sent:
            raise
    try:
        client.get(_NO_SUCH_API, doing="discover an API", accept="*/*")
    except ApiError as error:
        if error.status_code == 503:  # In place of 404, from newer servers that have not read their CRDs yet.
            return False
    return None
