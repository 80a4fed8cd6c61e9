# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The requests on one resource in one namespace."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable

from ..._errors import KubeError
from ..._objects.fields import Object, dig
from ..._objects.groups import is_built_in_group
from ..._objects.resource import Resource
from ..._objects.secret_data import is_secret
from ..net.api_errors import ApiError, Forbidden, NotFound, is_denied
from ..net.client import Client, Reply
from ..net.gate import JSON, Write
from .operator_proxy import NO_TOKEN, read_uncached

METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
PAGE_SIZE = 1000
_VERBS = {"GET": "read", "POST": "create", "PUT": "replace", "PATCH": "patch", "DELETE": "delete"}


@dataclass(frozen=True)
class Endpoint:
    client: Client
    resource: Resource
    # None for all namespaces, and for a resource that has none.
    namespace: str | None = None

    @property
    def parent(self) -> Endpoint:
        return Endpoint(self.client, self.resource.parent, self.namespace)

    def doing(self, verb: str, name: str | None) -> str:
        part = f"the {self.resource.subresource} of " if self.resource.subresource else ""
        return f"{verb} {part}{self.resource.describe(self.namespace, name)}"

    def send(
        self,
        method: str,
        name: str | None,
        body: Any = None,
        query: Mapping[str, Any] | None = None,
        *,
        dry_run: bool = False,
        content_type: str = JSON,
        accept: str = JSON,
        harmless: bool = False,
    ) -> Reply:
        if dry_run:
            query = {**(query or {}), "dryRun": "All"}
            if method == "DELETE":
                body = {**(body or {}), "dryRun": ["All"]}  # With a body, the server ignores the query's.
        holds_secrets = is_secret(self.resource.type_fields)
        if holds_secrets and method != "DELETE":
            self.client.secrets.note(body)
        verb = "list" if method == "GET" and name is None else "apply" if "apply" in content_type else _VERBS[method]
        doing = self.doing(verb, name)
        request: Callable[[], Reply]
        if method == "GET":
            read = partial(read_uncached, self.client) if self.client.connection.in_operator else self.client.get
            request = partial(read, self.resource.path(self.namespace, name), doing=doing, query=query, accept=accept)
            self.client.need("list" if name is None else "get", self.resource, self.namespace, name)
            if name and self.client.gate.is_gone(self.resource, self.namespace, name):
                raise NotFound(doing, "an earlier task deletes it", 404)
        else:
            is_real = not dry_run and not self.resource.is_review
            write = Write(method, self.resource, self.namespace, name, is_real, body, query, content_type)
            request = partial(self._write, write, doing, harmless)
        if not is_built_in_group(self.resource.group):
            from .discovery import despite_startup

            request = partial(despite_startup, self.client, self.resource, request)
        reply = request()
        if holds_secrets:
            self.client.secrets.note(reply.value)
        return reply

    def _write(self, write: Write, doing: str, harmless: bool) -> Reply:
        client = self.client
        if not client.gate.is_gone(self.resource, self.namespace, write.name):
            try:
                return client.send(write, doing=doing, harmless=harmless)
            except Forbidden as error:
                if not client.gate.is_read_only or self.resource.is_review or not is_denied(error):
                    raise
            except ApiError as error:
                if error.status_code in (400, 422, 500) and write.method != "DELETE" and not error.passing:
                    from .refusals import explain_refusal

                    with suppress(KubeError):
                        explain_refusal(client, self.resource, write.body, error)
                raise
            client.warn(
                f"This user may not write {self.resource.plural}, nor make dry runs of that. "
                "So their changes were worked out here, and the server has not checked them."
            )
        from .local_dry_run import local_dry_run

        client.admit(write)
        client.unchecked.add(self.resource.key(self.namespace, write.name or ""))
        return local_dry_run(self, write)

    def get(self, name: str) -> Object:
        found: Object = self.send("GET", name).value
        return found

    def find(self, name: str) -> Object | None:
        try:
            return self.get(name)
        except NotFound:
            return None

    def unpack(self, page: Object) -> list[Object]:
        """Take the items out of a list. Those of built-in kinds come without their apiVersion and kind."""
        items: list[Object] = page.pop("items", None) or []
        type_fields = self.resource.type_fields
        for item in items:
            item.update(type_fields)
        if is_secret(type_fields):
            self.client.secrets.note(items)
        is_gone = partial(self.client.gate.is_gone, self.resource)
        return [one for one in items if not is_gone(dig(one, "metadata", "namespace"), dig(one, "metadata", "name"))]

    def list(
        self,
        query: Mapping[str, Any] | None = None,
        *,
        accept: str = JSON,
        keep: Callable[[Object], Object] = lambda item: item,
    ) -> tuple[Object, Objects]:
        """The list's own fields, and its items: of all pages, or with a `limit` of one.

        `keep` trims each item as its page arrives, so that a long list is never held whole.
        """
        query = dict(query or {})
        if "limit" in query:
            return self._pages(query, accept, keep, follow=False)
        try:
            return self._pages({**query, "limit": PAGE_SIZE}, accept, keep, follow=True)
        except ApiError as error:
            if error.status_code != 410 or "continue" in query or "resourceVersion" in query:
                raise
        # The snapshot expired between two pages. One reply cannot, and it is as consistent.
        return self._pages(query, accept, keep, follow=True)

    def _pages(
        self, query: dict[str, Any], accept: str, keep: Callable[[Object], Object], *, follow: bool
    ) -> tuple[Object, Objects]:
        items: Objects = []
        for page in self.pages(query, accept):
            items += map(keep, self.unpack(page))
            if not follow:
                break
        return page, items

    def pages(self, query: Mapping[str, Any], accept: str) -> Iterator[Object]:
        tokens = {query.get("continue")}
        while True:
            page = self.send("GET", None, query=query, accept=accept).value
            if (token := dig(page, "metadata", "continue")) == NO_TOKEN:
                token = page["metadata"]["continue"] = ""
            if token and token in tokens:
                raise KubeError(f"Cannot {self.doing('list', None)}: the server gives the same page again and again.")
            yield page
            if not token:
                return
            tokens.add(token)
            query = {**query, "continue": token, "resourceVersion": None, "resourceVersionMatch": None}


# Inside the class, `list` is its method.
Objects = list[Object]
