# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Moves manifests into another namespace, along with the rights that they give to its service accounts."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..._objects.fields import Object, dig, with_metadata
from ..._objects.helm_annotations import RELEASE_NAMESPACE
from ..._objects.resource import Resource

_RBAC = "rbac.authorization.k8s.io"
# By the kind of a subject: how the name begins under which RBAC knows one service account, or all of a namespace.
_ACCOUNTS = {"User": ["system", "serviceaccount"], "Group": ["system", "serviceaccounts"]}


def relocated(body: Object, resource: Resource, old: Collection[str], new: str) -> Object:
    """`old` holds the namespaces that the task's objects name."""
    if resource.is_namespace and body["metadata"]["name"] in old:  # Or deleting a copy would delete the original.
        return with_metadata(body, name=new)
    if resource.group == _RBAC and isinstance(body.get("subjects"), list):
        subjects = [_subject(subject, old, new) for subject in body["subjects"]]
        if not resource.namespaced and subjects != body["subjects"]:
            # Under the same name, it would take the rights from the old namespace, or from another copy.
            body = with_metadata(body, name=f"{body['metadata']['name']}:{new}")
        body = {**body, "subjects": subjects}
    if resource.namespaced and str(dig(body, "metadata", "annotations", RELEASE_NAMESPACE)) in old:
        body = with_metadata(body, annotations={**body["metadata"]["annotations"], RELEASE_NAMESPACE: new})
    return with_metadata(body, namespace=new)


def _subject(subject: Any, old: Collection[str], new: str) -> Any:
    """A malformed one is for the server to refuse."""
    if not isinstance(subject, dict):
        return subject
    kind, parts = str(subject.get("kind")), str(subject.get("name")).split(":")
    if kind == "ServiceAccount" and str(subject.get("namespace")) in old:
        return {**subject, "namespace": new}
    if len(parts) > 2 and parts[:2] == _ACCOUNTS.get(kind) and parts[2] in old:
        return {**subject, "name": ":".join([*parts[:2], new, *parts[3:]])}
    return subject
