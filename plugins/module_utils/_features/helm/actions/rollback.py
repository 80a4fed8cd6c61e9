# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Rolls a release back, or uninstalls it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ...._errors import InputError, KubeError, NotThere
from ...._objects.compare import equal
from ...._objects.fields import without_metadata
from ...._objects.kinds import NAMESPACES
from ...._objects.merge import merge_patch
from ...._objects.resource import CRD, ObjectKey
from ...._objects.server_owned import SERVER_SET
from ...._verbs.change import Change
from ...._verbs.write_loop import MERGE_PATCH
from ...._waiting.wait import WaitFailed
from ..context import ReleaseContext
from ..drift.corrector import check_drift
from ..result import HelmOperation
from ..state.state import lock_on, unlock
from ..storage.records import DEPLOYED, FAILED, HELM_MANAGER, UNINSTALLED, Release, ReleaseChanged
from ..storage.rendering import Rendering
from ..storage.stored_manifests import make_servable, servable
from .action import HelmAction

_CONTENT = ("manifest", "config")


def undo(context: ReleaseContext, failed: HelmAction, last_good: Release | None) -> str:
    """Takes back the task's own revision, and only while that is the latest. Gives a sentence on how it went."""
    history, start = context.history, context.inventory.at_start or context.inventory.seen
    found = {key for key, seen in start.items() if seen.live} | {NAMESPACES.key(None, history.namespace)}
    edits = [change for change in context.changes if change.is_done and change.changed]
    context.inventory.seen = {}  # The last look was before the wait.
    try:
        history.refresh()
        own = failed.revision.find()
        if own is None or own.revision != history.revisions[-1] or own.status != FAILED:
            raise history.overtaken()
        if failed.operation is HelmOperation.INSTALL:
            _uninstall(context, keep_history=len(history.revisions) > 1, found=found)
            _put_back(context, edits)
            context.wait()
            return "It has been uninstalled."
        if last_good is None or last_good.revision not in history.revisions:
            return "It has no good revision to be rolled back to."
        _return_to(context, history.get(last_good.revision), found)
        _put_back(context, edits)
    except ReleaseChanged as error:
        return f"It was not undone. {error}"
    except WaitFailed as error:
        return f"That has been undone, but the wait afterwards failed. {error}"
    except KubeError as error:
        return f"Undoing that failed too. {error}"
    return f"It has been rolled back to revision {last_good.revision}."


def _put_back(context: ReleaseContext, edits: Collection[Change]) -> None:
    """What the revision changed in objects that were there before it, and that no earlier revision describes."""
    stored = {
        member.key for release in context.history.since_last_good() for member in context.manifest_objects(release)
    }
    for change in edits:
        request = change.request
        if change.before and change.after and request.key not in stored and request.resource.kind != CRD:
            patch = merge_patch(*(without_metadata(obj, SERVER_SET) for obj in (change.after, change.before)))
            try:
                query = {"fieldManager": HELM_MANAGER}
                request.endpoint(context.client).send("PATCH", request.name, patch, query, content_type=MERGE_PATCH)
            except KubeError as error:
                context.client.warn(f"{request.subject} stays as the failed revision has left it. {error}")


def uninstall(context: ReleaseContext) -> None:
    """Whatever state it is in: nobody needs what another helm may still be installing."""
    history, settings = context.history, context.settings
    if history.latest and (history.current or not settings.keep_history):
        # A stack names the release and not its objects, so to delete those is a side effect, as it is for an undo.
        _uninstall(context, keep_history=settings.keep_history, found=() if settings.stack else None)
        context.wait()


def _uninstall(context: ReleaseContext, *, keep_history: bool, found: Collection[ObjectKey] | None = None) -> None:
    history = context.history
    rendering = history.current.rendering if history.current else Rendering()
    action = HelmAction(context, HelmOperation.UNINSTALL, rendering, found=found)
    if context.settings.dry_run:
        action.dry_run(())
        last = history.latest if keep_history else None
        context.result.after = last and Release({**last.record, "info": {"status": UNINSTALLED}})
        return
    command = ["uninstall", history.name, *(["--keep-history"] if keep_history else [])]
    action.run(lambda flags: _run(context, "uninstall", [*command, *flags]))


def roll_back(context: ReleaseContext, revision: int) -> None:
    history = context.history
    if history.latest is None:
        raise NotThere(f"Cannot roll back {history.subject}: it does not exist.", reason="NotFound")
    if _stands_at(context, history.latest, revision):
        check_drift(context, history.latest, context.manifest_objects(history.latest))
        context.wait()
        return
    if revision not in history.revisions:
        problem = NotThere if revision > history.latest.revision else InputError
        known = ", ".join(map(str, history.revisions))
        raise problem(f"Cannot roll back {history.subject}: it has no revision {revision}, only {known}.")
    if lock := lock_on(context):
        unlock(context, lock)
    _return_to(context, history.get(revision))


def _stands_at(context: ReleaseContext, latest: Release, revision: int) -> bool:
    """A rollback is a new revision with the old one's content. The old one may have been dropped to make room."""
    if latest.status != DEPLOYED:
        return False
    if revision not in context.history.revisions:
        return bool(latest.info.get("description") == f"Rollback to {revision}")
    target = context.history.get(revision)
    has_its_chart = latest.chart == target.chart and latest.templates == target.templates
    return has_its_chart and all(equal(latest.record.get(key), target.record.get(key)) for key in _CONTENT)


def _return_to(context: ReleaseContext, target: Release, found: Collection[ObjectKey] | None = None) -> None:
    objects = [obj for obj in servable(context, target.rendering.objects) if obj]
    action = HelmAction(context, HelmOperation.ROLLBACK, replace(target.rendering, objects=objects), found=found)
    if context.settings.dry_run:
        action.dry_run(objects)
        revision = context.history.next_revision
        context.result.after = Release({**target.record, "version": revision, "info": {"status": DEPLOYED}})
        return
    make_servable(context, [target])
    command = ["rollback", context.history.name, str(target.revision)]
    action.run(lambda flags: _run(context, "roll back", [*command, *flags]), objects=objects)


def _run(context: ReleaseContext, verb: str, command: list[str]) -> None:
    """helm reads the history anew. It would delete the objects of a later revision, which nobody has judged."""
    history = context.history
    arguments = [*command, f"--namespace={history.namespace}"]
    context.helm.run(f"{verb} {history.subject}", arguments, context.client, before_writing=history.confirm)
