"""What the documentation says about the releases that serve an operation."""

from __future__ import annotations

from collections.abc import Iterable

from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.lineages import (
    ApiRemoval,
    forerunners,
    removal,
    successors,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource

from .modules import BuiltIn


def availability(module: BuiltIn) -> list[str]:
    """Which releases serve the operation, and what happens on those that came after it."""
    others = f", but not by {releases(module.not_served_by)}" if module.not_served_by else ""
    notes = [f"Served by Kubernetes {releases(module.served_by)}{others}."]
    resource = module.operation.resource
    if resource and (earlier := forerunners(resource)):
        versions = " or ".join(f"C({one.api_version})" for one in earlier)
        notes.append(f"An older server is asked in {versions}, with a warning, if it has that switched on.")
    if not (resource and (end := ending(resource))):
        return notes
    notes[0] += f" No release from {end.release} on serves it by default."
    if later := successors(resource):
        notes.append(
            f"A server without C({resource.api_version}) is asked in C({later[0].api_version}), with a warning. The "
            "task and its result keep the old version's shape; see O(convert)."
        )
    if last := extinction(resource):
        notes.append(f"No version succeeds it from {last.release} on, so the task fails there. Use {last.replacement}.")
    return notes


def extinction(resource: Resource) -> ApiRemoval | None:
    """How the newest version of the resource was removed, if it was."""
    return ending((*successors(resource), resource)[0])


def ending(resource: Resource) -> ApiRemoval | None:
    """How the resource was removed. A payload such as DeploymentRollback can end while its parent goes on."""
    return (resource.payload and removal(*resource.payload)) or removal(resource.api_version, resource.kind)


def releases(versions: Iterable[str]) -> str:
    *rest, last = dict.fromkeys(version.rpartition(".")[0] for version in versions)
    return f"{', '.join(rest)} and {last}" if rest else last
