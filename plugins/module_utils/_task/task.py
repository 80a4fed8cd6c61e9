# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a module is, and what it is given to work with."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Callable, Generic, Protocol, TypeVar

from .._client.net.client import Client
from .._client.net.gate import Gate
from .._verbs.change import ChangeSet
from .._waiting.progress import EVENTS, LOGS, STATUS, Progress, WaitOptions
from .connect import connect
from .files import Files
from .options import Options

# What a module's `read` makes of the task's files: JSON values, since they may be shipped.
Inputs = TypeVar("Inputs")
# The key of a result that the controller takes out, for the plan.
FOR_CONTROLLER = "_kubeapi_for_controller"


@dataclass(frozen=True)
class Dialect:
    """Another collection's way to connect. Its modules get Ansible's checks of arguments, and none of our own."""

    connection: Options
    connect: Callable[[Mapping[str, Any], Mapping[str, str], str, Callable[[str], None]], Client]


@dataclass
class Task:
    """One run of a module. `result` is filled as the work goes, so that a failure still tells what was done."""

    params: dict[str, Any]
    environ: Mapping[str, str]
    base_dir: str
    check_mode: bool = False
    diff_mode: bool = False
    # Shows lines at once. Ansible gives a shipped module no way to do that.
    display: Callable[[list[str]], None] | None = None
    # What the variable `kubeapi_progress` says.
    progress_level: str = STATUS
    # The name of its host, if the play has several.
    host: str | None = None
    result: dict[str, Any] = field(default_factory=lambda: {"changed": False})
    # What it has done to the cluster, from which `changed` and the diff are made.
    changes: ChangeSet = field(default_factory=ChangeSet)
    warnings: list[str] = field(default_factory=list)
    # Ansible's setting of that name. 0 is no limit.
    max_diff_size: int = 0
    dialect: Dialect | None = None
    # The task keyword `timeout`, and how many of its seconds were left when the module was started.
    timeout: Sequence[float] | None = None
    # What the module's hook on the controller has to tell it.
    from_hook: Mapping[str, Any] = field(default_factory=dict)
    # What the run's plan asks of this task: see `planning.py`.
    plan: Mapping[str, Any] = field(default_factory=dict)
    # Whether a real run would wait for its objects, though no option says so.
    waits: bool = False
    # The tasks that it runs as parts of itself, each with the name of its entry.
    parts: list[tuple[str, Task]] = field(default_factory=list)
    on_connect: list[Callable[[Client], None]] = field(default_factory=list)
    # Ends the process if the Ansible run is gone.
    check_run: Callable[[], None] = lambda: None

    @cached_property
    def client(self) -> Client:
        make = self.dialect.connect if self.dialect else connect
        client = make(self.params, self.environ, self.base_dir, self.warn)
        client.before_request, client.gate = self.check_run, Gate(is_read_only=self.check_mode)
        for prepare in self.on_connect:
            prepare(client)
        return client

    @cached_property
    def progress(self) -> Progress:
        asked = self.params.get("progress")
        if self.display:
            return Progress(self.display, asked or self.progress_level, self.mask)
        if asked in (EVENTS, LOGS):
            self.warn("progress shows nothing for a task that has async, become, or another host or Python.")
        return Progress()

    @property
    def wait_options(self) -> WaitOptions:
        return WaitOptions(self.progress, self.params.get("log_lines") or 0, bool(self.params.get("fail_fast")))

    @property
    def namespace(self) -> str:
        """The namespace for modules that, like kubectl, fall back on the context's and then on `default`."""
        return str(self.params.get("namespace") or self.client.connection.namespace or "default")

    @property
    def is_planning(self) -> bool:
        """A plan is to show all that it can, so a task then goes on where plain check mode would stop."""
        return self.check_mode and self.plan.get("records") == "plan"

    @property
    def is_connected(self) -> bool:
        return "client" in vars(self)

    @property
    def has_lost_a_write(self) -> bool:
        return self.is_connected and self.client.outages.has_lost_a_write

    def part(self, entry: str, params: dict[str, Any]) -> Task:
        """It shares the connection, the plan and the known secrets, and has this task's namespace as its default."""
        shared = ("check_mode", "diff_mode", "progress_level", "max_diff_size", "from_hook", "plan")
        part = Task(params, self.environ, self.base_dir, **{name: getattr(self, name) for name in shared})
        if display := self.display:
            part.display = lambda lines: display([f"{entry}: {line}" for line in lines])
        part.client = client = copy.copy(self.client)
        client.warn, client.documents = part.warn, {}
        client.connection = replace(client.connection, namespace=self.namespace, borrows_namespace=False)
        self.parts.append((entry, part))
        return part

    def hang_up(self) -> None:
        if self.is_connected:
            self.client.transport.close()

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def mask(self, value: Any) -> Any:
        """`value` without the credentials and Secret values that this task has seen."""
        return self.client.secrets.mask(value) if self.is_connected else value


class Runnable(Protocol[Inputs]):
    """The `MODULE` value of a module's file."""

    @property
    def options(self) -> Options:
        """The argument spec, less the connection options."""

    @property
    def rules(self) -> Mapping[str, Any]:
        """Ansible's rules between options, such as `mutually_exclusive`."""

    def read(self, params: Mapping[str, Any], files: Files, /) -> Inputs:
        """Read the task's files. Runs on the controller, or with `remote_src` on the host."""

    def run(self, task: Task, inputs: Inputs, /) -> None:
        """Do the work, and fill `task.result`."""

    @property
    def check_mode_result(self) -> Callable[[Task, Inputs], None] | None:
        """In check mode, fill `task.result` after `run` missed something that an earlier task could make."""

    @property
    def instead(self) -> Mapping[str, str]:
        """Advice on options that the module lacks and that people try, by their names."""

    @property
    def always(self) -> Mapping[str, Any]:
        """The keys that its result has however early it fails."""

    @property
    def dialect(self) -> Dialect | None:
        """None for the collection's own modules."""


@dataclass(frozen=True)
class Module:
    """A hand-written module that needs only its options."""

    options: Options
    work: Callable[[Task], None]
    rules: Mapping[str, Any] = field(default_factory=dict)
    if_missing: Callable[[Task], None] | None = None
    instead: Mapping[str, str] = field(default_factory=dict)
    always: Mapping[str, Any] = field(default_factory=dict)
    dialect: Dialect | None = None

    @property
    def check_mode_result(self) -> Callable[[Task, None], None] | None:
        if_missing = self.if_missing
        return (lambda task, inputs: if_missing(task)) if if_missing else None

    def read(self, params: Mapping[str, Any], files: Files) -> None:
        return None

    def run(self, task: Task, inputs: None) -> None:
        self.work(task)


@dataclass(frozen=True)
class ModuleWithInputs(Generic[Inputs]):
    """A hand-written module whose inputs are read or checked on the controller first."""

    options: Options
    read: Callable[[Mapping[str, Any], Files], Inputs]
    run: Callable[[Task, Inputs], None]
    rules: Mapping[str, Any] = field(default_factory=dict)
    check_mode_result: Callable[[Task, Inputs], None] | None = None
    instead: Mapping[str, str] = field(default_factory=dict)
    always: Mapping[str, Any] = field(default_factory=dict)
    dialect: Dialect | None = None
