# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which values a plan may hold, and which of those it may show."""

from __future__ import annotations

import hashlib
import re
from typing import Any

from .._objects.leaves import LeafPath, shape_of

_COUNTS = (
    *("replicas", "minReplicas", "maxReplicas", "parallelism", "completions", "minAvailable", "maxUnavailable"),
    *("maxSurge", "paused", "suspend", "unschedulable", "port", "targetPort", "containerPort", "nodePort"),
)
_AMOUNT = re.compile(r"[0-9.]{1,12}(%|[numkMGTPE]|[KMGTPE]i)?")
_IMAGE = re.compile(r"[a-z0-9][a-z0-9._/:-]{0,200}(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?", re.ASCII)
_CHOICES = ("ClusterIP", "NodePort", "LoadBalancer", "ExternalName", "Always", "IfNotPresent", "Never")
_FREE_TEXT = {"annotations", "labels", "env", "data"}
_SECRET_NAME = re.compile(
    r"(passw(or)?d|pass|token|secret|(api|secret|private|access)[-_.]?key|credentials?)\]?$|checksum|hash|digest",
    re.IGNORECASE,
)
_DIGEST = re.compile(r"[0-9a-f]{32}|\$2[aby]\$")
_LONGEST_DIGEST = 200
_LOGIN_IN_URL = re.compile(r"://[^/@:\s]{0,200}:[^/@\s]{1,200}@")
_DESCRIBES_A_SECRET = ("metadata", "type", "immutable")


def is_public(path: LeafPath, value: Any) -> bool:
    """By its place and by its form: a password that has slipped into one of these fields would not fit."""
    shape, text = shape_of(path), str(value)
    if shape[0] != "spec" or not _FREE_TEXT.isdisjoint(shape):
        return False
    if shape[-1] in _COUNTS or shape[-2:-1] in (("limits",), ("requests",), ("hard",), ("capacity",)):
        return isinstance(value, bool) or bool(_AMOUNT.fullmatch(text))
    if shape[-1] == "image":
        return isinstance(value, str) and bool(_IMAGE.fullmatch(text))
    return shape[-1] in ("type", "imagePullPolicy") and text in _CHOICES


def may_be_secret(kind: str, path: LeafPath, value: Any) -> bool:
    """A digest counts too, since a password can be guessed from it."""
    if kind.lower() == "secret" and path[0] not in _DESCRIBES_A_SECRET:
        return True
    if not isinstance(value, str) or is_public(path, value):
        return False
    name = path[-2] if path[-1] == "value" and len(path) > 1 else path[-1]
    is_digest = len(value) <= _LONGEST_DIGEST and _DIGEST.search(value)
    return bool(_SECRET_NAME.search(name) or is_digest or _LOGIN_IN_URL.search(value))


def padded(data: bytes, key: str) -> bytes:
    """Encrypts, or decrypts, under a key that is used once. So Secrets' values pass a log or a file unread."""
    pad = hashlib.shake_256(key.encode()).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(pad, "big")).to_bytes(len(data), "big")
