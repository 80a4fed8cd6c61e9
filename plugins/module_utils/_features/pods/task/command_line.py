# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The `command` option, as the words to run."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...._errors import InputError
from ...._task.arguments import prepare
from ...._task.files import Files

_WORDS = {"command": {"type": "list", "elements": "str"}}


def read_command(params: Mapping[str, Any], files: Files) -> list[str]:
    command = params["command"]
    if params["timeout"] is not None and not params["timeout"] > 0:
        raise InputError("timeout must be more than 0: leave it out for no limit.")
    if params["shell"]:
        if not isinstance(command, str):
            raise InputError("With shell, command must be a string.")
        command = ["sh", "-c", command]
    elif isinstance(command, str):
        command = _split(command)
    if isinstance(command, list) and None in command:
        raise InputError(f"command[{command.index(None)}] has no value: put it in quotes.")
    words: list[str] = prepare(_WORDS, {"command": command})["command"]
    if not words or not words[0]:
        raise InputError("command must name a program.")
    if any("\0" in word for word in words):
        raise InputError("command must not hold a NUL character.")
    return words


def _split(command: str) -> Any:
    if command.lstrip().startswith("["):
        with suppress(ValueError):  # A list from the command line, or else the program `[`.
            return json.loads(command)
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"command cannot be split into words ({str(error).lower()}): give it as a list.") from None
