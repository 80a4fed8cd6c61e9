# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The Roles and ClusterRoles that hold the rights of a plan's tasks."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from ...module_utils._formats.yaml_writer import write_yaml
from ...module_utils._objects.kinds import plural_of
from ...module_utils._objects.resource import CRD
from ...module_utils._plans.rights import Right
from .plan import Cluster, Plan

_HEAD = """\
# The rights that this playbook's tasks need. Bind each role to whoever runs it.
# A Role can be made only once its namespace is there.
"""


def as_rbac(plan: Plan, name: str) -> str:
    """Clusters that need the same share their roles. Others get their own, so that none is granted another's."""
    groups: dict[frozenset[Right], list[str]] = {}
    for cluster in plan.clusters:
        groups.setdefault(frozenset(_narrowest(set(_resolved(plan, cluster)))), []).append(cluster.name)
    documents = []
    for number, (rights, clusters) in enumerate(groups.items(), 1):
        own_name = f"{name}-{number}" if len(groups) > 1 else name
        for namespace in sorted({right.namespace or "" for right in rights}):
            metadata = {
                "name": own_name,
                "namespace": namespace,
                "annotations": {"kubeapi.ops/clusters": ", ".join(clusters)},
            }
            role = {
                "apiVersion": "rbac.authorization.k8s.io/v1",
                "kind": "Role" if namespace else "ClusterRole",
                "metadata": {key: value for key, value in metadata.items() if value},
                "rules": _rules([right for right in rights if (right.namespace or "") == namespace]),
            }
            documents.append(f"---\n{write_yaml(role)}")
    return _HEAD + "".join(documents)


def _resolved(plan: Plan, cluster: Cluster) -> Iterator[Right]:
    """A kind that the server lacks gets its plural and scope from a CRD of the plan, or else the usual ones."""
    specs = [{one.path[1:]: one.after for one in entry.fields} for entry in plan.changes if entry.kind == CRD]
    for right in cluster.rights:
        if right.plural:
            yield right
            continue
        word, dummy, group = right.kind.lower().partition(".")
        right = right._replace(group=right.group or group)
        names = (("names", "kind"), ("names", "plural"))
        fitting = (one for one in specs if right.group in ("", one.get(("group",))))
        spec = next((one for one in fitting if word in (str(one.get(name)).lower() for name in names)), {})
        group = spec.get(("group",)) or right.group or ""
        if group:
            plural = spec.get(("names", "plural")) or plural_of(word)
            namespace = None if spec.get(("scope",)) == "Cluster" else right.namespace
            yield right._replace(group=group, plural=plural, namespace=namespace, kind="")


def _narrowest(rights: Collection[Right]) -> Iterator[Right]:
    """Without those that another includes."""
    for right in rights:
        wider = {
            right._replace(namespace=at, name=name) for at in (None, right.namespace) for name in (None, right.name)
        }
        if all(one not in rights for one in wider - {right}):
            yield right


def _rules(rights: Collection[Right]) -> list[dict[str, Any]]:
    verbs: dict[tuple[Any, str, Any], set[str]] = {}
    for one in rights:
        resource = f"{one.plural}/{one.subresource}" if one.subresource else one.plural
        verbs.setdefault((one.group, resource, one.name), set()).add(one.verb)
    names: dict[tuple[Any, str, bool, tuple[str, ...]], list[str]] = {}
    for (group, resource, name), some in verbs.items():
        names.setdefault((group, resource, name is not None, tuple(sorted(some))), []).extend([name] if name else [])
    return [
        {
            **({"nonResourceURLs": [resource]} if group is None else {"apiGroups": [group], "resources": [resource]}),
            **({"resourceNames": sorted(named)} if is_named else {}),
            "verbs": list(allowed),
        }
        for (group, resource, is_named, allowed), named in sorted(names.items(), key=str)
    ]
