"""The operations of a release whose server cannot be had, from the official Python client and the release's schemas.

A release serves only its stable versions by default. The client has those of its own release and, as none is ever
removed, of the ones before. The schemas tell in which of them a kind is there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import (
    WRITE_METHODS,
    OperationFacts,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.kinds import plural_of

from .fields import FieldFacts

_REQUEST = re.compile(r"def _(\w+)_serialize\((.*?)method='(\w+)',\s+resource_path='([^']+)'", re.DOTALL)
_PARAMETER = re.compile(r"_query_params\.append\(\('(\w+)'")
_STABLE = re.compile(r"/apis/([^/{]+)/(?:(v\d+)/(?:namespaces/\{namespace\}/)?([a-z]*)(/\{name\}(/status)?)?)?")
# It is behind a feature gate. A server without that would pass over it, and delete a whole collection.
_LEFT_OUT = ("shardSelector",)


def operations(client: Path, fields: Sequence[FieldFacts], known: Sequence[OperationFacts]) -> Iterator[OperationFacts]:
    """A kind keeps the operations that the newest server has `known` for it: what is newer may be behind a gate."""
    kinds = {tuple(one.holder.split()): one.structure for one in fields if not one.name}
    yield from (facts for facts in known if not facts.kind or (facts.api_version, facts.kind) in kinds)
    old = {(facts.api_version, facts.kind) for facts in known}
    seen = {(facts.method, facts.path) for facts in known}
    for facts in _requests(client):
        path = _STABLE.fullmatch(facts.path)
        if not path or (facts.method, facts.path) in seen:
            continue
        group, version, plural = path.groups()[:3]
        stable = [key for key in kinds if re.fullmatch(rf"{re.escape(group)}/{version or 'v[0-9]+'}", key[0])]
        if not plural and stable:
            yield facts
        for api_version, kind in (key for key in stable if plural_of(key[1].lower()) == plural and key not in old):
            own = (one for one in fields if one.holder == kinds[api_version, kind] and facts.method in WRITE_METHODS)
            yield replace(facts, api_version=api_version, kind=kind, fields={one.name: one.type for one in own})


def _requests(client: Path) -> Iterator[OperationFacts]:
    """The client leaves the group and version out of a method's name, and has them in that of its file."""
    for file in sorted(client.glob("client/api/*_api.py")):
        for name, body, method, path in _REQUEST.findall(file.read_text(encoding="utf-8")):
            verb, _, rest = name.partition("_")
            query = tuple(sorted(set(_PARAMETER.findall(body)) - set(_LEFT_OUT)))
            yield OperationFacts(f"{verb}_{file.stem.removesuffix('_api')}_{rest}", method, path, "", "", query, {})
