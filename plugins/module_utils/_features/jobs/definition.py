# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The Job that a task asks for, and whether a live one is that Job."""

from __future__ import annotations

import hashlib
import json

from ..._errors import InputError
from ..._objects.compare import certainly_differs
from ..._objects.fields import Object, dig, with_metadata, without_metadata
from ..._objects.kinds import well_known
from ..._objects.portable import as_manifest
from ..._objects.resource import segment
from ..._objects.server_owned import SERVER_SET
from . import ttl
from .stuck import awaits_first_start, is_paused

JOBS = well_known("Job")
CRON_JOBS = well_known("CronJob")
# Stored in clusters: neither the name nor the way to the value may change, or every Job would run again.
DIGEST = "kubeapi.ops/job-digest"
_METADATA = ("metadata", "metadata.labels", "metadata.annotations")
_DICTS = (*_METADATA, "spec", "spec.template", *(f"spec.template.{path}" for path in _METADATA))


def from_manifest(body: Object, source: str, name: str | None) -> Object:
    if (body.get("apiVersion"), body.get("kind")) != (JOBS.api_version, JOBS.kind):
        raise InputError(f"{source} must have apiVersion: batch/v1 and kind: Job; apply other kinds with k8s_apply.")
    for path in _DICTS:
        value = dig(body, *path.split("."))
        if not isinstance(value, dict) and (value is not None or path in ("spec", "spec.template")):
            raise InputError(f"{source}: {path} must be a dict.")
    name = name or dig(body, "metadata", "name")
    if name is None:
        raise InputError(f"{source}: metadata.name is missing, by which a repeat finds the Job: set it, or name.")
    segment("metadata.name", name)
    if dig(body, "metadata", "uid"):  # It was read from a cluster, and its selector suits no other Job.
        body = as_manifest(ttl.as_asked(body))
    body = {key: value for key, value in body.items() if key != "status"}
    return _signed(with_metadata(without_metadata(body, (*SERVER_SET, "generateName")), name=name))


def from_cron_job(cron_job: Object, name: str | None) -> Object:
    """The CronJob owns it but is not its controller, whose limits on history could delete it before its log is read."""
    metadata, template = cron_job["metadata"], cron_job["spec"]["jobTemplate"]
    job = with_metadata(
        {**JOBS.type_fields, "spec": template["spec"]},
        name=name or f"{metadata['name']}-manual",
        labels=dig(template, "metadata", "labels"),
        annotations={"cronjob.kubernetes.io/instantiate": "manual", **(dig(template, "metadata", "annotations") or {})},
        ownerReferences=[{**CRON_JOBS.type_fields, "name": metadata["name"], "uid": metadata["uid"]}],
    )
    return _signed(job)


def rivals_of(cron_job: Object) -> list[str]:
    """The scheduled runs beside which the CronJob allows no other."""
    active = dig(cron_job, "status", "active") or ()
    return [] if cron_job["spec"].get("concurrencyPolicy") == "Allow" else [job["name"] for job in active]


def is_run_of(job: Object, live: Object) -> bool:
    """Another tool's Job has no digest. It counts if it has every value that the spec asks for.

    People and queues pause and resume a Job, which is then still the same, unless it has been paused from the start.
    """
    if digest := dig(live, "metadata", "annotations", DIGEST):
        return bool(digest == job["metadata"]["annotations"][DIGEST])
    if awaits_first_start(live) and not is_paused(job):
        return False
    steering = ("ttlSecondsAfterFinished", "suspend", *(["parallelism"] if is_paused(live) else []))
    spec = {key: value for key, value in job["spec"].items() if key not in steering}
    return not certainly_differs({"spec": spec}, live)


def _signed(job: Object) -> Object:
    annotations = {key: value for key, value in (job["metadata"].get("annotations") or {}).items() if key != DIGEST}
    parts = json.dumps([job["metadata"].get("labels") or {}, annotations, job["spec"]])
    # Whether "{{ 3 }}" gives a number or text depends on Ansible's release, and that must not run a Job again.
    content = json.dumps(json.loads(parts, parse_int=str), sort_keys=True)
    return with_metadata(job, annotations={**annotations, DIGEST: hashlib.sha256(content.encode()).hexdigest()})
