# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The annotation by which a manifest says what must be ready before it."""

from __future__ import annotations

import re

from ..._errors import InputError
from ..._formats.values import Respelled
from ..._objects.fields import Object, dig

WAVE = "kubeapi.ops/wave"
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")


def wave_of(obj: Object, subject: str) -> int:
    value = dig(obj, "metadata", "annotations", WAVE)
    if value is None:
        return 0
    if isinstance(value, Respelled) or not _INTEGER.fullmatch(str(value).strip()):  # YAML reads 010 as 8.
        raise InputError(f'the annotation {WAVE} of {subject} must be an integer in quotes, such as "-1" or "2".')
    return int(value)
