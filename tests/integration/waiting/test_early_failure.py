"""Which troubles of a pod end a wait before its time, and which never do."""

import pytest

from tests.support import eventually
from tests.support.objects import apps, core, manifest, rule
from tests.support.pods import SLEEP, container

INVALID = "sandbox.invalid/busybox:"
# Nothing listens on that port of the node.
UNREACHABLE = "localhost:1/web:1"
NEVER = {"exec": {"command": ["false"]}, "periodSeconds": 1, "failureThreshold": 1}


def workload(node, name="web", kind="Deployment", pod=None, **fields):
    pod = {"containers": [container(node, **fields)], "terminationGracePeriodSeconds": 1, **(pod or {})}
    if kind == "Pod":
        return manifest("v1", kind, name, spec=pod)
    if kind == "Job":
        return manifest("batch/v1", kind, name, spec={"template": {"spec": {**pod, "restartPolicy": "Never"}}})
    labels = {"app": name}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return manifest("apps/v1", kind, name, spec=spec)


def applying(namespace, *objects, **args):
    return "k8s_apply", {"namespace": namespace, "definition": list(objects), "wait": True, **args}


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "Pod"])
def test_an_invalid_image_fails_at_once_and_the_mend_passes(here, node, node_namespace, kind):
    result = here.fail(*applying(node_namespace, workload(node, kind=kind, image=INVALID)))
    assert result["reason"] == "Failed" and "InvalidImageName" in result["causes"][0]["message"]
    assert result["pods"][0]["reason"] == "InvalidImageName" and result["msg"].count("InvalidImageName") == 1
    mend = applying(node_namespace, workload(node, kind=kind), fail_fast=True)
    if kind == "StatefulSet":  # Its controller does not replace a pod that never was ready.
        assert here.fail(mend[0], {**mend[1], "wait_timeout": 2})["reason"] == "Timeout"
        eventually(
            lambda: "not replaced until it is deleted" in here.fail(mend[0], {**mend[1], "wait_timeout": 0})["msg"]
        )
    else:
        here.run(*mend)


def test_every_module_that_waits_fails_so(each_way, node, node_namespace):
    here, args = each_way.on(node), {"namespace": node_namespace, "name": "web"}
    node.post(apps(node_namespace, "deployments"), workload(node, pod={"securityContext": {"runAsNonRoot": True}}))
    for module, own, cause in [
        ("k8s_wait", {"kind": "deploy", "condition": "Available"}, "runAsNonRoot"),
        ("k8s_rollout", {"action": "status"}, "runAsNonRoot"),
        ("k8s_job", {"definition": workload(node, kind="Job", image=INVALID)}, "InvalidImageName"),
    ]:
        result = here.fail(module, {**args, **own})
        assert result["reason"] == "Failed" and cause in result["msg"]


def test_a_wait_that_needs_no_running_pod_goes_on(here, node, node_namespace):
    args = {"kind": "Deployment", "namespace": node_namespace, "name": "web"}
    here.fail(*applying(node_namespace, workload(node, image=INVALID)))
    for own in ({"field": "metadata.labels.seen"}, {"state": "absent"}):
        assert here.fail("k8s_wait", {**args, **own, "timeout": 2})["reason"] == "Timeout"
    here.run("k8s_scale", {**args, "replicas": 0, "wait": True})


def test_a_rollback_follows_at_once_and_one_among_many_is_found(here, node, node_namespace):
    def release(image):
        late = [workload(node, f"late-{number}", pod={"nodeSelector": {"a": "b"}}) for number in range(30)]
        return applying(
            node_namespace, *late * (image == INVALID), workload(node, image=image), rollback_on_failure=True
        )

    here.run(*release(node.image))
    result = here.fail(*release(INVALID))
    assert result["reason"] == "Failed" and "was rolled back" in result["msg"]
    [web] = node.get(apps(node_namespace, "deployments"))["items"]
    assert web["spec"]["template"]["spec"]["containers"][0]["image"] == node.image


def test_without_the_right_to_see_pods_a_wait_goes_on(ansible, node, node_namespace):
    node.post(apps(node_namespace, "deployments"), workload(node, image=INVALID))
    user = node.user([rule("deployments", "list", "watch", group="apps")], node_namespace)
    result = ansible.on(user).fail("k8s_wait", {"kind": "deploy", "namespace": node_namespace, "timeout": 2})
    assert result["reason"] == "Timeout" and not result["warnings"]


@pytest.mark.slow
def test_fail_fast_ends_on_pods_that_keep_failing_and_on_no_others(here, node, node_namespace):
    secret = {"name": "P", "valueFrom": {"secretKeyRef": {"name": "missing", "key": "p"}}}
    hopeless = {
        "pull": ("Pull", workload(node, "pull", "DaemonSet", image=UNREACHABLE)),
        "crash": (
            "exit code 3",
            workload(
                node, "crash", script="exit 3", readinessProbe=NEVER, livenessProbe={**NEVER, "initialDelaySeconds": 60}
            ),
        ),
        "config": ("CreateContainerConfigError", workload(node, "config", "Job", env=[secret])),
        "mount": (
            "FailedMount",
            workload(
                node,
                "mount",
                pod={"volumes": [{"name": "a", "secret": {"secretName": "missing"}}]},
                volumeMounts=[{"name": "a", "mountPath": "/a"}],
            ),
        ),
        "runtime": ("RuntimeClass", workload(node, "runtime", pod={"runtimeClassName": "missing"})),
        "class": ("PriorityClass", workload(node, "class", "StatefulSet", pod={"priorityClassName": "missing"})),
    }
    slow = [
        workload(node, "unready", readinessProbe=NEVER),
        workload(node, "killed", script=f"trap 'exit 1' TERM; {SLEEP.partition('; ')[2]}", startupProbe=NEVER),
        workload(node, "unplaced", pod={"nodeSelector": {"a": "b"}}),
    ]
    here.run(*applying(node_namespace, *slow, *(obj for cause, obj in hopeless.values()), wait=False))

    def awaiting(obj, **args):
        kind, name = obj["kind"], obj["metadata"]["name"]
        return here.start("k8s_wait", {"kind": kind, "name": name, "namespace": node_namespace, **args}, fails=True)

    waits = {name: awaiting(obj, fail_fast=True, timeout="5m") for name, (cause, obj) in hopeless.items()}
    patient = awaiting(hopeless["pull"][1], timeout=25)
    for name, wait in waits.items():
        result = wait.result()
        assert result["reason"] == "Failed" and hopeless[name][0] in result["msg"] and "fail_fast" in result["msg"]
    assert patient.result()["reason"] == "Timeout"

    def restarts():
        [pod] = node.get(core(node_namespace, "pods"), labelSelector="app=killed")["items"]
        return pod["status"]["containerStatuses"][0]["restartCount"]

    eventually(lambda: restarts() >= 3, timeout=180)
    assert here.fail(*applying(node_namespace, *slow, fail_fast=True, wait_timeout=20))["reason"] == "Timeout"


@pytest.mark.slow
def test_fail_fast_does_not_go_by_a_failure_whose_cause_has_been_mended(here, node, node_namespace):
    """The kubelet and the controller try again only after their back-offs, and until then report the last failure."""
    quota = core(node_namespace, "resourcequotas", "few")
    node.post(quota.rpartition("/")[0], manifest("v1", "ResourceQuota", "few", spec={"hard": {"pods": "1"}}))
    eventually(lambda: node.get(quota)["status"])
    volumes = {"volumes": [{"name": "a", "secret": {"secretName": "late"}}]}
    mount = workload(node, "mount", "Pod", pod=volumes, volumeMounts=[{"name": "a", "mountPath": "/a"}])
    here.run(*applying(node_namespace, mount, wait=False))
    here.run(*applying(node_namespace, workload(node), wait=False))

    def failures(reason):
        events = node.get(core(node_namespace, "events"), fieldSelector=f"reason={reason}")["items"]
        return sum(event["count"] for event in events)

    eventually(lambda: failures("FailedMount") >= 7 and failures("FailedCreate") >= 13, timeout=180)
    node.post(core(node_namespace, "secrets"), manifest("v1", "Secret", "late"))
    node.patch(quota, {"spec": {"hard": {"pods": "5"}}})
    here.run(*applying(node_namespace, mount, workload(node), fail_fast=True, wait_timeout="5m"))
