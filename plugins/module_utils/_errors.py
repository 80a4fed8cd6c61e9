# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The root of every error that the collection reports to a playbook's author."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._payload import take_over_imports

# Here, because this is among the first files that any module imports.
take_over_imports()


class KubeError(Exception):
    """A failure told in one sentence. `fields` join the task's result."""

    # What kubernetes.core says in its place. Playbooks compare that, so a module that stands in for it says the same.
    peer_message = ""

    def __init__(self, message: str, *, changed: bool = False, **fields: Any) -> None:
        super().__init__(message)
        self.message = message
        # Whether the step that failed altered something first, or may have.
        self.changed = changed
        self.fields = fields

    def __str__(self) -> str:
        return self.message

    @property
    def texts(self) -> dict[str, str]:
        """By their keys in a result."""
        said = self.peer_message or self.message
        return {"msg": said} if self.message in said else {"msg": said, "explanation": self.message}


class InputError(KubeError):
    """The task's own options or files are wrong."""


class NotThere(KubeError):
    """What the task needs is missing, and an earlier task could make it. So check mode goes on."""


@contextmanager
def os_errors(doing: str, kind: type[KubeError] = KubeError) -> Iterator[None]:
    """`doing` completes "Cannot ..."."""
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot {doing}: {error.strerror}.") from None
