# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Files of NAME=value lines, read as kubectl reads them: quotes and trailing spaces belong to the value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from .._errors import InputError

_NAME = re.compile(r"[-._a-zA-Z][-._a-zA-Z0-9]*")


def read_env(text: str, source: str, environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """A name with no `=` takes its value from the environment."""
    for number, line in enumerate(text.split("\n"), 1):
        entry = line.removesuffix("\r").lstrip()
        if not entry or entry.startswith("#"):
            continue
        name, equals, value = entry.partition("=")
        if not _NAME.fullmatch(name):  # The line is not quoted: it may be a piece of a secret.
            raise InputError(f"{source}, line {number}: this is not NAME=value, with no space in or after the name.")
        yield name, value if equals else environ.get(name, "")
