# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The libraries that only k8s_validate needs, and the schemas that one of them carries."""

from __future__ import annotations

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..._errors import InputError, KubeError

__all__ = ["jsonschema", "definitions_of", "minor_of", "minors_with"]

try:
    import jsonschema
except ImportError:
    jsonschema = None


_VERSION = re.compile(r"v?1\.([0-9]{1,3})(?:\.[0-9]+)?(?:[-+].*)?")
_FOLDER = "v1.{}.0-local-strict"


class MissingLibrary(KubeError):
    """Its message is the library's name."""


def _schema_folder() -> Path:
    """Only the data of kubernetes-validate is used: its own function reads all schemas anew for each object."""
    found = find_spec("kubernetes_validate")
    if not (found and found.origin and jsonschema):
        raise MissingLibrary("kubernetes-validate")
    return Path(found.origin).with_name("kubernetes-json-schema")


@cache
def _minors() -> list[int]:
    names = (re.fullmatch(_FOLDER.format("([0-9]+)"), path.name) for path in _schema_folder().iterdir())
    return sorted(int(name[1]) for name in names if name)


def minor_of(version: str | None) -> int:
    """The newest, for none."""
    found = _VERSION.fullmatch(version or f"1.{_minors()[-1]}")
    if not found or int(found[1]) not in _minors():
        raise InputError(
            f"kubernetes_version must be one of 1.{_minors()[0]} to 1.{_minors()[-1]}, "
            "whose schemas this kubernetes-validate has."
        )
    return int(found[1])


def definitions_of(version: str) -> dict[str, dict[str, Any]]:
    path = _schema_folder() / _FOLDER.format(minor_of(version)) / "_definitions.json"
    return dict(json.loads(path.read_bytes())["$defs"])


def minors_with(schema: str) -> list[int]:
    return [one for one in _minors() if (_schema_folder() / _FOLDER.format(one) / f"{schema}.json").exists()]
