# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Rolls a release back, or uninstalls it."""

from __future__ import annotations

from ..._errors import InputError, NotThere
from ..._objects.compare import equal
from .account import Operation
from .drift import check_drift
from .records import DEPLOYED, UNINSTALLED, Release
from .rendering import Rendering
from .transition import Transition
from .workbench import Workbench

_CONTENT = ("manifest", "config")


def uninstall(bench: Workbench) -> None:
    """Whatever state it is in: nobody needs what another helm may still be installing."""
    history, settings = bench.history, bench.settings
    if history.latest is None or (history.current is None and settings.keep_history):
        return
    transition = Transition(bench, Operation.UNINSTALL, history.current.rendering if history.current else Rendering())
    if settings.dry_run:
        transition.foresee(())
        record = {**history.latest.record, "info": {"status": UNINSTALLED}}
        bench.account.after = Release(record) if settings.keep_history else None
        return
    command = ["uninstall", history.name, *(["--keep-history"] if settings.keep_history else [])]
    transition.carry_out(lambda flags: _run(bench, "uninstall", [*command, *flags]))
    bench.wait()


def roll_back(bench: Workbench, revision: int) -> None:
    history = bench.history
    if history.latest is None:
        raise NotThere(f"Cannot roll back {history.subject}: it does not exist.", reason="NotFound")
    if not _stands_at(bench, history.latest, revision):
        if revision not in history.revisions:
            problem = NotThere if revision > history.latest.revision else InputError
            known = ", ".join(map(str, history.revisions))
            raise problem(f"Cannot roll back {history.subject}: it has no revision {revision}, only {known}.")
        bench.recover()
        _return_to(bench, history.get(revision))
    else:
        check_drift(bench, history.latest, bench.members_of(history.latest))
    bench.wait()


def _stands_at(bench: Workbench, latest: Release, revision: int) -> bool:
    """A rollback is a new revision with the old one's content. The old one may have been dropped to make room."""
    if latest.status != DEPLOYED:
        return False
    if revision not in bench.history.revisions:
        return bool(latest.info.get("description") == f"Rollback to {revision}")
    target = bench.history.get(revision)
    has_its_chart = latest.chart == target.chart and latest.templates == target.templates
    return has_its_chart and all(equal(latest.record.get(key), target.record.get(key)) for key in _CONTENT)


def _return_to(bench: Workbench, target: Release) -> None:
    transition = Transition(bench, Operation.ROLLBACK, target.rendering)
    if bench.settings.dry_run:
        transition.foresee(target.rendering.objects)
        revision = bench.history.next_revision
        bench.account.after = Release({**target.record, "version": revision, "info": {"status": DEPLOYED}})
        return
    command = ["rollback", bench.history.name, str(target.revision)]
    transition.carry_out(lambda flags: _run(bench, "roll back", [*command, *flags]))


def _run(bench: Workbench, verb: str, command: list[str]) -> None:
    arguments = [*command, f"--namespace={bench.history.namespace}"]
    bench.helm.run(f"{verb} {bench.history.subject}", arguments, bench.client.connection)
