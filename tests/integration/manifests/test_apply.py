"""k8s_apply: order, truth, ownership and recreation."""

import pytest
import yaml

from tests.support import CASES, eventually, faults
from tests.support.objects import (
    actions,
    apps,
    case,
    config_map,
    core,
    definition,
    deployment,
    manifest,
    pod_spec,
    rule,
)


def application(version, namespace):
    """The sample application, under names of its own, last object first."""
    text = (CASES / f"app-{version}.yaml").read_text().replace("shop", f"{namespace}-shop")
    return list(yaml.safe_load_all(text))[::-1]


@pytest.mark.ssh
def test_an_application_is_installed_upgraded_pruned_and_removed_as_check_mode_foresees(each_way, cluster, namespace):
    shop = f"{namespace}-shop"

    def run(version, **args):
        args = {"definition": application(version, namespace), "namespace": shop, "prune": "shop", **args}
        with cluster.audit() as log:
            foreseen = each_way.run("k8s_apply", args, check=True, diff=True)
        assert log.writes == [] and foreseen["warnings"] == []
        result = each_way.run("k8s_apply", args, diff=True)
        assert actions(result) == actions(foreseen) and len(result["diff"]) == len(foreseen["diff"])
        assert "made-up" not in str(result) + str(foreseen) and "bWFkZS11c" not in str(result) + str(foreseen)
        return result

    assert list(actions(run("v1")).values()) == ["created"] * 11
    assert cluster.get(f"/apis/{shop}.example.org/v1/namespaces/{shop}/tills/front")["spec"] == {"lanes": 2}

    with cluster.audit() as log:
        assert not run("v1")["changed"]
    assert {request.verb for request in log.requests} == {"get", "list"}

    upgrade = {name: action for name, action in actions(run("v2")).items() if action != "unchanged"}
    assert upgrade == dict.fromkeys(["Secret/db", "ConfigMap/web", "Deployment/web"], "configured") | {
        "Ingress/web": "pruned"
    }
    assert cluster.get(core(shop, "configmaps", "web"))["data"] == {"colour": "blue"}
    assert cluster.get(f"/apis/networking.k8s.io/v1/namespaces/{shop}/ingresses/web") is None

    assert set(actions(run("v2", state="absent")).values()) == {"deleted"}
    eventually(lambda: cluster.get(apps(shop, "deployments", "web")) is None)


def test_a_crd_and_its_object_go_in_together_every_time(apply, cluster, namespace):
    for attempt in range(5):
        group = f"{namespace}-{attempt}.example.org"
        text = (CASES / "crd-and-cr-in-one-file.yaml").read_text().replace("lab.example.org", group)
        assert set(actions(apply(definition=text)).values()) == {"created"}
        assert cluster.get(f"/apis/{group}/v1/namespaces/{namespace}/kettles/first")


@pytest.mark.parametrize("wait", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_next_task_finds_a_new_kind_though_discovery_lags(ansible, cluster, namespace, faulty, wait):
    group = f"{namespace}.example.org"
    text = (CASES / "crd-and-cr-in-one-file.yaml").read_text().replace("lab.example.org", group)
    objects = {obj["kind"]: obj for obj in yaml.safe_load_all(text)}
    crd = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/kettles.{group}"
    faulty.inject(faults.not_listed_yet(cluster, crd), "GET", f"/apis/{group}/v1$", times=3)
    ansible.on(faulty).run("k8s_apply", {"definition": objects["CustomResourceDefinition"], "wait": wait})
    ansible.on(faulty).run("k8s_apply", {"definition": objects["Kettle"], "namespace": namespace})
    assert cluster.get(f"/apis/{group}/v1/namespaces/{namespace}/kettles/first")


def test_a_field_can_join_a_crd_and_its_object_in_one_task(apply, cluster, namespace):
    def version(**spec):
        fields = {"type": "object", "properties": dict.fromkeys(["replicas", *spec], {"type": "integer"})}
        crd = definition(f"{namespace}.example.org", schema={"type": "object", "properties": {"spec": fields}})
        return crd, manifest(f"{namespace}.example.org/v1", "Till", "front", spec=spec)

    apply(*version(lanes="2"))
    for check in (True, False):
        assert set(actions(apply(*version(lanes=2, doors=1), check=check)).values()) == {"configured"}
    assert cluster.get(f"/apis/{namespace}.example.org/v1/namespaces/{namespace}/tills/front")["spec"] == {
        "lanes": 2,
        "doors": 1,
    }


def test_check_mode_foresees_objects_that_need_others_of_the_same_task(apply, cluster, namespace):
    assert set(actions(apply("check-mode-namespace-not-yet-there", check=True)).values()) == {"created"}
    assert cluster.get("/api/v1/namespaces/notyet") is None

    priority = manifest("scheduling.k8s.io/v1", "PriorityClass", namespace, value=7)
    pod = manifest("v1", "Pod", "web", spec={**pod_spec(), "priorityClassName": namespace})
    for check in (True, False):
        assert set(actions(apply(pod, priority, check=check)).values()) == {"created"}


def test_a_webhook_goes_in_after_the_objects_that_it_would_refuse(apply, cluster, namespace):
    hook = {
        "name": "deny.example.org",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": namespace, "name": "nothing"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["*"]}],
    }
    objects = (
        manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", namespace, webhooks=[hook]),
        config_map("web"),
    )
    with cluster.audit() as log:
        apply(*objects)
        apply(*objects, state="absent")
    assert [request.resource[:4] for request in log.writes] == ["conf", "vali", "vali", "conf"]


@pytest.mark.parametrize("maker", ["k8s_apply", "create module", "kubectl apply"])
def test_a_field_that_leaves_the_manifest_leaves_the_object(apply, ansible, cluster, namespace, maker):
    def version(*keys):
        web = deployment(replicas=0)
        web["spec"]["template"]["spec"] = pod_spec(env=[{"name": key, "value": "1"} for key in keys], args=list(keys))
        secret = manifest("v1", "Secret", "keys", stringData=dict.fromkeys(keys, "1"))
        return case("configmap-keys-v1" if "drop" in keys else "configmap-keys-v2-key-removed"), secret, web

    if maker == "k8s_apply":
        apply(*version("keep", "drop"))
    for body in version("keep", "drop"):
        if maker == "kubectl apply":
            cluster.kubectl("apply", "-n", namespace, "-f", "-", stdin=yaml.dump(body))
        elif maker == "create module":
            ansible.run("k8s_request", {"verb": "create", "namespace": namespace, "body": body})

    foreseen, result = apply(*version("keep"), check=True, diff=True), apply(*version("keep"), diff=True)
    assert set(actions(foreseen).values()) == set(actions(result).values()) == {"configured"}
    assert [diff["after"] for diff in foreseen["diff"][:2]] == [diff["after"] for diff in result["diff"][:2]]
    assert "drop" not in foreseen["diff"][2]["after"]
    assert list(cluster.get(core(namespace, "configmaps", "keys"))["data"]) == ["keep"]
    assert list(cluster.get(core(namespace, "secrets", "keys"))["data"]) == ["keep"]
    container = cluster.get(apps(namespace, "deployments", "web"))["spec"]["template"]["spec"]["containers"][0]
    assert (container["env"], container["args"]) == ([{"name": "keep", "value": "1"}], ["keep"])
    with cluster.audit() as log:
        assert not apply(*version("keep"))["changed"]
    assert log.writes == []


def test_taking_over_a_created_object_that_is_right_changes_nothing(apply, ansible, namespace):
    objects = (
        case("deployment-noncanonical-quantities"),
        manifest("v1", "Service", "web", spec={"ports": [{"port": 80}]}),
    )
    for body in objects:
        ansible.run("k8s_request", {"verb": "create", "namespace": namespace, "body": body})
    assert [apply(*objects, check=check)["changed"] for check in (True, False, False)] == [False] * 3


def test_a_repeat_of_what_the_server_respells_sends_no_write(apply, cluster, namespace):
    subjects = [{"kind": "User", "name": "someone"}]
    objects = (
        "deployment-noncanonical-quantities",
        "deployment-replicas-as-string",
        "secret-stringdata-v1",
        manifest("networking.k8s.io/v1", "NetworkPolicy", "closed", spec={"podSelector": {}, "ingress": []}),
        manifest(
            "rbac.authorization.k8s.io/v1",
            "RoleBinding",
            "view",
            subjects=subjects,
            roleRef={"kind": "ClusterRole", "name": "view"},
        ),
        {**config_map("empty"), "metadata": {"name": "empty", "labels": {}, "creationTimestamp": None}},
    )
    apply(*objects)
    with cluster.audit() as log:
        assert set(actions(apply(*objects)).values()) == {"unchanged"}
    assert log.writes == [] and cluster.get(apps(namespace, "deployments", "quoted"))["spec"]["replicas"] == 2


def test_drift_is_mended_and_another_s_value_is_taken_only_by_force(apply, ansible, cluster, namespace):
    path, web = core(namespace, "configmaps", "web"), config_map("web", a="1", b="2")
    apply(web)
    cluster.patch(path, {"data": {"a": None, "theirs": "3"}}, fieldManager="someone")
    assert apply(web)["changed"] and cluster.get(path)["data"] == {"a": "1", "b": "2", "theirs": "3"}

    args = {"namespace": namespace, "name": "web", "data": {"b": "9", "patched": "4"}}
    ansible.run("swagger_k8s_patch_core_v1_namespaced_config_map", args)
    assert apply(web)["changed"] and cluster.get(path)["data"] == {"a": "1", "b": "2", "theirs": "3", "patched": "4"}

    cluster.patch(path, {"data": {"a": "9"}}, fieldManager="someone")
    refused = apply(web, fails=True)
    assert 'data.a is owned by "someone"' in refused["msg"] and "force_conflicts" in refused["msg"]
    assert (refused["reason"], actions(refused), refused["changed"]) == ("Conflict", {"ConfigMap/web": "failed"}, False)
    assert apply(web, force_conflicts=True)["changed"] and cluster.get(path)["data"]["a"] == "1"


def test_another_owner_s_equal_quantity_is_no_conflict(apply, cluster, namespace):
    body = case("deployment-noncanonical-quantities")
    cluster.post(apps(namespace, "deployments"), body, fieldManager="someone")
    assert not apply(body)["changed"]
    body["metadata"]["labels"] = {"new": "label"}
    assert [apply(body)["changed"] for _ in "12"] == [True, False]


def test_an_immutable_object_is_recreated_only_on_request(apply, cluster, namespace):
    path = core(namespace, "secrets", "frozen")
    apply("immutable-secret-v1")
    assert "set recreate" in apply("immutable-secret-v2", fails=True)["msg"]
    assert apply("immutable-secret-v2", recreate=True, check=True)["changed"] and cluster.get(path)["data"] == {
        "k": "b25l"
    }

    invalid = {**case("immutable-secret-v2"), "stringData": {"no spaces": "x"}}
    assert not apply(invalid, recreate=True, fails=True)["changed"] and cluster.get(path)["data"] == {"k": "b25l"}

    assert actions(apply("immutable-secret-v2", recreate=True)) == {"Secret/frozen": "configured"}
    assert cluster.get(path)["data"] == {"k": "dHdv"}


def test_a_claim_is_never_recreated(apply, cluster, namespace):
    def claim(mode):
        spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}}
        return manifest("v1", "PersistentVolumeClaim", "data", spec=spec)

    apply(claim("ReadWriteOnce"))
    assert "never deletes a PersistentVolumeClaim" in apply(claim("ReadWriteMany"), recreate=True, fails=True)["msg"]
    assert "deletionTimestamp" not in cluster.get(core(namespace, "persistentvolumeclaims", "data"))["metadata"]


def test_a_failure_is_reported_with_what_was_done_and_what_was_skipped(apply, cluster, namespace):
    result = apply(deployment(), config_map("good"), config_map("bad", version=1.10), fails=True)
    assert actions(result) == {"Deployment/web": "skipped", "ConfigMap/good": "created", "ConfigMap/bad": "failed"}
    assert result["changed"] and "data.version must be a string" in result["objects"][2]["msg"]
    assert cluster.get(apps(namespace, "deployments", "web")) is None
    assert "spec.replica" in apply("deployment-misspelt-field", fails=True)["msg"]


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ({"kind": "ConfigMap", "metadata": {"name": "a"}}, "document 2: apiVersion is missing"),
        ({**config_map("a"), "metadata": {"generateName": "a-"}}, "cannot use generateName"),
        (config_map(".."), "metadata.name '..'"),
        (manifest("v1", "Configmap", "a"), "no Configmap in v1"),
        (manifest("apps/v2", "Deployment", "a"), "it has Deployment in apps/v1"),
        (manifest("policy/v1beta1", "PodSecurityPolicy", "a"), "1.25"),
        (config_map("good", a="other"), "is given twice"),
        ("secret-bad-type-error-echoes-data", "stringData.port"),
    ],
)
def test_bad_input_stops_the_task_before_the_first_write(apply, cluster, bad, named):
    with cluster.audit() as log:
        assert named in apply(config_map("good"), bad, fails=True)["msg"]
    assert log.writes == []


def test_an_object_of_a_kind_that_the_server_lacks_is_absent(apply):
    assert actions(apply("absent-cr-without-crd", state="absent")) == {"Ghost/gone": "unchanged"}


def test_a_removed_version_is_converted(apply, cluster, namespace):
    ingress = manifest(
        "extensions/v1beta1", "Ingress", "web", spec={"backend": {"serviceName": "web", "servicePort": 80}}
    )
    assert "leave convert on" in apply(ingress, convert=False, fails=True)["msg"]
    result = apply(ingress, diff=True)
    assert result["objects"][0]["api_version"] == "extensions/v1beta1" and len(result["warnings"]) == 1
    assert "serviceName: web" in result["diff"][0]["after"]
    live = cluster.get(f"/apis/networking.k8s.io/v1/namespaces/{namespace}/ingresses/web")
    assert live["spec"]["defaultBackend"]["service"] == {"name": "web", "port": {"number": 80}}
    assert not apply(ingress)["changed"] and apply(ingress, state="absent")["changed"]


def test_it_works_on_an_old_server(ansible, old_cluster, old_namespace):
    def run(*objects):
        args = {"namespace": old_namespace, "definition": list(objects), "prune": "old"}
        return actions(ansible.on(old_cluster).run("k8s_apply", args))

    assert set(run(case("configmap-keys-v1"), deployment()).values()) == {"created"}
    assert set(run(case("configmap-keys-v1"), deployment()).values()) == {"unchanged"}
    assert run(case("configmap-keys-v2-key-removed")) == {"ConfigMap/keys": "configured", "Deployment/web": "pruned"}
    assert old_cluster.get(core(old_namespace, "configmaps", "keys"))["data"] == {"keep": "1"}


def test_many_objects_are_read_with_one_list(apply, cluster):
    objects = [config_map(f"item-{number}", a="1") for number in range(40)]
    apply(*objects)
    with cluster.audit() as log:
        assert not apply(*objects)["changed"]
    assert [request.verb for request in log.requests if request.resource] == ["list"]


def test_rights_in_one_namespace_are_enough_for_all_four_modules(ansible, cluster, namespace):
    ansible = ansible.on(cluster.user([rule("configmaps", "get", "list", "create", "patch", "delete")], namespace))
    where = {"namespace": namespace, "kind": "cm", "name": "a"}
    ansible.run("k8s_apply", {"namespace": namespace, "prune": "set", "definition": [config_map("a"), config_map("b")]})
    pruned = ansible.run(
        "k8s_apply", {"namespace": namespace, "prune": "set", "definition": config_map("a"), "wait": True}
    )
    assert actions(pruned)["ConfigMap/b"] == "pruned"
    assert ansible.run("k8s_request", {**where, "verb": "patch", "body": {"data": {"x": "1"}}})["changed"]
    assert ansible.run("k8s_wait", {**where, "field": "data.x"})["resources"]
    assert ansible.run("k8s_info", where)["resources"][0]["data"] == {"x": "1"}
    assert "set namespace" in ansible.fail("k8s_info", {"kind": "cm"})["msg"]
