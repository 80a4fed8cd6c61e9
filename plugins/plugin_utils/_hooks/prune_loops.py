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
from typing import Any, NamedTuple

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ...module_utils._client.settings.connection import resolve
from ...module_utils._client.settings.environment import with_environment
from ...module_utils._errors import KubeError
from ...module_utils._features.manifests.task.sources import FOLDERS, SOURCES, Sources, documents_of, read_sources
from ...module_utils._formats.values import plain
from ...module_utils._objects.fields import Object, dig
from ...module_utils._task.arguments import canonical, validate_options
from ...module_utils._task.options import CONNECTION, NAMESPACE
from .._connection_options import VARIABLE, over_variable, with_files
from .._files import ControllerFiles
from .._internals.loops import Item, running_loop
from .._internals.tasks import identity

_MODULE = "kubeapi.ops.k8s_apply"
_OPTIONS = {**CONNECTION, **NAMESPACE, "prune": {"type": "str"}, "state": {"type": "str"}}
_CONTENTS = {**SOURCES, **FOLDERS, "override_namespace": {"type": "bool"}}
_SPELLINGS = {spelling for name, option in _OPTIONS.items() for spelling in (name, *option.get("aliases", ()))}


class _PruneSet(NamedTuple):
    name: str
    namespace: str | None
    cluster: Hashable


def predicts_other_objects(
    action: ActionBase, task_vars: Mapping[str, Any], params: Mapping[str, Any], files: ControllerFiles
) -> bool:
    own = _set_of(params, files.environ, files)
    return bool(own and _loop_preview(identity(action._task), os.getpid()).is_disputed(own, action, task_vars, files))


class _LoopPreview:
    def __init__(self) -> None:
        self._loop = running_loop(_MODULE)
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
                if named := _predicted_set(item(index), files):
                    sharing[named].append(index)
            self._disputed[here] = {
                named
                for named, indexes in sharing.items()
                if len(indexes) > 1 and _differ(_predicted_objects(item(index), action, named) for index in indexes)
            }
        return own in self._disputed[here]


@cache
def _loop_preview(task_id: str, process: int) -> _LoopPreview:
    """A task's loop items share a process."""
    return _LoopPreview()


def _predicted_set(item: Item, files: ControllerFiles) -> _PruneSet | None:
    try:
        if not item.may_run():
            return None
        given = canonical(_OPTIONS, plain(item.arguments(_SPELLINGS), "the arguments"))
        arguments = with_files(over_variable(given, item.variable(VARIABLE)), files, is_local=files.on_task_host)
        return _set_of(validate_options(_OPTIONS, arguments), {**os.environ, **item.environment()}, files)
    except (AnsibleError, KubeError):  # The item says so itself, if that still holds at its turn.
        return None


def _predicted_objects(item: Item, action: ActionBase, named: _PruneSet) -> Hashable:
    """None if that cannot be told before the item's turn."""
    try:
        params = validate_options(_CONTENTS, plain(item.arguments(_CONTENTS), "the arguments"))
        files = ControllerFiles(action, dict(item.variables), {**os.environ, **item.environment()})
        return _objects_of(params, None if params["remote_src"] else read_sources(params, files), named)
    except (AnsibleError, KubeError):
        return None


def _differ(predicted: Iterator[Hashable]) -> bool:
    first = next(predicted)
    return first is None or any(other != first for other in predicted)


def _objects_of(params: Mapping[str, Any], sources: Sources | None, named: _PruneSet) -> Hashable:
    """Which objects they are, whatever they hold. Of the files on a host, only the paths are known here."""

    def key(body: Object) -> tuple[str, ...]:
        namespace = None if params["override_namespace"] else dig(body, "metadata", "namespace")
        group = str(body.get("apiVersion")).rpartition("/")[0]
        return group, str(body.get("kind")), str(namespace or named.namespace), str(dig(body, "metadata", "name"))

    paths = json.dumps([params[name] for name in ("src", *FOLDERS)]) if sources is None else None
    return paths, frozenset(key(document.body) for document in documents_of(sources or [], params["definition"]))


def _set_of(params: Mapping[str, Any], environ: Mapping[str, str], files: ControllerFiles) -> _PruneSet | None:
    if not params["prune"] or params["state"] == "absent":
        return None
    options = {name: params.get(name) for name in CONNECTION}
    if files.on_task_host:
        with suppress(KubeError):  # With `become`, the kubeconfig may be one that only the module can read.
            connection = resolve(options, environ, files.base_dir)
            # A gateway may serve several clusters at one address.
            plugin = connection.identity.plugin
            cluster = connection.server, connection.proxy, connection.trust.server_name, plugin and plugin.args
            return _PruneSet(params["prune"], params["namespace"] or connection.namespace or "default", cluster)
    given = with_environment(options, environ)
    spelt = [given.get(name) for name in ("kube_api", "kubeconfig", "context", "proxy")]
    paths = [environ.get(name) for name in ("KUBECONFIG", "HOME")]
    return _PruneSet(params["prune"], params["namespace"], json.dumps([spelt, paths]))
