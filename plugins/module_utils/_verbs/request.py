# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a verb is asked to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeVar, Union

from .._client.api.endpoint import Endpoint
from .._client.net.client import Client
from .._objects.managers import MANAGER
from .._objects.resource import ObjectKey, Resource

# The only apiVersion of an Eviction that servers before 1.22 know.
OLD_EVICTION = "policy/v1beta1"


class Verb(Enum):
    CREATE = "create"
    REPLACE = "replace"
    PATCH = "patch"
    DELETE = "delete"
    DELETE_COLLECTION = "delete_collection"
    READ = "read"
    LIST = "list"

    @property
    def word(self) -> str:
        """As in messages and in the names of modules."""
        return self.value.removesuffix("_collection")


WRITES = (Verb.CREATE, Verb.REPLACE, Verb.PATCH)
DELETES = (Verb.DELETE, Verb.DELETE_COLLECTION)


class _Addressed:
    resource: Resource
    namespace: str | None
    query: Mapping[str, Any]
    body: Any

    def endpoint(self, client: Client) -> Endpoint:
        return Endpoint(client, self.resource, self.namespace)

    def need(self, client: Client, verbs: str) -> None:
        client.need(verbs, self.resource, self.namespace, getattr(self, "name", None), self.body)

    def write_query(self, manager: str = MANAGER) -> dict[str, Any]:
        return {"fieldManager": manager, "fieldValidation": "Strict", **self.query}


@dataclass(frozen=True)
class Request(_Addressed):
    """About one object."""

    resource: Resource
    namespace: str | None
    name: str
    # An object, a patch or DeleteOptions.
    body: Any = None
    query: Mapping[str, Any] = field(default_factory=dict)
    dry_run: bool = False
    if_exists: str = "compare"
    patch_type: str | None = None
    # After a conversion: the body without the defaults that the conversion added.
    asked: Any = None

    @property
    def subject(self) -> str:
        return self.resource.describe(self.namespace, self.name)

    @property
    def key(self) -> ObjectKey:
        return self.resource.key(self.namespace, self.name)


@dataclass(frozen=True)
class CollectionRequest(_Addressed):
    """Names no object: a list, a collection delete, a review, or a create that is to draw a name."""

    resource: Resource
    namespace: str | None
    body: Any = None
    query: Mapping[str, Any] = field(default_factory=dict)
    dry_run: bool = False
    asked: Any = None
    name = None

    @property
    def subject(self) -> str:
        return self.resource.describe(self.namespace)

    def about(self, name: str) -> Request:
        return Request(self.resource, self.namespace, name, self.body, self.query, self.dry_run, asked=self.asked)


AnyRequest = TypeVar("AnyRequest", bound=Union[Request, CollectionRequest])
