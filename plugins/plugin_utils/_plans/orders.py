# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the variables of plans ask of a task, and what becomes of its answer."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ansible import constants, context
from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils._client.net.client import Client
from ...module_utils._errors import InputError, KubeError, os_errors
from ...module_utils._plans.cluster import address_of
from ...module_utils._plans.rights import Rights
from ...module_utils._plans.values import padded
from ...module_utils._task.task import FOR_CONTROLLER
from .._internals import callbacks
from .._internals.tasks import go_on_after_failure, is_always_checked, label_of
from . import journal

SAVE, APPLY, EXEMPT = "kubeapi_save_plan", "kubeapi_plan", "kubeapi_unplanned"


@dataclass
class _Run:
    """Set in the main process, before the workers are forked."""

    has_writer: bool = False
    has_summary: bool = False


RUN = _Run()


def prepare(variables: Mapping[str, Any], add_callback: callbacks.AddCallback) -> None:
    """In the main process, before each task. Only there can the end of the run be seen."""
    saved, stored = (variables.get(name) for name in (SAVE, APPLY))
    if not (saved or stored or RUN.has_summary):
        return
    from ...module_utils._task import planning  # noqa: F401  pylint: disable=unused-import
    from .writer import PlanWriter, clear

    if _is_literal(stored):
        with suppress(KubeError):  # The task will say why.
            _load(_path(stored))
    if saved and not RUN.has_writer and context.CLIARGS.get("check"):
        folders = []
        if _is_literal(saved) and not stored:
            with suppress(KubeError):
                clear(_path(saved))
                folders.append(_path(saved))
        add_callback(PlanWriter(folders))
        RUN.has_writer = True


@contextmanager
def noting_rights(client: Client, variables: Mapping[str, Any], templar: Any) -> Iterator[None]:
    """For a lookup, whose rights the playbook needs too."""
    folder, rights = RUN.has_writer and _folder(SAVE, variables, templar), Rights()
    if not folder:
        yield
        return
    client.need = rights.need
    try:
        yield
    finally:
        nonce, values = os.urandom(16).hex(), json.dumps(list(client.secrets.values())).encode()
        record = {"task": "", "host": variables.get("inventory_hostname", ""), "folder": folder, "nonce": nonce}
        secrets = padded(values, journal.key_for(nonce)).hex()
        journal.append({**record, "cluster": address_of(client), "rights": list(rights), "secrets": secrets})


class Orders:
    def __init__(self, task: Any, variables: Mapping[str, Any], templar: Any) -> None:
        self._task, self._host = task, str(variables.get("inventory_hostname"))
        self._folder, self._stored = (_folder(name, variables, templar) for name in (SAVE, APPLY))
        self._nonce = os.urandom(16).hex()
        self._is_exempt = bool(self._folder or self._stored) and _is_exempt(variables, templar)
        if self._folder and self._stored:
            raise InputError(f"A run either saves a plan or applies one: set {SAVE} or {APPLY}, and not both.")
        if self._folder:
            _begin_plan(self._folder)

    @property
    def needs_a_trial(self) -> bool:
        """An asynchronous task's answer never comes here. For a plan it runs once more, and is waited for."""
        return bool(self._folder and self._task.async_val and self._task.check_mode)

    def for_module(self, *, is_shipped: bool) -> dict[str, Any]:
        """Becomes `Task.plan`, which is empty in a run that has neither a plan nor a summary."""
        orders: dict[str, Any] = {}
        if self.needs_a_trial or ((self._folder or RUN.has_summary) and not self._task.async_val):
            orders.update(records="plan" if self._folder else "summary", no_log=bool(self._task.no_log))
            orders.update(key=journal.key_for(self._nonce), deleted=self._deleted() if self._folder else [])
        if self._stored:
            plan = _load(self._stored)
            if is_shipped:  # A host learns nothing of other hosts' clusters.
                clusters = [one for one in plan["clusters"] if self._host in one["hosts"]]
                names = {one["name"] for one in clusters}
                plan = {"clusters": clusters, "entries": [one for one in plan["entries"] if one["cluster"] in names]}
            verified = [one["name"] for one in plan["clusters"] if os.path.exists(self._mark(one["name"]))]
            orders.update(plan=plan, verified=verified, task=label_of(self._task), is_async=bool(self._task.async_val))
            orders["is_exempt"] = self._is_exempt
        return orders

    def take_answer(self, result: dict[str, Any], *, is_dry_run: bool = False) -> dict[str, Any]:
        """The result without it. What a task only tries, in the real run too, is no change."""
        answer = json.loads(result.pop(FOR_CONTROLLER, "{}"))
        if cluster := answer.pop("verified", None):
            open(self._mark(cluster), "wb").close()
        if not (self._folder or RUN.has_summary):
            return result
        if is_dry_run or is_always_checked(self._task):
            answer.update(entries=[], deleted=[])
        if (deleted := answer.pop("deleted", None)) and self._folder:
            journal.append({"task": label_of(self._task), "host": self._host, "keys": deleted}, "deleted")
        record = {
            **answer,
            "task": label_of(self._task),
            "host": self._host,
            "folder": self._folder,
            "nonce": self._nonce,
        }
        if self._folder:
            record.update(is_exempt=self._is_exempt, has_run=not self._task.check_mode and result.get("changed"))
            if result.get("failed") and not self._task.failed_when:
                record["failure"] = result.get("reason")
                record["went_on"] = go_on_after_failure(self._task)
        journal.append(record)
        return result

    def _deleted(self) -> list[Any]:
        """By earlier tasks. This one's other hosts run beside it."""
        own = label_of(self._task)
        earlier = (one for one in journal.read("deleted") if one["task"] != own or one["host"] == self._host)
        return [key for one in earlier for key in one["keys"]]

    def _mark(self, cluster: str) -> str:
        """It shows that a task has found the plan fresh for this cluster, before anything was written there."""
        return os.path.join(constants.DEFAULT_LOCAL_TMP, f"kubeapi-fresh-{_digest(self._stored, cluster)}")


def _folder(name: str, variables: Mapping[str, Any], templar: Any) -> str | None:
    """An empty one is an error: it is what a pipeline gives whose own variable is not set."""
    value = templar.template(variables.get(name))
    if value is None:
        return None
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise InputError(f"{name} must be the path of a folder.")
    return _path(value)


def _path(text: object) -> str:
    return os.path.abspath(os.path.expanduser(str(text)))


def _is_exempt(variables: Mapping[str, Any], templar: Any) -> bool:
    try:
        return bool(boolean(templar.template(variables.get(EXEMPT, False))))
    except TypeError:
        raise InputError(f"{EXEMPT} must be true or false.") from None


def _begin_plan(folder: str) -> None:
    if not context.CLIARGS.get("check"):
        raise InputError(f"{SAVE} needs --check: without that the run would make its changes before any review.")
    if not RUN.has_writer:
        raise KubeError(f"{SAVE} does not work with this strategy or version of ansible-core.")
    mark = os.path.join(constants.DEFAULT_LOCAL_TMP, f"kubeapi-cleared-{_digest(folder)}")
    if not os.path.exists(mark):
        from .writer import clear

        clear(folder)
        open(mark, "wb").close()


def _is_literal(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "{" not in value and "\0" not in value


def _load(given: str) -> dict[str, Any]:
    """Mostly the workers inherit it from the main process. An earlier task may have fetched it, though."""
    path = given if os.path.isfile(given) else os.path.join(given, "plan.json")
    with os_errors(f"read the plan {path}", InputError):
        status = os.stat(path)
        return _loaded(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=8)
def _loaded(path: str, version: object) -> dict[str, Any]:
    from .plan import load

    return load(path)


def _digest(*texts: str | None) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:32]
