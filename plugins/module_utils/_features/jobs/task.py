# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the options of k8s_job into a run, and the run into its result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..._client.api.endpoint import Endpoint
from ..._errors import InputError, KubeError
from ..._objects.fields import Object, dig
from ..._objects.kinds import EVENTS, PODS
from ..._objects.portable import as_manifest
from ..._objects.readiness.conditions import explain, has
from ..._objects.readiness.status import has_ended
from ..._objects.resource import segment
from ..._task.files import Files
from ..._task.report import presented
from ..._task.task import Task
from ..._verbs.change import Action, Change
from ..._verbs.request import Request
from ..._waiting.pod_report import pod_report
from ..._waiting.timeout import WaitTimeout
from ..manifests.task.sources import Sources, documents_of, read_sources
from . import ttl
from .definition import CRON_JOBS, JOBS, from_cron_job, from_manifest, rivals_of
from .output import UNKNOWN, LogReader, Output
from .runner import JobStart, Runner
from .stuck import is_paused, is_queued


def read_job(params: Mapping[str, Any], files: Files) -> Sources:
    if (params["tail_lines"] or 0) < 0:
        raise InputError("tail_lines must be 0 or more.")
    if params["from_cronjob"]:
        segment("from_cronjob", params["from_cronjob"])
        return []
    return read_sources({**params, "recursive": False, "kustomize": None}, files)


def run_job(task: Task, sources: Sources) -> None:
    timeout = WaitTimeout(task.params["wait_timeout"])
    with timeout.deadline():
        runner = _runner(task, sources, timeout)
        try:
            start, job = runner.start()
        finally:
            _report_writes(task, runner)
        task.result.update(name=runner.request.name, action=start.value, result=presented(task, job))
        if task.check_mode and start is not JobStart.FOUND:
            task.result["rc"] = 0
            return
        _see_through(task, runner, start, job)


def check_mode_result(task: Task, sources: Sources) -> None:
    task.result.update(changed=True, rc=0, action=JobStart.STARTED.value)
    if task.params["from_cronjob"]:  # Nothing but its name is known of the Job.
        name = task.params["name"] or task.params["from_cronjob"]
        request = Request(JOBS, task.namespace, name, dry_run=True)
        task.changes.side_effects.append(Change(request, Action.CREATED, None, None, {}))
        _need_rights(task, task.namespace)


def _need_rights(task: Task, namespace: str) -> None:
    task.client.need("get list watch create patch delete", JOBS, namespace)
    task.client.need("get list watch", PODS, namespace)
    task.client.need("get", replace(PODS, subresource="log"), namespace)
    task.client.need("list", EVENTS, namespace)


def _runner(task: Task, sources: Sources, timeout: WaitTimeout) -> Runner:
    params, rivals = task.params, []
    if params["from_cronjob"]:
        cron_job = Endpoint(task.client, CRON_JOBS, task.namespace).get(params["from_cronjob"])
        job, rivals = from_cron_job(cron_job, params["name"]), rivals_of(cron_job)
    else:
        documents = documents_of(sources, params["definition"])
        if len(documents) != 1:
            raise InputError(
                f"The input must be one Job, and has {len(documents)} objects: apply others with k8s_apply."
            )
        job = from_manifest(documents[0].body, documents[0].source, params["name"])
    namespace = job["metadata"].get("namespace") or task.namespace
    if params["namespace"] not in (None, namespace):
        task.warn(f"namespace is {params['namespace']}, but the Job names its own ({namespace}), which wins.")
    request = Request(JOBS, namespace, job["metadata"]["name"], job, dry_run=task.check_mode)
    _check_container(params["container"], job)
    _need_rights(task, namespace)
    return Runner(task.client, request, params["rerun"], timeout, task.wait_options, rivals)


def _check_container(name: str | None, job: Object) -> None:
    lists = (dig(job, "spec", "template", "spec", field) for field in ("initContainers", "containers"))
    names = [str(dig(one, "name")) for found in lists if isinstance(found, list) for one in found]
    if name and name not in names:
        raise InputError(f"The Job has no container {name!r}; it has {', '.join(names) or 'none'}.")


def _report_writes(task: Task, runner: Runner) -> None:
    if runner.deleted or runner.created:
        before, after = (job and as_manifest(ttl.as_asked(job)) for job in (runner.deleted, runner.created))
        action, is_recreation = Action.CREATED if after else Action.DELETED, bool(before and after)
        task.changes.add(Change(runner.request, action, before, after, {}, is_recreation=is_recreation))
        if ttl.held(runner.request.body) != runner.request.body:
            task.changes.drawn[runner.request.key] = dict.fromkeys(ttl.PATHS)


def _see_through(task: Task, runner: Runner, start: JobStart, job: Object) -> None:
    jobs = runner.request.endpoint(task.client)
    reader = LogReader(task.client, job, task.params["container"], task.params["tail_lines"])
    try:
        if not has_ended(job):
            ttl.hold(jobs, job, is_joined=start is JobStart.JOINED)
            with reader.following(runner.timeout):
                job = runner.await_end(job)
    except KubeError as error:
        job = runner.last_seen or job
        if error.fields.get("reason") == "Timeout":
            error.message += f" {_how_to_go_on(job)}"
        raise
    finally:
        output = reader.read(job)
        _report_output(task, job, output)
    task.result["pods"] = pod_report(task.client, reader.pods, task.params["log_lines"], reader.secrets)
    if not task.check_mode:
        ttl.release(jobs, job)
    if failed := has(job, "Failed"):
        cause = output.cause and f" ({output.cause})"
        ended = "" if output.rc == UNKNOWN else f" Its pod {output.pod} ended with exit code {output.rc}{cause}."
        earlier = " That was an earlier run, and rerun is never." if start is JobStart.FOUND else ""
        raise KubeError(f"{runner.request.subject} failed: {explain(failed)}.{ended}{earlier}", reason="Failed")


def _how_to_go_on(job: Object) -> str:
    if is_paused(job) and not is_queued(job):
        return "The Job stays as it is: resume it, or change its definition, and run the task again."
    return "The Job goes on: run the task again to join it."


def _report_output(task: Task, job: Object, output: Output) -> None:
    task.result.update(rc=output.rc, log=output.log, log_lines=output.log.splitlines(), result=presented(task, job))
    if output.pod:
        task.result.update(pod=output.pod, container=output.container)
