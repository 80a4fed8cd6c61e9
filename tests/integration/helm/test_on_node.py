"""Hooks and waits, with pods that really run."""

import re

import pytest

from tests.support.helm import Site
from tests.support.objects import core, manifest, workload_spec
from tests.support.pods import container

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture
def site(helm_version, ansible, node, node_namespace, tmp_path):
    return Site(helm_version, ansible, node, node_namespace, tmp_path)


def web(node):
    spec = workload_spec("shop")
    main = container(node, script="{{ .Values.script | default `exec sleep 3600` }}")
    main["readinessProbe"] = {"exec": {"command": ["true"]}, "initialDelaySeconds": 2, "periodSeconds": 1}
    spec["template"]["spec"] = {"containers": [main], "terminationGracePeriodSeconds": 1}
    return manifest("apps/v1", "Deployment", "shop", spec=spec)


def hook(node, name, events):
    pod = {"containers": [container(node, script="{{ .Values.hook | default `true` }}")], "restartPolicy": "Never"}
    job = manifest("batch/v1", "Job", name, spec={"backoffLimit": 0, "template": {"spec": pod}})
    job["metadata"]["annotations"] = {"helm.sh/hook": events}
    return job


def job(site, name):
    return site.cluster.get(f"/apis/batch/v1/namespaces/{site.namespace}/jobs/{name}")


@pytest.mark.both_helms
def test_hook_jobs_run_once_and_a_late_one_finds_ready_objects(site, node):
    site.chart("app", web(node), hook(node, "before", "pre-install,pre-upgrade"), hook(node, "after", "post-install"))
    result = site.run("app", wait=True)
    assert {one["name"] for one in result["hooks"]} == {"before", "after"}
    conditions = {one["type"]: one for one in site.get("deployments")["status"]["conditions"]}
    assert conditions["Available"]["status"] == "True"
    assert job(site, "after")["metadata"]["creationTimestamp"] >= conditions["Available"]["lastTransitionTime"]
    before = job(site, "before")
    assert before["status"]["succeeded"] == 1
    site.rests("app", wait=True)
    assert job(site, "before")["metadata"]["uid"] == before["metadata"]["uid"]
    failed = site.fail("app", values={"hook": "echo no such table; exit 3"})
    assert (failed["pods"][0]["exit_code"], failed["pods"][0]["log"].strip()) == (3, "no such table")


def test_a_failed_wait_tells_why_and_is_rolled_back(site, node):
    site.run(site.chart("app", web(node)), wait=True)
    result = site.fail("app", values={"script": "echo out of luck; exit 1"}, rollback_on_failure=True, wait_timeout=8)
    assert "rolled back to revision 1" in result["msg"] and "out of luck" in result["pods"][0]["log"]
    assert (site.statuses(), site.get("deployments")["status"]["readyReplicas"]) == (
        ["superseded", "failed", "deployed"],
        1,
    )
    site.run(state="absent", wait=True)
    assert site.get("deployments") is None and site.cluster.get(core(site.namespace, "secrets"))["items"] == []


def test_a_stateful_set_gets_its_pod_back_after_a_bad_image(site, node):
    db = {**web(node), "kind": "StatefulSet"}
    db["spec"]["template"]["spec"]["containers"][0]["image"] = f"{{{{ .Values.image | default `{node.image}` }}}}"
    site.run(site.chart("app", db), wait=True)
    bad = {"values": {"image": f"{node.image}-missing"}, "rollback_on_failure": True, "wait_timeout": 20}
    assert site.fail("app", **bad)["action"] == "rolled_back"
    assert site.cluster.get(core(site.namespace, "pods", "shop-0"))["spec"]["containers"][0]["image"] == node.image


def with_image(obj, node):
    obj["spec"]["template"]["spec"]["containers"][0]["image"] = (
        f"{{{{ .Values.{obj['kind']} | default `{node.image}` }}}}"
    )
    return obj


@pytest.mark.both_helms
def test_a_hook_shows_its_log_and_one_that_cannot_start_fails_at_once(site, node):
    migrate = with_image(hook(node, "migrate-{{ randAlpha 5 | lower }}", "pre-install,pre-upgrade"), node)
    fixed = with_image(hook(node, "fixed", "pre-upgrade"), node)
    for one in (migrate, fixed):
        one["metadata"]["annotations"]["helm.sh/hook-delete-policy"] = "hook-succeeded,hook-failed"
    result = site.run(site.chart("app", migrate, fixed), values={"hook": "echo migrating; sleep 5"}, progress="logs")
    assert re.search(r"^\[migrate-\S+/main\] migrating$", result.output, re.MULTILINE)
    assert f"Waiting for Job {site.namespace}/migrate-" in result.output
    failed = site.fail("app", values={"Job": "bad:"})
    assert (failed["reason"], failed["pods"][0]["reason"]) == ("Failed", "InvalidImageName")
    assert 'image name "bad:"' in failed["msg"]
    assert site.statuses() == ["deployed", "failed"] and not job(site, "fixed")
    assert site.run("app", values={"hook": "true"})["action"] == "upgraded"


@pytest.mark.both_helms
@pytest.mark.parametrize("helm_waits", [False, True])
def test_an_invalid_image_is_rolled_back_at_once_and_does_not_fail_its_mend(site, node, helm_waits):
    hooks = [hook(node, "before", "pre-upgrade"), hook(node, "after", "post-upgrade")] * helm_waits
    site.run(site.chart("app", with_image(web(node), node), *hooks), wait=True)
    failed = site.fail("app", values={"Deployment": "bad:"}, rollback_on_failure=True)
    assert (failed["reason"], failed["action"]) == ("Failed", "rolled_back") and "InvalidImageName" in failed["msg"]
    assert site.fail("app", values={"Deployment": "bad:"}, wait=True)["reason"] == "Failed"
    assert site.run("app", values={"hook": "sleep 2"}, wait=True, fail_fast=True)["action"] == "upgraded"
    assert site.statuses()[-2:] == ["failed", "deployed"]
