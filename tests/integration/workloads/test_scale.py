"""k8s_scale."""

import secrets

import pytest

from tests.support import eventually
from tests.support.objects import apps, definition, deployment, rule
from tests.support.pods import container
from tests.support.workloads import added_lines, converges


def test_only_the_replicas_change(ansible, cluster, namespace):
    before = cluster.post(apps(namespace, "deployments"), deployment(replicas=1))
    args = {"kind": "deploy", "namespace": namespace, "name": "web", "replicas": "0"}
    result = converges(ansible, cluster, "k8s_scale", args)
    assert (result["previous_replicas"], result["replicas"]) == (1, 0)
    assert "replicas: 1" in result["diff"]["before"]
    assert cluster.get(apps(namespace, "deployments", "web"))["spec"] == {**before["spec"], "replicas": 0}


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
def test_it_waits_until_new_pods_are_ready_and_shed_ones_are_gone(here, node, workload, kind):
    web = workload(kind, replicas=0, pod={"containers": [container(node, script="sleep 9999")]})  # deaf to SIGTERM
    result = here.run("k8s_scale", {**web.args, "replicas": 2, "wait": True}, diff=True)
    assert "replicas: 2" in added_lines(result["diff"])
    assert web.get()["status"]["readyReplicas"] == 2 == result["result"]["status"]["replicas"]
    here.run("k8s_scale", {**web.args, "replicas": 1, "wait": True})
    assert len(web.pods()) == 1


@pytest.mark.slow
def test_a_custom_resource_is_scaled_and_awaited(ansible, shipped, cluster, namespace):
    group = f"g{secrets.token_hex(4)}.example.org"
    cluster.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition(group))
    tills = f"/apis/{group}/v1/namespaces/{namespace}/tills"
    till = {"apiVersion": f"{group}/v1", "kind": "Till", "metadata": {"name": "a"}, "spec": {"replicas": 1, "x": "y"}}
    eventually(lambda: cluster.post(tills, till))
    eventually(lambda: group in cluster.kubectl("api-resources", f"--api-group={group}"))
    args = {"kind": f"tills.{group}", "namespace": namespace, "name": "a", "replicas": 3}

    converges(ansible, cluster, "k8s_scale", args)
    assert cluster.get(f"{tills}/a")["spec"] == {"replicas": 3, "x": "y"}
    assert "it has 0 replicas, not 3" in ansible.fail("k8s_scale", {**args, "wait": True, "wait_timeout": 0})["msg"]
    cluster.patch(f"{tills}/a/status", {"status": {"replicas": 3}})
    assert shipped.run("k8s_scale", {**args, "wait": True})["result"]["status"]["replicas"] == 3


def test_an_old_server_is_scaled(ansible, old_cluster, old_namespace):
    old_cluster.post(apps(old_namespace, "deployments"), deployment())
    args = {"kind": "Deployment", "namespace": old_namespace, "name": "web", "replicas": 4}
    converges(ansible.on(old_cluster), old_cluster, "k8s_scale", args)
    assert old_cluster.get(apps(old_namespace, "deployments", "web"))["spec"]["replicas"] == 4


def test_the_right_to_patch_the_scale_is_enough(ansible, cluster, namespace):
    cluster.post(apps(namespace, "deployments"), deployment(replicas=0))
    user = cluster.user([rule("deployments/scale", "patch", group="apps")], namespace)
    args = {"kind": "Deployment", "namespace": namespace, "name": "web", "replicas": 1}
    converges(ansible.on(user), cluster, "k8s_scale", args)
    assert cluster.get(apps(namespace, "deployments", "web"))["spec"]["replicas"] == 1


@pytest.mark.parametrize(
    ("args", "said"),
    [({}, "/web: it does not exist"), ({"kind": "DaemonSet"}, "scale"), ({"replicas": -1}, "replicas must be 0 or")],
)
def test_what_cannot_be_scaled_is_named(ansible, namespace, args, said):
    args = {"kind": "Deployment", "namespace": namespace, "name": "web", "replicas": 1, **args}
    assert said in ansible.fail("k8s_scale", args)["msg"]
