"""k8s_scale beside the peer. Without controllers, objects stay as the task left them."""

import pytest

from tests.support.workloads import Workload

slow = pytest.mark.slow
DEPLOYMENTS = "/apis/apps/v1/namespaces/{ns}/deployments"
ARGS = {"kind": "Deployment", "namespace": "{{ ns }}", "name": "a", "replicas": 2}
TEMPLATE = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "main", "image": "none"}]}}
SPEC = {"selector": {"matchLabels": {"app": "a"}}, "template": TEMPLATE}


@pytest.fixture
def made(both_on, quiet_cluster):
    both = both_on(quiet_cluster)
    for name, replicas in {"a": 1, "b": 2}.items():
        both.post(
            DEPLOYMENTS, {"metadata": {"name": name, "labels": {"tier": "web"}}, "spec": {**SPEC, "replicas": replicas}}
        )
    return both


def counts(both):
    return [item["spec"]["replicas"] for item in both.stored(DEPLOYMENTS).ours["items"]]


@pytest.mark.peer
@slow
@pytest.mark.parametrize(
    ("args", "check", "after"),
    [
        ({"wait": False, "current_replicas": 1}, False, [2, 2]),
        ({}, True, [1, 2]),
        ({"replicas": 1}, False, [1, 2]),
        ({"current_replicas": 5}, False, [1, 2]),
        ({"name": None, "label_selectors": ["tier=web"], "wait": False}, False, [2, 2]),
        ({"name": None, "label_selectors": ["tier=web"]}, True, [1, 2]),
        ({"name": None, "label_selectors": ["tier=none"]}, False, [1, 2]),
        ({"name": None, "current_replicas": 2, "replicas": 0, "wait": False, "continue_on_error": True}, False, [1, 0]),
        ({"definition": {"metadata": {"name": "b"}}, "replicas": 3, "wait": False}, False, [1, 3]),
    ],
    ids=str,
)
def test_scaling(made, args, check, after):
    given = {name: value for name, value in {**ARGS, **args}.items() if value is not None}
    made.run("k8s_scale", given, check=check, diff=True)
    assert counts(made) == after


@slow
def test_a_resource_version_must_match(made):
    pair = made.run("k8s_scale", {**ARGS, "resource_version": "1"}, ignore=["warning"])
    assert all(result["warning"].startswith("expected resource version 1 does not match") for result in pair)
    assert pair.ours["warnings"] == [pair.ours["warning"]] and counts(made) == [1, 2]


@slow
def test_a_job_gets_the_parallelism(made):
    template = {"spec": {**TEMPLATE["spec"], "restartPolicy": "Never"}}
    made.post("/apis/batch/v1/namespaces/{ns}/jobs", {"metadata": {"name": "a"}, "spec": {"template": template}})
    uids = ["controller-uid", "batch.kubernetes.io/controller-uid"]
    result = made.run("k8s_scale", {**ARGS, "kind": "job", "api_version": "batch/v1"}, ignore=uids).ours
    assert result["result"]["spec"]["parallelism"] == 2


@slow
def test_failures(made):
    made.fail(
        "k8s_scale",
        {**ARGS, "name": "c"},
        prefix="Failed to retrieve requested object: ",
        ignore=["reason", "result", "duration"],
    )
    made.post("/apis/apps/v1/namespaces/{ns}/daemonsets", {"metadata": {"name": "a"}, "spec": SPEC})
    made.fail("k8s_scale", {**ARGS, "kind": "DaemonSet"}, prefix="Failed to retrieve the available count for object")
    pair = made.attempt("k8s_scale", {**ARGS, "wait_timeout": 1, "wait_sleep": 1})
    assert all(result["msg"] == "Resource scaling timed out" for result in pair) and pair.ours["changed"]


def test_errors_are_listed_where_the_task_goes_on(made):
    for name in "ab":
        made.post("/apis/apps/v1/namespaces/{ns}/daemonsets", {"metadata": {"name": name}, "spec": SPEC})
    args = {**ARGS, "kind": "DaemonSet", "name": None, "continue_on_error": True}
    errors = made.run("k8s_scale", args, ignore=["results"]).ours["errors"]
    assert [one["error"].split()[9] for one in errors] == ["name=a", "name=b"]


def test_every_definition_of_a_file_is_scaled(made, tmp_path):
    (tmp_path / "both.yaml").write_text("metadata: {name: a}\n---\nmetadata: {name: b}\n")
    made.ours.run("k8s_scale", {**ARGS, "src": tmp_path / "both.yaml", "replicas": 4, "wait": False})
    assert [item["spec"]["replicas"] for item in made.ours.get(DEPLOYMENTS)["items"]] == [4, 4]


@pytest.mark.slow
def test_it_waits_until_the_pods_are_ready(both_on_node, node):
    both_on_node.each(lambda side: Workload(node, side.namespace, name="a").rolled_out())
    pair = both_on_node.run(
        "k8s_scale", {**ARGS, "wait_sleep": 1, "wait_timeout": 90}, ignore=["duration", "conditions"]
    )
    assert pair.ours["result"]["status"]["readyReplicas"] == 2 and "duration" in pair.ours
