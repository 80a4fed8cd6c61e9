"""Commands, copies, Jobs and drains under a plan, as a service account with the plan's roles."""

import pytest

from tests.support.objects import core, deployment, manifest
from tests.support.plans import Pipeline, changes, task
from tests.support.pods import container


@pytest.mark.slow
def test_what_runs_in_pods(on_node, node, node_namespace, node_path):
    pipeline, place = on_node, {"namespace": node_namespace}
    web, pod = deployment(), {"containers": [container(node)], "terminationGracePeriodSeconds": 1}
    web["spec"]["template"]["spec"] = pod
    web["spec"]["template"]["metadata"]["labels"]["of"] = node_namespace
    once = {"containers": [{**container(node), "command": ["echo", "done"]}], "restartPolicy": "Never"}
    job = manifest("batch/v1", "Job", "migrate", spec={"template": {"spec": once}, "ttlSecondsAfterFinished": 30})
    command = task("k8s_exec", {"name": "Read"}, workload="deploy/web", command=["cat", "/tmp/a"], **place)
    tasks = [
        task("k8s_apply", definition=web, wait=True, **place),
        task("k8s_cp", workload="deploy/web", content="copied", remote_path="/tmp/a", **place),
        command,
        task("k8s_log", workload="deploy/web", **place),
        task("k8s_job", definition=job, **place),
        task("k8s_job", definition=job, rerun="always", **place),
        task("k8s_drain", name=node.name, pod_selector=f"of={node_namespace}"),
        task("k8s_drain", name=node.name, state="uncordon"),
    ]
    pipeline.plan(tasks)
    run = pipeline.apply(tasks, connection=pipeline.service_account())
    assert (run.results[2]["stdout"], run.results[5]["log"], len(run.results[6]["evicted"])) == ("copied", "done\n", 1)
    other = [task("k8s_wait", kind="deploy", name="web", **place), {**command, "name": "Another"}]
    assert "no exec of this task" in pipeline.apply(other, refused="PlanViolated")
    assert node.get(core(node_namespace, "pods"))["items"] and not node.get(node_path)["spec"].get("unschedulable")


@pytest.fixture
def on_node(playbook, node, node_namespace, tmp_path):
    return Pipeline(playbook, node, node_namespace, tmp_path)


@pytest.mark.slow
def test_a_job_that_is_not_the_planned_one_leaves_the_old_one(on_node, node, node_namespace):
    def migration(version, **more):
        once = {"containers": [{**container(node), "command": ["echo", version]}], "restartPolicy": "Never"}
        spec = {"template": {"spec": once}, "backoffLimit": "0", **more}
        return [task("k8s_job", definition=manifest("batch/v1", "Job", "migrate", spec=spec), namespace=node_namespace)]

    brief = {"ttlSecondsAfterFinished": 30}
    on_node.deploy(migration("1"))
    on_node.plan(migration("2", **brief))
    assert "command" in on_node.apply(migration("3", **brief), refused="PlanViolated") and not on_node.writes
    assert on_node.apply(migration("2", **brief)).result["log"] == "2\n"


@pytest.mark.slow
def test_a_teardown_outwaits_the_pods_that_name_its_secret(on_node, node, node_namespace):
    web, place = deployment(), {"namespace": node_namespace}
    pod = {**container(node), "command": ["sleep", "999"], "envFrom": [{"secretRef": {"name": "login"}}]}
    web["spec"]["template"]["spec"] = {"containers": [pod], "terminationGracePeriodSeconds": 5}
    secret = {"kind": "Secret", "name": "login", "literals": {"word": "made-up-word"}, **place}
    on_node.deploy([task("k8s_config", **secret), task("k8s_apply", definition=web, wait=True, **place)])
    down = [task("k8s_apply", definition=web, state="absent", **place), task("k8s_config", **secret, state="absent")]
    assert changes(on_node.plan(down)) == {"Deployment/web": "delete", "Secret/login": "delete"}
    assert on_node.apply(down, connection=on_node.service_account()).result["deleted"] == ["login"]
    assert not [*node.get(core(node_namespace, "pods"))["items"], *node.get(core(node_namespace, "secrets"))["items"]]
