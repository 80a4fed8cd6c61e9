"""Commands, copies, Jobs and drains under a plan, as a service account with the plan's roles."""

import pytest

from tests.support.objects import core, deployment, manifest
from tests.support.plans import Pipeline, task
from tests.support.pods import container


@pytest.mark.slow
def test_what_runs_in_pods(playbook, node, node_namespace, node_path, tmp_path):
    pipeline, place = Pipeline(playbook, node, node_namespace, tmp_path), {"namespace": node_namespace}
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
