# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How releases show in results and diffs."""

from __future__ import annotations

from typing import Any

from ...._objects.annotations import hook_events
from ...._objects.compare import equal
from ...._objects.excerpts import changed_fields
from ...._objects.fields import Object, show_path, without_metadata
from ...._objects.known_values import MASK, KnownValues
from ...._objects.server_owned import LEFT_OUT_OF_DIFFS
from ...._task.report import diffs_of
from ...._task.task import Task
from ...._verbs.change import Change
from ...manifests.task.report import identity_of, report_objects
from ..charts.values import leaves, may_be_secret
from ..cli.program import in_one_line
from ..drift.corrector import Drift
from ..result import HelmOperation, ReleaseResult
from ..storage.records import Release

_ACTIONS = {
    HelmOperation.INSTALL: "installed",
    HelmOperation.UPGRADE: "upgraded",
    HelmOperation.ROLLBACK: "rolled_back",
    HelmOperation.UNINSTALL: "uninstalled",
}


def report_release(task: Task, result: ReleaseResult, subject: str) -> None:
    task.result.update(
        action=_action(result),
        release=result.after and summary(result.after),
        hooks=[{**identity_of(hook.request), "events": hook_events(hook.reply)} for hook in task.changes.runs],
    )
    if "drift" in task.result:
        task.result.update(drift=list(map(drift_of, result.drift)), because=result.because)
    report_objects(task)
    if task.diff_mode and result.operation:
        task.result["diff"] = [_release_diff(result, subject), *task.result["diff"], *diffs_of(task, task.changes.runs)]


def _action(result: ReleaseResult) -> str:
    if not result.changes.changed:
        return "unchanged"
    if not result.is_complete:
        return "failed"
    return _ACTIONS[result.operation] if result.operation else "mended"


def warn_about_driver(task: Task) -> None:
    driver = task.environ.get("HELM_DRIVER", "")
    if driver not in ("", "secret", "secrets"):
        task.warn(f"HELM_DRIVER is {driver}, but this module knows only the releases that are stored in Secrets.")


def drift_of(change: Change) -> Object:
    """Only names: the values may be a Secret's."""
    before, after = (without_metadata(obj or {}, LEFT_OUT_OF_DIFFS) for obj in (change.before, change.after))
    fields = [show_path(path) for path, *values in changed_fields(before, after)] if change.before else []
    kept, added = (change.kept, list(change.added)) if isinstance(change, Drift) else ((), [])
    fields = list(dict.fromkeys((*fields, *kept, *added)))
    return {**identity_of(change.request), "missing": change.before is None, "fields": fields, "added": added}


def summary(release: Release) -> Object:
    identity = {"name": release.record["name"], "namespace": release.record.get("namespace")}
    return {**identity, **revision_of(release), "labels": release.labels}


def revision_of(release: Release) -> Object:
    description = release.info.get("description") or ""
    if " failed" in description:  # Helm stores its whole error, with the values that it quotes.
        names = {release.record["name"], release.record.get("namespace")}
        known = KnownValues({*may_be_secret(release.values), *release.rendering.secrets()} - names)
        description = in_one_line(known.mask(description))
    return {
        "revision": release.revision,
        "status": release.status,
        "chart": release.chart.get("name"),
        "chart_version": release.chart.get("version"),
        "app_version": release.chart.get("appVersion"),
        "updated": release.info.get("last_deployed"),
        "description": description,
    }


def notes_of(release: Release | None) -> str:
    """Charts like to print the password that they have drawn."""
    notes = release.info.get("notes") if release else None
    return KnownValues(release.rendering.secrets()).mask(notes) if release and notes else ""


def _release_diff(result: ReleaseResult, subject: str) -> dict[str, str]:
    """Values are named and never shown, since any of them may be a password."""
    old, new = (dict(leaves(release.values)) if release else {} for release in (result.before, result.after))
    changed = [path for path in {**old, **new} if path not in old or path not in new or not equal(old[path], new[path])]

    def text(release: Release | None, values: dict[Any, Any], mark: str) -> str:
        if release is None:
            return ""
        lines = [f"chart: {release.chart.get('name')} {release.chart.get('version')}", f"revision: {release.revision}"]
        lines += [f"status: {release.status}"]
        lines += [f"values.{show_path(path)}: {MASK} ({mark} value)" for path in changed if path in values]
        return "".join(f"{line}\n" for line in lines)

    header = subject.removeprefix("the ").capitalize()
    texts = {"before": text(result.before, old, "old"), "after": text(result.after, new, "new")}
    return {"before_header": header, "after_header": header, **texts}
