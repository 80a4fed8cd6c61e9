# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Files of NAME=value lines, read as kubectl reads them: quotes and trailing spaces belong to the value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from ..._errors import InputError

_NAME = re.compile(r"[-._a-zA-Z][-._a-zA-Z0-9]*")
_LINE_END = re.compile(r"\r*\n|\r")
# What a shell or dotenv would leave out of a value.
_SURPRISES = {
    "its quotes": re.compile(r"""^(["']).*\1$"""),
    "the # and what follows it": re.compile(r"\s#"),
    "the spaces around it": re.compile(r"^\s|\s$"),
}


def read_env(
    text: str, source: str, environ: Mapping[str, str], warn: Callable[[str], None]
) -> Iterator[tuple[str, str, str]]:
    """Each entry's place, name and value. No message quotes a line, which may be a piece of a secret."""
    for number, line in enumerate(_LINE_END.split(text), 1):
        entry, place = line.lstrip(), f"{source}, line {number}"
        if not entry or entry.startswith("#"):
            continue
        name, equals, value = entry.partition("=")
        if not _NAME.fullmatch(name):
            raise InputError(f"{place}: this is not NAME=value, with no export before the name and no space after it.")
        # kubectl stores an empty value, and so makes a key of the second line of a wrapped password.
        if not equals and name not in environ:
            raise InputError(f"{place}: this has no '=', and is not the name of an environment variable that is set.")
        if kept := [what for what, pattern in _SURPRISES.items() if pattern.search(value)]:
            warn(f"{place}: as with kubectl, the value keeps {' and '.join(kept)}.")
        yield place, name, value if equals else environ[name]
