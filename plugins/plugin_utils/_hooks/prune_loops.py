# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells before a loop's first item whether its items will give one prune set different objects."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Callable, NamedTuple

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ...module_utils._client.settings.connection import resolve
from ...module_utils._client.settings.environment import with_environment
from ...module_utils._errors import KubeError
from ...module_utils._features.manifests.task.sources import FOLDERS, SOURCES, Sources, documents_of, read_sources
from ...module_utils._formats.values import plain
from ...module_utils._objects.fields import Object, dig
from ...module_utils._objects.groups import api_group
from ...module_utils._task.arguments import canonical, validate_options
from ...module_utils._task.options import CONNECTION, NAMESPACE, Options
from .._connection_options import VARIABLE, over_variable, with_files
from .._files import ControllerFiles
from .._internals.loops import Item, running_loop
from .._internals.tasks import identity
from .._plugin_client import names_in

_CONTENTS = {**SOURCES, **FOLDERS, "override_namespace": {"type": "bool"}}


class _PruneSet(NamedTuple):
    name: str
    namespace: str | None
    cluster: Hashable


class Pruning(NamedTuple):
    """A module that deletes what has left a named set."""

    module: str
    # The option that names the set.
    option: str
    # What an item gives the set, or None if that cannot be told before its turn.
    contents: Callable[[Item, ActionBase, str | None], Hashable]
    # With places for the set's name, and for who gives it different things.
    refusal: str

    @property
    def options(self) -> Options:
        return {**CONNECTION, **NAMESPACE, self.option: {"type": "str"}, "state": {"type": "str"}}


def predicts_other_objects(
    pruning: Pruning,
    action: ActionBase,
    task_vars: Mapping[str, Any],
    params: Mapping[str, Any],
    files: ControllerFiles,
) -> bool:
    own = _set_of(pruning, params, files.environ, files)
    return bool(
        own and _loop_preview(pruning, identity(action._task), os.getpid()).is_disputed(own, action, task_vars, files)
    )


class _LoopPreview:
    def __init__(self, pruning: Pruning) -> None:
        self._pruning, self._loop = pruning, running_loop(pruning.module)
        self._by_destination: dict[str, list[int]] = defaultdict(list)
        self._disputed: dict[str, set[_PruneSet]] = {}

    def is_disputed(
        self, own: _PruneSet, action: ActionBase, task_vars: Mapping[str, Any], files: ControllerFiles
    ) -> bool:
        """Only items with the same destination are compared: elsewhere the same options may mean another cluster."""
        loop, templar = self._loop, action._templar
        if loop is None:
            return False

        def item(index: int) -> Item:
            return Item(loop, templar, {**task_vars, **loop.variables(index)})

        if not self._disputed:
            for index in range(len(loop.items)):
                with suppress(AnsibleError):
                    self._by_destination[item(index).destination()].append(index)
        here = Item(loop, templar, task_vars).destination()
        if here not in self._disputed:
            sharing: dict[_PruneSet, list[int]] = defaultdict(list)
            for index in self._by_destination[here]:
                if named := _predicted_set(self._pruning, item(index), files):
                    sharing[named].append(index)
            self._disputed[here] = {
                named
                for named, indexes in sharing.items()
                if len(indexes) > 1
                and _differ(self._pruning.contents(item(index), action, named.namespace) for index in indexes)
            }
        return own in self._disputed[here]


@cache
def _loop_preview(pruning: Pruning, task_id: str, process: int) -> _LoopPreview:
    """A task's loop items share a process."""
    return _LoopPreview(pruning)


def _predicted_set(pruning: Pruning, item: Item, files: ControllerFiles) -> _PruneSet | None:
    try:
        if not item.may_run():
            return None
        given = canonical(pruning.options, plain(item.arguments(names_in(pruning.options)), "the arguments"))
        arguments = with_files(over_variable(given, item.variable(VARIABLE)), files, is_local=files.on_task_host)
        return _set_of(
            pruning, validate_options(pruning.options, arguments), {**os.environ, **item.environment()}, files
        )
    except (AnsibleError, KubeError):  # The item says so itself, if that still holds at its turn.
        return None


def predicted_objects(item: Item, action: ActionBase, namespace: str | None) -> Hashable:
    try:
        params = validate_options(_CONTENTS, plain(item.arguments(_CONTENTS), "the arguments"))
        files = ControllerFiles(action, dict(item.variables), {**os.environ, **item.environment()})
        return _objects_of(params, None if params["remote_src"] else read_sources(params, files), namespace)
    except (AnsibleError, KubeError):
        return None


def _differ(predicted: Iterator[Hashable]) -> bool:
    first = next(predicted)
    return first is None or any(other != first for other in predicted)


def _objects_of(params: Mapping[str, Any], sources: Sources | None, default: str | None) -> Hashable:
    """Which objects they are, whatever they hold. Of the files on a host, only the paths are known here."""

    def key(body: Object) -> tuple[str, ...]:
        namespace = None if params["override_namespace"] else dig(body, "metadata", "namespace")
        group = api_group(str(body.get("apiVersion")))
        return group, str(body.get("kind")), str(namespace or default), str(dig(body, "metadata", "name"))

    paths = json.dumps([params[name] for name in ("src", *FOLDERS)]) if sources is None else None
    return paths, frozenset(key(document.body) for document in documents_of(sources or [], params["definition"]))


def _set_of(
    pruning: Pruning, params: Mapping[str, Any], environ: Mapping[str, str], files: ControllerFiles
) -> _PruneSet | None:
    if not params[pruning.option] or params["state"] == "absent":
        return None
    options = {name: params.get(name) for name in CONNECTION}
    if files.on_task_host:
        with suppress(KubeError):  # With `become`, the kubeconfig may be one that only the module can read.
            connection = resolve(options, environ, files.base_dir)
            # A gateway may serve several clusters at one address.
            plugin = connection.identity.plugin
            cluster = connection.server, connection.proxy, connection.trust.server_name, plugin and plugin.args
            return _PruneSet(params[pruning.option], params["namespace"] or connection.namespace or "default", cluster)
    given = with_environment(options, environ)
    spelt = [given.get(name) for name in ("kube_api", "kubeconfig", "context", "proxy")]
    paths = [environ.get(name) for name in ("KUBECONFIG", "HOME")]
    return _PruneSet(params[pruning.option], params["namespace"], json.dumps([spelt, paths]))
