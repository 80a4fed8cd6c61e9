"""What a failed wait hands over, and how k8s_log finds the same pods."""

import pytest

from tests.support import eventually
from tests.support.objects import apps, core, manifest, rule, workload_spec
from tests.support.pods import SLEEP, container
from tests.support.workloads import Workload

PASSWORD = "correct-horse-1"


@pytest.fixture(scope="module")
def stuck(node):
    """A rollout whose old pod is well, and whose new one crashes."""
    namespace = node.new_namespace()
    web = Workload(node, namespace, pod={"containers": [container(node, script=f"echo well; {SLEEP}")]}).rolled_out()
    [web.old] = [pod["metadata"]["name"] for pod in web.pods()]
    never = {"exec": {"command": ["false"]}}
    crash = container(node, script=f"seq 30; echo {PASSWORD}; exit 3", readinessProbe=never)
    node.patch(web.path, {"spec": {"template": {"spec": {"containers": [crash]}}}})

    def crashed():
        return [
            pod["metadata"]["name"]
            for pod in web.pods()
            for status in pod["status"].get("containerStatuses", ())
            if status["restartCount"]
        ]

    eventually(crashed)
    [web.new] = crashed()
    yield web
    node.delete(f"/api/v1/namespaces/{namespace}")


def test_a_failed_wait_gives_the_failing_pod_first_with_the_end_of_its_log(each_way, node, stuck):
    result = each_way.on(node).fail("k8s_wait", {**stuck.args, "timeout": 0, "log_lines": 3})
    new, old = result["pods"]
    assert (new["name"], new["container"], new["exit_code"], new["ready"]) == (stuck.new, "main", 3, False)
    assert new["restarts"] and new["log"] == f"29\n30\n{PASSWORD}\n" and PASSWORD not in result["msg"]
    assert (old["name"], old["state"], old["exit_code"], old["log"]) == (stuck.old, "running", None, "well\n")


@pytest.mark.parametrize(
    ("module", "args"),
    [
        ("k8s_rollout", {"action": "status"}),
        ("k8s_scale", {"kind": "Deployment", "replicas": 1}),
        ("k8s_request", {"kind": "Deployment", "verb": "patch", "spec": {"replicas": 1}}),
        ("swagger_k8s_patch_apps_v1_namespaced_deployment", {"spec": {"replicas": 1}}),
    ],
)
def test_every_wait_does_so_and_can_leave_the_logs_unread(ansible, node, stuck, faulty_for, module, args):
    proxy = faulty_for(node)
    args = {**args, "namespace": stuck.namespace, "name": "web", "wait": True, "wait_timeout": 0}
    assert [pod["log"] for pod in ansible.on(proxy).fail(module, {**args, "log_lines": 0})["pods"]] == [None, None]
    assert not proxy.requests(path="/log")
    assert len(ansible.on(proxy).fail(module, args)["pods"][0]["log"].splitlines()) == 20


def test_the_secrets_of_the_task_are_masked_in_logs(here, stuck):
    secret = manifest("v1", "Secret", "login", stringData={"password": PASSWORD})
    part = manifest("apps/v1", "Deployment", "web", labels={"seen": "yes"})
    args = {"namespace": stuck.namespace, "definition": [secret, part], "field_manager": "other", "log_lines": 2}
    result = here.fail("k8s_apply", {**args, "wait": True, "wait_timeout": 0})
    assert result["pods"][0]["log"] == "30\n********\n" and PASSWORD not in str(result)


def test_without_the_right_to_read_logs_the_states_still_come(ansible, node, stuck):
    user = node.user([rule("pods", "list"), rule("deployments", "list", group="apps")], stuck.namespace)
    result = ansible.on(user).fail("k8s_wait", {**stuck.args, "timeout": 0})
    assert [(pod["exit_code"], pod["log"]) for pod in result["pods"]] == [(3, None), (None, None)]


def test_a_custom_resource_gives_the_pods_that_it_owns_within_the_bound(ansible, cluster, namespace, tills):
    till = tills.create()
    tills.report(phase="Starting")
    owner = {"apiVersion": till["apiVersion"], "kind": "Till", "name": "front", "uid": till["metadata"]["uid"]}
    for name, owners in [("own", [owner]), ("other", [])]:
        metadata = {"name": name, "ownerReferences": owners}
        cluster.post(apps(namespace, "deployments"), {"metadata": metadata, "spec": workload_spec(name, replicas=11)})
    eventually(lambda: len(cluster.get(core(namespace, "pods"))["items"]) == 22)
    pods = ansible.fail("k8s_wait", {**tills.args, "timeout": 0})["pods"]
    assert [(pod["name"][:4], pod["state"]) for pod in pods] == [("own-", "waiting")] * 10


def test_k8s_log_reads_all_pods_and_for_previous_the_one_that_restarted(here, stuck):
    args = {"namespace": stuck.namespace, "workload": "deployment/web", "tail_lines": 1}

    def read(**more):
        """While the container restarts, the kubelet has no log of it for a moment."""
        return eventually(lambda: here.run("k8s_log", {**args, **more}))

    lines = sorted([f"[{stuck.old}/main] well", f"[{stuck.new}/main] {PASSWORD}"])
    eventually(lambda: sorted(read(all_pods=True)["log_lines"]) == lines)
    assert read()["pod"] == stuck.old and read(previous=True)["pod"] == stuck.new
    eventually(lambda: [pod["name"] for pod in read(all_pods=True, previous=True)["pods"]] == [stuck.new])
    assert "has no container 'side'" in here.fail("k8s_log", {**args, "all_pods": True, "container": "side"})["msg"]
    assert (
        "does not go with" in here.fail("k8s_log", {**args, "all_pods": True, "follow": True, "previous": True})["msg"]
    )
