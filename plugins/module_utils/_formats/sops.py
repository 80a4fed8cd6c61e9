# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses what SOPS has encrypted. It is valid YAML, so its ciphertext would become the password."""

from __future__ import annotations

import re
from typing import Any

from .._errors import InputError

_START = "ENC[AES256_GCM,"
_CIPHERTEXT = re.compile(r"ENC\[AES256_GCM,data:[^\s\]]*\]\s*")
# Such as SopsSecret, which an operator decrypts in the cluster.
_DECRYPTED_LATER = re.compile(r"\w*sops\w*", re.IGNORECASE)


def refuse_encrypted_text(text: str, source: str, option: str) -> None:
    if _START in text:
        from .documents import load_all

        refuse_encrypted(load_all(text, source), source, option)


def refuse_encrypted(value: Any, source: str, option: str) -> None:
    """`option` is the one that takes the decrypted content."""
    if _has_ciphertext(value):
        raise InputError(
            f"{source} holds values that SOPS has encrypted, and they would reach the cluster as ciphertext: "
            f"decrypt them first, for example with the lookup community.sops.sops, and give the result in {option}."
        )


def _has_ciphertext(value: Any) -> bool:
    """A whole encrypted file inside a string is for whoever reads that string."""
    if isinstance(value, dict):
        is_for_operator = "apiVersion" in value and _DECRYPTED_LATER.fullmatch(str(value.get("kind")))
        return not is_for_operator and any(map(_has_ciphertext, value.values()))
    if isinstance(value, list):
        return any(map(_has_ciphertext, value))
    return isinstance(value, str) and bool(_CIPHERTEXT.fullmatch(value))
