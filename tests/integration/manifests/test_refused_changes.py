"""The ordinary edits that a server-side apply refuses."""

import pytest

from tests.support import eventually, faults
from tests.support.objects import actions, apps, core, definition, deployment, manifest, pod_spec, workload_spec

CONFIG_MAP, PROJECTED = {"configMap": {"name": "x"}}, {"projected": {"sources": [{"configMap": {"name": "x"}}]}}


def web(volume=None, **container):
    body = deployment(replicas=0)
    body["spec"]["template"]["spec"] = {**pod_spec(**container), "volumes": [{"name": "v", **volume}] if volume else []}
    return body


def service(port, **spec):
    return manifest("v1", "Service", "web", spec={"ports": [{"name": "http", "port": port}], **spec})


def managers(obj):
    return {(entry["manager"], entry["operation"]) for entry in obj["metadata"]["managedFields"]} - {
        ("kube-controller-manager", "Update")
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "field", "strategy"),
    [("Deployment", "strategy", "Recreate"), ("StatefulSet", "updateStrategy", "OnDelete")],
)
@pytest.mark.parametrize("maker", ["k8s_apply", "kubectl"])
def test_a_default_gives_way_to_the_manifest(
    converge, apply, kubectl, cluster, namespace, kind, field, strategy, maker
):
    def version(**spec):
        return manifest("apps/v1", kind, "web", spec=workload_spec(replicas=0, **spec))

    path = apps(namespace, f"{kind.lower()}s", "web")
    (apply if maker == "k8s_apply" else lambda body: kubectl("apply", body))(version())
    before = cluster.patch(path, {"spec": {"minReadySeconds": 7}}, fieldManager="someone")
    result = converge(version(**{field: {"type": strategy}}))
    after = cluster.get(path)
    assert actions(result) == {f"{kind}/web": "configured"} and after["metadata"]["uid"] == before["metadata"]["uid"]
    assert after["spec"] == {**before["spec"], field: {"type": strategy}}
    assert managers(after) == {("kubeapi.ops", "Apply"), ("someone", "Update")}
    converge(version())
    assert cluster.get(path)["spec"][field]["type"] == "RollingUpdate"


def test_another_tools_member_of_a_union_goes_only_with_take_over(converge, apply, kubectl, cluster, namespace):
    path = apps(namespace, "deployments", "web")
    kubectl("create", web(CONFIG_MAP))
    before = cluster.get(path)["spec"]
    refused = apply(web(PROJECTED), force_conflicts=True, fails=True)["msg"]
    assert 'volumes[name=v].configMap (of "kubectl-create") is in the way, so set take_over' in refused
    assert cluster.get(path)["spec"] == before
    converge(web(PROJECTED), take_over=True)
    assert set(cluster.get(path)["spec"]["template"]["spec"]["volumes"][0]) == {"name", "projected"}


def test_a_default_that_another_tool_owns_gives_way_but_its_own_value_does_not(converge, apply, kubectl):
    kubectl("create", deployment(replicas=0))
    assert converge(deployment(replicas=0, strategy={"type": "Recreate"}), force_conflicts=True)["changed"]
    kubectl("create", deployment("tuned", replicas=0, strategy={"rollingUpdate": {"maxSurge": 3}}))
    recreating = deployment("tuned", replicas=0, strategy={"type": "Recreate"})
    assert "set take_over" in apply(recreating, force_conflicts=True, fails=True)["msg"]


def test_check_mode_foresees_a_change_of_union_members_over_kubectl_apply(converge, kubectl):
    kubectl("apply", web(CONFIG_MAP, env=[{"name": "A", "value": "1"}]))
    by_reference = {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
    assert converge(web(PROJECTED, env=[by_reference]))["changed"]


def test_a_patched_port_is_set_back_and_an_added_one_stays(converge, apply, ansible, cluster, namespace):
    apply(service(80))
    steps = [
        {"op": "replace", "path": "/spec/ports/0/port", "value": 81},
        {"op": "add", "path": "/spec/ports/-", "value": {"name": "metrics", "port": 9090}},
    ]
    ansible.run("k8s_request", {"verb": "patch", "kind": "svc", "namespace": namespace, "name": "web", "body": steps})
    assert "loses spec.ports[port=81,protocol=TCP]" in converge(service(80))["warnings"][0]
    ports = cluster.get(core(namespace, "services", "web"))["spec"]["ports"]
    assert {port["name"]: port["port"] for port in ports} == {"http": 80, "metrics": 9090}


def test_a_field_that_the_server_will_not_let_go_is_named_and_a_default_is_not(converge, apply):
    apply(service(80, clusterIP="None", sessionAffinity="None"))
    (warning,) = converge(service(80), recreate=True)["warnings"]
    assert "keeps spec.clusterIP, which has left the manifest" in warning


def test_a_custom_resource_moves_to_a_version_with_a_new_default(converge, apply, cluster, namespace):
    def version(name, **properties):
        spec = {"type": "object", "properties": {"port": {"type": "string"}, **properties}}
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
        return {"name": name, "served": True, "storage": name == "v2", "schema": schema}

    group = f"{namespace}.example.org"
    crd, path = definition(group), f"/apis/{group}/v2/namespaces/{namespace}/tills/a"
    crd["spec"]["versions"] = [version("v2", policy={"type": "string", "default": "deny"}), version("v1")]
    apply(crd, manifest(f"{group}/v1", "Till", "a", spec={"port": "x"}))
    cluster.patch(path.replace("v2", "v1"), {"metadata": {"labels": {"theirs": "1"}}}, fieldManager="someone")

    assert not converge(manifest(f"{group}/v2", "Till", "a", spec={"port": "x"}))["changed"]
    assert converge(manifest(f"{group}/v2", "Till", "a", spec={"port": "y", "policy": "allow"}))["changed"]
    assert converge(manifest(f"{group}/v2", "Till", "a", spec={"port": "y"}))["changed"]
    assert cluster.get(path)["spec"] == {"port": "y", "policy": "deny"}
    assert managers(cluster.get(path)) == {("kubeapi.ops", "Apply"), ("someone", "Update")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "twice"),
    [
        ("env", [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}, {"name": "A", "value": "2"}]),
        ("ports", [{"name": name, "containerPort": 80, "protocol": "TCP"} for name in "xy"]),
    ],
)
def test_a_repeated_key_is_stored_as_given_with_a_warning(converge, apply, cluster, namespace, field, twice):
    path = apps(namespace, "deployments", "web")
    for items in (twice, twice[-1:], twice, twice[::-1], []):
        result = converge(web(**{field: items}), prune="shop")
        assert any("repeated key" in warning for warning in result["warnings"]) == (len(items) > 1)
        assert cluster.get(path)["spec"]["template"]["spec"]["containers"][0].get(field, []) == items
    apply(web(**{field: twice}), prune="shop")
    assert actions(apply(service(80), prune="shop"))["Deployment/web"] == "pruned"


def test_the_other_way_keeps_conflicts_and_strictness(apply, cluster, namespace):
    twice = [{"name": "A", "value": "1"}] * 2
    path = apps(namespace, "deployments", "web")
    apply(web(env=twice))
    cluster.patch(path, {"spec": {"replicas": 1}}, fieldManager="someone")
    assert 'spec.replicas is owned by "someone"' in apply(web(env=twice), fails=True)["msg"]
    assert "imag" in apply(web(env=twice, imag="x"), force_conflicts=True, fails=True)["msg"]
    assert cluster.get(path)["spec"]["replicas"] == 1
    assert apply(web(env=twice), force_conflicts=True)["changed"] and cluster.get(path)["spec"]["replicas"] == 0


def test_an_invalid_manifest_still_fails_with_the_servers_reason(apply, cluster):
    apply(deployment(replicas=0))
    with cluster.audit() as log:
        assert "spec.replicas: Invalid value: -1" in apply(deployment(replicas=-1), fails=True)["msg"]
    # A controller's write to the new Deployment starts the attempt anew.
    assert {write.code for write in log.writes} - {409} == {422}


@pytest.mark.parametrize("skip", [0, 1])
def test_a_run_that_is_cut_between_its_writes_is_finished_by_the_next(ansible, apply, cluster, namespace, faulty, skip):
    recreating = deployment(replicas=0, strategy={"type": "Recreate"})
    path = apps(namespace, "deployments", "web")
    apply(deployment(replicas=0))
    eventually(lambda: cluster.get(path)["status"].get("conditions"))
    is_real_merge = (
        faults.status(400).act,
        lambda seen: "dryRun" not in seen.query and "merge" in seen.headers["Content-Type"],
    )
    faulty.inject(faults.Fault("refusal", *is_real_merge), "PATCH", skip=skip)
    cut = ansible.on(faulty).fail("k8s_apply", {"namespace": namespace, "definition": recreating})
    assert cut["changed"] == bool(skip) == (cluster.get(path)["spec"]["strategy"] == {"type": "Recreate"})
    assert apply(recreating)["changed"] != cut["changed"]
    assert managers(cluster.get(path)) == {("kubeapi.ops", "Apply")}


def test_an_old_server_takes_a_port_without_a_protocol(ansible, old_cluster, old_namespace):
    def run(port):
        return ansible.on(old_cluster).run("k8s_apply", {"namespace": old_namespace, "definition": service(port)})

    assert [run(port)["changed"] for port in (80, 80, 81, 81)] == [True, False, True, False]
    assert [port["port"] for port in old_cluster.get(core(old_namespace, "services", "web"))["spec"]["ports"]] == [81]


def test_an_emptied_mapping_stays_and_one_that_was_applied_empty_keeps_its_defaults(
    converge, apply, cluster, namespace
):
    def version(strategy, context):
        body = manifest("apps/v1", "StatefulSet", "web", spec=workload_spec(replicas=0, updateStrategy=strategy))
        body["spec"]["template"]["spec"] = pod_spec(securityContext=context)
        return body

    apply(version({}, {"runAsUser": 1}))
    converge(version({"type": "RollingUpdate"}, {}))
    live = cluster.get(apps(namespace, "statefulsets", "web"))
    assert live["spec"]["template"]["spec"]["containers"][0]["securityContext"] == {}
    assert (live["spec"]["updateStrategy"]["rollingUpdate"], live["metadata"]["generation"]) == ({"partition": 0}, 2)
