"""The types of a manifest in the modules that write: their errors, their aliases and their documentation."""

import json

import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support.helm import Site
from tests.support.objects import apps, core, deployment, manifest, pod_spec

CONTAINER = "spec.template.spec.containers[0]"
MISTAKES = {
    "typo": ({"imagePulPolicy": "Always"}, f"{CONTAINER}.imagePulPolicy is unknown: did you mean imagePullPolicy?"),
    "quantity": (
        {"resources": {"limits": {"memory": "1GB"}}},
        f"{CONTAINER}.resources.limits.memory must be a quantity",
    ),
    "type": ({"ports": {"containerPort": 80}}, f"{CONTAINER}.ports must be a list"),
    "choice": ({"imagePullPolicy": "always"}, "did you mean Always?"),
}


def spoilt(container):
    obj = deployment()
    obj["spec"]["template"]["spec"] = pod_spec(**container)
    return obj


def assert_named(result, said):
    assert said in result["msg"] and result["reason"] == "Invalid" and not result["changed"]
    assert not [word for word in ("Go struct", "v1.Container", "regular expression") if word in result["msg"]]


@pytest.mark.parametrize(("container", "said"), MISTAKES.values(), ids=MISTAKES)
def test_a_nested_mistake_is_named_by_every_way_of_writing(ansible, cluster, namespace, container, said):
    obj, where = spoilt(container), {"namespace": namespace}
    assert_named(ansible.fail("swagger_k8s_create_apps_v1_namespaced_deployment", {**where, **obj}), said)
    assert_named(ansible.fail("k8s_apply", {**where, "definition": obj}), said)
    job = manifest(
        "batch/v1", "Job", "once", spec={"template": {"spec": {**pod_spec(**container), "restartPolicy": "Never"}}}
    )
    assert_named(ansible.fail("k8s_job", {**where, "definition": job}), said)
    before = cluster.post(apps(namespace, "deployments"), deployment())
    for verb in ("replace", "patch"):
        assert_named(ansible.fail(f"swagger_k8s_{verb}_apps_v1_namespaced_deployment", {**where, **obj}), said)
    assert_named(ansible.fail("k8s_request", {**where, **obj, "verb": "patch", "patch_type": "merge"}), said)
    assert_named(ansible.fail("k8s_apply", {**where, "definition": obj, "force_conflicts": True}, check=True), said)
    assert cluster.get(apps(namespace, "deployments", "web"))["spec"] == before["spec"]


@pytest.mark.parametrize(
    ("version", "mistake"),
    [(HELM_4, "typo"), (HELM_4, "quantity"), (HELM_3, "quantity"), (HELM_4, "choice"), (HELM_3, "choice")],
)
def test_a_mistake_in_a_chart_is_named(ansible, cluster, namespace, tmp_path, version, mistake):
    site, (container, said) = Site(version, ansible, cluster, namespace, tmp_path), MISTAKES[mistake]
    chart = site.chart("spoilt", spoilt(container))
    for check in (True, False):
        result = site.fail(chart, check=check)
        assert said in result["msg"] and result["reason"] == "Invalid"


def test_a_pasted_manifest_is_a_task(each_way, cluster, namespace):
    secret = manifest("v1", "Secret", "db", namespace, type="Opaque", stringData={"password": "hunter2"})
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"}
    binding = manifest(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "reader",
        namespace,
        roleRef=role,
        subjects=[{"kind": "User", "name": "alice"}],
    )
    for module, obj in {
        "core_v1_namespaced_secret": secret,
        "rbac_authorization_v1_namespaced_role_binding": binding,
    }.items():
        made = each_way.run(f"swagger_k8s_create_{module}", obj, diff=True)
        again = each_way.run("k8s_request", {"verb": "create", **obj}, diff=True)
        assert made["changed"] and not again["changed"] and "hunter2" not in json.dumps([made, again])
    assert cluster.get(core(namespace, "secrets", "db"))["data"] == {"password": "aHVudGVyMg=="}
    assert each_way.run("k8s_info", {"apiVersion": "v1", "kind": "Secret", "namespace": namespace})["resources"]


def test_ansible_doc_shows_two_levels_of_nested_fields(command):
    names = [f"kubeapi.ops.swagger_k8s_{verb}_apps_v1_namespaced_deployment" for verb in ("create", "patch")]
    shown = json.loads(command("ansible-doc", "--json", *names).stdout)
    create, patch = (shown[name]["doc"]["options"]["spec"]["suboptions"] for name in names)
    assert (
        create["replicas"]["type"] == "int" and create["selector"]["required"] and "required" not in patch["selector"]
    )
    assert create["strategy"]["suboptions"]["type"]["choices"] == ["Recreate", "RollingUpdate"]
