# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""YAML that kubectl and PyYAML both read back exactly, and that is the same text on every machine."""

from __future__ import annotations

import math
import re
from functools import cache
from typing import Any

from .._libraries import yaml
from .yaml_scalars import TAG_PREFIX, stays_text

# Unless they are escaped, a reader takes these for line breaks.
_BREAKS = re.compile("[\x85\u2028\u2029]")


def write_yaml(value: Any) -> str:
    """With sorted keys and no folded lines, so that a change shows in the lines that it concerns."""
    return str(yaml.dump(value, Dumper=_dumper(), allow_unicode=True, width=math.inf))


def _text(dumper: Any, text: str) -> Any:
    style = '"' if _BREAKS.search(text) else "|" if "\n" in text else None if stays_text(text) else "'"
    return dumper.represent_scalar(f"{TAG_PREFIX}str", text, style=style)


@cache
def _dumper() -> Any:
    """Not libyaml's, which not every machine has, and which escapes other characters."""
    dumper: Any = type("Dumper", (yaml.SafeDumper,), {"ignore_aliases": lambda self, data: True})
    dumper.add_representer(str, _text)
    return dumper
