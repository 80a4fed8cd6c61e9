# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The values of a release: what helm is given, and what it will store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from ...._errors import InputError
from ...._formats.documents import load_all
from ...._formats.sops import refuse_encrypted
from ...._formats.values import encode
from ...._objects.fields import Object, Path, show_path

# Helm reads every number as a float.
_LARGEST_EXACT = 2**53
# A shorter number is a count or a port, and an error is of no use without it.
_LEAST_SECRET_NUMBER = 100_000


@dataclass(frozen=True)
class Values:
    # In the order in which they override each other.
    texts: tuple[bytes, ...]
    merged: Object

    def over(self, earlier: Object) -> Values:
        return Values((encode(earlier), *self.texts), _merged(earlier, self.merged))


def values_of(files: Sequence[Sequence[str]], inline: Object | None) -> Values:
    """`files` holds names and texts. They reach helm as they are, and `inline` as JSON, in which `y` is a string."""
    layers = [(name, document) for name, text in files for document in load_all(text, name)]
    layers += [("values", inline)] if inline else []
    for source, layer in layers:
        if not isinstance(layer, dict):
            raise InputError(f"{source} must be a mapping of values.")
        refuse_encrypted(layer, source, "values")
    for path, value in leaves(inline):
        if isinstance(value, int) and int(float(value)) != value:
            raise InputError(
                f"values: Helm would round {show_path(path)}, which is above {_LARGEST_EXACT}: put it in quotes."
            )
    texts = [text.encode() for name, text in files] + ([encode(inline)] if inline else [])
    return Values(tuple(texts), reduce(_merged, (layer for source, layer in layers), {}))


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if value and isinstance(value, (dict, list)):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, step))
    elif path:
        yield path, value


def may_be_secret(values: Object) -> Iterator[str]:
    """Nothing tells which value is a password."""
    for value in dict(leaves(values)).values():
        if isinstance(value, str):
            yield value
        elif isinstance(value, int) and value >= _LEAST_SECRET_NUMBER:
            yield str(value)


def _merged(earlier: Object, later: Object) -> Object:
    both = [key for key, value in later.items() if isinstance(value, dict) and isinstance(earlier.get(key), dict)]
    return {**earlier, **later, **{key: _merged(earlier[key], later[key]) for key in both}}
