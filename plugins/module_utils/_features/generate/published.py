# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The OpenAPI v3 documents of a server, held against its discovery: they follow a CRD only after a while."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..._client.api import discovery
from ..._client.net.api_errors import ApiError, NotFound, NotServed
from ..._client.net.client import Client
from ..._deadline import polling
from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.groups import api_group
from ..._objects.resource import version_path
from ..._system.parallel import parallel_map

_INDEX = "/openapi/v3"
_TIMEOUT = 10
_PAUSE = 0.25
_DOCUMENT = re.compile(r"\.?\w[-\w.]*(/\w[-\w.]*)*", re.ASCII)
_API = re.compile(r"(?:api|apis/(?P<group>[^/]+))(?:/(?P<version>[^/]+))?")
_RESOURCE = re.compile(r"/(?:api|apis/[^/]+)/[^/]+(?:/watch)?(?:/namespaces/\{namespace\})?/(?P<plural>[^/]+)")


@dataclass(frozen=True)
class Published:
    documents: list[Object]
    # Every API group that the server has. The core group is "".
    groups: set[str]
    # The wanted API versions that do not answer, or whose documents lack a kind.
    undescribed: list[str]


def published(client: Client, groups: Collection[str] | None) -> Published:
    """The documents of these API groups, or with None all documents."""
    offers, broken = discovery.served(client)
    plurals: dict[str, set[str]] = defaultdict(set)
    for offer in offers:
        if offer.verbs:
            plurals[offer.resource.api_version].add(offer.resource.plural)

    def is_wanted(api_version: str) -> bool:
        return groups is None or api_group(api_version) in groups

    documents: list[Object] = []
    lagging = list(filter(is_wanted, plurals))
    for _turn in polling(_PAUSE, _TIMEOUT):
        index = _index(client)  # Each time, since it lags as the documents do.
        fetched = dict(zip(lagging, parallel_map(partial(_document_so_far, client), list(map(version_path, lagging)))))
        lagging = [version for version in fetched if plurals[version] - set(map(_plural, _paths(fetched[version])))]
        documents += [_only(fetched[version], plurals[version]) for version in fetched if version not in lagging]
        if not lagging:
            break
    skipped = {f"apis/{api_group(api_version)}" for api_version in (*broken, *lagging)}
    others = [f"/{name}" for name in index if _is_about_no_version(name, groups) and name not in skipped]
    documents = [*parallel_map(partial(_document, client), others), *documents]
    return Published(documents, set(map(api_group, [*plurals, *broken])), [*filter(is_wanted, broken), *lagging])


def _index(client: Client) -> list[str]:
    try:
        return list(_paths(client.get(_INDEX, doing="read the API's schemas").value))
    except (NotFound, NotServed):
        raise KubeError("The server publishes no OpenAPI v3 documents: give the files of its CRDs in src.") from None


def _is_about_no_version(name: str, groups: Collection[str] | None) -> bool:
    """Such as `version` and `apis/apps`."""
    api = _API.fullmatch(name)
    if not _DOCUMENT.fullmatch(name) or (api and api["version"]):
        return False
    return groups is None or bool(api and (api["group"] or "") in groups)


def _document(client: Client, path: str) -> Object:
    document = client.get(_INDEX + path, doing=f"read the schema of {path}").value
    return document if isinstance(document, dict) else {}


def _document_so_far(client: Client, path: str) -> Object:
    try:
        return _document(client, path)
    except ApiError as error:
        if error.status_code not in (404, 503):
            raise
        return {}


def _only(document: Object, plurals: set[str]) -> Object:
    """Without the kinds that have gone."""
    return {
        **document,
        "paths": {
            path: item for path, item in _paths(document).items() if _plural(path) in plurals or not _plural(path)
        },
    }


def _paths(document: Any) -> Object:
    paths = dig(document, "paths")
    return paths if isinstance(paths, dict) else {}


def _plural(path: str) -> str:
    resource = _RESOURCE.match(path)
    return resource["plural"] if resource else ""
