"""rollback_on_failure takes back exactly what the task wrote. tests/integration/plans/test_seeded.py draws more."""

import pytest

from tests.support import eventually, faults
from tests.support.objects import apps, claim, config_map, core, deployment, manifest, workload_spec
from tests.support.pods import container

UNDOING = {"rollback_on_failure": True, "wait_timeout": 2}
REFUSED = deployment("late", replicas=-1)


def outcomes(result):
    return {f"{one['kind']}/{one['name']}": one.get("rolled_back") for one in result["objects"]}


def test_a_failed_wait_is_taken_back_and_still_tells_why(each_way, apply, cluster, namespace):
    first = config_map("one", a="1", b="1"), config_map("old"), deployment(replicas=0)
    apply(*first, prune="set")
    record = cluster.get(core(namespace, "configmaps", "applyset-set"))["metadata"]["annotations"]
    objects = [config_map("one", a="2", c="2"), manifest("v1", "Secret", "new"), deployment(replicas=1)]
    result = each_way.fail("k8s_apply", {"definition": objects, "namespace": namespace, "prune": "set", **UNDOING})
    assert result["reason"] == "Timeout" and result["changed"] and result["pods"]
    assert result["msg"].startswith("Timed out") and result["msg"].endswith(
        "What the task had written was rolled back."
    )
    assert set(outcomes(result).values()) == {True}
    assert cluster.get(core(namespace, "configmaps", "one"))["data"] == {"a": "1", "b": "1"}
    assert cluster.get(core(namespace, "secrets", "new")) is None
    assert cluster.get(core(namespace, "configmaps", "applyset-set"))["metadata"]["annotations"] == record
    with cluster.audit() as log:
        assert not apply(*first, prune="set")["changed"]
    assert not log.writes


def test_a_task_that_only_waited_says_that_it_took_nothing_back(apply, cluster, namespace):
    apply(deployment(replicas=1))
    result = apply(deployment(replicas=1), fails=True, **UNDOING)
    assert result["msg"].endswith("nothing was rolled back.") and cluster.get(apps(namespace, "deployments", "web"))


def test_a_first_install_leaves_nothing_not_even_its_namespace(apply, cluster, namespace):
    new = f"{namespace}-new"
    options = {"namespace": new, "create_namespace": True, "prune": "set", **UNDOING, "wait_timeout": 60}
    assert apply(config_map("one"), REFUSED, fails=True, **options)["msg"].endswith("was rolled back.")
    assert cluster.get(f"/api/v1/namespaces/{new}") is None


@pytest.mark.parametrize("allow_data_loss", [False, True])
def test_it_leaves_what_others_have_changed_and_what_holds_data(
    apply, ansible, cluster, faulty, namespace, allow_data_loss
):
    apply(config_map("edited", a="1"), prune="set")

    def meanwhile():
        for name in ("edited", "adopted"):
            cluster.patch(core(namespace, "configmaps", name), {"data": {"b": "theirs"}}, fieldManager="someone")

    faulty.inject(faults.before(meanwhile), "PATCH", "deployments/late")
    objects = [config_map("edited", a="2"), config_map("adopted"), config_map("ours"), claim("data"), REFUSED]
    args = {
        "definition": objects,
        "namespace": namespace,
        "prune": "set",
        "preflight": False,
        **UNDOING,
        "wait_timeout": 30,
    }
    result = ansible.on(faulty).fail("k8s_apply", {**args, "allow_data_loss": allow_data_loss})
    assert [*outcomes(result).values()] == [False, False, True, allow_data_loss, None]
    assert f'ConfigMap {namespace}/edited, as "someone" has changed it since' in result["msg"]
    assert ("set allow_data_loss" in result["msg"]) != allow_data_loss
    assert cluster.get(core(namespace, "configmaps", "edited"))["data"] == {"a": "2", "b": "theirs"}
    assert bool(cluster.get(core(namespace, "persistentvolumeclaims", "data"))) != allow_data_loss
    # The record still leads to what has stayed.
    apply(config_map("edited", a="1"), prune="set", allow_data_loss=True, wait=True)
    assert cluster.get(core(namespace, "persistentvolumeclaims", "data")) is None


def test_what_was_pruned_or_recreated_comes_back(apply, ansible, cluster, faulty, namespace):
    def frozen(value):
        return {**config_map("frozen", a=value), "immutable": True}

    first = frozen("1"), config_map("old", a="1"), manifest("v1", "ServiceAccount", "last")
    apply(*first, prune="set")
    faulty.inject(faults.status(422), "DELETE", "serviceaccounts/last$")
    args = {"definition": frozen("2"), "namespace": namespace, "prune": "set", "recreate": True, **UNDOING}
    result = ansible.on(faulty).fail("k8s_apply", args)
    assert outcomes(result) == {"ConfigMap/frozen": True, "ConfigMap/old": True, "ServiceAccount/last": None}
    assert not apply(*first, prune="set")["changed"]


@pytest.mark.slow
def test_a_write_whose_answer_was_lost_is_taken_back_too(apply, ansible, cluster, faulty, namespace):
    apply(config_map("one", a="1"))
    faulty.inject(faults.reset(forwarded=True), "PATCH", "configmaps/one")
    faulty.inject(faults.status(422), "GET", "configmaps/one", skip=1)
    args = {"definition": config_map("one", a="2"), "namespace": namespace, **UNDOING}
    assert outcomes(ansible.on(faulty).fail("k8s_apply", args)) == {"ConfigMap/one": True}
    assert cluster.get(core(namespace, "configmaps", "one"))["data"] == {"a": "1"}


@pytest.mark.slow
def test_a_claim_whose_creation_got_no_answer_is_kept_too(ansible, cluster, faulty, namespace):
    faulty.inject(faults.reset(forwarded=True), "PATCH", "claims/data")
    faulty.inject(faults.status(422), "GET", "claims/data", skip=1)
    args = {"definition": claim("data"), "namespace": namespace}
    assert "set allow_data_loss" in ansible.on(faulty).fail("k8s_apply", {**args, **UNDOING})["msg"]
    assert "deletionTimestamp" not in cluster.get(core(namespace, "persistentvolumeclaims", "data"))["metadata"]


@pytest.mark.slow
def test_a_stuck_stateful_set_is_freed(here, node, node_namespace):
    def run(attempt, wait_timeout, **fields):
        spec = workload_spec()
        spec["template"]["spec"] = {"containers": [{**container(node), **fields}], "terminationGracePeriodSeconds": 1}
        args = {"definition": manifest("apps/v1", "StatefulSet", "db", spec=spec), "namespace": node_namespace}
        return attempt("k8s_apply", {**args, "rollback_on_failure": True, "wait_timeout": wait_timeout})

    run(here.run, 120)
    assert "was rolled back." in run(here.fail, 10, image="absent:1", imagePullPolicy="Never")["msg"]
    eventually(lambda: node.get(apps(node_namespace, "statefulsets", "db"))["status"].get("readyReplicas"), timeout=60)
    assert node.get(core(node_namespace, "pods", "db-0"))["spec"]["containers"][0]["image"] == node.image
