# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""One patch for each object that the task's selectors match."""

from __future__ import annotations

from dataclasses import replace

from ..._client.api import discovery
from ..._client.net.api_errors import NotServed
from ..._conversion.lineages import removal
from ..._objects.fields import Object, with_metadata
from ..._task.report import wait_for_changes
from ..._task.selection import change_selected, report_latest
from ..._task.task import Task
from ..._verbs.asked_version import AS_ASKED, AskedVersion
from ..._verbs.change import Change
from ..._verbs.coercion import coercing
from ..._verbs.patch import patch
from ..._verbs.request import Request, Verb
from ..._verbs.successor import after_refusal, served_successor


def patch_selected(task: Task, pattern: Request) -> None:
    """`pattern` is the request for each of them, but for its name."""
    client, resource, convert = task.client, pattern.resource, task.params["convert"]
    doing, version = f"patch {resource.describe(pattern.namespace)}", AS_ASKED
    if removal(resource.api_version, resource.kind) and not discovery.serves(client, resource):
        resource, version = served_successor(client, resource, doing, convert=convert), AskedVersion(resource)

    def patched(metadata: Object) -> Change:
        request = replace(pattern, name=metadata["name"])
        if request.patch_type == "apply" and isinstance(request.body, dict):
            # Otherwise it would create an object that has gone since the list.
            request = replace(request, body=with_metadata(request.body, uid=metadata["uid"]))
        if version.asked:
            request = after_refusal(
                client, Verb.PATCH, request, NotServed(doing, "it is not served", 404), convert=convert
            )
        return coercing(client, request, patch)

    changes = change_selected(task, resource, pattern.namespace, patched, version)
    if task.params["wait"] and not pattern.dry_run:
        latest = wait_for_changes(task, changes)
        report_latest(task, [] if resource.payload else latest, version)
