# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The labels of a release. Helm hands them on from revision to revision, so those of other people stay."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...._errors import InputError
from .records import ATTEMPT, HELMS_LABELS, STACK_LABELS, History

# On a revision's Secret: the names of the labels that a task has given it. See docs/support.md.
_GIVEN = "kubeapi.ops/labels"
_WORD = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"
_NAME = re.compile(rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_WORD}", re.ASCII)
_VALUE = re.compile(f"({_WORD})?", re.ASCII)


class RecordMetadata(NamedTuple):
    """For the Secret of a revision. None removes one."""

    labels: Mapping[str, str | None]
    annotations: Mapping[str, str | None]


def checked_labels(labels: Mapping[Any, Any] | None) -> dict[str, str]:
    for name, value in (labels or {}).items():
        if name in (*HELMS_LABELS, ATTEMPT, *STACK_LABELS):
            raise InputError(f"labels: {name} is one of those by which a release is stored: choose another name.")
        if not isinstance(value, str):
            raise InputError(f"labels: the value of {name} must be a string: put it in quotes.")
        if not _NAME.fullmatch(str(name)) or not _VALUE.fullmatch(value):
            raise InputError(
                f"labels: {name}={value} is no label of Kubernetes: use up to 63 letters, digits, '-', '_' and '.', "
                "with a letter or digit at both ends."
            )
    return dict(labels or {})


def metadata_for(history: History, labels: Mapping[str, str], stack: Mapping[str, str]) -> RecordMetadata:
    earlier = history.base.annotations.get(_GIVEN, "").split(",") if history.base else ()
    return RecordMetadata(
        {**dict.fromkeys(filter(None, earlier)), **labels, **stack}, {_GIVEN: ",".join(sorted(labels)) or None}
    )
