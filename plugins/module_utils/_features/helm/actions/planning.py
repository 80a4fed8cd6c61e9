# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a plan must know of a release, besides its changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...._objects.annotations import hook_events
from ...._objects.fields import Object, dig, with_metadata
from ...._objects.groups import is_built_in_group
from ...._objects.kinds import CLAIMS, NAMESPACES, SECRETS
from ...._objects.leaves import changed_leaves
from ...._objects.secret_data import folded
from ...._verbs.change import Action
from ...manifests.objects import ManifestObject
from ...manifests.stuck_pods import need_to_free
from ..context import ReleaseContext
from ..storage.rendering import Rendering


def note_drawn(context: ReleaseContext, rendering: Rendering, other: Rendering) -> None:
    """The fields and the names in which two renders differ. An object whose name is drawn pairs by its place."""
    members, others = (_members(context, one) for one in (rendering, other))
    by_key = {one.key: one for one in others}
    keys = {one.key for one in members}
    unpaired = [one for one in others if one.key not in keys]
    for member in members:
        twin = by_key.get(member.key) or next((one for one in unpaired if one.key[:3] == member.key[:3]), None)
        if twin:
            differing = changed_leaves(folded(member.request.body), folded(twin.request.body))
            drawn = context.changes.drawn[member.key] = {one.path: one.after for one in differing}
            if twin.key != member.key:
                drawn["metadata", "name"] = twin.key.name
                unpaired.remove(twin)


def note_first_rights(context: ReleaseContext, crds: Sequence[Object]) -> None:
    """For what comes before helm, and what an unchanged release does not look at."""
    for member in context.inventory.members(crds):
        member.request.need(context.client, "get list watch create patch")
    if context.settings.create_namespace:
        context.client.need("get create", NAMESPACES, None, context.settings.namespace)


def note_rights(context: ReleaseContext) -> None:
    """Those of the program helm, whose requests we do not see."""
    client, release = context.client, context.result.after or context.result.before
    client.need("get list create update delete", SECRETS, context.settings.namespace)
    own = [one.request for one in _members(context, replace(release.rendering, hooks=[]))] if release else []
    for request in (*own, *(change.request for change in context.changes if change.action is Action.DELETED)):
        request.need(client, "get create patch delete")
        need_to_free(client, request)
        if not is_built_in_group(request.resource.group):  # Whether it takes data along, once it leaves the chart.
            client.need("list", CLAIMS, request.namespace)
    hooks = _members(context, replace(release.rendering, objects=[])) if release else []
    for hook in () if context.settings.disable_hooks else hooks:
        if not all(event.startswith("test") for event in hook_events(hook.request.body)):
            hook.request.need(client, "get list watch create patch delete")


def _members(context: ReleaseContext, rendering: Rendering) -> list[ManifestObject]:
    hooks = (
        hook
        if dig(hook, "metadata", "name")
        else with_metadata(hook, name=f"{dig(hook, 'metadata', 'generateName')}xxxxx")
        for hook in rendering.hooks
    )
    return context.inventory.members([*rendering.objects, *hooks], is_stored=True)
