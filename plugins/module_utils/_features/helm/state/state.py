# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The one state that a release is in, beside what a task wants of it. Working it out writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...._client.api.clock import ServerClock
from ...._errors import KubeError
from ...._verbs.change import Action
from ...manifests.objects import ManifestObject
from ..context import ReleaseContext
from ..settings import DriftMode
from ..storage.records import DEPLOYED
from .desired import DesiredRelease


class Status(Enum):
    # A helm or a task may be at work on it.
    LOCKED = auto()
    # It has been locked for so long that whoever did that is taken for dead.
    STALLED = auto()
    # Nothing more can be told until the CRDs of crds/ are in place.
    CRDS_DUE = auto()
    ABSENT = auto()
    FAILED = auto()
    OUT_OF_SYNC = auto()
    IN_SYNC = auto()


class State(NamedTuple):
    status: Status
    reason: str
    # The objects of a release that is in sync.
    members: Sequence[ManifestObject] = ()


def determine_state(context: ReleaseContext, desired: DesiredRelease, *, has_crds: bool) -> State:
    if lock := lock_on(context):
        return lock
    release = context.history.current
    if release is None:
        state = State(Status.ABSENT, "the release does not exist")
    elif release.status != DEPLOYED:
        state = State(Status.FAILED, f"revision {release.revision} has failed")
    elif desired.has_another_chart_than(release):
        state = State(Status.OUT_OF_SYNC, "the chart differs")
    else:
        members = context.manifest_objects(release)
        has_lost_a_crd = context.settings.drift is DriftMode.MEND and any(member.problem for member in members)
        if not has_crds and (has_lost_a_crd or not desired.is_input_of(release)):
            return State(Status.CRDS_DUE, "a render may need the chart's CRDs")
        if difference := desired.difference_from(release, members):
            return State(Status.OUT_OF_SYNC, difference)
        return State(Status.IN_SYNC, "nothing differs", members)
    return state if has_crds else State(Status.CRDS_DUE, state.reason)


def lock_on(context: ReleaseContext) -> State | None:
    """Only its age tells a pending revision whose helm is dead from one whose helm is at work."""
    latest = context.history.latest
    if latest is None or not latest.is_in_progress or (context.settings.dry_run and context.result.has_recovered):
        return None
    age = max(ServerClock(context.client).now() - latest.began, 0)
    reason = f"Revision {latest.revision} of {context.history.subject} has been {latest.status} for {age:.0f} s"
    # A stack writes only under its own lock. If the revision is still pending once we have that, its run is dead.
    is_dead = age >= context.settings.recover_after or (context.settings.stack and latest.is_by_a_stack)
    return State(Status.STALLED if is_dead else Status.LOCKED, reason)


def unlock(context: ReleaseContext, lock: State) -> None:
    latest = context.history.latest
    if lock.status is Status.LOCKED:
        raise KubeError(
            f"{lock.reason}, so another helm may be at work on it, and it is left alone. "
            f"It is recovered once it is older than recover_after, which is {context.settings.recover_after:g} s.",
            reason="Conflict",
        )
    if latest and not context.settings.dry_run:
        context.history.mark_failed(latest, f"it was still {latest.status}, and was taken for dead")
    context.result.has_recovered = True
    context.note_record(context.history.next_revision - 1, Action.CONFIGURED)
    context.client.warn(f"{lock.reason}, so it is taken for dead and marked as failed.")
