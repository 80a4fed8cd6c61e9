# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes of kubernetes.core, with its client-side apply. One that surely changes nothing is not sent."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import AlreadyExists, ApiError, Conflict, NotFound, is_other_uid
from ..._errors import InputError
from ..._formats.values import plain
from ..._objects.annotations import LAST_APPLIED
from ..._objects.compare import equal
from ..._objects.fields import Object, dig, with_metadata, without_metadata
from ..._objects.groups import is_built_in_group
from ..._objects.merge import merge_patch
from ..._objects.secret_data import folded
from .list_keys import keyed

_STRATEGIC = "strategic-merge"


@dataclass(frozen=True)
class Writer:
    endpoint: Endpoint
    definition: Object
    dry_run: bool

    @property
    def name(self) -> str | None:
        return dig(self.definition, "metadata", "name") or None

    def create(self, body: Object | None = None) -> Object:
        """With a name it can be sent twice, and an object that has come in the meantime is patched."""
        body = body or self.definition
        try:
            return self._send("POST", body)
        except AlreadyExists:
            if self.name is None:
                raise
            return replace(self, definition=body).update(self.endpoint.get(self.name))

    def request_project(self) -> Object:
        """Most users of OpenShift may only ask for a Project."""
        resource = replace(self.endpoint.resource, kind="ProjectRequest", plural="projectrequests")
        request = Writer(replace(self.endpoint, resource=resource), self.definition, self.dry_run)
        return request._send("POST", {**self.definition, **resource.type_fields})

    def overwrite(self) -> Object:
        return self._send("PUT", self.definition)

    def update(self, live: Object, merge_types: Sequence[str] | None = None) -> Object:
        """The types are tried in turn, and the last one's refusal is raised."""
        resource, merge_types = self.endpoint.resource, merge_types or (_STRATEGIC, "merge")
        is_strategic = merge_types[0] == _STRATEGIC and is_built_in_group(resource.group)
        # A custom resource refuses a strategic merge even if it is empty.
        may_skip = is_strategic or "merge" in merge_types
        if may_skip and holds(live, self._as_stored(self.definition), resource.kind if is_strategic else ""):
            return live
        for merge_type in merge_types[:-1]:
            try:
                return self._patch(self.definition, merge_type)
            except ApiError as error:
                # After a passing fault, the next type could replace a list that this one would have merged.
                if error.passing:
                    raise
        return self._patch(self.definition, merge_types[-1])

    def apply(self, live: Object | None) -> Object:
        if live is None:
            return self.create(annotated(self.definition))
        patch = merge_patch(live, self._as_stored(applied(self.definition, live)))
        return self._patch(patch, "merge") if patch else live

    def apply_on_server(self, manager: str, force: bool) -> Object:
        query = {"fieldManager": manager, "force": force}
        return self._send("PATCH", self.definition, query, content_type="application/apply-patch+yaml")

    def delete(self, live: Object, options: Mapping[str, Any]) -> Object:
        """The server's answer. The uid keeps a second attempt from taking a new object of that name."""
        body = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": live["metadata"].get("uid")}}
        endpoint = replace(self.endpoint, namespace=live["metadata"].get("namespace"))
        try:
            reply = endpoint.send(
                "DELETE", live["metadata"]["name"], {**body, **options}, dry_run=self.dry_run, harmless=True
            )
        except (NotFound, Conflict) as error:
            if isinstance(error, Conflict) and ("preconditions" in options or not is_other_uid(error)):
                raise
            return {}
        return dict(reply.value)

    def schema_problem(self, strict: bool) -> str | None:
        """What the server has against the definition's fields and their types."""
        query = {"fieldValidation": "Strict" if strict else "Ignore"}
        try:
            self.endpoint.send("POST", self.name, self.definition, query, dry_run=True)
        except ApiError as error:
            if error.passing:
                raise
            return error.said if error.status_code in (400, 422) else None
        return None

    def _as_stored(self, obj: Object) -> Object:
        return folded(obj if self.endpoint.resource.namespaced else without_metadata(obj, ("namespace",)))

    def _patch(self, patch: Object, merge_type: str) -> Object:
        return self._send("PATCH", patch, content_type=f"application/{merge_type}-patch+json")

    def _send(self, method: str, body: Object, query: Mapping[str, Any] | None = None, **options: Any) -> Object:
        self._require_namespace()
        harmless = self.name is not None
        return dict(
            self.endpoint.send(method, self.name, body, query, dry_run=self.dry_run, harmless=harmless, **options).value
        )

    def _require_namespace(self) -> None:
        resource = self.endpoint.resource
        if resource.namespaced and self.endpoint.namespace is None:
            raise InputError(f"Namespace is required for {resource.api_version}.{resource.kind}")


def annotated(definition: Object) -> Object:
    record = json.dumps(definition, separators=(",", ":"), sort_keys=True)
    return with_metadata(
        definition, annotations={**(dig(definition, "metadata", "annotations") or {}), LAST_APPLIED: record}
    )


def applied(definition: Object, live: Object) -> Object:
    """The live object with the definition in it, and without what only the last one had."""
    try:
        last = json.loads(dig(live, "metadata", "annotations", LAST_APPLIED) or "null")
    except ValueError:
        last = None
    # The server stores 1.0 as 1, yet gives a custom resource a new generation for each patch with 1.0.
    wanted = plain(annotated(definition), "the definition")
    merged: Object = _merged(last, wanted, live, definition["kind"])
    return merged


def _merged(last: Any, wanted: Any, live: Any, place: str) -> Any:
    if isinstance(wanted, dict) and isinstance(live, dict):
        last = last if isinstance(last, dict) else {}
        kept = {key: value for key, value in live.items() if last.get(key) is None and key not in wanted}
        given = {key: value for key, value in wanted.items() if value is not None}
        return {**kept, **{key: _merged(last.get(key), given[key], live.get(key), f"{place}.{key}") for key in given}}
    # With no record of a list, none of its items is known to be another's.
    lists = keyed(place, last, wanted, live) if last else None
    if lists is None:
        return wanted
    old, new, present = lists
    ours = [_merged(old[key], item, present.get(key), place) if key in old else item for key, item in new.items()]
    return ours + [item for key, item in present.items() if key not in old and key not in new]


def holds(live: Any, patch: Any, place: str = "") -> bool:
    """Whether a patch surely changes nothing. `place` is the kind for a strategic merge, and empty for a JSON merge."""
    if isinstance(patch, dict) and isinstance(live, dict):
        return all(
            key not in live if value is None else key in live and holds(live[key], value, f"{place}.{key}")
            for key, value in patch.items()
        )
    lists = keyed(place, live, patch)
    if lists is None:
        return equal(live, patch)
    return list(lists[0]) == list(lists[1]) and all(holds(*pair, place) for pair in zip(live, patch))
