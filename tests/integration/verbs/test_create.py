"""Create, and the POSTs that are actions."""

import pytest

from tests.support import CASES, eventually
from tests.support.objects import apps, case, config_map, core, pod_spec, rule, workload_spec

CONFIG_MAP = "swagger_k8s_create_core_v1_namespaced_config_map"
DEPLOYMENT = "swagger_k8s_create_apps_v1_namespaced_deployment"
LEASE = "swagger_k8s_create_coordination_v1_namespaced_lease"
POD = "swagger_k8s_create_core_v1_namespaced_pod"


def test_a_second_holder_does_not_get_the_lease(ansible, cluster, namespace):
    first, second = ({"namespace": namespace, "body": str(CASES / f"lease-holder-{who}.yaml")} for who in "ab")
    ansible.run(LEASE, first)

    refused = ansible.fail(LEASE, second)
    assert (refused["reason"], refused["changed"]) == ("AlreadyExists", False)
    assert "differs in spec.holderIdentity;" in refused["msg"]
    assert ansible.run(LEASE, {**second, "if_exists": "ignore"})["result"]["spec"]["holderIdentity"] == "runner-a"
    assert ansible.fail(LEASE, {**first, "if_exists": "fail"})["reason"] == "AlreadyExists"
    live = cluster.get(f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases/deploy-lock")
    assert live["spec"]["holderIdentity"] == "runner-a"


@pytest.mark.parametrize("may_update", [True, False])
def test_values_that_the_server_respells_or_drops_are_no_difference(ansible, cluster, namespace, may_update):
    body = case("deployment-noncanonical-quantities")
    body["spec"] |= {"paused": False, "minReadySeconds": 0, "strategy": {}}
    body["spec"]["template"]["spec"] |= {
        "volumes": [{"name": "v", "emptyDir": {"sizeLimit": "1024Mi"}}],
        "tolerations": [],
    }
    body["metadata"] |= {"creationTimestamp": None, "labels": {}}
    verbs = ["get", "create", "update"] if may_update else ["get", "create"]
    ansible = ansible.on(cluster.user([rule("deployments", *verbs, group="apps")], namespace))
    assert [ansible.run(DEPLOYMENT, {"namespace": namespace, "body": body})["changed"] for _ in "12"] == [True, False]


@pytest.mark.parametrize(
    ("pod", "field"),
    [
        ({"automountServiceAccountToken": False}, "automountServiceAccountToken"),
        (pod_spec(args=["a"]), "containers[0].args"),
        (pod_spec(env=[{"name": "SIZE", "value": "1k"}]), "containers[0].env[0].value"),
    ],
)
def test_a_false_a_shorter_list_or_text_like_a_quantity_is_a_difference(ansible, cluster, namespace, pod, field):
    spec = workload_spec(replicas=0)
    spec["template"]["spec"] = pod_spec(args=["a", "b"], env=[{"name": "SIZE", "value": "1000"}])
    cluster.post(apps(namespace, "deployments"), {"metadata": {"name": "web"}, "spec": spec})
    spec["template"]["spec"] |= pod
    result = ansible.fail(DEPLOYMENT, {"namespace": namespace, "name": "web", "spec": spec})
    assert [cause["field"] for cause in result["causes"]] == [f"spec.template.spec.{field}"]


def test_items_that_admission_added_to_a_list_are_no_difference(ansible, namespace):
    spec = {**pod_spec(), "tolerations": [{"key": "spot", "operator": "Exists"}]}
    args = {"namespace": namespace, "name": "web", "spec": spec}
    assert len(ansible.run(POD, args)["result"]["spec"]["tolerations"]) == 3
    assert not ansible.run(POD, args)["changed"]


def test_the_right_to_create_is_enough(ansible, cluster, namespace):
    ansible = ansible.on(cluster.user([rule("configmaps", "create")], namespace))
    args = {"namespace": namespace, "name": "web"}
    assert ansible.run(CONFIG_MAP, args)["changed"] and cluster.get(core(namespace, "configmaps", "web"))
    assert "grant the right to get it" in ansible.fail(CONFIG_MAP, args)["msg"]
    assert not ansible.run(CONFIG_MAP, {**args, "if_exists": "ignore"})["changed"]


def test_generate_name_makes_a_new_object_each_time(ansible, cluster, namespace):
    args = {"namespace": namespace, "metadata": {"generateName": "run-"}}
    names = {ansible.run(CONFIG_MAP, args)["result"]["metadata"]["name"] for _ in "12"}
    assert len(names) == 2 and all(cluster.get(core(namespace, "configmaps", name)) for name in names)


def test_an_object_that_is_being_deleted_does_not_count_as_created(ansible, cluster, namespace):
    cluster.post(core(namespace, "configmaps"), {"metadata": {"name": "web", "finalizers": ["example.org/hold"]}})
    cluster.delete(core(namespace, "configmaps", "web"))
    assert "is being deleted" in ansible.fail(CONFIG_MAP, {"namespace": namespace, "name": "web"})["msg"]


def test_what_a_read_returned_can_be_created_elsewhere(ansible, cluster, namespace):
    copy = cluster.post(core(namespace, "configmaps"), config_map("web", a="1"))
    copy["metadata"]["name"] = "copy"
    assert [ansible.run(CONFIG_MAP, {"body": copy})["changed"] for _ in "12"] == [True, False]


def test_a_missing_namespace_fails_but_check_mode_foresees_that_an_earlier_task_makes_it(ansible):
    args = {"namespace": "not-there", "name": "web"}
    assert ansible.fail(CONFIG_MAP, args)["msg"].endswith("create the namespace first.")
    checked = ansible.run(CONFIG_MAP, args, check=True)
    assert checked["changed"] and "not-there is not there yet" in checked["warnings"][0]


def test_a_misspelt_field_is_refused_or_on_request_warned_of(ansible, cluster, namespace):
    args = {"namespace": namespace, "body": str(CASES / "deployment-misspelt-field.yaml")}
    assert "spec.replica" in ansible.fail(DEPLOYMENT, args)["msg"]
    assert cluster.get(apps(namespace, "deployments", "typo")) is None
    assert ansible.run(DEPLOYMENT, {**args, "field_validation": "Warn"})["warnings"] == ['unknown field "spec.replica"']


def test_an_odd_name_reaches_its_own_object(ansible, cluster, namespace):
    name = f"{namespace}: a?b#c é"
    ansible.run("swagger_k8s_create_rbac_authorization_v1_cluster_role", {"name": name})
    read = ansible.run("swagger_k8s_read_rbac_authorization_v1_cluster_role", {"name": name})
    assert read["result"]["metadata"]["name"] == name


def test_a_review_really_runs_in_check_mode_and_changes_nothing(ansible, cluster):
    user = cluster.user()
    result = ansible.run(
        "swagger_k8s_create_authentication_v1_token_review", {"spec": {"token": user["token"]}}, check=True
    )
    assert (result["changed"], result["result"]["status"]["user"]["username"]) == (False, user.name)
    assert user["token"] not in str(result)


def test_a_requested_token_works_and_check_mode_hands_none_out(ansible, cluster, namespace):
    module, args = (
        "swagger_k8s_create_core_v1_namespaced_service_account_token",
        {"namespace": namespace, "name": "default"},
    )
    assert ansible.run(module, args, check=True)["result"]["status"]["token"] == ""
    token = ansible.run(module, args)["result"]["status"]["token"]
    review = cluster.post("/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}})
    assert review["status"]["user"]["username"] == f"system:serviceaccount:{namespace}:default"


def test_an_eviction_deletes_only_for_real_and_an_absent_pod_is_ok(ansible, cluster, namespace):
    module, args = "swagger_k8s_create_core_v1_namespaced_pod_eviction", {"namespace": namespace, "name": "web"}
    cluster.post(core(namespace, "pods"), {"metadata": {"name": "web"}, "spec": pod_spec()})
    assert ansible.run(module, {**args, "deleteoptions": {"gracePeriodSeconds": 0}}, check=True)["changed"]
    assert ansible.run(module, {**args, "deleteoptions": {"dryRun": ["All"]}, "wait": True})["changed"]
    assert cluster.get(core(namespace, "pods", "web"))
    assert [ansible.run(module, args)["changed"] for _ in "12"] == [True, False]
    eventually(lambda: cluster.get(core(namespace, "pods", "web")) is None)
