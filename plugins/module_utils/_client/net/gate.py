# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The one place that every write to a cluster passes: our own requests, commands in pods, and helm."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._errors import KubeError
from ..._objects.resource import Resource

if TYPE_CHECKING:
    from .client import Client

JSON = "application/json"


class Write(NamedTuple):
    """A request, or a run of a program, that asks the server to store, delete or start something."""

    method: str
    resource: Resource
    namespace: str | None
    name: str | None
    # A dry run and a review leave nothing behind.
    is_real: bool = True
    body: Any = None
    query: Mapping[str, Any] | None = None
    content_type: str = JSON


class Gate:
    """This one knows only check mode. `_plans/` has one that holds a task to a plan."""

    def __init__(self, *, is_read_only: bool = False) -> None:
        self.is_read_only = is_read_only

    @property
    def is_strict(self) -> bool:
        """Whether `vet` has anything to say, so that it is worth working out changes for it."""
        return False

    def admit(self, client: Client, write: Write) -> None:
        if write.is_real and self.is_read_only:
            subject = write.resource.describe(write.namespace, write.name)
            raise KubeError(f"A {write.method} of {subject} was stopped, because check mode changes nothing.")

    def is_gone(self, resource: Resource, namespace: str | None, name: str | None) -> bool:
        """In planning, whether an earlier task would have deleted it."""
        return False

    def vet(self, client: Client, changes: Iterable[Any]) -> None:
        """Refuses these changes before the first of them is made, if it would refuse one."""

    def allows(self, client: Client, change: Any) -> bool:
        """For a change that the task can do without."""
        return True

    @contextmanager
    def opened(self) -> Iterator[None]:
        """For the writes of a step that has been admitted as a whole, and for those of an undo."""
        yield
