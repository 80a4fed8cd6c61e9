# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How much input is read before it is refused."""

from __future__ import annotations

import io

from .._errors import InputError

MAX_BYTES = 64 * 1024 * 1024
# Helm's limit for a chart. Here it covers the subcharts too, and a stored release.
MAX_UNPACKED = 100 * 1024 * 1024
MAX_DEPTH = 200
# What the aliases of one YAML text may add to it. They may also add at most MAX_BYTES characters.
MAX_ALIASED_VALUES = 1_000_000
# In the server's 3 MiB, a value takes at least a character and a comma.
MAX_OBJECT_VALUES = 3 * 1024 * 1024 // 2
# The documents of one text, and the objects in its lists.
MAX_OBJECTS = 500_000
# Time and memory go by values, not bytes. A text may have any FREE_VALUES, and more only if they are not tiny.
FREE_VALUES = 500_000
CHARACTERS_PER_VALUE = 8

TOO_LARGE = "is larger than the limit of 64 MiB"
TOO_LARGE_UNPACKED = "is larger than Helm's limit of 100 MiB when it is unpacked"
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"
TOO_MANY = "an object has more values than fit in the server's limit of 3 MiB"
TOO_ALIASED = f"aliases expand to more than the limit of {MAX_ALIASED_VALUES:,} values or 64 MiB"
TOO_MANY_OBJECTS = f"has more than the limit of {MAX_OBJECTS:,} documents or objects"
TOO_DENSE = (
    f"has more than the limit of {FREE_VALUES:,} values, which only a text with {CHARACTERS_PER_VALUE} or more "
    "characters for each value may pass"
)


def is_too_dense(values: int, characters: int) -> bool:
    return values > FREE_VALUES and values * CHARACTERS_PER_VALUE > characters


def inflate(data: bytes, source: str, limit: int = MAX_UNPACKED) -> bytes:
    """As `gzip.decompress`, with its errors for damaged data. `limit` is what is left of MAX_UNPACKED."""
    import gzip

    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        inflated = stream.read(limit + 1)
    if len(inflated) > limit:
        raise InputError(f"{source} {TOO_LARGE_UNPACKED}.")
    return inflated
