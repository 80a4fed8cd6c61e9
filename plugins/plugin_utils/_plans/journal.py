# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tasks of a run have done, as their workers hand it to the main process."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ansible import constants

from ...module_utils._objects.known_values import KnownValues
from ...module_utils._plans.values import padded
from .._internals.run import run_id


def append(record: dict[str, Any], name: str = "journal") -> None:
    descriptor = os.open(_path(name), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    with open(descriptor, "wb", buffering=0) as file:
        file.write(b"\n" + json.dumps(record).encode())


def read(name: str = "journal") -> list[dict[str, Any]]:
    records = []
    with suppress(FileNotFoundError), open(_path(name), "rb") as file:
        for line in file:
            with suppress(ValueError):  # Its worker was killed.
                records.append(json.loads(line))
    return records


def key_for(nonce: str) -> str:
    """Only the processes of this run can work it out."""
    return hashlib.sha256(f"{run_id()} {nonce}".encode()).hexdigest()


def secrets_in(records: Iterable[Mapping[str, Any]]) -> KnownValues:
    texts = (padded(bytes.fromhex(one["secrets"]), key_for(one["nonce"])) for one in records if "secrets" in one)
    return KnownValues(value for text in texts for value in json.loads(text))


def _path(name: str) -> str:
    return os.path.join(constants.DEFAULT_LOCAL_TMP, f"kubeapi-{name}")
