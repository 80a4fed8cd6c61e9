# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs another program under the current deadline."""

from __future__ import annotations

import subprocess
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .._deadline import current
from .._errors import InputError

_SECONDS_TO_END = 3


class Finished(NamedTuple):
    code: int
    output: bytes
    errors: str


def run_program(
    command: Sequence[str],
    environ: Mapping[str, str],
    folder: str | None = None,
    stdin: bytes = b"",
    inherited: Collection[int] = (),
) -> Finished:
    """At the deadline, or on Ctrl-C, it is asked to end before it is killed: helm then records its failure."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environ, cwd=folder, pass_fds=tuple(inherited)
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot run {command[0]}: {getattr(error, 'strerror', error)}.") from None
    with process:
        try:
            current().hold(process.terminate)  # The deadline may be ended early.
            left = current().left
            output, errors = process.communicate(stdin, None if left == float("inf") else left)
        except subprocess.TimeoutExpired:
            output, errors = _end(process)
        except BaseException:
            _end(process)
            raise
        finally:
            current().release(process.terminate)
    return Finished(process.returncode, output, errors.decode(errors="replace").strip())


def _end(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    process.terminate()
    try:
        return process.communicate(timeout=_SECONDS_TO_END)
    except subprocess.TimeoutExpired:  # A child of its own may hold the pipes for ever.
        process.kill()
        return b"", b""
