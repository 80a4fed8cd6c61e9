# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The ConfigMaps and Secrets that an object names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def referenced_names(value: Any, word: str, is_reference: bool = False) -> Iterator[str]:
    """`word` is the kind in lower case, which every field that refers to one has in its name, as secretKeyRef does.

    Going by that, and not by a list of paths, also covers new kinds of volume and the templates in custom kinds.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            yield from referenced_names(item, word, word in key.lower() or (is_reference and key == "name"))
    elif isinstance(value, list):
        for item in value:
            yield from referenced_names(item, word, is_reference)
    elif is_reference and isinstance(value, str):
        yield value
