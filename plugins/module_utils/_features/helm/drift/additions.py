# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The fields that a person has added to an object of a release. They are reported, and stay."""

from __future__ import annotations

import re
from typing import Callable

from ...._objects.fields import Object, dig
from ...._objects.managed_fields import as_stored, entries, owners_of, show_field
from ...._objects.managers import KUBECTL_APPLY, MANAGER, is_by_people
from ...._objects.merge import extras
from ..storage.records import HELM_MANAGER

# A browser is Mozilla, and Lens is node-fetch.
_CONSOLES = re.compile(r"k9s|dashboard|headlamp|Mozilla|node-fetch|curl", re.IGNORECASE)
_CREATORS = (KUBECTL_APPLY, "kubectl-create", "OpenAPI-Generator", MANAGER)
# What kubectl notes for itself.
_NOTES = ("f:kubectl.kubernetes.io/", "f:kubernetes.io/change-cause")


def added_by_hand(live: Object, manifest: Callable[[], Object]) -> list[str]:
    people = {one.get("manager") for one in entries(live) if _is_a_persons(one, live)}
    if not people:
        return []
    return [
        show_field(path)
        for path, extra in extras(live, manifest(), as_stored(live, owners_of(live))).items()
        if extra.owners and people.issuperset(extra.managers)
        if path[0] != "f:status" and not path[-1].startswith(_NOTES)
    ]


def _is_a_persons(entry: Object, live: Object) -> bool:
    manager = entry.get("manager", "")
    # Whoever made an object that the release has adopted owns the server's defaults too.
    has_made_it = manager in _CREATORS and entry.get("time") == dig(live, "metadata", "creationTimestamp")
    return manager != HELM_MANAGER and not has_made_it and bool(is_by_people(manager) or _CONSOLES.match(manager))
