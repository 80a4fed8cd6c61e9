# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The cluster, user and context, all of one name, that give a service account's access in a kubeconfig."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..._objects.fields import Object, dig
from ..._objects.readiness.conditions import dicts
from .tokens import Token

# An extension of this name marks an entry as ours. kubectl keeps extensions when it rewrites a file.
_MARK = "kubeapi.ops"
# The fields that are ours. Any other, such as a proxy-url, was added by the user.
_FIELDS = {
    "cluster": (
        "server",
        "certificate-authority",
        "certificate-authority-data",
        "insecure-skip-tls-verify",
        "tls-server-name",
    ),
    "user": ("token",),
    "context": ("cluster", "user", "namespace"),
}


@dataclass(frozen=True)
class Access:
    name: str
    cluster: Object
    namespace: str
    # As it was asked for. The server may have given the token less.
    duration: int
    token: Token

    def written_into(self, config: Object, *, make_current: bool | None) -> Object:
        """Unless `make_current` says, the context becomes the current one if there is none."""
        wanted = {
            "cluster": (self.cluster, {}),
            "user": ({"token": self.token.text}, {"duration": self.duration}),
            "context": ({"cluster": self.name, "user": self.name, "namespace": self.namespace}, {}),
        }
        new = {"apiVersion": "v1", "kind": "Config", **config}
        for kind, (fields, notes) in wanted.items():
            old = _own_entry(config, kind, self.name)
            kept = {name: value for name, value in old.items() if name not in _FIELDS[kind]}
            mark = {"name": _MARK, "extension": {"module": "k8s_kubeconfig", **notes}}
            extensions = _with(old.get("extensions") or [], _MARK, mark)
            entry = {"name": self.name, kind: {**kept, **fields, "extensions": extensions}}
            new[f"{kind}s"] = _with(config.get(f"{kind}s") or [], self.name, entry)
        if make_current or (make_current is None and not config.get("current-context")):
            new["current-context"] = self.name
        return new


def held_access(config: Object, name: str) -> Access:
    cluster, user, context = (_own_entry(config, kind, name) for kind in _FIELDS)
    own_cluster = {key: value for key, value in cluster.items() if key in _FIELDS["cluster"]}
    duration = dig(_named(user.get("extensions"), _MARK), "extension", "duration")
    return Access(name, own_cluster, context.get("namespace") or "", duration or 0, Token.read(user.get("token")))


def _own_entry(config: Object, kind: str, name: str) -> Object:
    entry = _named(config.get(f"{kind}s"), name)
    if entry and not _named(dig(entry, kind, "extensions"), _MARK):
        advice = "choose another context_name, or remove it"
        raise InputError(f"dest has a {kind} named {name!r} that k8s_kubeconfig did not write: {advice}.")
    return entry.get(kind) or {}


def _named(items: Any, name: str) -> Object:
    return next((item for item in dicts(items) if item.get("name") == name), {})


def _with(items: list[Any], name: str, entry: Object) -> list[Any]:
    old = _named(items, name)
    return [{**old, **entry} if item is old else item for item in items] if old else [entry, *items]
