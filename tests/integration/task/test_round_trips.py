"""A task sends one request to look, and one to write."""

import pytest

from tests.support.objects import apps, deployment, manifest, pod_spec
from tests.support.round_trips import ordinary_tasks, round_trips


@pytest.mark.slow
def test_an_ordinary_playbook_looks_once_and_writes_once(playbook, quiet_cluster, faulty_for):
    proxy, namespace = faulty_for(quiet_cluster), quiet_cluster.new_namespace()
    for version, changes, most in [(1, 30, 2.1), (1, 0, 1.3), (2, 30, 2.1)]:
        proxy.clear()
        run = playbook([{"tasks": ordinary_tasks(proxy.connection, namespace, version)}])
        assert run.rc == 0 and sum(result["changed"] for result in run.results) == changes, run.output
        assert len(proxy.requests("POST|PATCH")) == changes
        assert round_trips(proxy.seen) <= most * 40
    assert quiet_cluster.get(apps(namespace, "deployments", "part-9"))["spec"]["replicas"] == 3


@pytest.mark.parametrize(
    ("stored", "dry_runs"),
    [("example.org/web:1", 0), ("mirror.example.org/web:2", 1), ("example.org/web:2@sha256:0", 1)],
)
def test_a_dry_run_is_sent_only_for_an_image_that_admission_may_have_rewritten(
    ansible, faulty, cluster, namespace, stored, dry_runs
):
    for image in (stored, "example.org/web:2"):
        faulty.clear()
        web = deployment(replicas=0)
        web["spec"]["template"]["spec"] = pod_spec(image=image)
        assert ansible.on(faulty).run("k8s_apply", {"definition": web, "namespace": namespace})["changed"]
    assert len(faulty.requests("PATCH", "dryRun")) == dry_runs
    [container] = cluster.get(apps(namespace, "deployments", "web"))["spec"]["template"]["spec"]["containers"]
    assert container["image"] == "example.org/web:2"


def test_a_strategic_patch_that_repeats_a_part_of_a_mapping_may_still_change_it(ansible, cluster, namespace):
    path = f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets"
    wide, narrow = ({"selector": {"matchLabels": labels}} for labels in ({"a": "1"}, {"a": "1", "b": "2"}))
    cluster.post(path, manifest("policy/v1", "PodDisruptionBudget", "web", spec=narrow))
    args = {"verb": "patch", "kind": "pdb", "namespace": namespace, "name": "web", "body": {"spec": wide}}
    assert ansible.run("k8s_request", args)["changed"] and cluster.get(f"{path}/web")["spec"] == wide
