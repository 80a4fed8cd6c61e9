"""Waits that end as soon as their goal has come, or can no longer come."""

import json

import pytest

from tests.support.objects import core, manifest, pod_spec, rule
from tests.support.pods import Pod, container


def job(name="once", **spec):
    return manifest(
        "batch/v1", "Job", name, spec={"template": {"spec": {**pod_spec(), "restartPolicy": "Never"}}, **spec}
    )


def claim(cluster, namespace, mode):
    kind = manifest(
        "storage.k8s.io/v1",
        "StorageClass",
        namespace,
        provisioner="kubernetes.io/no-provisioner",
        volumeBindingMode=mode,
    )
    spec = {
        "storageClassName": namespace,
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    }
    for obj in (kind, manifest("v1", "PersistentVolumeClaim", "data", spec=spec)):
        cluster.kubectl("create", "-n", namespace, "-f", "-", stdin=json.dumps(obj))
    return {"kind": "pvc", "namespace": namespace, "name": "data", "timeout": 0}


def test_a_claim_that_waits_for_a_pod_is_ready_until_one_uses_it(ansible, cluster, namespace):
    args = claim(cluster, namespace, "WaitForFirstConsumer")
    assert ansible.run("k8s_wait", args)["resources"][0]["status"]["phase"] == "Pending"
    tenant = cluster.user([rule("persistentvolumeclaims pods events", "list", "watch")], namespace)
    assert ansible.on(tenant).run("k8s_wait", {**args, "timeout": 30})["resources"]

    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    cluster.post(core(namespace, "pods"), manifest("v1", "Pod", "web", spec={**pod_spec(), "volumes": volumes}))
    assert "its phase is Pending" in ansible.fail("k8s_wait", args)["msg"]


def test_a_claim_that_should_bind_at_once_must_be_bound(ansible, cluster, namespace):
    assert ansible.fail("k8s_wait", claim(cluster, namespace, "Immediate"))["reason"] == "Timeout"


def test_a_suspended_job_is_ready(apply):
    assert not apply(job(suspend=True), wait=True, wait_timeout=5).get("warnings")


def test_a_job_that_will_fail_can_be_awaited_to_fail_but_not_to_complete(ansible, quiet_cluster):
    namespace, ansible = quiet_cluster.new_namespace(), ansible.on(quiet_cluster)
    path, now = f"/apis/batch/v1/namespaces/{namespace}/jobs", "2026-01-01T00:00:00Z"
    quiet_cluster.post(path, job())

    def outcomes(*kinds):
        status = {"startTime": now, "conditions": [{"type": kind, "status": "True"} for kind in kinds]}
        quiet_cluster.patch(f"{path}/once/status", {"status": status})
        ways = [
            {"condition": "Failed"},
            {"condition": "Complete"},
            {"field": "status.succeeded"},
            {"field": "metadata.labels.seen"},
        ]
        args = {"kind": "Job", "namespace": namespace, "name": "once", "timeout": 0}
        return [ansible.attempt("k8s_wait", args | way).get("reason") for way in ways]

    assert outcomes("FailureTarget") == ["Timeout", "Failed", "Timeout", "Timeout"]
    assert outcomes("FailureTarget", "Failed") == [None, "Failed", "Failed", "Timeout"]


def test_a_pod_that_has_succeeded_will_never_run(ansible, cluster, namespace):
    cluster.post(core(namespace, "pods"), manifest("v1", "Pod", "once", spec=pod_spec()))
    cluster.patch(core(namespace, "pods", "once/status"), {"status": {"phase": "Succeeded"}})
    args = {"kind": "Pod", "namespace": namespace, "name": "once", "field": "status.phase", "value": "Running"}
    result = ansible.fail("k8s_wait", args)
    assert result["reason"] == "Failed" and "it has ended, and status.phase is Succeeded" in result["msg"]


@pytest.mark.parametrize(
    ("path", "value", "holds"),
    [
        ("{.spec.ports[1].port}", "443", True),
        ('{.spec.ports[?(@.name=="https")].port}', "443", True),
        ('{.spec.ports[?(@.name=="http")].port}', "443", False),
        (r"{.metadata.labels.example\.org/tier}", "web", True),
    ],
)
def test_a_json_path_means_what_it_does_to_kubectl(ansible, cluster, namespace, path, value, holds):
    spec = {"ports": [{"name": "http", "port": 80}, {"name": "https", "port": 443}]}
    cluster.post(
        core(namespace, "services"), manifest("v1", "Service", "web", labels={"example.org/tier": "web"}, spec=spec)
    )
    oracle = cluster.kubectl(
        "wait", "-n", namespace, "service/web", f"--for=jsonpath={path}={value}", "--timeout=0", check=False
    )
    args = {"kind": "Service", "namespace": namespace, "name": "web", "field": path, "value": value, "timeout": 0}
    assert (oracle.returncode == 0) == holds == (not ansible.attempt("k8s_wait", args).get("failed"))


@pytest.mark.slow
def test_a_new_ephemeral_container_is_awaited_though_its_pod_is_not_ready(here, node, node_namespace):
    main = container(node, readinessProbe={"exec": {"command": ["false"]}})
    pod = Pod(node, node_namespace, "web", containers=[main]).reaches()
    module = "swagger_k8s_patch_core_v1_namespaced_pod_ephemeralcontainers"
    args = {"namespace": node_namespace, "name": "web", "wait": True}
    broken = container(node, "broken", envFrom=[{"configMapRef": {"name": "none"}}])
    result = here.fail(module, {**args, "wait_timeout": 1, "spec": {"ephemeralContainers": [broken]}})
    assert "container broken has not started" in result["msg"]

    here.run(module, {**args, "spec": {"ephemeralContainers": [container(node, "debug")]}})
    states = {one["name"]: one["state"] for one in node.get(pod.path)["status"]["ephemeralContainerStatuses"]}
    assert "running" in states["debug"]
