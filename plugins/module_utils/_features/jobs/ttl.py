# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Puts off a short ttlSecondsAfterFinished until the log has been read.

A finalizer would not do: the kubelet removes the containers of a pod that is being deleted, and their logs with them.
"""

from __future__ import annotations

from typing import Callable

from ..._client.api.endpoint import Endpoint
from ..._client.net.api_errors import Conflict, NotFound
from ..._client.net.retry import conflict_backoff
from ..._errors import KubeError
from ..._objects.fields import Object, dig, version_of, with_metadata
from ..._objects.managers import MANAGER
from ..._verbs.write_loop import MERGE_PATCH

_FIELD = "ttlSecondsAfterFinished"
# Stored in clusters: the value to put back.
_ASKED = "kubeapi.ops/job-ttl"
# Where a Job that is held differs from its manifest.
PATHS = (("spec", _FIELD), ("metadata", "annotations", _ASKED))
_SECONDS_TO_READ = 60
# Not for ever, since the task may be killed.
_SECONDS_HELD = 3600


def held(job: Object) -> Object:
    """A Job that is about to be created."""
    asked = str(job["spec"].get(_FIELD))
    if not asked.isdecimal() or int(asked) >= _SECONDS_TO_READ:
        return job
    annotations = {**job["metadata"]["annotations"], _ASKED: asked}
    return with_metadata({**job, "spec": {**job["spec"], _FIELD: _SECONDS_HELD}}, annotations=annotations)


def as_asked(job: Object) -> Object:
    """The reverse of `held`."""
    if _noted(job) is None:
        return job
    annotations = {key: value for key, value in job["metadata"]["annotations"].items() if key != _ASKED}
    return with_metadata({**job, "spec": {**job["spec"], _FIELD: _noted(job)}}, annotations=annotations)


def hold(jobs: Endpoint, live: Object, *, is_joined: bool) -> None:
    """Of the tasks that wait for one Job, the first to finish must leave the others time to read."""

    def patch(job: Object) -> Object | None:
        noted = _noted(job)
        asked = job["spec"].get(_FIELD) if noted is None else noted
        if asked is None or asked >= _SECONDS_TO_READ or (noted is not None and not is_joined):
            return None
        return _patch(_SECONDS_HELD, str(_SECONDS_TO_READ if is_joined else asked))

    _send(jobs, live, patch, "The log may be lost to the Job's short time to live.")


def release(jobs: Endpoint, live: Object) -> None:
    def patch(job: Object) -> Object | None:
        return None if _noted(job) is None else _patch(_noted(job), None)

    _send(jobs, live, patch, f"The Job stays for {_SECONDS_HELD} s, which is longer than it asks.")


def _noted(job: Object) -> int | None:
    text = dig(job, "metadata", "annotations", _ASKED) or ""
    return int(text) if text.isdecimal() else None


def _patch(seconds: int | None, note: str | None) -> Object:
    return {"metadata": {"annotations": {_ASKED: note}}, "spec": {_FIELD: seconds}}


def _send(jobs: Endpoint, live: Object, patch_for: Callable[[Object], Object | None], or_else: str) -> None:
    """The Job's outcome matters more than this, so a failure costs a warning."""
    name, uid, conflicts = live["metadata"]["name"], live["metadata"]["uid"], conflict_backoff()
    try:
        while live["metadata"]["uid"] == uid and (patch := patch_for(live)):
            body = with_metadata(patch, resourceVersion=version_of(live))
            try:
                with jobs.client.gate.opened():
                    jobs.send("PATCH", name, body, {"fieldManager": MANAGER}, content_type=MERGE_PATCH, harmless=True)
                return
            except Conflict:
                if not conflicts.pause():
                    raise
            live = jobs.get(name)
    except NotFound:
        return
    except KubeError as error:
        jobs.client.warn(f"{or_else} {error.message}")
