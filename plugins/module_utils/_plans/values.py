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
_WORDS = r"passw(or)?d|pwd|token|secret|credential|(api|private|access)[-_.]?key"
_SECRET_NAME = re.compile(rf"{_WORDS}|pass\]?$|checksum|hash|digest", re.IGNORECASE)
# Such as secretName: it only says where a secret is.
_REFERENCE = re.compile(r"(name|ref|file|path|url)\]?$", re.IGNORECASE)
# A digest, whole or cut short, or an argument such as --password=x.
_SHORT_SECRET = re.compile(rf"(?<![0-9a-z])(?![0-9]+\b)[0-9a-f]{{8,}}\b|\$2[aby]\$|({_WORDS})\w*=", re.IGNORECASE)
# A longer text is a file, of which so little says nothing.
_SHORT = 200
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
    if isinstance(value, list):
        return any(may_be_secret(kind, path, item) for item in value)
    if not isinstance(value, str) or is_public(path, value):
        return False
    name = path[-2] if path[-1] == "value" and len(path) > 1 else path[-1]
    if _SECRET_NAME.search(name) and not _REFERENCE.search(name):
        return True
    is_a_name = path[-1] == "name" or path[-1].endswith("Name")
    return bool(_LOGIN_IN_URL.search(value) or (len(value) <= _SHORT and not is_a_name and _SHORT_SECRET.search(value)))


def padded(data: bytes, key: str) -> bytes:
    """Encrypts, or decrypts, under a key that is used once. So Secrets' values pass a log or a file unread."""
    pad = hashlib.shake_256(key.encode()).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(pad, "big")).to_bytes(len(data), "big")
