# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Shows a task that is being planned the cluster without what the earlier tasks delete."""

from __future__ import annotations

from collections.abc import Iterable

from .._client.net.gate import Gate
from .._objects.kinds import NAMESPACES
from .._objects.resource import ObjectKey, Resource
from .._verbs.change import Action, ChangeSet
from .entry import stem


class PlanningGate(Gate):
    def __init__(self, deleted: Iterable[ObjectKey]) -> None:
        super().__init__(is_read_only=True)
        self._deleted = set(deleted)

    def is_gone(self, resource: Resource, namespace: str | None, name: str | None) -> bool:
        namespace = namespace if resource.namespaced else None
        keys = _of_any_revision(resource.key(namespace, name or "")), NAMESPACES.key(None, namespace or "")
        return not resource.is_review and not self._deleted.isdisjoint(keys)


def deleted_by(changes: ChangeSet) -> list[ObjectKey]:
    gone = (one for one in (*changes, *changes.side_effects) if one.action in (Action.DELETED, Action.PRUNED))
    return [_of_any_revision(one.request.key) for one in gone if one.request.dry_run]


def _of_any_revision(key: ObjectKey) -> ObjectKey:
    """An uninstall deletes all records of a Helm release."""
    return key._replace(name=stem(key.name)) if key.name.startswith("sh.helm.release.") else key
