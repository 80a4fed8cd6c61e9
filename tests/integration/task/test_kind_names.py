"""Which kind a name means, and what a task does when the server has none."""

import json

import pytest

from sandbox import CURRENT, OLDEST
from tests.support import eventually
from tests.support.objects import config_map, core, definition, manifest

ABSENT = {"kind": "Till", "api_version": "absent.example.org/v1"}


def install(cluster, group, kind, *short_names):
    """Gives the path of the kind's object `web`."""
    crd = definition(group, kind)
    crd["spec"]["names"]["shortNames"] = short_names
    cluster.kubectl("create", "--validate=false", "-f-", stdin=json.dumps(crd))
    path = f"/apis/{group}/v1/namespaces/default/{kind.lower()}s"
    eventually(lambda: cluster.request("POST", path, json=manifest(f"{group}/v1", kind, "web")).ok)
    eventually(lambda: f"{kind.lower()}s.{group}" in cluster.kubectl("api-resources", "-oname"))
    return f"{path}/web"


@pytest.mark.parametrize("version", [CURRENT, OLDEST])
@pytest.mark.slow
def test_full_names_come_before_short_names_and_rivals_are_named(ansible, own_cluster, version):
    cluster = own_cluster(version)
    ansible = ansible.on(cluster)
    application = install(cluster, "a.example.org", "Application", "app")
    app = install(cluster, "b.example.org", "App")
    install(cluster, "b.example.org", "Cm")
    install(cluster, "b.example.org", "Deploy")
    for group in ("a.example.org", "b.example.org"):
        install(cluster, group, "Till")
    cluster.post(core("default", "configmaps"), config_map("web"))

    def meant(kind):
        result = ansible.run("k8s_info", {"kind": kind, "namespace": "default", "name": "web"})
        return result["resources"][0]["kind"], " ".join(result["warnings"])

    for name in ("app", "cm", "deploy"):
        assert meant(name)[0] == cluster.kubectl("get", name, "web", "-ojsonpath={.kind}") == name.title()
    assert "also fits applications.a.example.org" in meant("app")[1]
    assert all(f"tills.{group}.example.org" in meant("Till")[1] for group in "ab")
    assert meant("tills.b.example.org") == ("Till", "") and meant("app.a.example.org") == ("Application", "")
    for kind in ("Event", "ev", "Ingress", "ing"):
        assert "also fits" not in str(ansible.run("k8s_info", {"kind": kind})["warnings"])

    deleted = ansible.run("k8s_request", {"verb": "delete", "kind": "App", "namespace": "default", "name": "web"})
    assert cluster.get(app) is None and cluster.get(application) and not deleted["warnings"]


@pytest.mark.parametrize(
    ("kind", "paths"), [("Deployment", []), ("Ingress", ["/version"]), ("svc", ["/api/v1", "/apis"])]
)
def test_a_built_in_name_takes_few_requests(shipped, cluster, namespace, kind, paths):
    with cluster.audit() as log:
        shipped.run("k8s_info", {"kind": kind, "namespace": namespace})
    ours = [request for request in log.requests if request.user_agent.startswith("kubeapi")]
    assert [request.path for request in ours if not request.resource] == paths


@pytest.mark.parametrize(
    "kind", [ABSENT, {"kind": "NoSuchThing"}, {"kind": "PodSecurityPolicy", "api_version": "policy/v1beta1"}]
)
def test_missing_ok_takes_an_unknown_kind_for_one_without_objects(ansible, kind):
    for module, args in [
        ("k8s_info", kind),
        ("k8s_request", {**kind, "verb": "delete", "name": "web", "wait": True}),
        ("k8s_request", {**kind, "verb": "delete_collection", "label_selector": "a=b"}),
    ]:
        ansible.fail(module, args)
        result = ansible.run(module, {**args, "missing_ok": True})
        assert not result["changed"] and not result["warnings"]
        assert result["result"] == {} if "name" in args else result["resources"] == []


def test_missing_ok_does_not_hide_a_mistake(each_way):
    misspelt = each_way.run("k8s_info", {"kind": "Deploymnet", "missing_ok": True})
    assert "did you mean Deployment" in misspelt["warnings"][0]
    for version in ("v1", "apps/v7"):
        args = {"verb": "delete", "kind": "Deployment", "api_version": version, "name": "web", "missing_ok": True}
        assert "it has Deployment in apps/v1" in each_way.fail("k8s_request", args)["msg"]


@pytest.mark.parametrize(
    ("module", "args", "advice"),
    [
        ("k8s_apply", {"kind": "Service", "name": "web", "state": "absent"}, "kubeapi.ops.k8s_request"),
        ("k8s_request", {"verb": "delete", "kind": "cm", "label_selector": "a=b"}, "use verb delete_collection"),
        ("k8s_request", {"verb": "get", "kind": "cm", "field_selector": "a=b"}, "use verb list"),
        ("k8s_request", {"verb": "read", "kind": "cm", "name": "a", "missing_ok": True}, "does not go with verb read"),
        ("swagger_k8s_delete_core_v1_namespaced_pod", {"label_selector": "a=b"}, "delete_collection"),
    ],
)
def test_an_option_in_the_wrong_place_points_to_the_right_one(ansible, module, args, advice):
    assert advice in ansible.fail(module, args)["msg"]
