# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The resource that kubernetes.core takes a `kind` and an `api_version` to mean."""

from __future__ import annotations

from collections.abc import Iterable

from ...._client.api import discovery
from ...._client.net.client import Client
from ...._objects.groups import api_group, can_be_installed
from ...._objects.kinds import OLDEST, WELL_KNOWN
from ...._objects.resource import Resource
from .failures import failing, worded

# What needs no request on any server, by API version and each name that fits.
_WELL_KNOWN = {
    (key[0], name): one.resource
    for key, one in WELL_KNOWN.items()
    if one.since == OLDEST and not one.resource.subresource
    for name in (one.resource.kind, *one.names, *one.short_names)
}


def find_resource(client: Client, kind: str, api_version: str) -> Resource:
    """Raises `discovery.UnknownKind`. A version without a group fits the core group first, and then any other."""

    def fitting(offers: Iterable[discovery.ServedResource]) -> list[Resource]:
        suffix = f"/{api_version}" if api_version else ""
        return _called(kind, (offer for offer in offers if offer.resource.api_version.endswith(suffix)))

    if known := _WELL_KNOWN.get((api_version, kind)):
        return known
    if (known := _WELL_KNOWN.get((f"apps/{api_version}", kind))) and known.kind == kind:
        return known
    with failing("Could not create API client"):
        if api_version and (exact := discovery.lookup(client, api_version, kind)):
            return exact
        if api_version and (found := _called(kind, discovery.resources_in(client, api_version))):
            return found[0]
        found = [] if "/" in api_version else fitting(discovery.seen(client)) or fitting(discovery.served(client)[0])
    # A wider guess would write to or delete objects that kubernetes.core leaves alone.
    if len(found) == 1 and (found[0].kind == kind or not api_version):
        return found[0]
    why = f"No matches found for the kind {kind} in {api_version}: check its spelling, and that its CRD is installed."
    if found:
        why = f"For the kind {kind}, set api_version to {' or '.join(resource.api_version for resource in found)}."
    said = f"Failed to find exact match for {api_version}.{kind} by [kind, name, singularName, shortNames]"
    error = discovery.UnknownKind(why)
    error.may_come = not found and can_be_installed(api_group(api_version))
    raise worded(error, said)


def supposed_resource(client: Client, kind: str, api_version: str) -> Resource:
    """For a plan, in which an earlier task may add the kind's CRD. It then has no plural."""
    try:
        return find_resource(client, kind, api_version)
    except discovery.UnknownKind as error:
        if not error.may_come or kind.endswith("List"):
            raise
    return Resource(api_version, kind, "", namespaced=True)


def _called(name: str, offers: Iterable[discovery.ServedResource]) -> list[Resource]:
    whole = [offer for offer in offers if not offer.resource.subresource]
    return (
        [offer.resource for offer in whole if offer.resource.kind == name]
        or [offer.resource for offer in whole if name in offer.names]
        or [offer.resource for offer in whole if name in offer.short_names]
    )
